// Follows the values of a block's body back to the loads that they come from.

#ifndef TIR_IR_TIR_BODY_VALUES_H_
#define TIR_IR_TIR_BODY_VALUES_H_

#include "ir/tir/ops.h"

namespace tir {

/// The ops of a block's own body that the values need, in order.
llvm::SmallVector<mlir::Operation *> getNeededOps(mlir::ValueRange values);
llvm::SmallVector<LoadOp> getLoadsOf(mlir::ValueRange values);
bool dependsOn(mlir::Value value, Expr variable);

} // namespace tir

#endif // TIR_IR_TIR_BODY_VALUES_H_
