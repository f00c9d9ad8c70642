// Computes with f16 and bf16 on any x86-64 processor, with no help from a compiler's library.

#include "codegen/llvm/narrow_floats.h"

#include <cstdint>

#include "llvm/ADT/SmallVectorExtras.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tir {
namespace {

using arith::CmpFPredicate;
using arith::CmpIPredicate;

constexpr int64_t kMagnitudeOfF32 = 0x7fffffff;
constexpr int64_t kInfinityOfF32 = 0x7f800000;
constexpr int64_t kQuietBitOfF32 = 0x400000;
/// How many more bits of fraction f32 has than f16, and the difference of their exponents' biases.
constexpr int64_t kExtraBits = 13;
constexpr int64_t kRebias = (127 - 15) << 23;

bool isNarrow(Type type) { return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(type)); }

/// `element`, in a vector if `model` is one.
Type like(Value model, Type element) {
  auto vector = dyn_cast<VectorType>(model.getType());
  return vector ? vector.clone(element) : element;
}

/// Emits conversions of scalars and vectors.
class Converter : public ImplicitLocOpBuilder {
public:
  Converter(Operation *op, bool hasF16C)
      : ImplicitLocOpBuilder(op->getLoc(), op), hasF16C(hasF16C) {}

  /// To f32 or f64, exactly.
  Value widen(Value x, Type wide) {
    bool isBrainFloat = getElementTypeOrSelf(x).isBF16();
    Value half = as<arith::BitcastOp>(getI16Type(), x);
    if (isBrainFloat)
      x = toFloat(with<arith::ShLIOp>(as<arith::ExtUIOp>(getI32Type(), half), 16));
    else if (hasF16C)
      x = as<LLVM::FPExtOp>(getF32Type(), as<LLVM::BitcastOp>(getF16Type(), half));
    else
      x = toFloat(widenF16(as<arith::ExtUIOp>(getI32Type(), half)));
    return wide.isF32() ? x : as<arith::ExtFOp>(wide, x);
  }

  /// From f32 or f64.
  Value narrow(Value x, Type type) {
    if (getElementTypeOrSelf(x).isF64())
      x = roundToOdd(x);
    if (type.isF16() && hasF16C)
      x = as<LLVM::BitcastOp>(getI16Type(), as<LLVM::FPTruncOp>(type, x));
    else
      x = as<arith::TruncIOp>(getI16Type(), type.isF16() ? roundToF16(x) : roundToBF16(x));
    return as<arith::BitcastOp>(type, x);
  }

  /// A float that rounds to `type` as the integer does.
  template <typename ToFloat>
  Value fromInteger(Value x, Type type) {
    unsigned bits = getElementTypeOrSelf(x).getIntOrFloatBitWidth();
    // What f32 cannot hold exactly is infinite in f16.
    if (bits <= 16 || type.isF16())
      return as<ToFloat>(getF32Type(), x);
    Value nearest = as<ToFloat>(getF64Type(), x);
    if (bits <= 32)
      return nearest;
    // Beyond 2^53 the eleven lowest bits count only as zero or not, and f64 has room for that.
    Value sticky = with<arith::AddIOp>(with<arith::AndIOp>(x, 0x7ff), 0x7ff);
    Value odd = with<arith::AndIOp>(both<arith::OrIOp>(x, sticky), ~0x7ff);
    Value isExact = compare(CmpFPredicate::OLT, abs(nearest), real(nearest, 0x1p53));
    return select(isExact, nearest, as<ToFloat>(getF64Type(), odd));
  }

