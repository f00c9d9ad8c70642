// The users of a buffer in program order, found without a walk of the whole function.

#ifndef TIR_PASSES_ANALYSIS_USERS_H_
#define TIR_PASSES_ANALYSIS_USERS_H_

#include "mlir/IR/Operation.h"

namespace tir {

/// Those of one kind, in post-order.
template <typename Op>
llvm::SmallVector<Op> getUsersInOrder(mlir::Value buffer) {
  llvm::SmallVector<mlir::Operation *> statements;
  for (mlir::Operation *user : buffer.getUsers())
    if (llvm::isa<Op>(user))
      statements.push_back(buffer.getParentBlock()->findAncestorOpInBlock(*user));
  // A user may be under construction, or stand outside the buffer's scope during a step.
  llvm::erase(statements, nullptr);
  llvm::sort(statements, [](mlir::Operation *a, mlir::Operation *b) {
    return a != b && a->isBeforeInBlock(b);
  });
  statements.erase(llvm::unique(statements), statements.end());

  llvm::SmallVector<Op> users;
  for (mlir::Operation *statement : statements)
    statement->walk([&](Op op) {
      if (llvm::is_contained(op->getOperands(), buffer))
        users.push_back(op);
    });
  return users;
}

} // namespace tir

#endif // TIR_PASSES_ANALYSIS_USERS_H_
