// Recognises blocks that sum products of two loads.

#ifndef TIR_IR_TIR_PRODUCTS_H_
#define TIR_IR_TIR_PRODUCTS_H_

#include <utility>

#include "ir/tir/ops.h"

namespace tir {

/// The loads whose product, perhaps after widening them, the block sums over its reducing axes.
/// Both are null if it does anything else.
std::pair<LoadOp, LoadOp> getFactors(BlockOp block);

/// How many of the block's products fill an i32 of a dot-product instruction: 4 of an unsigned
/// byte `a` by a signed one `b`, 2 of signed i16, and otherwise 1. See TargetDescription::dotDepth.
int64_t getDotDepth(BlockOp block, LoadOp a, LoadOp b);

} // namespace tir

#endif // TIR_IR_TIR_PRODUCTS_H_
