// Compiles kernels to PTX.

#ifndef TIR_CODEGEN_CUDA_PTX_H_
#define TIR_CODEGEN_CUDA_PTX_H_

#include <string>

#include "mlir/IR/BuiltinOps.h"

#include "codegen/device_code.h"

namespace tir::cuda {

struct PtxOptions {
  /// Such as "sm_80".
  std::string arch;
  /// Empty for the usual place.
  std::string libclc;

  /// Such as 80.
  int64_t getCapability() const { return std::stoi(arch.substr(std::size("sm_") - 1)); }
};

/// Uses the module up.
mlir::FailureOr<std::string> compileToPtx(mlir::ModuleOp kernels, const DeviceCode &device,
                                          const PtxOptions &options);

} // namespace tir::cuda

#endif // TIR_CODEGEN_CUDA_PTX_H_
