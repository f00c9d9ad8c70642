// Picks the float, signed or unsigned op for each operation on numbers.

#include "lowering/operators/number.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

namespace tir {

Number Number::load(KernelBuilder &kernel, Value buffer, ArrayRef<Expr> indices) {
  Type type = kernel.getElementType(buffer);
  return Number(kernel, kernel.load(buffer, indices), type).to(getComputeType(type));
}

Number Number::load(KernelBuilder &kernel, Value buffer, ArrayRef<Expr> shape,
                    ArrayRef<Expr> variables) {
  return load(kernel, buffer, getBroadcastIndices(kernel.getShape(buffer), shape, variables));
}

Number Number::of(KernelBuilder &kernel, Expr expr) {
  return {kernel, kernel.evaluate(expr, kernel.getI64Type()), kernel.getI64Type()};
}

Number Number::like(const APInt &bits) const {
  return with(kernel->constant(kernel->getIntegerAttr(getValueType(type), bits)));
}

template <typename Op>
static Number convert(Number x, Type elementType) {
  return {x.getKernel(), Op::create(x.getKernel(), getValueType(elementType), Value(x)),
          elementType};
}

Number Number::to(Type elementType) const {
  if (elementType == type)
    return *this;
  if (elementType.isInteger(1))
    return isNotEqual(*this, like(0));
  bool toFloat = isa<FloatType>(elementType);
  if (isFloat() && !toFloat)
    return isUnsignedElement(elementType) ? convert<arith::FPToUIOp>(*this, elementType)
                                          : convert<arith::FPToSIOp>(*this, elementType);
  if (!isFloat() && toFloat)
    return isUnsigned() ? convert<arith::UIToFPOp>(*this, elementType)
                        : convert<arith::SIToFPOp>(*this, elementType);

  unsigned width = elementType.getIntOrFloatBitWidth();
  if (width == getWidth())
    return toFloat ? to(getComputeType(type)).to(elementType) : reinterpretAs(elementType);
  if (width < getWidth())
    return toFloat ? convert<arith::TruncFOp>(*this, elementType)
                   : convert<arith::TruncIOp>(*this, elementType);
  if (toFloat)
    return convert<arith::ExtFOp>(*this, elementType);
  return isUnsigned() ? convert<arith::ExtUIOp>(*this, elementType)
                      : convert<arith::ExtSIOp>(*this, elementType);
}

Number Number::reinterpretAs(Type elementType) const {
  Type target = getValueType(elementType);
  if (target == value.getType())
    return {*kernel, value, elementType};
  return {*kernel, arith::BitcastOp::create(*kernel, target, value), elementType};
}

template <typename FloatOp, typename SignedOp, typename UnsignedOp = SignedOp>
static Number applyByType(Number a, Number b) {
  if (a.isFloat())
    return a.apply<FloatOp>(b);
  return a.isUnsigned() ? a.apply<UnsignedOp>(b) : a.apply<SignedOp>(b);
}

Number operator-(Number x) { return x.isFloat() ? x.apply<arith::NegFOp>() : x.like(0) - x; }
Number operator~(Number x) { return x ^ x.like(APInt::getAllOnes(x.getWidth())); }
Number operator+(Number a, Number b) { return applyByType<arith::AddFOp, arith::AddIOp>(a, b); }
Number operator-(Number a, Number b) { return applyByType<arith::SubFOp, arith::SubIOp>(a, b); }
Number operator*(Number a, Number b) { return applyByType<arith::MulFOp, arith::MulIOp>(a, b); }

Number operator/(Number a, Number b) {
  return applyByType<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(a, b);
}

Number operator%(Number a, Number b) {
  return applyByType<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(a, b);
}

Number operator&(Number a, Number b) { return a.apply<arith::AndIOp>(b); }
Number operator|(Number a, Number b) { return a.apply<arith::OrIOp>(b); }
Number operator^(Number a, Number b) { return a.apply<arith::XOrIOp>(b); }
Number operator<<(Number a, Number count) { return a.apply<arith::ShLIOp>(count); }

Number operator>>(Number a, Number count) {
  return a.isUnsigned() ? a.apply<arith::ShRUIOp>(count) : a.apply<arith::ShRSIOp>(count);
}

Number maximum(Number a, Number b) {
  return applyByType<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(a, b);
}

Number minimum(Number a, Number b) {
  return applyByType<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(a, b);
}

Number exponential(Number x) { return x.apply<math::ExpOp>(); }
Number squareRoot(Number x) { return x.apply<math::SqrtOp>(); }

static Number compare(Number a, Number b, CmpFPredicate floats, CmpIPredicate signedIntegers,
                      CmpIPredicate unsignedIntegers) {
  KernelBuilder &kernel = a.getKernel();
  if (a.isFloat())
    return {kernel, arith::CmpFOp::create(kernel, floats, a, b), kernel.getI1Type()};
  CmpIPredicate predicate = a.isUnsigned() ? unsignedIntegers : signedIntegers;
  return {kernel, arith::CmpIOp::create(kernel, predicate, a, b), kernel.getI1Type()};
}

Number allowFusing(Number x) {
  Operation *op = Value(x).getDefiningOp();
  op->setAttr(cast<arith::ArithFastMathInterface>(op).getFastMathAttrName(),
              arith::FastMathFlagsAttr::get(op->getContext(), arith::FastMathFlags::contract));
  return x;
}

Number isEqual(Number a, Number b) {
  return compare(a, b, CmpFPredicate::OEQ, CmpIPredicate::eq, CmpIPredicate::eq);
}

Number isNotEqual(Number a, Number b) {
  return compare(a, b, CmpFPredicate::UNE, CmpIPredicate::ne, CmpIPredicate::ne);
}

Number isLess(Number a, Number b) {
  return compare(a, b, CmpFPredicate::OLT, CmpIPredicate::slt, CmpIPredicate::ult);
}

Number isLessEqual(Number a, Number b) {
  return compare(a, b, CmpFPredicate::OLE, CmpIPredicate::sle, CmpIPredicate::ule);
}

Number isNan(Number x) { return isNotEqual(x, x); }

Number select(Number condition, Number ifTrue, Number ifFalse) {
  return ifTrue.with(arith::SelectOp::create(condition.getKernel(), Value(condition), Value(ifTrue),
                                             Value(ifFalse)));
}

} // namespace tir
