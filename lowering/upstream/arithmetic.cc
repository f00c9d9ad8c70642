// Emits the arithmetic of a block's body on scalars or vectors, with no undefined results.

#include "lowering/upstream/arithmetic.h"

#include <cmath>

#include "llvm/ADT/Sequence.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tir::upstream {
namespace {

using Predicate = arith::CmpIPredicate;

unsigned getBits(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
}

Value emitSplat(Emitter &emitter, Type type, TypedAttr element) {
  if (auto vector = dyn_cast<VectorType>(type))
    element = DenseElementsAttr::get(vector, Attribute(element));
  return arith::ConstantOp::create(emitter, element);
}

Value emitInteger(Emitter &emitter, Type type, const APInt &value) {
  return emitSplat(emitter, type, emitter.getIntegerAttr(getElementTypeOrSelf(type), value));
}

Value emitInteger(Emitter &emitter, Type type, int64_t value) {
  return emitInteger(emitter, type, APInt(64, value, /*isSigned=*/true).sextOrTrunc(getBits(type)));
}

Value compare(Emitter &emitter, Predicate predicate, Value a, int64_t b) {
  return arith::CmpIOp::create(emitter, predicate, a, emitInteger(emitter, a.getType(), b));
}

Value select(Emitter &emitter, Value condition, Value a, Value b) {
  return arith::SelectOp::create(emitter, condition, a, b);
}

/// The same op on other operands.
Operation *recreate(Emitter &emitter, Operation *op, ValueRange operands) {
  Operation *copy = op->clone();
  copy->setOperands(operands);
  if (!operands.empty() && operands.front().getType() != op->getOperand(0).getType())
    for (Value result : copy->getResults())
      result.setType(VectorType::get(getWidth(operands.front()), result.getType()));
  return emitter.insert(copy);
}

Value emitDivision(Emitter &emitter, Operation *op, Value a, Value b) {
  Type type = a.getType();
  bool isSigned = isa<arith::DivSIOp, arith::CeilDivSIOp, arith::FloorDivSIOp, arith::RemSIOp>(op);
  Value byZero = compare(emitter, Predicate::eq, b, 0);
  Value byMinusOne = isSigned ? compare(emitter, Predicate::eq, b, -1) : Value();
  Value traps = isSigned ? arith::OrIOp::create(emitter, byZero, byMinusOne) : byZero;
  Value divisor = select(emitter, traps, emitInteger(emitter, type, 1), b);
  Value result = recreate(emitter, op, {a, divisor})->getResult(0);
  if (isa<arith::RemSIOp, arith::RemUIOp>(op))
    return result;
  Value zero = emitZero(emitter, type);
  if (isSigned)
    result = select(emitter, byMinusOne, arith::SubIOp::create(emitter, zero, a), result);
  return select(emitter, byZero, zero, result);
}

Value emitShift(Emitter &emitter, Operation *op, Value a, Value amount) {
  Type type = a.getType();
  int64_t last = getBits(type) - 1;
  Value bounded = arith::MinUIOp::create(emitter, amount, emitInteger(emitter, type, last));
  Value result = recreate(emitter, op, {a, bounded})->getResult(0);
  if (isa<arith::ShRSIOp>(op))
    return result;
  Value fits = compare(emitter, Predicate::ule, amount, last);
  return select(emitter, fits, result, emitZero(emitter, type));
}

Value emitSaturatingCast(Emitter &emitter, Operation *op, Value x) {
  bool isSigned = isa<arith::FPToSIOp>(op);
  Value result = recreate(emitter, op, x)->getResult(0);
  Type type = result.getType();
  unsigned bits = getBits(type);
  auto replace = [&](arith::CmpFPredicate predicate, double bound, const APInt &value) {
    Value limit = emitSplat(emitter, x.getType(),
                            emitter.getFloatAttr(getElementTypeOrSelf(x.getType()), bound));
    Value beyond = arith::CmpFOp::create(emitter, predicate, x, limit);
    result = select(emitter, beyond, emitInteger(emitter, type, value), result);
  };
  // A power of two is exact in any float type, or else infinite, like all that lies beyond it.
  double end = std::ldexp(1.0, static_cast<int>(isSigned ? bits - 1 : bits));
  APInt zero = APInt::getZero(bits);
  replace(arith::CmpFPredicate::OGE, end,
          isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits));
  replace(arith::CmpFPredicate::OLE, isSigned ? -end : 0,
          isSigned ? APInt::getSignedMinValue(bits) : zero);
  replace(arith::CmpFPredicate::UNO, 0, zero);
  return result;
}

