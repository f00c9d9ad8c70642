// Emits `tir.let`: a check of a value from the data, and the code that indexes with it.

#include "lowering/upstream/let.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include "lowering/upstream/access.h"
#include "lowering/upstream/arithmetic.h"
#include "lowering/upstream/checks.h"

using namespace mlir;

namespace tir::upstream {

/// A ui64 of 2^63 or more becomes negative, and so fails the check as it should.
static Value emitElementAsIndex(Scope &scope, LetElementOp let) {
  Emitter &emitter = scope.getEmitter();
  if (let.getChecked())
    emitBoundsCheck(scope, let.getAccess());
  Value element = Elements(scope, let.getBuffer(), let.getIndices(), {}).load();
  if (isUnsignedElement(let.getBuffer().getType().getElementType()))
    return arith::IndexCastUIOp::create(emitter, emitter.getIndexType(), element);
  return arith::IndexCastOp::create(emitter, emitter.getIndexType(), element);
}

static Value emitValueAsIndex(Emitter &emitter, LetOp let) {
  Value value = emitter.scalars.lookup(let.getSource());
  // A branch gives a vector even if its lanes agree.
  if (getWidth(value) != 0)
    value = vector::ExtractOp::create(emitter, value, int64_t{0});
  return arith::IndexCastOp::create(emitter, emitter.getIndexType(), value);
}

Values emitLet(Scope &scope, LetOp let, Scope::Branch body) {
  Emitter &emitter = scope.getEmitter();
  auto element = dyn_cast<LetElementOp>(let.getOperation());
  Value value = element ? emitElementAsIndex(scope, element) : emitValueAsIndex(emitter, let);
  Expr limit = scope.resolve(let.getLimit());
  // Read without a sign, a negative value lies beyond every limit.
  Value fits = arith::CmpIOp::create(emitter, arith::CmpIPredicate::ult, value,
                                     scope.emit(scope.resolve(max(limit, 0))));
  cf::AssertOp::create(emitter, fits, describeFailure(emitter, let, let.getMessage()));

  Scope inner = scope.nest();
  emitter.define(let.getSymbol(), inner.bindCounter(limit, value));
  return body(inner);
}

bool areLetsUniform(BlockOp block, Expr axis) {
  DenseSet<Operation *> varying;
  auto varies = [&](Value value) { return varying.contains(value.getDefiningOp()); };
  block.getBody()->walk([&](Operation *op) {
    bool follows = llvm::any_of(op->getOperands(), varies);
    forEachExpr(op, [&](Expr expr) { follows |= expr.uses(axis); });
    for (Region &region : op->getRegions())
      follows |= varying.contains(&region.front().back());
    if (follows)
      varying.insert(op);
  });
  return llvm::none_of(block.getLets(), [&](LetOp let) {
    return varies(let.getSource()) || let.getLimit().uses(axis);
  });
}

} // namespace tir::upstream
