// Small edits and queries of a function, which prove nothing themselves, for the primitives.

#ifndef TIR_PASSES_SCHEDULE_EDIT_H_
#define TIR_PASSES_SCHEDULE_EDIT_H_

#include "ir/gpu/launch.h"
#include "passes/analysis/footprint.h"

namespace tir {

class NameIndex;

/// `block "C"` or `loop i_0`.
std::string describe(mlir::Operation *statement);
std::string describeMissingAxis(BlockOp block, Expr axis);

/// The statements strictly between two of one body.
llvm::SmallVector<mlir::Operation *> getStatementsBetween(mlir::Operation *first,
                                                          mlir::Operation *last);
/// The statements of the loop's own body that touch the buffer.
llvm::SmallVector<mlir::Operation *> getStatementsTouching(ForOp loop, mlir::Value buffer);

/// Every name that is bound where `op` stands.
llvm::SmallVector<Expr> getVisibleSymbols(mlir::Operation *op);

/// Gives each axis that is one of `indices` the matching range.
void setRanges(BlockOp block, llvm::ArrayRef<Expr> indices, const Box &box);

/// Makes an allocation hold `box`. Its sizes are bounds that use no loop variable, where there are.
void resize(AllocOp alloc, const Box &box);
/// Moves an allocation that only the loop uses into it, with just the room that one iteration
/// needs.
void sinkAllocation(AllocOp alloc, ForOp loop);

void clearMemoryPlan(FuncOp function);

/// Puts blocks back where they stood, with the boxes that they had, unless it is told to keep them.
class TrialMove {
public:
  explicit TrialMove(NameIndex &names) : names(names) {}
  TrialMove(const TrialMove &) = delete;
  ~TrialMove();

  /// Moves a statement before `position`, and renames the variables that would clash there.
  void move(mlir::Operation *statement, mlir::Block *body, mlir::Block::iterator position);
  void keep() { originals.clear(); }

private:
  struct Original {
    mlir::Operation *op;
    mlir::Block *body;
    mlir::Operation *next;
    mlir::ArrayAttr box;
    llvm::SmallVector<std::tuple<mlir::Operation *, Expr, Expr>, 0> renamed; ///< Binder, new, old.
  };
  NameIndex &names;
  std::vector<Original> originals;
};

} // namespace tir

#endif // TIR_PASSES_SCHEDULE_EDIT_H_
