// The passes that choose how a graph's tensors lie in memory.

include "mlir/Pass/PassBase.td"

def RelaxBlockLayouts : Pass<"relax-block-layouts", "::mlir::ModuleOp"> {
  let summary = "Keeps the channels of convolutions in blocks of one vector, from layer to layer";
  let description = [{
    A contraction with a constant operand is fastest with vectors along that operand's own axis. Where
    that axis is not innermost in the result, as a convolution's channels are not, the result gets a
    layout that ends with a block of it. Blocks that read such a buffer along one of their axes pass the
    layout on. Indices are logical, so only types change: a graph's arguments and results keep
    their plain layout, and the kernels that touch them use it. Only a kernel that views its operand,
    as a reshape of dynamic sizes does, gets a plain copy of a convolution's result.
  }];
}

def RelaxPackWeights : Pass<"relax-pack-weights", "::mlir::ModuleOp"> {
  let summary = "Lays out each constant operand of a contraction as its inner loop reads it";
  let description = [{
    Gives the kernel's argument a layout of panels as wide as the register tile, and passes the constant
    through a kernel that copies it into that layout. `relax-fold-constants` then runs the copy.
  }];
}

def RelaxChainLayers : Pass<"relax-chain-layers", "::mlir::ModuleOp"> {
  let summary = "Merges a convolution with the pooling or depthwise convolution that alone reads it";
  let description = [{
    Applies on a CPU, if the image between the two would crowd the second cache. The rules then take
    one band of its lines at a time through both. Bands overlap, so the convolution must be short
    enough that computing a few lines twice costs less than the trip through memory.
    `tir.no_fuse` on either call keeps them apart.
  }];
}

def TirMergeRows : Pass<"tir-merge-rows", "::mlir::ModuleOp"> {
  let summary = "Makes one axis of two along which a product has rows, if the inner size is dynamic";
  let description = [{
    A register tile takes its rows from one axis, and a dynamic one may turn out short: the width of
    a deep layer's image, or the batch of `[time, batch, size]`. So the blocks of a private,
    unscheduled kernel run over `height * width` positions instead. Its buffers lose a dimension where
    that moves no element, and its callers pass views. Other loads divide the position by the width.
  }];
}
