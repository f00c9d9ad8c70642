// Follows the values of a block's body back to the loads that they come from.

#include "ir/tir/body_values.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/tir/scope.h"

namespace tir {
using namespace mlir;

SmallVector<Operation *> getNeededOps(ValueRange values) {
  DenseSet<Operation *> needed;
  Block *body = nullptr;
  for (Value value : values) {
    if (Operation *op = value.getDefiningOp(); op && isa<BlockOp>(op->getParentOp())) {
      needed.insert(op);
      body = op->getBlock();
    }
  }
  if (!body)
    return {};
  for (Operation &op : llvm::reverse(*body))
    if (needed.contains(&op))
      op.walk([&](Operation *inner) {
        for (Value operand : inner->getOperands())
          needed.insert(operand.getDefiningOp());
      });
  return llvm::filter_to_vector(llvm::make_pointer_range(*body),
                                [&](Operation *op) { return needed.contains(op); });
}

SmallVector<LoadOp> getLoadsOf(ValueRange values) {
  SmallVector<LoadOp> loads;
  for (Operation *op : getNeededOps(values))
    op->walk([&](LoadOp load) { loads.push_back(load); });
  return loads;
}

bool dependsOn(Value value, Expr variable) {
  llvm::SetVector<Expr> symbols;
  for (Operation *op : getNeededOps(value))
    collectFreeSymbols(op, symbols);
  return symbols.contains(variable);
}

} // namespace tir
