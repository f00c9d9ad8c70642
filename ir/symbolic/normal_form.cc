// Arithmetic on expressions, which keeps them in normal form.

#include <numeric>

#include "llvm/Support/MathExtras.h"

#include "ir/symbolic/expr.h"
#include "ir/symbolic/expr_storage.h"

namespace tir {
using namespace mlir;
using Kind = Expr::Kind;

namespace {

Expr tooLarge(MLIRContext *context) { return detail::intern(context, {Kind::TooLarge}); }

Expr makeNode(const detail::ExprNode &node) {
  MLIRContext *context = node.operands.front().getContext();
  if (llvm::any_of(node.operands, [](Expr operand) { return operand.isTooLarge(); }))
    return tooLarge(context);
  Expr expr = detail::intern(context, node);
  return expr.getComplexity() > Expr::kMaxComplexity ? tooLarge(context) : expr;
}

/// A total order that depends on structure alone, so that output is the same in every run.
bool precedes(Expr a, Expr b) {
  if (a == b)
    return false;
  const detail::ExprNode &x = detail::getStorage(a)->node, &y = detail::getStorage(b)->node;
  auto rank = [](Kind kind) { return kind == Kind::Constant ? INT_MAX : static_cast<int>(kind); };
  if (x.kind != y.kind)
    return rank(x.kind) < rank(y.kind);
  if (x.kind == Kind::Symbol)
    return x.name.getValue() < y.name.getValue();
  if (x.operands != y.operands)
    return std::ranges::lexicographical_compare(x.operands, y.operands, precedes);
  if (x.value != y.value)
    return x.value < y.value;
  return std::ranges::lexicographical_compare(x.coefficients, y.coefficients);
}

class SumBuilder {
public:
  explicit SumBuilder(MLIRContext *context) : context(context) {}

  void add(int64_t scale, Expr expr) {
    const detail::ExprNode &node = detail::getStorage(expr)->node;
    overflow |= node.kind == Kind::TooLarge;
    offset = plus(offset, times(scale, node.value));
    if (node.kind != Kind::Constant && node.kind != Kind::Sum)
      return terms.push_back({times(scale, 1), expr});
    for (auto [coefficient, monomial] : llvm::zip(node.coefficients, node.operands))
      terms.push_back({times(scale, coefficient), monomial});
  }

  void addProduct(const Term &a, const Term &b) {
    SmallVector<Expr> factors(a.getFactors());
    llvm::append_range(factors, b.getFactors());
    llvm::sort(factors, precedes);
    add(times(a.coefficient, b.coefficient),
        makeNode({.kind = Kind::Product, .operands = factors}));
  }

  Expr build() {
    llvm::sort(terms,
               [](const Term &a, const Term &b) { return precedes(a.monomial, b.monomial); });
    SmallVector<Expr> monomials;
    SmallVector<int64_t> coefficients;
    for (size_t i = 0; i < terms.size();) {
      Term merged = terms[i];
      while (++i < terms.size() && terms[i].monomial == merged.monomial)
        merged.coefficient = plus(merged.coefficient, terms[i].coefficient);
      if (merged.coefficient != 0) {
        monomials.push_back(merged.monomial);
        coefficients.push_back(merged.coefficient);
      }
    }
    if (overflow)
      return tooLarge(context);
    if (monomials.empty())
      return Expr::constant(context, offset);
    if (offset == 0 && monomials.size() == 1 && coefficients.front() == 1)
      return monomials.front();
    return makeNode({Kind::Sum, offset, {}, monomials, coefficients});
  }

private:
  int64_t plus(int64_t a, int64_t b) {
    overflow |= llvm::AddOverflow(a, b, a) || a == INT64_MIN;
    return a;
  }
  int64_t times(int64_t a, int64_t b) {
    overflow |= llvm::MulOverflow(a, b, a) || a == INT64_MIN;
    return a;
  }

