// An artifact on its device.

#include "runtime/device/program.h"

#include <string_view>

#include "runtime/signature.h"

namespace tir::runtime {

bool isKnownDriver(const TirRequirement &need) {
  std::string_view name = need.name;
  return isDevice(need) && (name == "cuda" || name == "opencl");
}

Result<std::shared_ptr<const DeviceProgram>>
DeviceProgram::load(std::shared_ptr<const TirDescriptor> descriptor, const TirRequirement &need,
                    const DeviceOptions &options) {
  auto program = std::make_shared<DeviceProgram>();
  program->kernels = static_cast<const TirDeviceCode *>(need.data);
  Result<std::shared_ptr<Device>> device =
      (std::string_view(need.name) == "cuda" ? openCuda : openOpenCl)(program->code(), options);
  TIR_RETURN_IF_ERROR(device.status());
  struct Owner {
    std::shared_ptr<const TirDescriptor> descriptor;
    std::shared_ptr<Device> device;
  };
  program->opened = {std::make_shared<Owner>(Owner{descriptor, *device}), device->get()};

  Result<DeviceMemory> weights = program->upload(descriptor->weights, descriptor->weights_bytes);
  if (!weights.ok())
    return error("cannot put the weights on the device: ", weights.status().message());
  program->weightsOnHost = reinterpret_cast<uint64_t>(descriptor->weights);
  program->weights = *weights;
  return std::shared_ptr<const DeviceProgram>(std::move(program));
}

DeviceAddress DeviceProgram::translate(uint64_t address) const {
  uint64_t offset = address - weightsOnHost;
  return offset <= uint64_t(weights.bytes()) ? weights.address() + offset : address;
}

Result<DeviceMemory> DeviceProgram::upload(const void *data, int64_t bytes) const {
  Result<DeviceMemory> memory = DeviceMemory::allocate(opened, bytes);
  if (!memory.ok() || bytes == 0)
    return memory;
  Result<std::unique_ptr<Queue>> queue = opened->createQueue();
  TIR_RETURN_IF_ERROR(queue.status());
  TIR_RETURN_IF_ERROR((*queue)->write(memory->address(), data, bytes));
  TIR_RETURN_IF_ERROR((*queue)->finish());
  return memory;
}

Status DeviceProgram::download(void *to, const DeviceMemory &memory) const {
  Result<std::unique_ptr<Queue>> queue = opened->createQueue();
  TIR_RETURN_IF_ERROR(queue.status());
  return memory.bytes() == 0 ? Status() : (*queue)->read(to, memory.address(), memory.bytes());
}

} // namespace tir::runtime
