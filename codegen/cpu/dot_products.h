// Selects x86's instructions that sum several products of narrow integers in each lane.

#ifndef TIR_CODEGEN_CPU_DOT_PRODUCTS_H_
#define TIR_CODEGEN_CPU_DOT_PRODUCTS_H_

#include "mlir/IR/BuiltinOps.h"

#include "codegen/cpu/processor.h"

namespace tir::cpu {

/// Replaces each `vector.contract` that one instruction computes. MLIR expands the others.
void selectDotProducts(mlir::ModuleOp module, const Processor &processor);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_DOT_PRODUCTS_H_
