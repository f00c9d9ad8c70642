// Makes assertions whose errors show the values of sizes, and finds those that precede an op.

#ifndef TIR_IR_TIR_ASSERTION_H_
#define TIR_IR_TIR_ASSERTION_H_

#include "llvm/Support/SaveAndRestore.h"

#include "ir/symbolic/message.h"
#include "ir/tir/ops.h"

namespace tir {

/// It must stand outside parallel loops.
inline AssertOp createAssertion(mlir::OpBuilder &builder, mlir::Location loc,
                                ConditionAttr condition, const Message &message) {
  llvm::SmallVector<Expr> sizes = message.getSizes();
  if (sizes.empty() || sizes.size() > kMaxShownValues)
    return AssertOp::create(builder, loc, condition, builder.getStringAttr(message.str()));
  return AssertOp::create(builder, loc, condition, builder.getStringAttr(message.getPattern()),
                          ExprListAttr::get(builder.getContext(), sizes));
}

/// The facts of a body up to `end`: its assertions and its `tir.read_sizes`, which are the only
/// statements that tell those after them anything.
llvm::SmallVector<mlir::Operation *> getFactsBefore(mlir::Block &body, mlir::Block::iterator end);

/// How many facts stand directly in a function's body. While the count is in use, a search for them
/// ends at the last one. Most stand at the start, so `getAnalyzerAt` then takes no longer in a long
/// function than in a short one. Code that asks about every statement should use a count.
///
/// Statements may move or go meanwhile. A new fact must be added, or the last one is overlooked.
class FactCount {
public:
  explicit FactCount(FuncOp function);

  /// Puts the count in use on this thread, for as long as the result lives.
  [[nodiscard]] llvm::SaveAndRestore<FactCount *> use();
  /// Tells the count that is in use of a new statement.
  static void add(mlir::Operation *statement);

private:
  friend llvm::SmallVector<mlir::Operation *> getFactsBefore(mlir::Block &, mlir::Block::iterator);

  mlir::Block *body;
  size_t count;
};

} // namespace tir

#endif // TIR_IR_TIR_ASSERTION_H_
