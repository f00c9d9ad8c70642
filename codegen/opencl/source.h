// Writes kernels as OpenCL C 1.2.

#ifndef TIR_CODEGEN_OPENCL_SOURCE_H_
#define TIR_CODEGEN_OPENCL_SOURCE_H_

#include <string>

#include "mlir/IR/BuiltinOps.h"

#include "codegen/device_code.h"

namespace tir::opencl {

/// The kernels hold f16 and bf16 as integers. Each of their buffers becomes two arguments: a memory
/// object, and an offset in bytes.
mlir::FailureOr<std::string> writeSource(mlir::ModuleOp kernels, const DeviceCode &device,
                                         bool usesF64);

} // namespace tir::opencl

#endif // TIR_CODEGEN_OPENCL_SOURCE_H_
