// Emits the checks that end a call with a message.

#ifndef TIR_LOWERING_UPSTREAM_CHECKS_H_
#define TIR_LOWERING_UPSTREAM_CHECKS_H_

#include "lowering/upstream/scope.h"

namespace tir::upstream {

/// Ends the call unless `holds`, blaming `op`. Each `{}` in `cause` is one of the `shown` indices.
void emitCheck(Scope &scope, mlir::Operation *op, mlir::Value holds, const llvm::Twine &cause,
               llvm::ArrayRef<mlir::Value> shown = {});

/// "PLACE: CAUSE", for a check of `op`.
std::string describeFailure(const Emitter &emitter, mlir::Operation *op, const llvm::Twine &cause);

/// Like Scope::emit, but ends the call if the expression may overflow. Sizes from data are held in
/// check by no memory, so their products can.
mlir::Value emitWithoutOverflow(Scope &scope, mlir::Operation *op, Expr resolved);

void emitAssertion(Scope &scope, AssertOp assertion);

/// A call of one of the functions in manifest.h, and its result if it has one.
mlir::Value callService(Emitter &emitter, llvm::StringRef name, mlir::ValueRange arguments);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_CHECKS_H_
