// Replaces the atoms in the sizes of a kernel's inputs, wherever the kernel uses them.

#include "ir/relax/kernel_sizes.h"

#include <map>

#include "llvm/ADT/MapVector.h"

#include "ir/tir/scope.h"

using namespace mlir;

namespace tir {
namespace {

using Kind = Expr::Kind;

/// A formula up to this size, in the symbols of other inputs, says how the two are related.
constexpr int64_t kMaxRelationComplexity = 12;
constexpr size_t kMaxTermsOfSum = 4;

SmallVector<Expr> getExtents(ValueRange buffers) {
  SmallVector<Expr> extents;
  for (Value buffer : buffers)
    if (auto type = dyn_cast<BufferType>(buffer.getType()))
      llvm::append_range(extents, type.getShape());
  return extents;
}

/// `outer` in terms of `name`, which stands for `inner`, if the normal form has merged the two.
Expr unmerge(Expr outer, Expr inner, Expr name) {
  ArrayRef<Expr> all = outer.getOperands(), some = inner.getOperands();
  Kind kind = outer.getKind();
  if (kind != inner.getKind())
    return {};
  if (kind == Kind::FloorDiv) {
    std::optional<int64_t> shift = (all[0] - some[0]).getConstant();
    std::optional<int64_t> whole = all[1].getConstant(), first = some[1].getConstant();
    if (!shift || !whole || !first || *whole % *first != 0 || *shift % *first != 0)
      return {};
    return floorDiv(name + *shift / *first, *whole / *first);
  }
  if (!llvm::is_contained({Kind::Min, Kind::Max, Kind::Broadcast}, kind) ||
      !llvm::all_of(some, [&](Expr x) { return llvm::is_contained(all, x); }))
    return {};
  for (Expr x : all)
    if (!llvm::is_contained(some, x))
      name = kind == Kind::Min   ? min(name, x)
             : kind == Kind::Max ? max(name, x)
                                 : broadcast(name, x);
  return name;
}

class Namer {
public:
  explicit Namer(FuncOp kernel) : extents(getExtents(kernel.getInputs())) {
    SetVector<Expr> formulas(llvm::from_range, extents);
    formulas.remove_if([](Expr x) { return x.isSymbol() || x.getConstant(); });
    hasManyFormulas = formulas.size() > kMaxTermsOfSum;
    // Of two quotients, the one with the smaller divisor comes earlier in a graph.
    auto getAge = [](Expr extent) {
      int64_t divisor = 0;
      for (const Term &term : extent.getTerms())
        if (term.monomial.getKind() == Kind::FloorDiv)
          divisor = std::max(divisor, term.monomial.getOperands()[1].getOffset());
      return std::pair(divisor, extent.getComplexity());
    };
    std::multimap<std::pair<int64_t, int64_t>, Expr> byAge;
    for (Expr extent : extents)
      byAge.emplace(getAge(extent), extent);
    for (auto [age, extent] : byAge) {
      if (isSimple(rewrite(extent))) {
        rewrite(extent).collectSymbols(seen);
        continue;
      }
      if (values.empty())
        names.reserveSymbolsOf(kernel);
      name(extent);
    }
  }

  Expr rewrite(Expr expr) {
    if (Expr known = rewritten.lookup(expr); known || atoms.empty())
      return known ? known : expr;
    Expr result = atoms.lookup(expr);
    for (auto [atom, name] : llvm::reverse(atoms))
      if (Expr split = result || atom == expr ? Expr() : unmerge(expr, atom, name))
        result = rewrite(split);
    result = result ? result : expr.mapOperands([&](Expr x) { return rewrite(x); });
    return rewritten[expr] = result;
  }

  /// From each name to its formula.
  Substitution values;

private:
  bool isSimple(Expr extent) const {
    auto isSymbol = [](Expr x) { return x.isSymbol(); };
    SmallVector<Term, 6> terms = extent.getTerms();
    if (llvm::all_of(terms, [&](const Term &x) { return llvm::all_of(x.getFactors(), isSymbol); }))
      return terms.size() <= kMaxTermsOfSum;
    SetVector<Expr> symbols;
    extent.collectSymbols(symbols);
    // A name would lose the bound of `min(n, 512)`, but a sum of many such is too hard on proofs.
    return extent.getComplexity() <= kMaxRelationComplexity &&
           (llvm::all_of(symbols, [&](Expr x) { return seen.contains(x); }) ||
            (!hasManyFormulas && Analyzer().getConstantUpperBound(extent)));
  }

  /// Names what `size` has above its least value, which keeps that bound. `atom` is one of its
  /// terms.
  void add(Expr atom, Expr size) {
    Expr excess = size - std::max<int64_t>(Analyzer().getConstantLowerBound(size).value_or(0), 0);
    Expr symbol = Expr::symbol(size.getContext(), names.claim("size"));
    atoms[atom] = symbol - rewrite(excess - atom);
    rewritten.clear();
    values[symbol] = excess;
    seen.insert(symbol);
  }

  void name(Expr extent) {
    SmallVector<Term, 6> terms = extent.getTerms();
    // The size of a buffer is not negative, whatever its terms are.
    for (const Term &term : terms) {
      Expr atom = term.monomial;
      auto isElsewhere = [&](Expr other) { return other != extent && other.uses(atom); };
      bool isOwn = terms.size() == 1 ||
                   (terms.size() > kMaxTermsOfSum && llvm::none_of(extents, isElsewhere));
      if (isOwn && term.coefficient == 1 && term.getFactors().size() == 1 &&
          !atoms.contains(atom) && !(extent - atom).uses(atom))
        return add(atom, extent);
    }
    for (const Term &term : terms)
      for (Expr atom : term.getFactors())
        if (!atoms.contains(atom) && !isSimple(rewrite(atom)) && Analyzer().proveNonNegative(atom))
          add(atom, atom);
  }

  SmallVector<Expr> extents;
  bool hasManyFormulas = false;
  NameScope names;
  /// The symbols of the inputs so far.
  SetVector<Expr> seen;
  llvm::MapVector<Expr, Expr> atoms;
  Substitution rewritten;
};

} // namespace

SmallVector<Expr> nameSizes(FuncOp kernel) {
  Namer namer(kernel);
  // The call must give each buffer the very size that the graph has for it.
  auto comesBack = [&](Expr size) { return namer.rewrite(size).substitute(namer.values) == size; };
  if (namer.values.empty() || !llvm::all_of(getExtents(kernel.getArguments()), comesBack)) {
    kernel.inferSizes();
    return SmallVector<Expr>(kernel.getSizes());
  }
  Substitution named;
  kernel.walk([&](Operation *op) {
    forEachExpr(op, [&](Expr expr) { named[expr] = namer.rewrite(expr); });
  });
  substituteIn(kernel, named);
  for (AssertOp assertion : llvm::make_early_inc_range(kernel.getOps<AssertOp>()))
    if (assertion.getCondition().simplify(Analyzer()).isAlwaysTrue())
      assertion.erase();
  kernel.inferSizes();
  return substitute(kernel.getSizes(), namer.values);
}

} // namespace tir
