// The lanes of a vector that take part in a computation, and values that differ between lanes.

#include "lowering/upstream/lanes.h"

#include "llvm/ADT/Sequence.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include "lowering/upstream/arithmetic.h"

using namespace mlir;

namespace tir::upstream {
namespace {

/// Two numbers of this size or less can be added in an `i32`.
constexpr int64_t kSmall = int64_t{1} << 29;

Value emitI64(Scope &scope, Expr expr) {
  Emitter &emitter = scope.getEmitter();
  return arith::IndexCastOp::create(emitter, emitter.getI64Type(), scope.emit(expr));
}

/// Compares 32-bit lanes where it can, since twice as many of them fit in a register.
Value emitNonNegative(Scope &scope, Expr expr, int64_t width) {
  Emitter &emitter = scope.getEmitter();
  std::optional<int64_t> stride = getLaneStride(scope, expr);
  Value steps = stride ? emitSmallSteps(emitter, -*stride, width) : Value();
  if (!steps) {
    Value values = broadcast(emitter, emitPerLane(scope, expr, width), width);
    return arith::CmpIOp::create(emitter, arith::CmpIPredicate::sge, values,
                                 emitZero(emitter, values.getType()));
  }
  Value clamped = scope.emit(scope.resolve(max(min(getInLane(scope, expr, 0), kSmall), -kSmall)));
  Value first = arith::IndexCastOp::create(emitter, emitter.getI32Type(), clamped);
  return arith::CmpIOp::create(emitter, arith::CmpIPredicate::sge, broadcast(emitter, first, width),
                               steps);
}

} // namespace

Value emitMask(Scope &scope, const Lanes &lanes) {
  if (lanes.mask)
    return lanes.mask;
  SmallVector<bool> active(lanes.count, true);
  active.resize(lanes.width, false);
  return arith::ConstantOp::create(scope.getEmitter(),
                                   scope.getEmitter().getBoolVectorAttr(active));
}

Value emitLaneCondition(Scope &scope, ArrayRef<Expr> nonNegative, int64_t width) {
  Value all;
  for (Expr part : nonNegative) {
    Scope::Key key{part, {}, width, 0, {}};
    Value holds = scope.lookup(key);
    if (!holds)
      holds = scope.remember(key, emitNonNegative(scope, part, width));
    all = all ? arith::AndIOp::create(scope.getEmitter(), all, holds) : holds;
  }
  return all;
}

Lanes restrictLanes(Scope &scope, const Lanes &lanes, Value condition) {
  if (!lanes.areAllActive())
    condition = arith::AndIOp::create(scope.getEmitter(), emitMask(scope, lanes), condition);
  return {lanes.width, lanes.count, condition, /*mayAllBeInactive=*/true};
}

std::optional<int64_t> getLaneStride(const Scope &scope, Expr expr) {
  std::optional<Expr> stride = expr.getCoefficient(scope.getEmitter().lane);
  return stride ? stride->getConstant() : std::nullopt;
}

Expr getInLane(const Scope &scope, Expr expr, int64_t lane) {
  return scope.resolve(expr.substitute(scope.getEmitter().lane, expr.withValue(lane)));
}

Value emitPerLane(Scope &scope, Expr expr, int64_t width) {
  Emitter &emitter = scope.getEmitter();
  if (!expr.uses(emitter.lane))
    return emitI64(scope, expr);

  auto type = VectorType::get(width, emitter.getI64Type());
  if (std::optional<Expr> stride = expr.getCoefficient(emitter.lane)) {
    SmallVector<int64_t> positions = llvm::to_vector(llvm::seq(width));
    Value lane = arith::ConstantOp::create(emitter, DenseIntElementsAttr::get(type, positions));
    Value steps =
        arith::MulIOp::create(emitter, lane, broadcast(emitter, emitI64(scope, *stride), width));
    Value first = broadcast(emitter, emitI64(scope, getInLane(scope, expr, 0)), width);
    return arith::AddIOp::create(emitter, first, steps);
  }
  Values elements;
  for (int64_t lane : llvm::seq(width))
    elements.push_back(emitI64(scope, getInLane(scope, expr, lane)));
  return vector::FromElementsOp::create(emitter, type, elements);
}

Value emitSmallSteps(Emitter &emitter, int64_t stride, int64_t width) {
  if (stride >= kSmall / width || stride <= -kSmall / width)
    return {};
  SmallVector<int32_t> steps;
  for (int64_t lane : llvm::seq(width))
    steps.push_back(static_cast<int32_t>(lane * stride));
  return arith::ConstantOp::create(emitter, emitter.getI32VectorAttr(steps));
}

} // namespace tir::upstream
