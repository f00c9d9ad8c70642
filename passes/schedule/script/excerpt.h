// Copies the part of a function on which a step is rehearsed.

#ifndef TIR_PASSES_SCHEDULE_SCRIPT_EXCERPT_H_
#define TIR_PASSES_SCHEDULE_SCRIPT_EXCERPT_H_

#include "mlir/IR/IRMapping.h"

#include "ir/tir/ops.h"

namespace tir::steps {

/// The users of the buffers that the block writes, and of the allocations that it reads.
llvm::SmallVector<mlir::Operation *> getSharers(BlockOp block);

/// A valid function with the outermost statements around `ops`, and with what defines their
/// buffers, their sizes and the facts that they may assume. Without `ops`, it is the whole.
FuncOp copyExcerpt(FuncOp function, llvm::ArrayRef<mlir::Operation *> ops, mlir::IRMapping &copies);

} // namespace tir::steps

#endif // TIR_PASSES_SCHEDULE_SCRIPT_EXCERPT_H_
