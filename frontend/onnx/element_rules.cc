// Arithmetic on known elements. A rule gives just what the running code would, or else nothing.

#include "frontend/onnx/element_rules.h"

#include <cmath>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/MathExtras.h"

#include "ir/relax/ops.h"

using namespace mlir;

namespace tir::onnx {
namespace {

Type getElementType(Value tensor) { return relax::getTensorType(tensor).getElementType(); }

/// Expressions do not wrap around, so one that might is left for run time. Models that keep sizes
/// in 32 bits rely on their fitting.
KnownElement ifFits(Expr value, Type type, const Analyzer &analyzer) {
  if (!value || value.isTooLarge())
    return {};
  unsigned bits = type.getIntOrFloatBitWidth();
  bool fits = bits == 1 || bits >= 32;
  if (std::optional<int64_t> number = value.getConstant())
    fits = isUnsignedElement(type) ? *number >= 0 && llvm::isUIntN(bits, *number)
                                   : llvm::isIntN(bits, *number);
  else if (type.isUnsignedInteger())
    fits = fits && analyzer.proveNonNegative(value);
  return fits ? KnownElement{value} : KnownElement();
}

/// Rounds towards 0. Null if the divisor may be negative or is 0.
Expr divide(Expr a, Expr b, const Analyzer &analyzer) {
  if (analyzer.proveLess(b, b.withValue(0))) {
    a = -a;
    b = -b;
  }
  if (b.is(0) || !analyzer.proveNonNegative(b))
    return {};
  if (analyzer.proveNonNegative(a))
    return floorDiv(a, b);
  return floorDiv(max(a, 0), b) - floorDiv(max(-a, 0), b);
}

/// A bool is the expression that is 1 where it holds, and else 0.
Expr isPositive(Expr a, const Analyzer &analyzer) {
  if (analyzer.proveNonNegative(a - 1))
    return a.withValue(1);
  return analyzer.proveNonNegative(-a) ? a.withValue(0) : min(max(a, 0), 1);
}

Expr isNonZero(Expr a, const Analyzer &analyzer) {
  return isPositive(a, analyzer) + isPositive(-a, analyzer);
}

Expr computeInteger(Operation *op, Expr a, Expr b, const Analyzer &analyzer) {
  Type result = getElementType(op->getResult(0));
  auto ifBool = [&](Expr value) { return result.isInteger(1) ? value : Expr(); };
  return llvm::TypeSwitch<Operation *, Expr>(op)
      .Case([&](relax::CastOp) { return result.isInteger(1) ? isNonZero(a, analyzer) : a; })
      .Case([&](relax::NegativeOp) { return -a; })
      .Case([&](relax::AbsOp) { return analyzer.simplify(max(a, -a)); })
      .Case([&](relax::ReluOp) { return analyzer.simplify(max(a, 0)); })
      .Case([&](relax::AddOp) { return a + b; })
      .Case([&](relax::SubtractOp) { return a - b; })
      .Case([&](relax::MultiplyOp) { return a * b; })
      .Case([&](relax::DivideOp) { return divide(a, b, analyzer); })
      .Case([&](relax::RemainderOp) {
        if (b.is(0) || !analyzer.proveNonNegative(b))
          return Expr();
        return analyzer.proveNonNegative(a) ? mod(a, b) : mod(max(a, 0), b) - mod(max(-a, 0), b);
      })
      .Case([&](relax::ModuloOp) {
        return !b.is(0) && analyzer.proveNonNegative(b) ? mod(a, b) : Expr();
      })
      .Case([&](relax::MaximumOp) { return analyzer.simplify(max(a, b)); })
      .Case([&](relax::MinimumOp) { return analyzer.simplify(min(a, b)); })
      .Case([&](relax::EqualOp) { return -isNonZero(a - b, analyzer) + 1; })
      .Case([&](relax::NotEqualOp) { return isNonZero(a - b, analyzer); })
      .Case([&](relax::LessOp) { return isPositive(b - a, analyzer); })
      .Case([&](relax::LessEqualOp) { return isPositive(b - a + 1, analyzer); })
      .Case([&](relax::NotOp) { return ifBool(-a + 1); })
      .Case([&](relax::AndOp) { return ifBool(min(a, b)); })
      .Case([&](relax::OrOp) { return ifBool(max(a, b)); })
      .Case([&](relax::XorOp) { return ifBool(isNonZero(a - b, analyzer)); })
      .Default([](Operation *) { return Expr(); });
}

std::optional<double> computeNumber(Operation *op, double a, double b) {
  return llvm::TypeSwitch<Operation *, std::optional<double>>(op)
      .Case([&](relax::CastOp) { return a; })
      .Case([&](relax::NegativeOp) { return -a; })
      .Case([&](relax::FloorOp) { return std::floor(a); })
      .Case([&](relax::CeilOp) { return std::ceil(a); })
      .Case([&](relax::SqrtOp) { return std::sqrt(a); })
      .Case([&](relax::AddOp) { return a + b; })
      .Case([&](relax::SubtractOp) { return a - b; })
      .Case([&](relax::MultiplyOp) { return a * b; })
      .Case([&](relax::DivideOp) { return a / b; })
      .Case([&](relax::EqualOp) { return a == b; })
      .Case([&](relax::NotEqualOp) { return a != b; })
      .Case([&](relax::LessOp) { return a < b; })
      .Case([&](relax::LessEqualOp) { return a <= b; })
      .Default([](Operation *) { return std::nullopt; });
}

constexpr double kExactInDouble = 0x1p53;
/// The fractions whose products with the sizes of images are exact in floats.
constexpr int64_t kDenominator = 64;
constexpr double kMaxScale = 16;

KnownElement makeNumber(double number, Type type, const Analyzer &analyzer) {
  Expr one = Expr::constant(type.getContext(), 1);
  if (type.isF32() || type.isF64())
    return {one, type.isF32() ? static_cast<float>(number) : number};
  if (!type.isInteger() || !(std::abs(number) < kExactInDouble))
    return {};
  return ifFits(one.withValue(type.isInteger(1) ? number != 0 : static_cast<int64_t>(number)), type,
                analyzer);
}

/// A size times a number such as 2 or 0.5, which is how exporters write the sizes of resized
/// images. Other numbers would round.
KnownElement computeScaledSize(Operation *op, KnownElement a, KnownElement b,
                               const Analyzer &analyzer) {
  Type result = getElementType(op->getResult(0));
  if (isa<relax::AddOp, relax::MultiplyOp>(op) && a.expr.is(1))
    std::swap(a, b);
  if (isa<relax::AddOp, relax::SubtractOp>(op) && b.scale == 0)
    return a;
  if (isa<relax::MultiplyOp, relax::DivideOp>(op) && b.expr.is(1)) {
    double scale = isa<relax::MultiplyOp>(op) ? a.scale * b.scale : a.scale / b.scale;
    auto isSimple = [](double x) {
      return x > 0 && x <= kMaxScale && std::floor(x * kDenominator) == x * kDenominator;
    };
    bool isExact =
        isSimple(scale) && (isa<relax::MultiplyOp>(op) || std::fma(scale, b.scale, -a.scale) == 0);
    return isExact ? KnownElement{a.expr, scale} : KnownElement();
  }
  if (op->getNumOperands() > 1)
    return {};
  Expr numerator = a.expr * static_cast<int64_t>(a.scale * kDenominator);
  if (isa<relax::FloorOp>(op))
    return {floorDiv(numerator, kDenominator)};
  if (isa<relax::CeilOp>(op))
    return {ceilDiv(numerator, kDenominator)};
  if (!isa<relax::CastOp>(op) || result.isInteger(1))
    return {};
  if (result.isInteger())
    return ifFits(divide(numerator, numerator.withValue(kDenominator), analyzer), result, analyzer);
  return result.isF32() || result.isF64() ? a : KnownElement();
}

} // namespace

KnownElement computeElement(Operation *op, ArrayRef<KnownElement> operands,
                            const Analyzer &analyzer) {
  Type result = getElementType(op->getResult(0));
  if (isa<relax::SelectOp>(op)) {
    auto [condition, a, b] = std::tuple(operands[0].expr, operands[1], operands[2]);
    if (condition && condition.getConstant())
      return condition.is(1) ? a : b;
    if (!condition || !a.expr || !b.expr || !result.isInteger())
      return {};
    return ifFits(b.expr + condition * (a.expr - b.expr), result, analyzer);
  }

  KnownElement a = operands.front(), b = operands.back();
  if (!a.expr || !b.expr || a.expr.isTooLarge() || b.expr.isTooLarge())
    return {};
  if (getElementType(op->getOperand(0)).isInteger()) {
    if (result.isInteger())
      return ifFits(computeInteger(op, a.expr, b.expr, analyzer), result, analyzer);
    if (std::optional<int64_t> number = a.expr.getConstant()) {
      auto real = static_cast<double>(*number);
      return std::abs(real) < kExactInDouble ? makeNumber(real, result, analyzer) : KnownElement();
    }
    return result.isF32() || result.isF64() ? a : KnownElement();
  }
  if (!a.expr.is(1) || !b.expr.is(1))
    return computeScaledSize(op, a, b, analyzer);
  std::optional<double> number = computeNumber(op, a.scale, b.scale);
  return number ? makeNumber(*number, result, analyzer) : KnownElement();
}

KnownElement reduceElements(Operation *op, ArrayRef<KnownElement> elements) {
  Type type = getElementType(op->getResult(0));
  if (!type.isInteger() || llvm::any_of(elements, [](KnownElement e) { return !e.expr; }))
    return {};
  if (elements.empty() && isa<relax::SumOp, relax::ProductOp>(op))
    return {Expr::constant(type.getContext(), isa<relax::ProductOp>(op))};
  Expr total;
  for (auto [next, scale] : elements)
    total = !total                      ? next
            : isa<relax::SumOp>(op)     ? total + next
            : isa<relax::ProductOp>(op) ? total * next
            : isa<relax::MaxOp>(op)     ? max(total, next)
                                        : min(total, next);
  return ifFits(total, type, Analyzer());
}

} // namespace tir::onnx
