// Writes random kernels, whose results are exact in any order of evaluation.

#ifndef TIR_TESTS_PASSES_SCHEDULE_RANDOM_KERNEL_H_
#define TIR_TESTS_PASSES_SCHEDULE_RANDOM_KERNEL_H_

#include <string>

#include "tests/ir/symbolic/evaluate.h"

namespace tir::testing {

/// The largest value of the sizes `n` and `m` at which a kernel stays exact.
constexpr int64_t kMaxSize = 11;

/// The text of a `tir.func @kernel` on any type of numbers, for inputs from -3 to 3.
std::string makeRandomKernel(Random &random);

} // namespace tir::testing

#endif // TIR_TESTS_PASSES_SCHEDULE_RANDOM_KERNEL_H_
