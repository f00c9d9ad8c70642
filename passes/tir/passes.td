// The passes over kernels.

include "mlir/Pass/PassBase.td"

def TirInlineBlocks : Pass<"tir-inline-blocks", "::mlir::ModuleOp"> {
  let summary = "Substitutes element-wise blocks into their readers";
  let description = [{
    Inlines a block that stands outside all loops where that repeats no real work: it is a copy or a
    constant, or its only reader takes each element once. A factor of a contraction takes only a
    copy that permutes, and a block with annotations stays.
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
