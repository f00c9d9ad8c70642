// A copy that TMA makes, and the loop whose copies a warp of its own requests.
//
// One instruction of TMA copies a box of a buffer in global memory to a swizzled tile, with zeros
// for what lies beyond the buffer. The host describes the buffer and the box to it in a *tensor
// map*.

#ifndef TIR_IR_GPU_TENSOR_COPY_H_
#define TIR_IR_GPU_TENSOR_COPY_H_

#include "ir/gpu/tile_buffers.h"

namespace tir {

inline const Annotation<annotation::Bool> kLoader{{
    .name = "tir.loader",
    .carriers = {"tir.for"},
    .survival = Survival::Stays,
    .doc = "A further warp requests the loop's pipelined copies from TMA, and does nothing else.",
}};

struct TensorCopy {
  static constexpr int64_t kMaxRank = 5, kMaxBox = 256;

  struct Dim {
    Expr size;
    /// Where the tile starts, and how much of the dimension one instruction copies.
    Expr first;
    int64_t box;
  };

  static std::optional<TensorCopy> match(BlockOp block);

  BlockOp block;
  mlir::TypedValue<BufferType> source;
  /// From the innermost on.
  llvm::SmallVector<Dim> dims;
  /// The tile consists of panels, each one line wide; see getSwizzledLayout.
  int64_t panels;
};

struct LoaderLoop {
  /// Of a launch. Fails unless one loop of it has kLoader and can be run so, and then says why.
  static mlir::FailureOr<LoaderLoop> find(ForOp launch, const GpuDescription &gpu,
                                          std::string *reason = nullptr);

  ForOp loop;
  llvm::SmallVector<TensorCopy, 0> copies;
};

} // namespace tir

#endif // TIR_IR_GPU_TENSOR_COPY_H_
