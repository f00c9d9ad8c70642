// The kernels that an artifact carries for a device. See TirDeviceCode in runtime/abi.h.

#ifndef TIR_CODEGEN_CPU_DEVICE_CODE_H_
#define TIR_CODEGEN_CPU_DEVICE_CODE_H_

#include <cstdint>
#include <string>
#include <vector>

namespace tir::cpu {

struct DeviceCode {
  struct Kernel {
    std::string name;
    int64_t threads = 1;
    std::string arguments;
  };

  std::string driver;
  std::string code;
  int64_t architecture = 0;
  int64_t flags = 0;
  std::vector<Kernel> kernels;
  std::vector<std::string> failures;
};

/// What a descriptor says beyond the manifest and the processor.
struct Provenance {
  /// The whole target's.
  std::string spec;
  /// Null if the host runs everything.
  const DeviceCode *device = nullptr;
};

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_DEVICE_CODE_H_
