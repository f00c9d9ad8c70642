// Which statements the host runs when the target is a GPU.

#ifndef TIR_PASSES_RULES_PLACEMENT_H_
#define TIR_PASSES_RULES_PLACEMENT_H_

#include "ir/tir/ops.h"

namespace tir {

/// Whether the host runs this loop, branch or let, so that each statement in it is a launch.
bool staysOnHost(mlir::Operation *statement);

} // namespace tir

#endif // TIR_PASSES_RULES_PLACEMENT_H_
