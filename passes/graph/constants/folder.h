// Computes ops whose operands are constants, and replaces them with their values.

#ifndef TIR_PASSES_GRAPH_CONSTANTS_FOLDER_H_
#define TIR_PASSES_GRAPH_CONSTANTS_FOLDER_H_

#include "ir/relax/kernel_table.h"
#include "ir/relax/ops.h"
#include "passes/graph/constants/evaluator.h"

namespace tir {

/// The constant that `value` is, if any.
relax::ConstantOp getConstant(mlir::Value value);
void replaceWithConstant(mlir::Value result, mlir::Attribute value);

/// Each of `ops` uses only constants and results of those before it. One that fails a check may
/// stand in code that never runs, so it is left for run time, with the ops that depend on it.
void foldOps(llvm::ArrayRef<mlir::Operation *> ops, const KernelTable &kernels,
             const Evaluator &evaluator);

} // namespace tir

#endif // TIR_PASSES_GRAPH_CONSTANTS_FOLDER_H_
