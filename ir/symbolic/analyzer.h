// Proves facts about expressions, and simplifies them, from the ranges of their variables.

#ifndef TIR_IR_SYMBOLIC_ANALYZER_H_
#define TIR_IR_SYMBOLIC_ANALYZER_H_

#include "ir/symbolic/expr.h"

namespace tir {

/// The integers from `begin` up to, but without, `end`. It is empty if `end <= begin`.
struct Range {
  Expr begin;
  Expr end;

  static Range upTo(Expr end) { return {end.withValue(0), end}; }
  /// `end - begin`, with a tile's `min(16 * i + 16, n) - 16 * i` as `min(n - 16 * i, 16)`.
  Expr getExtent() const;
  bool operator==(const Range &) const = default;
};

/// Moves a `min` or `max` to the top where that is free: `min(a, b) + 1` is `min(a + 1, b + 1)`.
Expr hoistExtrema(Expr expr);

/// What is known at one point of a program. A symbol that is not bound is a size, so at least 0.
/// Proofs are sound but incomplete: `false` means "not proved". An analyzer is cheap to copy.
class Analyzer {
public:
  /// Enters the scope of a variable, whose range is therefore not empty. The range may use the
  /// variables bound before it.
  void bind(Expr variable, Range range);
  void assumeNonNegative(Expr expr);

  bool proveNonNegative(Expr expr) const;
  bool proveLessEqual(Expr a, Expr b) const { return proveNonNegative(b - a); }
  bool proveLess(Expr a, Expr b) const { return proveNonNegative(b - a - 1); }
  bool proveEqual(Expr a, Expr b) const;
  /// Whether the two are equal, if that can be proved either way.
  std::optional<bool> areEqual(Expr a, Expr b) const;
  bool proveContains(Range outer, Range inner) const;

  /// An expression with the same value here. A variable with a single value becomes that value.
  Expr simplify(Expr expr) const;
  Range simplify(Range range) const { return {simplify(range.begin), simplify(range.end)}; }

  /// A `min` or `max` without the operands that never decide it. Any other expression as it is.
  Expr dropDominated(Expr expr) const;

  bool isBound(Expr variable) const;
  /// The number of variables bound so far.
  unsigned getDepth() const { return variables.size(); }
  /// A range that holds every value of `expr` while the variables from `depth` inwards run through
  /// theirs, in terms of the variables before them.
  std::optional<Range> getRange(Expr expr, unsigned depth) const;

  std::optional<int64_t> getConstantLowerBound(Expr expr) const;
  std::optional<int64_t> getConstantUpperBound(Expr expr) const;

private:
  friend class Prover;
  friend class Simplifier;

  struct Variable {
    Expr symbol;
    Range range;
  };

  void assumePositive(Expr expr);
  std::optional<int64_t> getConstantBound(Expr expr, bool upper) const;
  std::optional<int64_t> getConstantBoundOfNode(Expr expr, bool upper) const;
  /// A bound of `expr` that is free of the variable at this position.
  std::optional<Expr> eliminate(Expr expr, unsigned position, bool upper) const;

  llvm::SmallVector<Variable, 12> variables;
  /// Expressions that are at least 0, and atoms that are at least 1.
  llvm::SmallVector<Expr> facts;
  llvm::SmallVector<Expr> positiveAtoms;
};

} // namespace tir

#endif // TIR_IR_SYMBOLIC_ANALYZER_H_
