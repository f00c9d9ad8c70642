// The ways in which a module can be made smaller.

#ifndef TIR_TOOLS_REDUCE_EDITS_H_
#define TIR_TOOLS_REDUCE_EDITS_H_

#include <functional>
#include <vector>

#include "mlir/IR/BuiltinOps.h"

namespace tir {

/// Any run of the edits in a list may be applied, from last to first. The result may be invalid.
using Edits = std::vector<std::function<void()>>;

/// Lists the edits of one kind, in the same order for equal modules.
using EditKind = Edits (*)(mlir::ModuleOp);

/// Those that remove the most come first.
llvm::ArrayRef<EditKind> getEditKinds();

/// Erases the ops, private functions and arguments of graphs that nothing needs.
void eraseDeadCode(mlir::ModuleOp module);

} // namespace tir

#endif // TIR_TOOLS_REDUCE_EDITS_H_
