// Checks that a module is of the form that lowering/upstream/manifest.h describes.

#ifndef TIR_CODEGEN_CPU_CHECK_INPUT_H_
#define TIR_CODEGEN_CPU_CHECK_INPUT_H_

#include "mlir/IR/BuiltinOps.h"

namespace tir::cpu {

/// Reports the first op that no later step could compile.
mlir::LogicalResult checkInput(mlir::ModuleOp module);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_CHECK_INPUT_H_
