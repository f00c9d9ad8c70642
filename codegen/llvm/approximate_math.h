// Computes exp, erf and tanh of f32 with a few vector instructions.

#ifndef TIR_CODEGEN_LLVM_APPROXIMATE_MATH_H_
#define TIR_CODEGEN_LLVM_APPROXIMATE_MATH_H_

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"

namespace tir {

/// The results keep NaN and the limits at infinity; docs/compiling.md states their errors. They
/// need FMA instructions to be fast.
void approximateMath(mlir::ModuleOp module);

/// Builds `2^x` of f32 to two units in the last place. With `flushes`, a subnormal result may be 0.
using PowerOfTwo =
    llvm::function_ref<mlir::Value(mlir::ImplicitLocOpBuilder &, mlir::Value x, bool flushes)>;

/// Likewise for a GPU, which has that instruction. It also takes exp2, and f16 and bf16.
void approximateMathForGpu(mlir::ModuleOp module, PowerOfTwo powerOfTwo);

} // namespace tir

#endif // TIR_CODEGEN_LLVM_APPROXIMATE_MATH_H_
