// What the drivers have in common.

#include "runtime/device/device.h"

#include <algorithm>
#include <cctype>
#include <vector>

namespace tir::runtime {

Status Queue::clear(DeviceAddress word) {
  int32_t zero = 0;
  TIR_RETURN_IF_ERROR(write(word, &zero, sizeof zero));
  return finish();
}

Result<DeviceAddress> Queue::locate(const DLTensor &tensor) {
  return reinterpret_cast<DeviceAddress>(tensor.data) + tensor.byte_offset;
}

Status Queue::useStream(std::optional<void *> stream) {
  return stream ? error("only CUDA and OpenCL take a stream of the caller's; pass none") : Status();
}

Status Queue::lend(const Borrower &) { return error("the device has no stream to lend"); }

Status Device::checkProcess() const {
  return opener.isCurrent() ? Status() : error("a parent process opened the device: ", kAfterFork);
}

Result<size_t> chooseDevice(std::span<const std::string> names, const LinkOptions &options,
                            size_t usual) {
  const std::string &asked = options.device;
  if (asked.empty())
    return usual;
  auto lower = [](unsigned char letter) { return std::tolower(letter); };
  bool isNumber = asked.find_first_not_of("0123456789") == std::string::npos;
  std::vector<std::string> listed;
  for (size_t index = 0; index < names.size(); ++index) {
    if (isNumber ? asked == std::to_string(index)
                 : !std::ranges::search(names[index], asked, {}, lower, lower).empty())
      return index;
    listed.push_back(concat(index, " (", names[index], ")"));
  }
  return error("there is no device '", asked, "'; choose from: ", join(listed));
}

Result<DeviceMemory> DeviceMemory::allocate(const std::shared_ptr<Device> &device, int64_t bytes) {
  TIR_RETURN_IF_ERROR(device->checkProcess());
  // LLVM may widen an aligned load of three elements to a whole vector.
  int64_t whole = std::clamp<int64_t>(bytes, 1, INT64_MAX - kVectorBytes) + kVectorBytes - 1;
  TIR_ASSIGN_OR_RETURN(DeviceAddress address,
                       device->allocate(whole / kVectorBytes * kVectorBytes));
  DeviceMemory memory;
  memory.start = address;
  memory.size = bytes;
  memory.owner = {nullptr, [device, own = address, process = Process()](void *) {
                    if (process.isCurrent())
                      device->release(own);
                  }};
  return memory;
}

} // namespace tir::runtime