/// A negative power of 0 would divide by it.
Value emitPower(Emitter &emitter, Operation *op, Value base, Value exponent) {
  Value isZero = compare(emitter, Predicate::eq, base, 0);
  Value positive =
      arith::MinUIOp::create(emitter, exponent, emitInteger(emitter, base.getType(), 1));
  return recreate(emitter, op, {base, select(emitter, isZero, positive, exponent)})->getResult(0);
}

Values emitDefined(Emitter &emitter, Operation *op, ArrayRef<Value> operands) {
  if (isa<SignlessOp>(op))
    return {operands[0]};
  if (isa<math::IPowIOp>(op))
    return {emitPower(emitter, op, operands[0], operands[1])};
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::CeilDivSIOp, arith::CeilDivUIOp,
          arith::FloorDivSIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return {emitDivision(emitter, op, operands[0], operands[1])};
  if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op))
    return {emitShift(emitter, op, operands[0], operands[1])};
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return {emitSaturatingCast(emitter, op, operands[0])};
  return recreate(emitter, op, operands)->getResults();
}

} // namespace

int64_t getWidth(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 0;
}

Value broadcast(Emitter &emitter, Value value, int64_t width) {
  if (width == 0 || getWidth(value) != 0)
    return value;
  auto type = VectorType::get(width, value.getType());
  if (TypedAttr constant; matchPattern(value, m_Constant(&constant)))
    return emitSplat(emitter, type, constant);
  return vector::BroadcastOp::create(emitter, type, value);
}

Value emitZero(Emitter &emitter, Type type) {
  return arith::ConstantOp::create(emitter, emitter.getZeroAttr(type));
}

Value fromStorage(Emitter &emitter, Value stored, Type elementType) {
  return elementType.isInteger(1) ? compare(emitter, Predicate::ne, stored, 0) : stored;
}

Value toStorage(Emitter &emitter, Value value) {
  if (getBits(value.getType()) != 1)
    return value;
  Type byte = emitter.getI8Type();
  int64_t width = getWidth(value);
  return arith::ExtUIOp::create(emitter, width == 0 ? byte : VectorType::get(width, byte), value);
}

bool hasVectorForm(Operation *op) {
  if (!llvm::all_of(op->getResultTypes(), [](Type type) { return type.isIntOrIndexOrFloat(); }))
    return false;
  return isa<arith::ConstantOp, SignlessOp>(op) || OpTrait::hasElementwiseMappableTraits(op);
}

void emitArithmetic(Emitter &emitter, Operation *op) {
  Values operands = llvm::map_to_vector(op->getOperands(),
                                        [&](Value value) { return emitter.scalars.lookup(value); });
  int64_t width = 0;
  for (auto [source, operand] : llvm::zip(op->getOperands(), operands))
    if (source.getType() != operand.getType())
      width = getWidth(operand);
  for (Value &operand : operands)
    operand = broadcast(emitter, operand, width);
  emitter.scalars.map(op->getResults(), emitDefined(emitter, op, operands));
}

Value reduceLanes(Emitter &emitter, Combiner combiner, Value vector, Type elementType) {
  auto join = [&](Value a, Value b) {
    return combine(emitter, emitter.getLoc(), combiner, a, b, elementType);
  };
  auto slice = [&](int64_t begin, int64_t end) -> Value {
    return vector::ShuffleOp::create(emitter, vector, vector,
                                     llvm::to_vector(llvm::seq(begin, end)));
  };
  for (int64_t width = getWidth(vector); width > 1; width /= 2) {
    Value low = slice(0, width / 2);
    vector = join(low, slice(width / 2, width));
  }
  return vector::ExtractOp::create(emitter, vector, int64_t{0});
}

} // namespace tir::upstream
