// Tries schedule primitives with random arguments.

#ifndef TIR_TESTS_PASSES_SCHEDULE_RANDOM_STEP_H_
#define TIR_TESTS_PASSES_SCHEDULE_RANDOM_STEP_H_

#include "passes/schedule/schedule.h"
#include "tests/ir/symbolic/evaluate.h"

namespace tir::testing {

/// The arguments to choose from. `loop` is null if the function has none.
struct Choice {
  Schedule &schedule;
  Random &random;
  BlockOp block;
  ForOp loop;

  Choice(Schedule &schedule, Random &random);
};

struct Primitive {
  llvm::StringRef name;
  /// How often it is tried, in proportion to the others.
  int weight;
  bool needsLoop;
  mlir::LogicalResult (*apply)(Choice &);
  /// If set, it is tried only where some block passes this test.
  bool (*needsBlock)(BlockOp) = nullptr;
};

llvm::ArrayRef<Primitive> getPrimitives();
const Primitive &pickPrimitive(const Choice &choice);

} // namespace tir::testing

#endif // TIR_TESTS_PASSES_SCHEDULE_RANDOM_STEP_H_