  Value isNormal(Value x) {
    const llvm::fltSemantics &format = cast<FloatType>(getElementTypeOrSelf(x)).getFloatSemantics();
    Value size = abs(widen(x, getF32Type()));
    Value least = real(size, APFloat::getSmallestNormalized(format).convertToDouble());
    Value most = real(size, APFloat::getLargest(format).convertToDouble());
    Value isLarge = compare(CmpFPredicate::OGE, size, least);
    return both<arith::AndIOp>(isLarge, compare(CmpFPredicate::OLE, size, most));
  }

private:
  Value widenF16(Value half) {
    Value size = with<arith::AndIOp>(half, 0x7fff);
    Value moved = with<arith::ShLIOp>(size, kExtraBits);
    Value units = as<arith::SIToFPOp>(getF32Type(), size);
    Value bits = toBits(both<arith::MulFOp>(units, real(units, 0x1p-24)));
    bits = replaceAbove(size, 0x3ff, with<arith::AddIOp>(moved, kRebias), bits);
    bits = replaceAbove(size, 0x7bff, with<arith::OrIOp>(moved, kInfinityOfF32), bits);
    bits = replaceAbove(size, 0x7c00, with<arith::OrIOp>(bits, kQuietBitOfF32), bits);
    return both<arith::OrIOp>(bits, with<arith::ShLIOp>(with<arith::AndIOp>(half, 0x8000), 16));
  }

  Value roundToF16(Value x) {
    Value size = with<arith::AndIOp>(toBits(x), kMagnitudeOfF32);
    // The last place of 0.5 is worth f16's least subnormal, so the addition does the rounding.
    Value sum = both<arith::AddFOp>(toFloat(size), real(x, 0.5));
    Value half = with<arith::AndIOp>(toBits(sum), 0x7ff);
    Value normal = shiftToNearestEven(with<arith::SubIOp>(size, kRebias), kExtraBits);
    Value payload = with<arith::AndIOp>(with<arith::ShRUIOp>(size, kExtraBits), 0x3ff);
    half = replaceAbove(size, kRebias + (1 << 23), with<arith::MinSIOp>(normal, 0x7c00), half);
    half = replaceAbove(size, kInfinityOfF32, with<arith::OrIOp>(payload, 0x7e00), half);
    return both<arith::OrIOp>(half,
                              with<arith::AndIOp>(with<arith::ShRUIOp>(toBits(x), 16), 0x8000));
  }

  Value roundToBF16(Value x) {
    Value quiet = with<arith::ShRUIOp>(with<arith::OrIOp>(toBits(x), kQuietBitOfF32), 16);
    Value rounded = shiftToNearestEven(toBits(x), 16);
    return select(compare(CmpFPredicate::UNO, x, x), quiet, rounded);
  }

  /// The f32 toward zero, with its last bit set if it is inexact. Unlike the nearest f32, it falls
  /// on no tie of a narrower type unless `x` does.
  Value roundToOdd(Value x) {
    Value nearest = as<arith::TruncFOp>(getF32Type(), x);
    Value size = abs(x), rounded = abs(as<arith::ExtFOp>(getF64Type(), nearest));
    Value wentUp = as<arith::ExtUIOp>(getI32Type(), compare(CmpFPredicate::OGT, rounded, size));
    Value inexact = as<arith::ExtUIOp>(getI32Type(), compare(CmpFPredicate::ONE, rounded, size));
    return toFloat(both<arith::OrIOp>(both<arith::SubIOp>(toBits(nearest), wentUp), inexact));
  }

  Value shiftToNearestEven(Value bits, int64_t count) {
    Value isOdd = with<arith::AndIOp>(with<arith::ShRUIOp>(bits, count), 1);
    Value bias = with<arith::AddIOp>(isOdd, (1 << (count - 1)) - 1);
    return with<arith::ShRUIOp>(both<arith::AddIOp>(bits, bias), count);
  }

  Value replaceAbove(Value size, int64_t bound, Value above, Value otherwise) {
    Value isAbove = arith::CmpIOp::create(*this, CmpIPredicate::sgt, size, integer(size, bound));
    return select(isAbove, above, otherwise);
  }

  template <typename Op>
  Value as(Type element, Value x) {
    return Op::create(*this, like(x, element), x);
  }
  template <typename Op>
  Value both(Value a, Value b) {
    return Op::create(*this, a, b);
  }
  template <typename Op>
  Value with(Value a, int64_t b) {
    return both<Op>(a, integer(a, b));
  }
  Value toBits(Value x) { return as<arith::BitcastOp>(getI32Type(), x); }
  Value toFloat(Value bits) { return as<arith::BitcastOp>(getF32Type(), bits); }
  Value abs(Value x) { return math::AbsFOp::create(*this, x); }
  Value compare(CmpFPredicate predicate, Value a, Value b) {
    return arith::CmpFOp::create(*this, predicate, a, b);
  }
  Value select(Value condition, Value a, Value b) {
    return arith::SelectOp::create(*this, condition, a, b);
  }
  Value integer(Value model, int64_t value) {
    return splat(model, getIntegerAttr(getElementTypeOrSelf(model), value));
  }
  Value real(Value model, double value) {
    return splat(model, getFloatAttr(getElementTypeOrSelf(model), value));
  }
  Value splat(Value model, TypedAttr value) {
    if (auto vector = dyn_cast<VectorType>(model.getType()))
      value = DenseElementsAttr::get(vector, Attribute(value));
    return arith::ConstantOp::create(*this, value);
  }

