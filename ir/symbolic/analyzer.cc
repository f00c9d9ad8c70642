// Records what is known of variables, and finds bounds by interval arithmetic.

#include "ir/symbolic/analyzer.h"

#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/MathExtras.h"

namespace tir {
using namespace mlir;
using Kind = Expr::Kind;

Expr Range::getExtent() const {
  if (end.getKind() == Kind::Min && begin.getKind() != Kind::Max)
    return end.mapOperands([&](Expr bound) { return bound - begin; });
  return end - begin;
}

void Analyzer::bind(Expr variable, Range range) {
  // Bounds that grow with an outer variable say no more than that variable's own range.
  if (range.begin.getConstant())
    assumeNonNegative(range.end - range.begin - 1);
  variables.push_back({variable, range});
}

/// An atom that is a factor of every term, or null.
static Expr findCommonFactor(ArrayRef<Term> terms) {
  for (Expr atom : terms.front().getFactors())
    if (llvm::all_of(terms,
                     [&](const Term &x) { return llvm::is_contained(x.getFactors(), atom); }))
      return atom;
  return {};
}

/// The single terms that lie between one of the lower bounds and one of the upper ones.
static SmallVector<Expr> findPositiveSizes(Range range) {
  auto getBounds = [](const Expr &bound, Kind kind) {
    return bound.getKind() == kind ? bound.getOperands() : ArrayRef(bound);
  };
  SmallVector<Expr> sizes;
  for (Expr begin : getBounds(range.begin, Kind::Max)) {
    for (Expr end : getBounds(range.end, Kind::Min)) {
      Expr extent = end - begin;
      if (SmallVector<Term, 6> terms = extent.getTerms();
          !extent.isTooLarge() && terms.size() == 1 && terms.front().coefficient > 0 &&
          extent.getOffset() <= 0)
        sizes.push_back(terms.front().monomial);
    }
  }
  return sizes;
}

void Analyzer::assumeNonNegative(Expr expr) {
  SmallVector<Term, 6> terms = expr.getTerms();
  if (terms.empty() || expr.isTooLarge())
    return;
  // If a fused loop of `(n - 2) * m` iterations runs, both of its factors are positive.
  if (Expr factor = findCommonFactor(terms); factor && terms.size() > 1 && expr.getOffset() < 0 &&
                                             getConstantLowerBound(factor).value_or(-1) >= 0) {
    assumePositive(factor);
    assumePositive(floorDiv(expr - expr.getOffset(), factor));
  }
  if (terms.size() == 1 && terms.front().coefficient > 0 && expr.getOffset() < 0) {
    assumePositive(terms.front().monomial);
    if (terms.front().coefficient >= -expr.getOffset() &&
        llvm::is_contained(positiveAtoms, terms.front().monomial))
      return;
  }
  for (Variable &variable : llvm::reverse(variables)) {
    if (!expr.uses(variable.symbol))
      continue;
    // A fact that bounds its innermost variable narrows that variable's range.
    std::optional<Expr> coefficient = expr.getCoefficient(variable.symbol);
    std::optional<int64_t> scale = coefficient ? coefficient->getConstant() : std::nullopt;
    if (!scale)
      break;
    Expr rest = expr - variable.symbol * *scale;
    Range &range = variable.range;
    if (*scale > 0)
      range.begin = max(range.begin, ceilDiv(-rest, *scale));
    else
      range.end = min(range.end, floorDiv(rest, -*scale) + 1);
    // The range still holds a value. So in the part of a concatenation from `m` to `m + n`, `n` is
    // positive.
    for (Expr size : findPositiveSizes(range))
      if (llvm::none_of(variables, [&](const Variable &x) { return size.uses(x.symbol); }))
        assumePositive(size);
    break;
  }
  if (!llvm::is_contained(facts, expr))
    facts.push_back(expr);
}

void Analyzer::assumePositive(Expr expr) {
  if (expr.getConstant() || expr.getKind() == Kind::Sum)
    return assumeNonNegative(expr - 1);
  if (expr.getKind() == Kind::Product &&
      !llvm::all_of(expr.getOperands(), [&](Expr x) { return proveNonNegative(x); }))
    return;
  if (expr.getKind() != Kind::Product && !llvm::is_contained(positiveAtoms, expr))
    positiveAtoms.push_back(expr);
  if (llvm::is_contained({Kind::Product, Kind::Min, Kind::Broadcast}, expr.getKind()))
    for (Expr operand : expr.getOperands())
      assumePositive(operand);

  // Constants stand last among the operands.
  ArrayRef<Expr> operands = expr.getOperands();
  std::optional<int64_t> last = operands.size() == 2 ? operands[1].getConstant() : std::nullopt;
  if (last && expr.getKind() == Kind::FloorDiv)
    assumeNonNegative(operands[0] - *last);
  if (last && *last < 1 && expr.getKind() == Kind::Max)
    assumePositive(operands[0]);
}

bool Analyzer::isBound(Expr variable) const {
  return llvm::any_of(variables, [&](const Variable &other) { return other.symbol == variable; });
}

bool Analyzer::proveEqual(Expr a, Expr b) const {
  if (a == b)
    return !a.isTooLarge();
  Expr difference = simplify(a - b);
  return proveNonNegative(difference) && proveNonNegative(-difference);
}

std::optional<bool> Analyzer::areEqual(Expr a, Expr b) const {
  if (proveEqual(a, b))
    return true;
  if (proveLess(a, b) || proveLess(b, a))
    return false;
  return std::nullopt;
}

bool Analyzer::proveContains(Range outer, Range inner) const {
  return proveLessEqual(outer.begin, inner.begin) && proveLessEqual(inner.end, outer.end);
}

std::optional<Expr> Analyzer::eliminate(Expr expr, unsigned position, bool upper) const {
  const auto &[symbol, range] = variables[position];
  if (!expr.uses(symbol))
    return expr;

  bool found = true;
  auto bound = [&](Expr operand, bool upper) {
    std::optional<Expr> result = eliminate(operand, position, upper);
    found &= result.has_value();
    return result.value_or(operand);
  };
  auto boundOperands = [&] { return expr.mapOperands([&](Expr x) { return bound(x, upper); }); };
  auto isNonNegative = [&](Expr x) { return getConstantLowerBound(x).value_or(-1) >= 0; };

  Expr result = expr.withValue(expr.getOffset());
  switch (expr.getKind()) {
  case Kind::Symbol:
    return upper ? range.end - 1 : range.begin;
  case Kind::Sum:
    for (const Term &term : expr.getTerms())
      result = result + bound(term.monomial, upper == (term.coefficient > 0)) * term.coefficient;
    break;
  case Kind::Product: {
    // Lower bounds may be negative, so that a product of two of them is no bound.
    auto varies = [&](Expr factor) { return factor.uses(symbol); };
    bool alone = llvm::count_if(expr.getOperands(), varies) == 1;
    for (Expr factor : expr.getOperands())
      if (!(alone && varies(factor)) && !isNonNegative(bound(factor, false)))
        return std::nullopt;
    result = boundOperands();
    break;
  }
  case Kind::FloorDiv: {
    Expr divisor = expr.getOperands()[1];
    if (divisor.uses(symbol))
      return std::nullopt;
    // The bound may cancel against the divisor, which is right only if that is at least 1.
    if (getConstantLowerBound(divisor).value_or(0) < 1)
      divisor = max(divisor, 1);
    result = floorDiv(bound(expr.getOperands()[0], upper), divisor);
    break;
  }
  case Kind::Mod:
    result = upper ? max(bound(expr.getOperands()[1], true) - 1, 0) : result;
    break;
  case Kind::Broadcast:
    return std::nullopt;
  default:
    result = boundOperands();
  }
  return found ? std::optional(result) : std::nullopt;
}

std::optional<Range> Analyzer::getRange(Expr expr, unsigned depth) const {
  std::optional<Expr> lowest = simplify(expr), highest = lowest;
  for (unsigned position = variables.size(); position-- > depth;) {
    lowest = eliminate(*lowest, position, false);
    highest = eliminate(*highest, position, true);
    if (!lowest || !highest)
      return std::nullopt;
  }
  Expr end = *highest + 1;
  if (lowest->isTooLarge() || end.isTooLarge())
    return std::nullopt;
  // An extremum that both ends share cancels in the extent only where it stands.
  if ((end - *lowest).getConstant())
    return Range{*lowest, end};
  return Range{hoistExtrema(*lowest), hoistExtrema(end)};
}

std::optional<int64_t> Analyzer::getConstantLowerBound(Expr expr) const {
  return getConstantBound(expr, false);
}

std::optional<int64_t> Analyzer::getConstantUpperBound(Expr expr) const {
  return getConstantBound(expr, true);
}

std::optional<int64_t> Analyzer::getConstantBound(Expr expr, bool upper) const {
  std::optional<int64_t> bound = getConstantBoundOfNode(expr, upper);
  if (!upper && bound.value_or(0) < 1 && llvm::is_contained(positiveAtoms, expr))
    return 1;
  return bound;
}

/// A bound of `sum` in which an extremum has cancelled against other terms, or null. For example,
/// `n - max(n - 3, 0)` is at most 3, though neither term has a bound.
static Expr cancelExtremum(Expr sum, bool upper) {
  auto terms = sum.getTerms();
  auto isInSum = [&](const Term &part) {
    return llvm::any_of(terms, [&](const Term &term) { return term.monomial == part.monomial; });
  };
  auto isExtremum = [](const Term &term) {
    return llvm::is_contained({Kind::Min, Kind::Max}, term.monomial.getKind());
  };
  for (const Term &term : terms) {
    // The terms that would cancel may have left a division as whole multiples.
    if (ArrayRef<Expr> parts = term.monomial.getOperands();
        term.monomial.getKind() == Kind::FloorDiv && term.coefficient == 1 &&
        parts[1].getConstant() && llvm::any_of(parts[0].getTerms(), isExtremum))
      if (Expr dividend = cancelExtremum(parts[0] + (sum - term.monomial) * parts[1], upper))
        return floorDiv(dividend, parts[1]);
    if (term.monomial.getKind() != (upper == (term.coefficient > 0) ? Kind::Min : Kind::Max))
      continue;
    for (Expr operand : term.monomial.getOperands()) {
      if (operand.getConstant() || !llvm::all_of(operand.getTerms(), isInSum))
        continue;
      Expr bound = sum + (operand - term.monomial) * term.coefficient;
      if (bound.getTerms().size() + 1 < terms.size())
        return bound;
    }
  }
  return {};
}

std::optional<int64_t> Analyzer::getConstantBoundOfNode(Expr expr, bool upper) const {
  ArrayRef<Expr> operands = expr.getOperands();
  std::optional<int64_t> result;
  switch (expr.getKind()) {
  case Kind::Symbol:
    for (const auto &[symbol, range] : variables) {
      if (symbol != expr)
        continue;
      result = getConstantBound(upper ? range.end : range.begin, upper);
      return result ? llvm::checkedSub<int64_t>(*result, upper) : result;
    }
    return upper ? result : 0;
  case Kind::Constant:
  case Kind::Sum:
    result = expr.getOffset();
    for (const Term &term : expr.getTerms()) {
      std::optional<int64_t> part =
          getConstantBound(term.monomial, upper == (term.coefficient > 0));
      if (!part) {
        Expr shorter = cancelExtremum(expr, upper);
        return shorter ? getConstantBound(shorter, upper) : std::nullopt;
      }
      if (!(result = llvm::checkedMulAdd(*part, term.coefficient, *result)))
        return std::nullopt;
    }
    return result;
  case Kind::Product:
    result = 1;
    for (Expr factor : operands) {
      std::optional<int64_t> lowest = getConstantBound(factor, false);
      std::optional<int64_t> part = upper ? getConstantBound(factor, true) : lowest;
      if (lowest.value_or(-1) < 0 || !part || !(result = llvm::checkedMul(*part, *result)))
        return std::nullopt;
    }
    return result;
  case Kind::FloorDiv:
    if (!(result = getConstantBound(operands[0], upper)))
      return result;
    if (std::optional<int64_t> divisor = operands[1].getConstant())
      return llvm::divideFloorSigned(*result, *divisor);
    return upper ? std::max<int64_t>(*result, -1) : std::min<int64_t>(*result, 0);
  case Kind::Mod:
    if (!upper)
      return 0;
    result = getConstantBound(operands[1], true);
    return result ? std::max<int64_t>(*result, 1) - 1 : result;
  case Kind::Min:
  case Kind::Max: {
    bool isMin = expr.getKind() == Kind::Min;
    for (Expr operand : operands) {
      std::optional<int64_t> part = getConstantBound(operand, upper);
      if (!part && upper != isMin)
        return std::nullopt;
      if (part && (!result || (*part < *result) == isMin))
        result = part;
    }
    return result;
  }
  case Kind::Broadcast:
    result = 0;
    for (Expr operand : operands) {
      std::optional<int64_t> part = getConstantBound(operand, upper);
      if (upper ? !part : part.value_or(0) < 1)
        return upper ? part : 0;
      result = std::max(*result, *part);
    }
    break;
  case Kind::TooLarge:
    break;
  }
  return result;
}

} // namespace tir
