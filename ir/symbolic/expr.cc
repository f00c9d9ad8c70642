// Inspects expressions and substitutes in them.

#include "ir/symbolic/expr.h"

#include <memory>
#include <numeric>

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/symbolic/expr_storage.h"

MLIR_DEFINE_EXPLICIT_TYPE_ID(tir::Expr)

namespace tir {
using namespace mlir;

/// Arithmetic makes the same few expressions again and again, and MLIR's uniquer takes four table
/// lookups to find one.
Expr detail::intern(MLIRContext *context, const ExprNode &node) {
  struct Recent {
    MLIRContext *context;
    uint64_t numDestroyed;
    ExprStorage *storage;
  };
  static constexpr size_t kNumRecent = 2048;
  thread_local auto table = std::make_unique<Recent[]>(kNumRecent);
  Recent &recent = table[ExprStorage::hashKey(node) % kNumRecent];
  uint64_t numDestroyed = ExprStorage::numDestroyed.load(std::memory_order_relaxed);
  if (recent.context != context || recent.numDestroyed != numDestroyed ||
      recent.storage->node != node)
    recent = {context, numDestroyed, getStorage(Expr::get(context, node))};
  return recent.storage;
}

Expr Expr::constant(MLIRContext *context, int64_t value) {
  // Leaving out the one value that has no negative keeps negation and `abs` safe everywhere.
  if (value == INT64_MIN)
    return detail::intern(context, {Kind::TooLarge});
  return detail::intern(context, {Kind::Constant, value});
}

Expr Expr::symbol(MLIRContext *context, const Twine &name) {
  return symbol(StringAttr::get(context, name));
}

Expr Expr::symbol(StringAttr name) {
  return detail::intern(name.getContext(), {.kind = Kind::Symbol, .name = name});
}

Expr::Kind Expr::getKind() const { return getImpl()->node.kind; }
StringAttr Expr::getName() const { return getImpl()->node.name; }
ArrayRef<Expr> Expr::getOperands() const { return getImpl()->node.operands; }
int64_t Expr::getOffset() const { return getImpl()->node.value; }
int64_t Expr::getComplexity() const { return getImpl()->complexity; }

std::optional<int64_t> Expr::getConstant() const {
  if (getKind() != Kind::Constant)
    return std::nullopt;
  return getOffset();
}

SmallVector<Term, 6> Expr::getTerms() const {
  if (getKind() != Kind::Constant && getKind() != Kind::Sum)
    return {{1, *this}};
  SmallVector<Term, 6> terms;
  for (auto [coefficient, monomial] : llvm::zip(getImpl()->node.coefficients, getOperands()))
    terms.push_back({coefficient, monomial});
  return terms;
}

ArrayRef<Expr> Term::getFactors() const {
  return monomial.getKind() == Expr::Kind::Product ? monomial.getOperands() : ArrayRef(monomial);
}

bool Expr::uses(Expr symbol) const {
  return *this == symbol ||
         llvm::any_of(getOperands(), [&](Expr operand) { return operand.uses(symbol); });
}

void Expr::collectSymbols(llvm::SetVector<Expr> &symbols) const {
  if (isSymbol())
    symbols.insert(*this);
  for (Expr operand : getOperands())
    operand.collectSymbols(symbols);
}

std::optional<Expr> Expr::getCoefficient(Expr symbol) const {
  Expr coefficient = withValue(0);
  for (const Term &term : getTerms()) {
    if (!term.monomial.uses(symbol))
      continue;
    ArrayRef<Expr> factors = term.getFactors();
    if (!llvm::is_contained(factors, symbol) ||
        llvm::count_if(factors, [&](Expr factor) { return factor.uses(symbol); }) > 1)
      return std::nullopt;
    coefficient = coefficient + term.monomial.substitute(symbol, withValue(1)) * term.coefficient;
  }
  return coefficient;
}

Expr Expr::mapOperands(function_ref<Expr(Expr)> map) const {
  if (getOperands().empty())
    return *this;
  SmallVector<Expr> operands = llvm::map_to_vector(getOperands(), map);
  if (ArrayRef(operands) == getOperands())
    return *this;

  auto fold = [&](Expr (*combine)(Expr, Expr)) {
    return std::accumulate(operands.begin() + 1, operands.end(), operands.front(), combine);
  };
  switch (getKind()) {
  case Kind::Sum: {
    SmallVector<int64_t> coefficients(getImpl()->node.coefficients);
    coefficients.push_back(1);
    operands.push_back(withValue(getOffset()));
    return linearCombination(coefficients, operands);
  }
  case Kind::Product:
    return fold(tir::operator*);
  case Kind::FloorDiv:
    return fold(floorDiv);
  case Kind::Mod:
    return fold(mod);
  case Kind::Min:
    return fold(min);
  case Kind::Max:
    return fold(max);
  case Kind::Broadcast:
    return fold(broadcast);
  default:
    return *this;
  }
}

Expr Expr::substitute(const Substitution &values) const {
  if (Expr value = values.lookup(*this))
    return value;
  return mapOperands([&](Expr operand) { return operand.substitute(values); });
}

Expr Expr::substitute(Expr symbol, Expr value) const {
  if (*this == symbol)
    return value;
  return mapOperands([&](Expr operand) { return operand.substitute(symbol, value); });
}

Expr product(MLIRContext *context, ArrayRef<Expr> factors) {
  Expr result = Expr::constant(context, 1);
  for (Expr factor : factors)
    result = result * factor;
  return result;
}

SmallVector<Expr> substitute(ArrayRef<Expr> exprs, const Substitution &values) {
  return llvm::map_to_vector(exprs, [&](Expr expr) { return expr.substitute(values); });
}

} // namespace tir
