// Emits `tir.let`: a check of a value from the data, and the code that indexes with it.

#include "lowering/upstream/let.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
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

/// The message may end in a clause, after a `;`, with a `{}` for the value and then one for the
/// limit. A device reports no values, so there that clause is left out.
static void emitLetCheck(Scope &scope, LetOp let, Value value, Value limit) {
  Emitter &emitter = scope.getEmitter();
  // Read without a sign, a negative value lies beyond every limit.
  Value fits = arith::CmpIOp::create(emitter, arith::CmpIPredicate::ult, value, limit);
  auto [general, clause] = let.getMessage().rsplit(';');
  size_t count = general.contains("{}") ? 0 : std::min<size_t>(clause.count("{}"), 2);
  if (count == 0 || emitter.kernel)
    return emitCheck(scope, let, fits, count == 0 ? let.getMessage() : general);

  // The threads share the place for the values, so only one that fails may write there.
  auto branch = scf::IfOp::create(emitter, fits, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(emitter);
  emitter.setInsertionPointToStart(branch.elseBlock());
  Scope failing = scope.nest();
  emitCheck(failing, let, emitZero(emitter, emitter.getI1Type()), let.getMessage(),
            ArrayRef<Value>({value, limit}).take_front(count));
}

Values emitLet(Scope &scope, LetOp let, Scope::Branch body) {
  Emitter &emitter = scope.getEmitter();
  auto element = dyn_cast<LetElementOp>(let.getOperation());
  Value value = element ? emitElementAsIndex(scope, element) : emitValueAsIndex(emitter, let);
  Expr limit = scope.resolve(let.getLimit());
  emitLetCheck(scope, let, value, scope.emit(scope.resolve(max(limit, 0))));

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
