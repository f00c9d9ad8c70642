// The edits of a graph's structure that several passes make.

#ifndef TIR_IR_RELAX_EDIT_H_
#define TIR_IR_RELAX_EDIT_H_

#include "ir/relax/ops.h"

namespace tir::relax {

/// Erases the ops inside `root` for which `isDead` holds. It asks about users before producers.
void eraseOpsIf(mlir::Operation *root, llvm::function_ref<bool(mlir::Operation *)> isDead);
/// Erases the ops inside `root` that have no effects and whose results nothing needs.
void eraseDeadOps(mlir::Operation *root);

/// Substitutes in the attributes of `op` itself, and in the types of its results and its regions'
/// arguments. A symbol that it binds is renamed.
void substituteSymbols(mlir::Operation *op, const Substitution &values);

/// `value` if it has that type, and else a `relax.match_cast` of it that binds nothing.
mlir::Value castTo(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value value,
                   mlir::Type type);

/// For a value of unknown rank or `any` that its own region casts to something better: that type,
/// with `?` for every size. Otherwise the value's type.
mlir::Type getDemandedType(mlir::Value value);

/// A copy of `op`, just before it, that has other results and takes over its regions.
mlir::Operation *withResultTypes(mlir::Operation *op, mlir::TypeRange types);

/// Gives the calls of a function a private copy of it, so that its signature may change.
void detachCallers(FuncOp function);

} // namespace tir::relax

#endif // TIR_IR_RELAX_EDIT_H_
