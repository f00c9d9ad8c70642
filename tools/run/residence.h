// Keeps a call's tensors on the device, for --on-device.

#ifndef TIR_TOOLS_RUN_RESIDENCE_H_
#define TIR_TOOLS_RUN_RESIDENCE_H_

#include <span>
#include <utility>
#include <vector>

#include "runtime/device/program.h"

namespace tir::run {

class Residence {
public:
  /// Replaces the views of tensors by views of copies on the function's device, if it has one.
  runtime::Status moveIn(const TirFunction &function, std::span<DLTensor> inputs,
                         std::span<DLTensor> outputs);
  /// Copies the outputs back to where they were.
  runtime::Status fetchOutputs() const;

private:
  const runtime::DeviceProgram *program = nullptr;
  std::vector<runtime::DeviceMemory> held;
  std::vector<std::pair<void *, runtime::DeviceMemory>> results;
};

} // namespace tir::run

#endif // TIR_TOOLS_RUN_RESIDENCE_H_
