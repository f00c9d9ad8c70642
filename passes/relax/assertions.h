// Collects the assertions of a function that is put together from calls.

#ifndef TIR_PASSES_RELAX_ASSERTIONS_H_
#define TIR_PASSES_RELAX_ASSERTIONS_H_

#include "ir/relax/ops.h"
#include "ir/tir/ops.h"

namespace tir {

/// Assertions depend on sizes alone, so they all stand at the start of the function, where they
/// guard every access and separate no blocks. Each condition is asserted once.
class Assertions {
public:
  explicit Assertions(FuncOp function) : body(function.getBody()) {}

  /// Those of the callee, whose symbols have these values.
  void addFrom(FuncOp callee, const Substitution &values);
  /// That no size which the call passes or returns is negative.
  void addSizesOf(relax::CallTirOp call);

private:
  void add(mlir::Location loc, ConditionAttr condition, const llvm::Twine &message);

  mlir::Block *body;
  AssertOp last;
  llvm::DenseSet<Expr> asserted;
};

} // namespace tir

#endif // TIR_PASSES_RELAX_ASSERTIONS_H_
