// Moves the body of each parallel loop into a function that runs a range of its iterations.

#ifndef TIR_CODEGEN_CPU_OUTLINE_PARALLEL_H_
#define TIR_CODEGEN_CPU_OUTLINE_PARALLEL_H_

#include <string>
#include <vector>

#include "mlir/IR/BuiltinOps.h"

namespace tir::cpu {

/// Each loop becomes the only call of a new function `(captures..., begin, end)`, with the whole
/// range. Returns the names of these tasks.
std::vector<std::string> outlineParallelLoops(mlir::ModuleOp module);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_OUTLINE_PARALLEL_H_
