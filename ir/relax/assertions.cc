// Collects the assertions of a function that is put together from calls.

#include "ir/relax/assertions.h"

#include "ir/tir/assertion.h"

using namespace mlir;

namespace tir {

void Assertions::add(Location loc, ConditionAttr condition, const Message &message) {
  bool isNew = false;
  for (Expr part : condition.getNonNegative())
    isNew |= asserted.insert(part).second && !Analyzer().proveNonNegative(part);
  if (!isNew)
    return;
  OpBuilder builder = OpBuilder::atBlockBegin(body);
  if (last)
    builder.setInsertionPointAfter(last);
  last = createAssertion(builder, loc, condition, message);
}

void Assertions::addFrom(FuncOp callee, const Substitution &values) {
  for (AssertOp assertion : callee.getOps<AssertOp>()) {
    SmallVector<Expr> parts = substitute(assertion.getCondition().getNonNegative(), values);
    add(assertion.getLoc(), ConditionAttr::get(callee.getContext(), parts),
        Message::fill(assertion.getMessage(),
                      substitute(assertion.getValues().value_or(ArrayRef<Expr>()), values)));
  }
}

void Assertions::addSizesOf(relax::CallTirOp call, const Substitution &values) {
  auto addSize = [&](Expr size, const Message &message) {
    if (!asserted.contains(size))
      add(call.getLoc(), ConditionAttr::get(call.getContext(), size),
          say("{0}; the inputs are too small", message));
  };
  for (Value result : call.getResults())
    for (auto [dim, size] : llvm::enumerate(substitute(relax::getShapeOf(result), values)))
      addSize(size, say("dimension {0} of the result has the negative size {1}", dim, size));
  for (Expr size : substitute(call.getSizes(), values))
    addSize(size, say("the size {0} that is passed to '{1}' is negative", size, call.getCallee()));
}

} // namespace tir
