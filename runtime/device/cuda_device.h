// An artifact's kernels on a CUDA device, in the primary context, which other libraries of the
// process share.

#ifndef TIR_RUNTIME_DEVICE_CUDA_DEVICE_H_
#define TIR_RUNTIME_DEVICE_CUDA_DEVICE_H_

#include <vector>

#include "runtime/device/cuda_api.h"
#include "runtime/device/device.h"

namespace tir::runtime::cuda {

class CudaDevice : public Device, public Api {
public:
  explicit CudaDevice(const TirDeviceCode &code) : code(code) {}
  ~CudaDevice() override;

  /// The first step of `open`, which needs no code.
  Status choose(const LinkOptions &options);
  Status open(const LinkOptions &options);

  DLDevice id() const override { return {kDLCUDA, ordinal}; }
  Result<DeviceAddress> allocate(int64_t bytes) override;
  void release(DeviceAddress address) override;
  Result<std::unique_ptr<Queue>> createQueue() override;

  Status check(const char *purpose, Code result) const;

  /// Leaves the thread's own context as it was. While a stream is captured, the usual mode forbids
  /// such calls as allocating, although they touch no graph.
  template <typename Call>
  Status inContext(const char *purpose, Call call) const {
    TIR_RETURN_IF_ERROR(check(purpose, cuCtxPushCurrent_v2(context)));
    int mode = kCaptureRelaxed;
    bool isRelaxed = cuThreadExchangeStreamCaptureMode(&mode) == 0;
    auto pop = [&](Handle popped) {
      if (isRelaxed)
        cuThreadExchangeStreamCaptureMode(&mode);
      cuCtxPopCurrent_v2(&popped);
    };
    std::unique_ptr<void, decltype(pop)> pushed(context, pop);
    return check(purpose, call());
  }

  int64_t getSharedBytes(size_t kernel) const {
    return code.shared_bytes ? code.shared_bytes[kernel] : 0;
  }

  const TirDeviceCode code;
  std::vector<Handle> kernels;
  /// Such as 90.
  int64_t capability = 0;

private:
  Status findDriver(const std::string &path);
  Status findDevice(const LinkOptions &options);
  Status checkDevice() const;
  Status loadKernels();

  int ordinal = 0;
  int sharedBytes = 0;
  int device = 0;
  std::string name;
  Handle context = nullptr;
  Handle module = nullptr;
};

} // namespace tir::runtime::cuda

#endif // TIR_RUNTIME_DEVICE_CUDA_DEVICE_H_
