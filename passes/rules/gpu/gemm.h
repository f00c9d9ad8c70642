// Sees a product as a GEMM whose rows, columns and K may each span several axes. So a convolution
// is an implicit GEMM, with no copy of its windows.

#ifndef TIR_PASSES_RULES_GPU_GEMM_H_
#define TIR_PASSES_RULES_GPU_GEMM_H_

#include "ir/target/description.h"
#include "passes/rules/gpu/points.h"

namespace tir::gpu {

/// One side of a product: a value of the block's body, as a matrix.
struct Factor {
  /// Its type before it is widened, which is that of its cache.
  mlir::Type getType() const;
  /// Whether its elements follow each other in memory along K, rather than across it.
  bool isKMajor() const;

  BlockOp block;
  mlir::Value value;
  /// Which of the product's operands it is.
  int64_t number;
  /// The product's rows or columns.
  Points outer;
  Points k;
};

struct Gemm {
  /// Nothing unless the block sums products. The columns hold its result's innermost axis.
  static std::optional<Gemm> match(BlockOp block);

  /// Whether the target's matrix instructions take the factors.
  bool suitsMatrixInstructions(const GpuDescription &gpu) const;

  Points batch;
  Factor left;
  Factor right;
};

} // namespace tir::gpu

#endif // TIR_PASSES_RULES_GPU_GEMM_H_
