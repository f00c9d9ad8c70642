// An artifact's kernels on an OpenCL device.
//
// A buffer of OpenCL 1.2 has no address, so each gets a made-up one: its number in the high bits,
// and in the low ones an offset, which kernels take as an argument of its own.

#ifndef TIR_RUNTIME_DEVICE_OPENCL_DEVICE_H_
#define TIR_RUNTIME_DEVICE_OPENCL_DEVICE_H_

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/device/device.h"
#include "runtime/device/opencl_api.h"

namespace tir::runtime::opencl {

constexpr int kOffsetBits = 40;
/// The addresses of the device's own buffers, and of a caller's. No pointer of the host has such a
/// highest byte, so the kinds of address never meet.
constexpr DeviceAddress kFirstAddress = DeviceAddress{0x40} << 56;
constexpr DeviceAddress kFirstBorrowed = DeviceAddress{0x41} << 56;

constexpr bool isWithin(DeviceAddress address, DeviceAddress first) {
  return address >> 56 == first >> 56;
}

struct Place {
  cl_mem buffer;
  cl_long offset;
};

class OpenClDevice : public Device, public Api {
public:
  OpenClDevice(const Api &api, const TirDeviceCode &code) : Api(api), code(code) {}
  ~OpenClDevice() override;

  Status open(const LinkOptions &options);

  DLDevice id() const override { return {kDLOpenCL, ordinal}; }
  int64_t getMaxAllocation() const override {
    return int64_t(std::min(info.maxBufferBytes, (cl_ulong{1} << kOffsetBits) - 1));
  }
  Result<DeviceAddress> allocate(int64_t bytes) override;
  void release(DeviceAddress address) override;
  Result<std::unique_ptr<Queue>> createQueue() override;

  Result<Place> find(DeviceAddress address);

  const TirDeviceCode code;
  DeviceInfo info;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_program program = nullptr;

private:
  std::vector<cl_device_id> listDevices() const;
  Status findDevice(const LinkOptions &options);
  Status checkDevice() const;
  Status build(const LinkOptions &options);
  bool buildBinary(const std::string &binary, const std::string &flags);
  std::string getBuildLog() const;
  std::string getBinary() const;

  int ordinal = 0;
  std::mutex mutex;
  std::map<DeviceAddress, cl_mem> buffers;
};

} // namespace tir::runtime::opencl

#endif // TIR_RUNTIME_DEVICE_OPENCL_DEVICE_H_
