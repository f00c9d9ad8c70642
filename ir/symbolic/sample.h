// One choice of values for the symbols of expressions.

#ifndef TIR_IR_SYMBOLIC_SAMPLE_H_
#define TIR_IR_SYMBOLIC_SAMPLE_H_

#include <random>

#include "ir/symbolic/analyzer.h"

namespace tir {

/// The same seed gives the same values on every machine.
class Sample {
public:
  explicit Sample(unsigned seed) : seed(seed), random(seed + 1) {}

  /// Chooses a value in the range, often one of its ends. False if it is empty.
  bool choose(Expr variable, Range range);
  /// A symbol that has no value yet is a size, and gets one. Nothing if the result overflows.
  std::optional<int64_t> evaluate(Expr expr);

private:
  std::optional<int64_t> compute(Expr expr);

  unsigned seed;
  std::minstd_rand random;
  llvm::SmallDenseMap<Expr, int64_t, 32> values;
};

} // namespace tir

#endif // TIR_IR_SYMBOLIC_SAMPLE_H_
