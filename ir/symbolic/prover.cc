// Proves that an expression is at least 0, by a bounded search for a lower bound that plainly is.

#include "llvm/ADT/StringMap.h"

#include "ir/symbolic/analyzer.h"
#include "ir/symbolic/expr_storage.h"
#include "ir/symbolic/sample.h"

namespace tir {
using namespace mlir;
using Kind = Expr::Kind;

class Prover {
public:
  Prover(const Analyzer &analyzer, Expr goal) : analyzer(analyzer), goal(goal) {}

  bool prove(Expr expr, bool mayUseFact = true) {
    if (std::optional<int64_t> value = expr.getConstant())
      return *value >= 0;
    if (analyzer.getConstantLowerBound(expr).value_or(-1) >= 0)
      return true;
    if (analyzer.getConstantUpperBound(expr).value_or(0) < 0 || expr.isTooLarge() ||
        !tried.insert({expr, mayUseFact}).second || !affordStep(expr))
      return false;

    bool proved = search(expr, mayUseFact);
    if (proved)
      tried.erase({expr, mayUseFact});
    return proved;
  }

private:
  static constexpr int64_t kMaxSteps = 400, kStepsBeforeDoubt = 4;
  /// Subtracting a fact that is far longer than the goal only makes a harder goal.
  static constexpr int64_t kMaxExcessOfFact = 64;
  static constexpr unsigned kSamples = 24;

  /// Most goals that take long are false, and trying some values shows that sooner than the search.
  bool findCounterexample() const {
    return llvm::any_of(llvm::seq(kSamples), [&](unsigned seed) {
      Sample sample(seed);
      auto reaches = [&](int64_t least) {
        return [&, least](Expr fact) { return sample.evaluate(fact) >= least; };
      };
      return llvm::all_of(analyzer.variables,
                          [&](auto x) { return sample.choose(x.symbol, x.range); }) &&
             sample.evaluate(goal).value_or(0) < 0 && llvm::all_of(analyzer.facts, reaches(0)) &&
             llvm::all_of(analyzer.positiveAtoms, reaches(1));
    });
  }

  /// A step takes time quadratic in the size of its expression, so a large one counts as many.
  bool affordStep(Expr expr) {
    int64_t size = expr.getComplexity() / 48;
    if (steps >= kStepsBeforeDoubt && !std::exchange(hasDoubted, true) && findCounterexample())
      steps = kMaxSteps;
    return std::exchange(steps, steps + 1 + size * size) < kMaxSteps;
  }

  /// An atom that stands in one term alone: the expression is `scale * atom + rest`.
  struct Part {
    Expr atom;
    Expr scale;
    Expr rest;
    bool increasing;

    Expr with(Expr value) const { return scale * value + rest; }
  };

  bool search(Expr expr, bool mayUseFact) {
    auto holds = [&](Expr bound) { return prove(bound, mayUseFact); };
    auto isNear = [&](Expr fact) {
      return fact.getComplexity() <= expr.getComplexity() + kMaxExcessOfFact;
    };
    if (mayUseFact)
      for (Expr fact : analyzer.facts)
        if (isNear(fact) && (expr - fact).getConstant().value_or(-1) >= 0)
          return true;

    // Where the result is the least of several cases, all must hold, and splitting loses nothing.
    SmallVector<Part> parts = getParts(expr);
    for (const Part &part : parts)
      if (part.atom.getKind() == (part.increasing ? Kind::Min : Kind::Max))
        return llvm::all_of(part.atom.getOperands(), [&](Expr x) { return holds(part.with(x)); });
    for (const Part &part : parts)
      if (part.atom.getKind() == (part.increasing ? Kind::Max : Kind::Min) &&
          llvm::any_of(part.atom.getOperands(), [&](Expr x) { return holds(part.with(x)); }))
        return true;

    // A broadcast is one of its sizes, or 0.
    for (const Part &part : parts)
      if (part.atom.getKind() == Kind::Broadcast && !part.increasing &&
          holds(part.with(expr.withValue(0))) &&
          llvm::all_of(part.atom.getOperands(), [&](Expr x) { return holds(part.with(x)); }))
        return true;

    if (std::optional<Expr> bound = eliminateInnermost(expr); bound && holds(*bound))
      return true;
    for (const Part &part : parts)
      if (llvm::any_of(relaxDivision(part), holds))
        return true;
    if (std::optional<Expr> bound = relaxPositiveAtoms(parts); bound && holds(*bound))
      return true;

    return mayUseFact && llvm::any_of(analyzer.facts, [&](Expr fact) {
             return isNear(fact) && shareSymbol(expr, fact) && prove(expr - fact, false);
           });
  }

