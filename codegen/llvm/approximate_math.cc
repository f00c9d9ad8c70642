// Computes exp, erf and tanh of f32 with a few vector instructions. The coefficients are minimax
// fits of the relative error.

#include "codegen/llvm/approximate_math.h"

#include <numbers>

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace tir {
namespace {

/// Builds arithmetic on f32, or on vectors of it.
class Formula : public ImplicitLocOpBuilder {
public:
  Formula(Operation *op, bool isGpu)
      : ImplicitLocOpBuilder(op->getLoc(), op), type(op->getResult(0).getType()), isGpu(isGpu) {}

  Value number(float value) { return splat(getF32FloatAttr(value)); }
  Value multiply(Value a, Value b) { return arith::MulFOp::create(*this, a, b); }
  Value fma(Value a, Value b, Value c) { return math::FmaOp::create(*this, a, b, c); }

  /// Keeps NaN. Each bound is one instruction, on x86 only in this order.
  Value clamp(Value x, float least, float most) {
    if (isGpu) {
      x = arith::MaximumFOp::create(*this, x, number(least));
      return arith::MinimumFOp::create(*this, x, number(most));
    }
    for (auto [predicate, bound] : {std::pair(arith::CmpFPredicate::OGT, number(least)),
                                    std::pair(arith::CmpFPredicate::OLT, number(most))})
      x = arith::SelectOp::create(*this, arith::CmpFOp::create(*this, predicate, bound, x), bound,
                                  x);
    return x;
  }

  /// The coefficients start with the constant one.
  Value polynomial(ArrayRef<float> coefficients, Value x) {
    Value sum = number(coefficients.back());
    for (float coefficient : llvm::reverse(coefficients.drop_back()))
      sum = fma(sum, x, number(coefficient));
    return sum;
  }

  /// Of a whole number from -127, which gives 0, to 128, which gives infinity.
  Value powerOfTwo(Value exponent) {
    // The sum has the biased exponent in its lowest bits.
    Value sum = arith::AddFOp::create(*this, exponent, number(0x1p23F + 127));
    Value shift = splat(getI32IntegerAttr(23));
    Value bits = arith::BitcastOp::create(*this, shift.getType(), sum);
    return arith::BitcastOp::create(*this, type, arith::ShLIOp::create(*this, bits, shift));
  }

private:
  Value splat(TypedAttr value) {
    if (auto vector = dyn_cast<VectorType>(type))
      value = DenseElementsAttr::get(vector.clone(value.getType()), Attribute(value));
    return arith::ConstantOp::create(*this, value);
  }

  Type type;
  bool isGpu;
};

/// `2^n * exp(r)`, where `r` is from 0 to `log(2)`. With `flushes`, a subnormal result is 0.
template <bool flushes>
Value approximateExp(Formula f, Value x) {
  static constexpr float kLog2High = 0.693359375F, kLog2Low = -2.12194440e-4F;
  x = f.clamp(x, flushes ? -88 : -104, 89);
  Value n = math::FloorOp::create(f, f.multiply(x, f.number(std::numbers::log2e_v<float>)));
  Value r = f.fma(n, f.number(-kLog2Low), f.fma(n, f.number(-kLog2High), x));
  Value power = f.polynomial(
      {1, 0.9999998F, 0.50000584F, 0.16661014F, 0.041914996F, 0.007792269F, 0.001948772F}, r);
  if (flushes)
    return f.multiply(power, f.powerOfTwo(n));
  Value isSmall = arith::CmpFOp::create(f, arith::CmpFPredicate::OLT, x, f.number(0));
  auto choose = [&](float small, float large) -> Value {
    return arith::SelectOp::create(f, isSmall, f.number(small), f.number(large));
  };
  Value raised = f.powerOfTwo(arith::AddFOp::create(f, n, choose(64, 0)));
  return f.multiply(f.multiply(power, raised), choose(0x1p-64F, 1));
}

/// `2^(x * log2(e))`. What rounding that product lost goes back in as a factor, which keeps the
/// error within four units in the last place. A result that `isNarrowed` to 16 bits, now or as
/// `afn` says later, has no use for that.
Value approximateExpByPower(Formula f, Value x, PowerOfTwo powerOfTwo, bool flushes,
                            bool isNarrowed) {
  constexpr float kHigh = std::numbers::log2e_v<float>, kLow = std::numbers::log2e - kHigh;
  if (isNarrowed)
    return powerOfTwo(f, f.multiply(x, f.number(kHigh)), flushes);
  // Beyond these the result is 0 or infinite.
  x = f.clamp(x, -105, 90);
  Value power = f.multiply(x, f.number(kHigh));
  Value lost = f.fma(x, f.number(kHigh), arith::NegFOp::create(f, power));
  lost = f.fma(x, f.number(kLow), lost);
  Value factor = f.fma(lost, f.number(std::numbers::ln2_v<float>), f.number(1));
  return f.multiply(powerOfTwo(f, power, flushes), factor);
}

/// Subnormal results cost instructions, and slow down all that computes with them. A sum with 1
/// would lose them, as in a sigmoid. So would the sum of a softmax, which shifts its logits.
bool mayFlush(Operation *exp) {
  auto absorbs = [](Operation *user) {
    return isa<arith::AddFOp>(user) && llvm::any_of(user->getOperands(), [](Value term) {
             if (auto broadcast = term.getDefiningOp<vector::BroadcastOp>())
               term = broadcast.getSource();
             return matchPattern(term, m_OneFloat());
           });
  };
  return exp->getOperand(0).getDefiningOp<arith::SubFOp>() ||
         llvm::all_of(exp->getUsers(), absorbs);
}

/// `x * p(x^2) / q(x^2)`, which reaches 1 where erf rounds to 1.
Value approximateErf(Formula f, Value x) {
  x = f.clamp(x, -4, 4);
  Value square = f.multiply(x, x);
  Value p = f.polynomial(
      {1.1283791F, 0.19040687F, 0.05274878F, 0.003765635F, 0.0002848832F, 2.050085e-06F}, square);
  Value q = f.polynomial(
      {1, 0.50207645F, 0.114109285F, 0.014969253F, 0.0011625399F, 3.8091715e-05F}, square);
  return f.clamp(arith::DivFOp::create(f, f.multiply(p, x), q), -1, 1);
}

void approximateTanh(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  populateMathPolynomialApproximationPatterns(
      patterns, [](StringRef name) { return name == math::TanhOp::getOperationName(); });
  walkAndApplyPatterns(module, std::move(patterns));
}

/// Makes an op on f16 or bf16 compute in f32.
void widen(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value result = op->getResult(0);
  Type narrow = result.getType(), wide = builder.getF32Type();
  if (auto vector = dyn_cast<VectorType>(narrow))
    wide = vector.clone(wide);
  op->setOperand(0, arith::ExtFOp::create(builder, wide, op->getOperand(0)));
  result.setType(wide);
  builder.setInsertionPointAfter(op);
  auto rounded = arith::TruncFOp::create(builder, narrow, result);
  result.replaceAllUsesExcept(rounded, rounded);
}

void replace(Operation *op, Value result) {
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

} // namespace

void approximateMath(ModuleOp module) {
  module.walk([](Operation *op) {
    if (!isa<math::ExpOp, math::ErfOp>(op) || !getElementTypeOrSelf(op->getResult(0)).isF32())
      return;
    auto approximate = isa<math::ErfOp>(op) ? approximateErf
                       : mayFlush(op)       ? approximateExp<true>
                                            : approximateExp<false>;
    replace(op, approximate(Formula(op, /*isGpu=*/false), op->getOperand(0)));
  });
  approximateTanh(module);
}

void approximateMathForGpu(ModuleOp module, PowerOfTwo powerOfTwo) {
  module.walk([&](Operation *op) {
    if (!isa<math::ExpOp, math::Exp2Op, math::ErfOp, math::TanhOp>(op))
      return;
    Type type = getElementTypeOrSelf(op->getResult(0));
    if (type.isF64())
      return;
    bool flushes = type.isF16() || mayFlush(op);
    if (!type.isF32())
      widen(op);
    Formula f(op, /*isGpu=*/true);
    Value x = op->getOperand(0);
    if (isa<math::ErfOp>(op))
      replace(op, approximateErf(f, x));
    else if (isa<math::Exp2Op>(op))
      replace(op, powerOfTwo(f, x, flushes));
    else if (auto exp = dyn_cast<math::ExpOp>(op))
      replace(op, approximateExpByPower(
                      f, x, powerOfTwo, flushes,
                      !type.isF32() ||
                          bitEnumContainsAll(exp.getFastmath(), arith::FastMathFlags::afn)));
  });
  approximateTanh(module);
}

} // namespace tir
