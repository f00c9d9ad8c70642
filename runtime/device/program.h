// An artifact on its device.

#ifndef TIR_RUNTIME_DEVICE_PROGRAM_H_
#define TIR_RUNTIME_DEVICE_PROGRAM_H_

#include <map>
#include <memory>

#include "runtime/abi.h"
#include "runtime/device/device.h"

namespace tir::runtime {

/// The built kernels and the weights. It never changes, and any thread may use it.
class DeviceProgram {
public:
  /// `device` was opened with the descriptor's `code`.
  static Result<std::shared_ptr<const DeviceProgram>>
  load(const std::shared_ptr<const TirDescriptor> &descriptor, const TirDeviceCode &code,
       const std::shared_ptr<Device> &device);

  /// Keeps the artifact's code loaded, but not its weights on the device.
  const std::shared_ptr<Device> &device() const { return opened; }
  const TirDeviceCode &code() const { return kernels; }

  /// An address that generated code gives, with one in the artifact's weights moved to their copy.
  DeviceAddress translate(uint64_t address) const;

  Result<DeviceMemory> upload(const void *data, int64_t bytes) const;
  Status download(void *to, DeviceAddress from, int64_t bytes) const;
  Status download(void *to, const DeviceMemory &memory) const {
    return download(to, memory.address(), memory.bytes());
  }

private:
  Status uploadWeights(const std::byte *data);

  std::shared_ptr<Device> opened;
  TirDeviceCode kernels{};
  uint64_t weightsOnHost = 0;
  int64_t weightsBytes = 0;
  /// By their offset.
  std::map<int64_t, DeviceMemory> weights;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_DEVICE_PROGRAM_H_
