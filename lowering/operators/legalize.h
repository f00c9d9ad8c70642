// Turns operators into kernels of unscheduled blocks, and calls of them.

#ifndef TIR_LOWERING_OPERATORS_LEGALIZE_H_
#define TIR_LOWERING_OPERATORS_LEGALIZE_H_

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

#include "ir/relax/ops.h"

namespace tir {

/// Replaces `op` with a call of a new private kernel, which stands before its graph in `symbols`.
mlir::FailureOr<relax::CallTirOp> legalizeOperator(mlir::Operation *op, mlir::SymbolTable &symbols);

/// Does so for every operator in the module's graphs.
mlir::LogicalResult legalizeOperators(mlir::ModuleOp module);

} // namespace tir

#endif // TIR_LOWERING_OPERATORS_LEGALIZE_H_
