// Counts what a kernel computes and moves, for profiles.

#ifndef TIR_LOWERING_UPSTREAM_WORK_H_
#define TIR_LOWERING_UPSTREAM_WORK_H_

#include "ir/tir/ops.h"

namespace tir::upstream {

/// The arithmetic ops of the kernel's blocks, at each of their points once, however often a
/// schedule repeats them.
Expr countOperations(FuncOp kernel);
/// The bytes of the kernel's arguments that it touches, each once.
Expr countBytes(FuncOp kernel);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_WORK_H_
