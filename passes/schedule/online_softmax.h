// The blocks that Schedule::onlineSoftmax takes.

#ifndef TIR_PASSES_SCHEDULE_ONLINE_SOFTMAX_H_
#define TIR_PASSES_SCHEDULE_ONLINE_SOFTMAX_H_

#include "ir/tir/ops.h"

namespace tir {

struct Softmax {
  /// Nothing unless the block is the maximum of a softmax whose weights are only summed.
  static std::optional<Softmax> match(BlockOp maximum);

  /// The indices of the maximum, for those of the logits or the weights.
  llvm::SmallVector<Expr> getRow(llvm::ArrayRef<Expr> indices) const;

  BlockOp maximum;
  /// What the maximum reads, and the dimension along which.
  LoadOp logits;
  int64_t dim = 0;
  /// `exp(logit - shift)`, perhaps times a factor that reads no buffer.
  BlockOp weights;
  LoadOp shift;
  /// The load of the weights in each block that sums them, alone or times something else.
  llvm::SmallVector<LoadOp> sums;
};

} // namespace tir

#endif // TIR_PASSES_SCHEDULE_ONLINE_SOFTMAX_H_