  bool isNonNegative(Expr expr) { return analyzer.getConstantLowerBound(expr).value_or(-1) >= 0; }

  SmallVector<Part> getParts(Expr expr) {
    SmallVector<Part> parts;
    for (const Term &term : expr.getTerms()) {
      for (auto [position, atom] : llvm::enumerate(term.getFactors())) {
        if (atom.isSymbol() && !llvm::is_contained(analyzer.positiveAtoms, atom))
          continue;
        SmallVector<Expr> others(term.getFactors());
        others.erase(others.begin() + position);
        Expr scale = product(expr.getContext(), others);
        if (isNonNegative(scale))
          parts.push_back({atom, scale * term.coefficient, expr - term.monomial * term.coefficient,
                           term.coefficient > 0});
      }
    }
    return parts;
  }

  std::optional<Expr> eliminateInnermost(Expr expr) {
    for (unsigned position = analyzer.getDepth(); position-- > 0;)
      if (expr.uses(analyzer.variables[position].symbol))
        return analyzer.eliminate(expr, position, false);
    return std::nullopt;
  }

  /// Expressions without the part's `floordiv` or `mod`, any of which proves the whole.
  SmallVector<Expr, 2> relaxDivision(const Part &part) {
    Kind kind = part.atom.getKind();
    if (kind != Kind::FloorDiv && kind != Kind::Mod)
      return {};
    Expr x = part.atom.getOperands()[0], d = part.atom.getOperands()[1];
    if (!prove(d - 1, false))
      return {};
    if (kind == Kind::Mod) {
      Expr exact = part.with(x - floorDiv(x, d) * d);
      return {part.with(part.increasing ? d.withValue(0) : d - 1), exact};
    }
    // `d * (x floordiv d)` lies in [x - d + 1, x], and an integer `e` is at least 0 if `d * e >
    // -d`.
    return {part.scale * (part.increasing ? x - d + 1 : x) + part.rest * d + d - 1};
  }

  std::optional<Expr> relaxPositiveAtoms(ArrayRef<Part> parts) {
    for (const Part &part : parts)
      if (part.increasing && llvm::is_contained(analyzer.positiveAtoms, part.atom))
        return part.with(part.atom.withValue(1));
    return std::nullopt;
  }

  static bool shareSymbol(Expr a, Expr b) {
    llvm::SetVector<Expr> symbols;
    a.collectSymbols(symbols);
    return llvm::any_of(symbols, [&](Expr symbol) { return b.uses(symbol); });
  }

  const Analyzer &analyzer;
  Expr goal;
  bool hasDoubted = false;
  /// What has failed, or is being tried further up.
  DenseSet<std::pair<Expr, int>> tried;
  int64_t steps = 0;
};

/// Passes ask the same questions of each block again and again, so searches share a memo. Its key
/// is all that a search reads, and each has its own budget, so the memo never changes an answer.
bool Analyzer::proveNonNegative(Expr expr) const {
  static constexpr size_t kMaxAnswers = 1 << 16;
  if (std::optional<int64_t> value = expr.getConstant())
    return *value >= 0;
  if (getConstantLowerBound(expr).value_or(-1) >= 0)
    return true;
  if (getConstantUpperBound(expr).value_or(0) < 0)
    return false;

  SmallVector<uint64_t, 64> key = {variables.size(), facts.size()};
  auto add = [&](ArrayRef<Expr> exprs) {
    for (Expr x : exprs)
      key.push_back(detail::getStorage(x)->serial);
  };
  for (const auto &[symbol, range] : variables)
    add({symbol, range.begin, range.end});
  add(facts);
  add(positiveAtoms);
  add(expr);
  StringRef bytes(reinterpret_cast<const char *>(key.data()), key.size_in_bytes());

  thread_local llvm::StringMap<bool> answers;
  if (answers.size() >= kMaxAnswers)
    answers.clear();
  auto [answer, isNew] = answers.try_emplace(bytes);
  if (isNew)
    answer->second = Prover(*this, expr).prove(expr);
  return answer->second;
}

} // namespace tir
