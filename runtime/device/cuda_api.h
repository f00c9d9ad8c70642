// The part of CUDA's driver API that the runtime uses, so that it builds without the toolkit.

#ifndef TIR_RUNTIME_DEVICE_CUDA_API_H_
#define TIR_RUNTIME_DEVICE_CUDA_API_H_

#include <cstddef>
#include <cstdint>

namespace tir::runtime::cuda {

/// A CUresult, which is 0 after success.
using Code = int;
/// A context, module, function, stream, event or graph.
using Handle = void *;
using Address = unsigned long long;

constexpr Code kOutOfMemory = 2;
constexpr Code kNotInitialized = 3;
constexpr Code kNoDevice = 100;
constexpr Code kUnsupportedPtxVersion = 222;
/// After one of these, such as a kernel's fault, all CUDA work of the process fails.
constexpr Code kStickyErrors[] = {214, 220, 226, 700, 702, 710, 714, 715,
                                  716, 717, 718, 719, 721, 810, 911};

constexpr int kCapabilityMajor = 75;
constexpr int kCapabilityMinor = 76;
constexpr int kMaxSharedBytesOfDevice = 97;
constexpr int kMaxSharedBytesOfKernel = 8;
constexpr int kJitErrorLog = 5;
constexpr int kJitErrorLogBytes = 6;
constexpr unsigned kStreamNonBlocking = 1;
constexpr unsigned kEventWithoutTiming = 2;
constexpr int kCaptureThreadLocal = 1;
constexpr int kCaptureRelaxed = 2;

/// `F(name, parameters...)`, with the names that the library exports from CUDA 11.4 on.
#define TIR_CUDA_FUNCTIONS(F)                                                                      \
  F(cuInit, unsigned)                                                                              \
  F(cuGetErrorString, Code, const char **)                                                         \
  F(cuDeviceGetCount, int *)                                                                       \
  F(cuDeviceGet, int *, int)                                                                       \
  F(cuDeviceGetName, char *, int, int)                                                             \
  F(cuDeviceGetAttribute, int *, int, int)                                                         \
  F(cuDevicePrimaryCtxRetain, Handle *, int)                                                       \
  F(cuDevicePrimaryCtxRelease_v2, int)                                                             \
  F(cuCtxPushCurrent_v2, Handle)                                                                   \
  F(cuCtxPopCurrent_v2, Handle *)                                                                  \
  F(cuModuleLoadDataEx, Handle *, const void *, unsigned, int *, void **)                          \
  F(cuModuleUnload, Handle)                                                                        \
  F(cuModuleGetFunction, Handle *, Handle, const char *)                                           \
  F(cuFuncSetAttribute, Handle, int, int)                                                          \
  F(cuMemAlloc_v2, Address *, size_t)                                                              \
  F(cuMemFree_v2, Address)                                                                         \
  F(cuMemcpyHtoDAsync_v2, Address, const void *, size_t, Handle)                                   \
  F(cuMemcpyDtoHAsync_v2, void *, Address, size_t, Handle)                                         \
  F(cuMemcpyDtoDAsync_v2, Address, Address, size_t, Handle)                                        \
  F(cuMemsetD8Async, Address, unsigned char, size_t, Handle)                                       \
  F(cuMemsetD32Async, Address, unsigned, size_t, Handle)                                           \
  F(cuStreamCreate, Handle *, unsigned)                                                            \
  F(cuStreamDestroy_v2, Handle)                                                                    \
  F(cuStreamSynchronize, Handle)                                                                   \
  F(cuStreamIsCapturing, Handle, int *)                                                            \
  F(cuStreamWaitEvent, Handle, Handle, unsigned)                                                   \
  F(cuEventCreate, Handle *, unsigned)                                                             \
  F(cuEventRecord, Handle, Handle)                                                                 \
  F(cuEventSynchronize, Handle)                                                                    \
  F(cuEventDestroy_v2, Handle)                                                                     \
  F(cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
    Handle, void **, void **)                                                                      \
  F(cuThreadExchangeStreamCaptureMode, int *)                                                      \
  F(cuStreamBeginCapture_v2, Handle, int)                                                          \
  F(cuStreamEndCapture, Handle, Handle *)                                                          \
  F(cuGraphInstantiateWithFlags, Handle *, Handle, unsigned long long)                             \
  F(cuGraphLaunch, Handle, Handle)                                                                 \
  F(cuGraphExecDestroy, Handle)                                                                    \
  F(cuGraphDestroy, Handle)

struct Api {
#define TIR_DECLARE(name, ...) Code (*name)(__VA_ARGS__);
  TIR_CUDA_FUNCTIONS(TIR_DECLARE)
#undef TIR_DECLARE
  /// Null before CUDA 12.
  Code (*cuTensorMapEncodeTiled)(void *, int, unsigned, void *, const uint64_t *, const uint64_t *,
                                 const uint32_t *, const uint32_t *, int, int, int, int);
};

} // namespace tir::runtime::cuda

#endif // TIR_RUNTIME_DEVICE_CUDA_API_H_
