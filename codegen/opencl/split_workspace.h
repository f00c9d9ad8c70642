// Moves a graph's buffers from its workspace to slots of the heap. The workspace is one allocation,
// and OpenCL may limit one to a quarter of the device's memory, whereas each slot is its own.

#ifndef TIR_CODEGEN_OPENCL_SPLIT_WORKSPACE_H_
#define TIR_CODEGEN_OPENCL_SPLIT_WORKSPACE_H_

#include "mlir/Pass/Pass.h"

namespace tir::opencl {

/// Runs after `tir-plan-memory`. Buffers that are never live together still share a slot.
std::unique_ptr<mlir::Pass> createSplitWorkspace();

} // namespace tir::opencl

#endif // TIR_CODEGEN_OPENCL_SPLIT_WORKSPACE_H_