  bool hasF16C;
};

/// The op's results, from its operands in f32 or f64, and not yet rounded to a narrow type.
SmallVector<Value> computeWide(Converter &converter, Operation *op) {
  Value first = op->getOperand(0);
  Type result = getElementTypeOrSelf(op->getResult(0));
  if (isa<arith::SIToFPOp>(op))
    return {converter.fromInteger<arith::SIToFPOp>(first, result)};
  if (isa<arith::UIToFPOp>(op))
    return {converter.fromInteger<arith::UIToFPOp>(first, result)};
  if (isa<arith::TruncFOp>(op))
    return {first};
  if (isa<arith::ExtFOp>(op))
    return {converter.widen(first, result)};
  if (isa<math::IsNormalOp>(op))
    return {converter.isNormal(first)};

  // With twice the digits and two more, rounding twice gives what rounding once would. The sum in a
  // multiply-add has an operand of twice the digits.
  Type wide = isa<math::FmaOp>(op) ? converter.getF64Type() : converter.getF32Type();
  Operation *copy = op->clone();
  copy->setOperands(llvm::map_to_vector(op->getOperands(), [&](Value x) {
    return isNarrow(x.getType()) ? converter.widen(x, wide) : x;
  }));
  for (Value value : copy->getResults())
    if (isNarrow(value.getType()))
      value.setType(like(value, wide));
  return converter.insert(copy)->getResults();
}

void computeInWideFloats(Operation *op, bool hasF16C) {
  Converter converter(op, hasF16C);
  SmallVector<Value> values = computeWide(converter, op);
  for (auto [value, type] : llvm::zip(values, op->getResultTypes()))
    if (isNarrow(type))
      value = converter.narrow(value, getElementTypeOrSelf(type));
  op->replaceAllUsesWith(values);
  op->erase();
}

/// Ops of the LLVM dialect keep their types: they are the F16C instructions.
void storeInIntegers(ModuleOp module) {
  Type integer = IntegerType::get(module.getContext(), 16);
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](FloatType type) -> Type { return isNarrow(type) ? integer : type; });
  replacer.addReplacement([&](FloatAttr value) -> Attribute {
    if (!isNarrow(value.getType()))
      return value;
    return IntegerAttr::get(integer, value.getValue().bitcastToAPInt());
  });
  replacer.addReplacement([&](DenseElementsAttr values) -> Attribute {
    return isNarrow(values.getType()) ? values.bitcast(integer) : values;
  });
  module.walk([&](Operation *op) {
    if (!isa<LLVM::LLVMDialect>(op->getDialect()))
      replacer.replaceElementsIn(op, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                 /*replaceTypes=*/true);
  });
}

} // namespace

void emulateNarrowFloats(ModuleOp module, bool hasF16C) {
  bool isUsed = false;
  module.walk([&](Operation *op) {
    // A function must take the same types as its callers pass, in whichever module they are.
    if (auto function = dyn_cast<FunctionOpInterface>(op))
      isUsed |= llvm::any_of(function.getArgumentTypes(), isNarrow) ||
                llvm::any_of(function.getResultTypes(), isNarrow);
    if (llvm::none_of(op->getOperandTypes(), isNarrow) &&
        llvm::none_of(op->getResultTypes(), isNarrow))
      return;
    isUsed = true;
    if (isa<arith::ArithDialect, math::MathDialect>(op->getDialect()) &&
        !isa<arith::BitcastOp, arith::ConstantOp, arith::SelectOp>(op))
      computeInWideFloats(op, hasF16C);
  });
  if (isUsed)
    storeInIntegers(module);
}

} // namespace tir
