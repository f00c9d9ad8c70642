// Lowers element-wise operators: one block, whose body applies a function to an element of each.

#include <cmath>

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include "lowering/operators/lowerings.h"

using namespace mlir;

namespace tir {

static bool isFloat(Value value) { return isa<FloatType>(value.getType()); }

static void lowerElementwise(KernelBuilder &kernel, function_ref<Value(ValueRange)> apply) {
  Value output = kernel.getOutput();
  Indices i = kernel.getVariables(output);
  kernel.compute(kernel.getName(), output, i, [&] {
    return apply(llvm::map_to_vector(kernel.getInputs(), [&](Value input) {
      return kernel.load(input,
                         getBroadcastIndices(kernel.getShape(input), kernel.getShape(output), i));
    }));
  });
}

template <typename FloatOp, typename IntegerOp = FloatOp>
static Value apply(KernelBuilder &kernel, ValueRange operands) {
  if (isFloat(operands.front()))
    return FloatOp::create(kernel, operands);
  return IntegerOp::create(kernel, operands);
}

static Value relu(KernelBuilder &kernel, ValueRange x) {
  return apply<arith::MaximumFOp, arith::MaxSIOp>(kernel,
                                                  {x[0], kernel.constant(x[0].getType(), 0)});
}

static Value negative(KernelBuilder &kernel, ValueRange x) {
  if (isFloat(x[0]))
    return arith::NegFOp::create(kernel, x[0]);
  return arith::SubIOp::create(kernel, kernel.constant(x[0].getType(), 0), x[0]);
}

static Value sigmoid(KernelBuilder &kernel, ValueRange x) {
  Value one = kernel.constant(x[0].getType(), 1);
  Value exponential = math::ExpOp::create(kernel, negative(kernel, x));
  return arith::DivFOp::create(kernel, one, arith::AddFOp::create(kernel, one, exponential));
}

/// Squares and multiplies for each bit of the exponent, which needs no branch and cannot trap. A
/// negative power rounds towards 0, so only those of 1 and -1 remain.
static Value integerPower(KernelBuilder &kernel, Value base, Value exponent) {
  using arith::CmpIPredicate;
  Type type = base.getType();
  Value zero = kernel.constant(type, 0), one = kernel.constant(type, 1);
  Value result = one, square = base, bits = exponent;
  for (unsigned bit = 1; bit < type.getIntOrFloatBitWidth(); ++bit) {
    Value lowest = arith::AndIOp::create(kernel, bits, one);
    Value isSet = arith::CmpIOp::create(kernel, CmpIPredicate::ne, lowest, zero);
    result = kernel.multiply(result, arith::SelectOp::create(kernel, isSet, square, one));
    square = kernel.multiply(square, square);
    bits = arith::ShRUIOp::create(kernel, bits, one);
  }
  Value isNegative = arith::CmpIOp::create(kernel, CmpIPredicate::slt, exponent, zero);
  Value magnitude = math::AbsIOp::create(kernel, base);
  Value isNoUnit = arith::CmpIOp::create(kernel, CmpIPredicate::ne, magnitude, one);
  Value vanishes = arith::AndIOp::create(kernel, isNegative, isNoUnit);
  return arith::SelectOp::create(kernel, vanishes, zero, result);
}

static Value power(KernelBuilder &kernel, ValueRange x) {
  return isFloat(x[0]) ? math::PowFOp::create(kernel, x) : integerPower(kernel, x[0], x[1]);
}

/// `arith.fptosi` is undefined for NaN and for values out of range, so it never sees them.
static Value saturate(KernelBuilder &kernel, Value x, Type type) {
  using arith::CmpFPredicate;
  unsigned width = type.getIntOrFloatBitWidth();
  Value zero = kernel.constant(x.getType(), 0);
  Value limit = kernel.constant(x.getType(), std::ldexp(1.0, width - 1));
  Value lowest = kernel.constant(kernel.getIntegerAttr(type, APInt::getSignedMinValue(width)));
  Value highest = kernel.constant(kernel.getIntegerAttr(type, APInt::getSignedMaxValue(width)));

  Value magnitude = math::AbsFOp::create(kernel, x);
  Value fits = arith::CmpFOp::create(kernel, CmpFPredicate::OLT, magnitude, limit);
  Value rounded =
      arith::FPToSIOp::create(kernel, type, arith::SelectOp::create(kernel, fits, x, zero));
  Value isNegative = arith::CmpFOp::create(kernel, CmpFPredicate::OLT, x, zero);
  Value bound = arith::SelectOp::create(kernel, isNegative, lowest, highest);
  Value overflows = arith::CmpFOp::create(kernel, CmpFPredicate::OGE, magnitude, limit);
  return arith::SelectOp::create(kernel, overflows, bound, rounded);
}

static Value convert(KernelBuilder &kernel, ValueRange operands) {
  Value x = operands.front();
  Type type = kernel.getElementType(kernel.getOutput());
  if (x.getType() == type)
    return x;
  if (isFloat(x) != isa<FloatType>(type))
    return isFloat(x) ? saturate(kernel, x, type) : arith::SIToFPOp::create(kernel, type, x);
  bool widens = type.getIntOrFloatBitWidth() > x.getType().getIntOrFloatBitWidth();
  if (isFloat(x))
    return widens ? Value(arith::ExtFOp::create(kernel, type, x))
                  : arith::TruncFOp::create(kernel, type, x);
  return widens ? Value(arith::ExtSIOp::create(kernel, type, x))
                : arith::TruncIOp::create(kernel, type, x);
}

template <typename Op>
static void add(Lowerings &lowerings, Value (*function)(KernelBuilder &, ValueRange)) {
  lowerings.add<Op>([function](KernelBuilder &kernel, typename Op::Adaptor) {
    lowerElementwise(kernel, [&](ValueRange elements) { return function(kernel, elements); });
  });
}

void detail::addElementwiseLowerings(Lowerings &lowerings) {
  add<relax::ReluOp>(lowerings, relu);
  add<relax::NegativeOp>(lowerings, negative);
  add<relax::AbsOp>(lowerings, apply<math::AbsFOp, math::AbsIOp>);
  add<relax::ExpOp>(lowerings, apply<math::ExpOp>);
  add<relax::LogOp>(lowerings, apply<math::LogOp>);
  add<relax::SqrtOp>(lowerings, apply<math::SqrtOp>);
  add<relax::TanhOp>(lowerings, apply<math::TanhOp>);
  add<relax::ErfOp>(lowerings, apply<math::ErfOp>);
  add<relax::SigmoidOp>(lowerings, sigmoid);
  add<relax::AddOp>(lowerings, apply<arith::AddFOp, arith::AddIOp>);
  add<relax::SubtractOp>(lowerings, apply<arith::SubFOp, arith::SubIOp>);
  add<relax::MultiplyOp>(lowerings, apply<arith::MulFOp, arith::MulIOp>);
  add<relax::DivideOp>(lowerings, apply<arith::DivFOp, arith::DivSIOp>);
  add<relax::MaximumOp>(lowerings, apply<arith::MaximumFOp, arith::MaxSIOp>);
  add<relax::MinimumOp>(lowerings, apply<arith::MinimumFOp, arith::MinSIOp>);
  add<relax::PowerOp>(lowerings, power);
  add<relax::CastOp>(lowerings, convert);
}

} // namespace tir
