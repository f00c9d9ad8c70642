// Emits a block's body at one point of its box, or at one vector of points.

#ifndef TIR_LOWERING_UPSTREAM_POINT_H_
#define TIR_LOWERING_UPSTREAM_POINT_H_

#include "lowering/upstream/lanes.h"

namespace tir::upstream {

// The block's axes must be defined. Loads are shared within the scope, so it must not span a store
// that they should see.

/// What the block yields. Values that are the same in all lanes are scalars.
Values evaluateBlock(Scope &scope, BlockOp block, const Lanes &lanes);

/// One value of a block's body, in scalar code.
mlir::Value evaluateValue(Scope &scope, mlir::Value value);

/// `totals` combined with what a reducing block yields, in every lane.
Values accumulateBlock(Scope &scope, BlockOp block, const Lanes &lanes,
                       llvm::ArrayRef<mlir::Value> totals);

/// The elements of the block's destinations, as vectors unless `lanes` stands for scalar code.
Values loadDestinations(Scope &scope, BlockOp block, const Lanes &lanes);
void storeDestinations(Scope &scope, BlockOp block, const Lanes &lanes,
                       llvm::ArrayRef<mlir::Value> values);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_POINT_H_
