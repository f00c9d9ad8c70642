// The symbols that an op sees and what is known of them, and rewriting the expressions in ops.

#ifndef TIR_IR_TIR_SCOPE_H_
#define TIR_IR_TIR_SCOPE_H_

#include "llvm/ADT/StringSet.h"

#include "ir/tir/ops.h"

namespace tir {

/// What holds where `op` stands: the ranges of enclosing loops, axes and lets, outermost first, the
/// conditions of enclosing branches, and earlier assertions.
Analyzer getAnalyzerAt(mlir::Operation *op);
/// What holds at the start of a region of a loop, block, let or branch.
Analyzer getAnalyzerIn(mlir::Region &region);
/// Adds what a region's own op tells to what holds at that op.
void enterRegion(Analyzer &analyzer, mlir::Region &region);

/// The loops around `op`, outermost first.
llvm::SmallVector<ForOp> getEnclosingLoops(mlir::Operation *op);

/// The variables of a loop or let, or a block's axes, with their ranges.
llvm::SmallVector<std::pair<Expr, Range>> getBoundVariables(mlir::Operation *op);
/// The symbols of a `tir.read_sizes`, or the variable of a `tir.while`. Like a function's sizes,
/// they are at least 0 and have no other bound.
llvm::SmallVector<Expr> getBoundSizes(mlir::Operation *op);

/// Visits the expressions in the attributes and result types of `op` itself.
void forEachExpr(mlir::Operation *op, llvm::function_ref<void(Expr)> visit);
/// Adds the symbols that `op` and the ops in it use, in attributes and types, and do not bind.
void collectFreeSymbols(mlir::Operation *op, llvm::SetVector<Expr> &symbols);
/// Substitutes in the attributes and types of `op` and the ops in it. Binders are left as they are,
/// so the values must not use a name that `op` binds; see renameVariables.
void substituteIn(mlir::Operation *op, const Substitution &values);

/// Simplifies the ranges, indices and conditions in a statement or function by what holds there,
/// and resolves the branches inside it whose conditions are known.
void simplifyExprs(mlir::Operation *op);

/// Replaces a branch by what one of its sides holds.
void replaceWithSide(IfOp branch, mlir::Block *side);

/// Makes names that differ from each other and from those reserved.
class NameScope {
public:
  void reserve(llvm::StringRef name) { taken.insert(name); }
  /// Reserves the names of all symbols that `op` and the ops in it use or bind.
  void reserveSymbolsOf(mlir::Operation *op);
  /// `hint`, or failing that `hint_1`, `hint_2` and so on.
  std::string claim(const llvm::Twine &hint);

private:
  llvm::StringSet<> taken;
  llvm::StringMap<unsigned> nextSuffix;
};

/// Renames a variable of a loop, let or block to a name that is unused there.
void renameVariable(mlir::Operation *binder, Expr from, Expr to);
/// Renames those variables bound in `op` whose names are among `avoided`.
void renameVariables(mlir::Operation *op, llvm::ArrayRef<Expr> avoided);

} // namespace tir

#endif // TIR_IR_TIR_SCOPE_H_
