// Shrinks a module for as long as it keeps a property.

#ifndef TIR_TOOLS_REDUCE_SEARCH_H_
#define TIR_TOOLS_REDUCE_SEARCH_H_

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace tir {

/// All the ops inside the module, at any depth.
int64_t countOps(mlir::ModuleOp module);

/// Leaves a module that no single edit makes smaller. `keeps` sees only valid ones.
void shrink(mlir::OwningOpRef<mlir::ModuleOp> &module,
            llvm::function_ref<bool(mlir::ModuleOp)> keeps);

} // namespace tir

#endif // TIR_TOOLS_REDUCE_SEARCH_H_
