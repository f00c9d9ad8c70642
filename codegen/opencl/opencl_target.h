// The target `opencl`, whose kernels are OpenCL C source.

#ifndef TIR_CODEGEN_OPENCL_OPENCL_TARGET_H_
#define TIR_CODEGEN_OPENCL_OPENCL_TARGET_H_

namespace tir {

void registerOpenClTarget();

} // namespace tir

#endif // TIR_CODEGEN_OPENCL_OPENCL_TARGET_H_
