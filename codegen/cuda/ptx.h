// Compiles kernels to PTX.

#ifndef TIR_CODEGEN_CUDA_PTX_H_
#define TIR_CODEGEN_CUDA_PTX_H_

#include <string>

#include "mlir/IR/BuiltinOps.h"

#include "codegen/device_code.h"
#include "runtime/device/cuda_architectures.h"

namespace tir::cuda {

struct PtxOptions {
  runtime::cuda::Architecture arch;
  /// Empty for the usual place.
  std::string libclc;
};

/// Uses the module up, and sets the `sharedBytes` of each kernel.
mlir::FailureOr<std::string> compileToPtx(mlir::ModuleOp kernels, DeviceCode &device,
                                          const PtxOptions &options);

} // namespace tir::cuda

#endif // TIR_CODEGEN_CUDA_PTX_H_
