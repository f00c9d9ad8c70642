// An artifact on its device.

#include "runtime/device/program.h"

#include <vector>

namespace tir::runtime {

Result<std::shared_ptr<const DeviceProgram>>
DeviceProgram::load(const std::shared_ptr<const TirDescriptor> &descriptor,
                    const TirDeviceCode &code, const std::shared_ptr<Device> &device) {
  auto program = std::make_shared<DeviceProgram>();
  program->kernels = code;
  struct Owner {
    std::shared_ptr<const TirDescriptor> descriptor;
    std::shared_ptr<Device> device;
  };
  program->opened = {std::make_shared<Owner>(Owner{descriptor, device}), device.get()};

  program->weightsOnHost = reinterpret_cast<uint64_t>(descriptor->weights);
  program->weightsBytes = descriptor->weights_bytes;
  if (Status status = program->uploadWeights(static_cast<const std::byte *>(descriptor->weights));
      !status.ok())
    return error("cannot put the weights on the device: ", status.message());
  return std::shared_ptr<const DeviceProgram>(std::move(program));
}

/// Each piece has as many whole constants as one allocation holds.
Status DeviceProgram::uploadWeights(const std::byte *data) {
  std::vector<int64_t> ends(kernels.constants, kernels.constants + kernels.num_constants);
  ends.push_back(weightsBytes);
  int64_t start = 0, most = opened->getMaxAllocation() / kVectorBytes * kVectorBytes;
  for (size_t index = 0; index < ends.size(); ++index) {
    if (index + 1 < ends.size() && (ends[index] == start || ends[index + 1] - start <= most))
      continue;
    TIR_ASSIGN_OR_RETURN(weights[start], upload(data + start, ends[index] - start));
    start = ends[index];
  }
  return {};
}

DeviceAddress DeviceProgram::translate(uint64_t address) const {
  uint64_t offset = address - weightsOnHost;
  if (offset > uint64_t(weightsBytes))
    return address;
  const auto &[start, piece] = *std::prev(weights.upper_bound(int64_t(offset)));
  return piece.address() + (offset - start);
}

Result<DeviceMemory> DeviceProgram::upload(const void *data, int64_t bytes) const {
  Result<DeviceMemory> memory = DeviceMemory::allocate(opened, bytes);
  if (!memory.ok() || bytes == 0)
    return memory;
  TIR_ASSIGN_OR_RETURN(std::unique_ptr<Queue> queue, opened->createQueue());
  TIR_RETURN_IF_ERROR(queue->write(memory->address(), data, bytes));
  TIR_RETURN_IF_ERROR(queue->finish());
  return memory;
}

Status DeviceProgram::download(void *to, DeviceAddress from, int64_t bytes) const {
  TIR_RETURN_IF_ERROR(opened->checkProcess());
  TIR_ASSIGN_OR_RETURN(std::unique_ptr<Queue> queue, opened->createQueue());
  return bytes == 0 ? Status() : queue->read(to, from, bytes);
}

} // namespace tir::runtime
