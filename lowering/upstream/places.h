// Tells people where an op came from, in the messages and profiles of a compiled artifact.

#ifndef TIR_LOWERING_UPSTREAM_PLACES_H_
#define TIR_LOWERING_UPSTREAM_PLACES_H_

#include <string>

#include "mlir/IR/Operation.h"

namespace tir::upstream {

/// The model nodes in the op's location, or else its lines as `file:line`, or else its function.
std::string describePlace(mlir::Operation *op);

/// Notes in a kernel's location that it stands for equal ones from other places too.
void markMerged(mlir::Operation *kernel);
bool isMerged(mlir::Operation *kernel);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_PLACES_H_
