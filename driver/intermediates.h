// Computes the values that a function keeps to itself.

#ifndef TIR_DRIVER_INTERMEDIATES_H_
#define TIR_DRIVER_INTERMEDIATES_H_

#include <vector>

#include "mlir/IR/BuiltinOps.h"

#include "driver/trial.h"

namespace tir {

struct Intermediate {
  /// Of the op that computes it, or of the last of the ops that were fused to do so.
  mlir::Location loc;
  /// Both have the logical shape in row-major order, whatever the layout was.
  mlir::Type type;
  runtime::Tensor tensor;
};

/// Of the location of fused ops, that of the last.
mlir::Location getLastPart(mlir::Location loc);

/// The constants and whole buffers of the trial's function and of the kernels that it calls, in the
/// order in which they are finished. Empty for upstream IR, or if the function fails.
std::vector<Intermediate> computeIntermediates(mlir::ModuleOp module, const Trial &trial);

} // namespace tir

#endif // TIR_DRIVER_INTERMEDIATES_H_
