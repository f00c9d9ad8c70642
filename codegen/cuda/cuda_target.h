// The target `cuda`, whose kernels are PTX.

#ifndef TIR_CODEGEN_CUDA_CUDA_TARGET_H_
#define TIR_CODEGEN_CUDA_CUDA_TARGET_H_

namespace tir {

void registerCudaTarget();

} // namespace tir

#endif // TIR_CODEGEN_CUDA_CUDA_TARGET_H_
