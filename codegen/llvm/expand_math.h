// Chooses the code for the floating-point ops that are more than one instruction.

#ifndef TIR_CODEGEN_LLVM_EXPAND_MATH_H_
#define TIR_CODEGEN_LLVM_EXPAND_MATH_H_

#include "mlir/IR/BuiltinOps.h"

namespace tir {

/// Makes a maximum with zero cheap, and rewrites the ops that have no accurate intrinsic in LLVM.
mlir::LogicalResult expandMath(mlir::ModuleOp module);

/// Replaces each `math.sincos` by a sine and a cosine, which every target has.
void splitSineAndCosine(mlir::ModuleOp module);

} // namespace tir

#endif // TIR_CODEGEN_LLVM_EXPAND_MATH_H_
