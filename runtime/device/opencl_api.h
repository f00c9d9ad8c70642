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
  F(clEnqueueWriteBuffer) F(clEnqueueReadBuffer) F(clEnqueueCopyBuffer) F(clFinish)                \
  F(clRetainContext) F(clGetContextInfo) F(clGetMemObjectInfo) F(clGetCommandQueueInfo) F(clFlush) \
  F(clEnqueueMarkerWithWaitList) F(clEnqueueBarrierWithWaitList) F(clWaitForEvents)                \
  F(clReleaseEvent)
// clang-format on

struct DeviceInfo {
  std::string name, version, driverVersion;
  cl_context_properties platform = 0;
  cl_device_type type = 0;
  cl_device_fp_config singles = 0, doubles = 0;
  cl_ulong maxBufferBytes = 0, localBytes = 0;
  size_t maxThreads = 0;
};

struct Api {
  /// An empty path stands for the system's library.
  static Result<Api> load(const std::string &path);

  Result<DeviceInfo> describe(cl_device_id device) const;

#define TIR_DECLARE(name) decltype(&::name) name;
  TIR_OPENCL_FUNCTIONS(TIR_DECLARE)
#undef TIR_DECLARE
};

Status check(const char *purpose, cl_int result);

} // namespace tir::runtime::opencl

#endif // TIR_RUNTIME_DEVICE_OPENCL_API_H_
