// The kernels that an artifact carries for a device. The driver gets them as a TirDeviceCode of
// runtime/abi.h, which explains the members.

#ifndef TIR_CODEGEN_DEVICE_CODE_H_
#define TIR_CODEGEN_DEVICE_CODE_H_

#include <cstdint>
#include <string>
#include <vector>

namespace tir {

struct DeviceCode {
  struct Kernel {
    std::string name;
    int64_t threads = 1;
    std::string arguments;
    int64_t sharedBytes = 0;
  };

  std::string driver;
  /// Text, or any bytes if the driver can tell their end.
  std::string code;
  int64_t architecture = 0;
  int64_t flags = 0;
  std::vector<Kernel> kernels;
  std::vector<std::string> failures;
  std::vector<int64_t> constants;
};

} // namespace tir

#endif // TIR_CODEGEN_DEVICE_CODE_H_
