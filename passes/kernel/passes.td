// The passes over kernels.

include "mlir/Pass/PassBase.td"

def TirInlineBlocks : Pass<"tir-inline-blocks", "::mlir::ModuleOp"> {
  let summary = "Substitutes element-wise blocks into their readers";
  let description = [{
    Inlines a block that stands outside all loops where that repeats no real work: it is a copy or a
    constant, or its only reader takes each element once. A factor of a contraction takes only a
    copy that permutes, and a block with annotations stays. A reader of over 1,024 ops takes no more.
  }];
}

def TirCheckAccesses : Pass<"tir-check-accesses", "::mlir::ModuleOp"> {
  let summary = "Proves accesses in bounds and free of races, or has them checked at run time";
  let description = [{
    An index that is surely out of bounds is an error, and one that cannot be proved in bounds gets
    `checked`. A block whose points might write one element, or read what another point writes, is an
    error, as is reading a buffer that nothing has written. A parallel loop whose iterations cannot be
    proved independent becomes serial, with a warning. A view or a size that cannot be proved right
    gets a `tir.assert`.
  }];
  let options = [Option<"all", "all", "bool", "false", "Check every access at run time">];
}

def TirSumInLevels : Pass<"tir-sum-in-levels", "::mlir::ModuleOp"> {
  let summary = "Keeps long sums of `f32` accurate, by adding them up in chunks";
  let description = [{
    An accumulator takes at most 256 terms, and is then emptied into a second buffer. A sum of up
    to 16,384 products takes 1024 at a time. What that addition loses stays in the accumulator, so the error does not grow with the
    length. A sum that is surely shorter is left alone, and one of a dynamic length is tested at run
    time.

    It takes scheduled code, and counts the terms along reducing axes and enclosing loops, with each
    lane of a vector as an accumulator. The loops may also multiply the sum so far, or read it for
    results that they do not read again. Any other use ends the count at that loop. A write cache
    that is filled from the sum in each iteration starts at zero instead, and is added to the sum.
  }];
  let options = [
    Option<"reference", "reference", "bool", "false", "Count as if no block had a vector mark">,
    Option<"unmapped", "unmapped", "bool", "false",
           "Take only sums along loops that are still to be mapped to a GPU, which would hide them">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::math::MathDialect"];
}

def TirHoistGuards : Pass<"tir-hoist-guards", "::mlir::ModuleOp"> {
  let summary = "Skips a whole reduction where a flag in the data makes each term the identity";
  let description = [{
    It takes a block that yields a `tir.if` on the symbol of a `tir.let`, whose other side is the
    combiner's identity. If the let's value is a load that no reducing or vector axis moves, the let
    and the branch become statements around the block and the loops that hold only it.
  }];
}

def TirFreeArguments : Pass<"tir-free-arguments", "::mlir::ModuleOp"> {
  let summary = "Makes each layout-free argument of a public function a parameter";
  let description = [{
    A parameter is set once, in its ordinary layout, so work on it alone is done ahead of the calls.
    An argument whose shape is not constant stays an input, with a warning.
  }];
}

def TirLiftPacking : Pass<"tir-lift-packing", "::mlir::ModuleOp"> {
  let summary = "Moves the copies that repack a kernel's layout-free arguments into `prepare`";
  let description = [{
    It takes each statement outside all loops that fills a buffer of constant shape from such an
    argument alone, whether a rule or a schedule has added it. The buffer becomes a parameter.
  }];
}

def TirInsertBarriers : Pass<"tir-insert-barriers", "::mlir::ModuleOp"> {
  let summary = "Separates the loops over a group's threads that use one buffer";
  let description = [{
    Replaces any earlier barriers. One stands before a statement that writes what an earlier one has
    used, or uses what it has written, also in the iteration before. Elements whose first index is
    the thread's own number need none, nor do two stages of a buffer, whose first indices are such as
    `k mod 2` and `(k + 1) mod 2`. All threads of a group reach every barrier.
  }];
}