  MLIRContext *context;
  SmallVector<Term, 6> terms;
  int64_t offset = 0;
  bool overflow = false;
};

/// `dividend == quotient * divisor + remainder`, with all that divides evenly in the quotient.
struct Division {
  Expr quotient;
  Expr remainder;
};

std::optional<Expr> divideTerm(const Term &term, const Term &divisor) {
  if (divisor.coefficient < 0 || term.coefficient % divisor.coefficient != 0)
    return std::nullopt;
  SmallVector<Expr> factors(term.getFactors());
  for (Expr factor : divisor.getFactors()) {
    auto *found = llvm::find(factors, factor);
    if (found == factors.end())
      return std::nullopt;
    factors.erase(found);
  }
  return product(term.monomial.getContext(), factors) * (term.coefficient / divisor.coefficient);
}

Division divide(Expr dividend, Expr divisor) {
  SumBuilder quotient(dividend.getContext());
  SmallVector<Term, 6> divisorTerms = divisor.getTerms();
  if (std::optional<int64_t> constant = divisor.getConstant()) {
    quotient.add(llvm::divideFloorSigned(dividend.getOffset(), *constant), divisor.withValue(1));
    for (const Term &term : dividend.getTerms())
      if (term.coefficient % *constant == 0)
        quotient.add(term.coefficient / *constant, term.monomial);
  } else if (divisorTerms.size() == 1 && divisor.getOffset() == 0) {
    for (const Term &term : dividend.getTerms())
      if (std::optional<Expr> part = divideTerm(term, divisorTerms.front()))
        quotient.add(1, *part);
  } else if (dividend == divisor) {
    quotient.add(1, divisor.withValue(1));
  }
  Expr whole = quotient.build();
  return {whole, dividend - whole * divisor};
}

int64_t getCommonFactor(Expr expr, int64_t divisor) {
  for (const Term &term : expr.getTerms())
    divisor = std::gcd(divisor, term.coefficient);
  return divisor;
}

bool isTrivialDivisor(Expr divisor) { return divisor.getConstant().value_or(2) <= 1; }

bool dividesByConstant(Expr expr, Kind kind) {
  return expr.getKind() == kind && expr.getOperands()[1].getConstant();
}

bool differByConstant(Expr a, Expr b) {
  auto isSame = [](Term x, Term y) {
    return x.monomial == y.monomial && x.coefficient == y.coefficient;
  };
  return !a.isTooLarge() && llvm::equal(a.getTerms(), b.getTerms(), isSame);
}

Expr extremum(Kind kind, Expr a, Expr b) {
  SmallVector<Expr> operands;
  for (Expr side : {a, b}) {
    for (Expr operand : side.getKind() == kind ? side.getOperands() : ArrayRef(side)) {
      auto *rival = llvm::find_if(operands, [&](Expr x) { return differByConstant(x, operand); });
      if (rival == operands.end())
        operands.push_back(operand);
      else if ((operand.getOffset() < rival->getOffset()) == (kind == Kind::Min))
        *rival = operand;
    }
  }
  llvm::sort(operands, precedes);
  return operands.size() == 1 ? operands.front() : makeNode({.kind = kind, .operands = operands});
}

/// `max(sizes) * min(sizes, 1)`, as its two factors.
std::pair<Expr, Expr> spellBroadcast(ArrayRef<Expr> sizes) {
  Expr largest = sizes.front(), smallest = min(sizes.front(), 1);
  for (Expr size : sizes.drop_front()) {
    largest = max(largest, size);
    smallest = min(smallest, size);
  }
  return {largest, smallest};
}

/// The sizes whose broadcast the two factors spell, or none.
SmallVector<Expr> findBroadcastSizes(Expr largest, Expr smallest) {
  if (largest.getKind() != Kind::Max || smallest.getKind() != Kind::Min)
    return {};
  // A size that is itself an extremum has merged into one factor, and is whole in the other.
  SmallVector<Expr> sizes;
  for (Expr size : largest.getOperands())
    if (size.getKind() == Kind::Min || llvm::is_contained(smallest.getOperands(), size))
      sizes.push_back(size);
  for (Expr size : smallest.getOperands())
    if (size.getKind() == Kind::Max)
      sizes.push_back(size);
  llvm::erase_if(sizes, [](Expr size) { return size.getConstant(); });
  if (sizes.size() < 2 || spellBroadcast(sizes) != std::pair(largest, smallest))
    return {};
  return sizes;
}

Expr broadcastAll(ArrayRef<Expr> given) {
  SmallVector<Expr> sizes;
  for (Expr size : given)
    llvm::append_range(sizes,
                       size.getKind() == Kind::Broadcast ? size.getOperands() : ArrayRef(size));
  llvm::sort(sizes, precedes);
  sizes.erase(llvm::unique(sizes), sizes.end());
  // Of `n` and `n + 1` the larger is known, so they need no atom.
  DenseSet<Expr> stems;
  if (llvm::all_of(sizes, [&](Expr size) { return stems.insert(size - size.getOffset()).second; }))
    return makeNode({.kind = Kind::Broadcast, .operands = sizes});
  auto [largest, smallest] = spellBroadcast(sizes);
  return largest * smallest;
}

} // namespace

Expr linearCombination(ArrayRef<int64_t> coefficients, ArrayRef<Expr> exprs) {
  SumBuilder sum(exprs.front().getContext());
  for (auto [coefficient, expr] : llvm::zip(coefficients, exprs))
    sum.add(coefficient, expr);
  return sum.build();
}

Expr operator+(Expr a, Expr b) {
  if (a.is(0) || b.is(0))
    return a.is(0) ? b : a;
  return linearCombination({1, 1}, {a, b});
}

Expr operator*(Expr a, Expr b) {
  if (a.is(1) || b.is(1))
    return a.is(1) ? b : a;
  if (a.getConstant() || b.getConstant())
    return a.getConstant() ? linearCombination(a.getOffset(), b) : b * a;
  SmallVector<Term, 6> left = a.getTerms(), right = b.getTerms();
  if (static_cast<int64_t>(left.size() * right.size()) > Expr::kMaxComplexity)
    return tooLarge(a.getContext());

  SumBuilder sum(a.getContext());
  sum.add(a.getOffset(), b);
  sum.add(b.getOffset(), a - a.getOffset());
  for (const Term &x : left)
    for (const Term &y : right)
      sum.addProduct(x, y);
  return sum.build();
}

Expr floorDiv(Expr a, Expr b) {
  if (isTrivialDivisor(b))
    return a;
  if (a.getConstant() && b.getConstant())
    return a.withValue(llvm::divideFloorSigned(a.getOffset(), b.getOffset()));
  auto [quotient, remainder] = divide(a, b);
  if (remainder.is(0) || (remainder.getConstant() && b.getConstant()))
    return quotient;

  if (std::optional<int64_t> divisor = b.getConstant()) {
    if (int64_t factor = getCommonFactor(remainder, *divisor); factor > 1)
      return quotient +
             floorDiv(divide(remainder, b.withValue(factor)).quotient, *divisor / factor);
    // (x floordiv c + k) floordiv d is (x + k * c) floordiv (c * d).
    Expr inner = remainder - remainder.getOffset();
    if (dividesByConstant(inner, Kind::FloorDiv)) {
      Expr c = inner.getOperands()[1];
      return quotient + floorDiv(inner.getOperands()[0] + c * remainder.getOffset(), c * b);
    }
  }
  return quotient + makeNode({.kind = Kind::FloorDiv, .operands = {remainder, b}});
}

Expr mod(Expr a, Expr b) {
  if (isTrivialDivisor(b))
    return a * 0;
  Expr remainder = divide(a, b).remainder;
  if (remainder.is(0) || (remainder.getConstant() && b.getConstant()))
    return remainder;

  if (std::optional<int64_t> divisor = b.getConstant()) {
    if (int64_t factor = getCommonFactor(remainder, *divisor); factor > 1) {
      auto [scaled, rest] = divide(remainder, b.withValue(factor));
      return mod(scaled, *divisor / factor) * factor + rest;
    }
    if (dividesByConstant(remainder, Kind::Mod) &&
        remainder.getOperands()[1].getOffset() % *divisor == 0)
      return mod(remainder.getOperands()[0], b);
  }
  return makeNode({.kind = Kind::Mod, .operands = {remainder, b}});
}

Expr min(Expr a, Expr b) { return extremum(Kind::Min, a, b); }
Expr max(Expr a, Expr b) { return extremum(Kind::Max, a, b); }

Expr broadcast(Expr a, Expr b) {
  if (a.getConstant().value_or(1) < 1 || b.getConstant().value_or(1) < 1)
    return a.withValue(0);
  if (a == b || a.is(1) || b.is(1))
    return a.is(1) ? b : a;
  auto [largest, smallest] = spellBroadcast({a, b});
  return recognizeBroadcasts(largest * smallest);
}

Expr recognizeBroadcasts(Expr expr) {
  for (const Term &term : expr.getTerms()) {
    for (Expr largest : term.getFactors()) {
      for (Expr smallest : term.getFactors()) {
        SmallVector<Expr> sizes = findBroadcastSizes(largest, smallest);
        if (sizes.empty())
          continue;
        Expr spelled = largest * smallest, rest = *divideTerm(term, {1, spelled});
        return recognizeBroadcasts(expr + rest * (broadcastAll(sizes) - spelled));
      }
    }
  }
  return expr;
}

} // namespace tir
