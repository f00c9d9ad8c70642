// Parameters: the arguments that are set once, by name, and not passed to each call.

#ifndef TIR_IR_TIR_PARAMETERS_H_
#define TIR_IR_TIR_PARAMETERS_H_

#include "mlir/IR/BuiltinOps.h"

namespace tir {

/// Whether the value is an argument of a public function that has `tir.parameter`.
bool isParameter(mlir::Value value);

/// Checks what the runtime needs of the parameters of the module's public `tir.func`s: constant
/// shapes, one type for each name, and at most one `tir.prepare` function, which takes nothing
/// else.
mlir::LogicalResult verifyParameters(mlir::ModuleOp module);

} // namespace tir

#endif // TIR_IR_TIR_PARAMETERS_H_
