// Compares the numbers that two versions of a function compute.

#ifndef TIR_DRIVER_FIRST_DIFFERENCE_H_
#define TIR_DRIVER_FIRST_DIFFERENCE_H_

#include <optional>
#include <string>

#include "mlir/IR/BuiltinOps.h"

#include "driver/trial.h"

namespace tir {

/// Such as "at [0, 3]: expected 1.5, found 2 (4 of 8 elements differ)", or nothing if they agree.
/// Finite floats may differ by `tolerance` times the largest expected one. NaN equals NaN.
std::optional<std::string> describeDifference(const runtime::Tensor &expected,
                                              const runtime::Tensor &found, double tolerance);

struct Difference {
  mlir::Location loc;
  std::string description;
  /// If a block computes the value from several ops of the graph, the first that is not as it was.
  std::optional<mlir::Location> changed;
};

/// The earliest value of the trial's function that has the same location and shape in both modules,
/// but other numbers.
std::optional<Difference> findFirstDifference(mlir::ModuleOp before, mlir::ModuleOp after,
                                              const Trial &trial, double tolerance);

} // namespace tir

#endif // TIR_DRIVER_FIRST_DIFFERENCE_H_
