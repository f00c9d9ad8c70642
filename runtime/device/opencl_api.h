// The part of OpenCL 1.2 that the runtime uses, found in a library at run time.

#ifndef TIR_RUNTIME_DEVICE_OPENCL_API_H_
#define TIR_RUNTIME_DEVICE_OPENCL_API_H_

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <string>

#include "runtime/status.h"

namespace tir::runtime::opencl {

// clang-format off
#define TIR_OPENCL_FUNCTIONS(F)                                                                    \
  F(clGetPlatformIDs) F(clGetDeviceIDs) F(clGetDeviceInfo) F(clCreateContext) F(clReleaseContext)  \
  F(clCreateProgramWithSource) F(clCreateProgramWithBinary) F(clBuildProgram)                      \
  F(clGetProgramBuildInfo) F(clGetProgramInfo) F(clReleaseProgram) F(clCreateKernel)               \
  F(clGetKernelWorkGroupInfo) F(clSetKernelArg) F(clReleaseKernel) F(clCreateBuffer)               \
  F(clReleaseMemObject) F(clCreateCommandQueue) F(clReleaseCommandQueue) F(clEnqueueNDRangeKernel) \
  F(clEnqueueWriteBuffer) F(clEnqueueReadBuffer) F(clEnqueueCopyBuffer) F(clFlush) F(clFinish)
// clang-format on

struct Api {
  /// An empty path stands for the system's library.
  static Result<Api> load(const std::string &path);

  template <typename T>
  T query(cl_device_id device, cl_device_info what) const {
    T value{};
    clGetDeviceInfo(device, what, sizeof value, &value, nullptr);
    return value;
  }
  std::string queryText(cl_device_id device, cl_device_info what) const;

#define TIR_DECLARE(name) decltype(&::name) name;
  TIR_OPENCL_FUNCTIONS(TIR_DECLARE)
#undef TIR_DECLARE
};

Status check(const char *purpose, cl_int result);

} // namespace tir::runtime::opencl

#endif // TIR_RUNTIME_DEVICE_OPENCL_API_H_
