// What a context keeps on a device for the calls of one module.

#ifndef TIR_RUNTIME_DEVICE_SESSION_H_
#define TIR_RUNTIME_DEVICE_SESSION_H_

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/device/program.h"
#include "runtime/external.h"
#include "runtime/heap.h"

namespace tir::runtime {

class DeviceSession {
public:
  static Result<std::unique_ptr<DeviceSession>>
  start(const std::shared_ptr<const DeviceProgram> &program);
  ~DeviceSession();

  /// Null once the module is gone, and after a fork.
  const DeviceProgram *getProgram() const {
    return owner.expired() || !process.isCurrent() ? nullptr : program;
  }
  const Device &getDevice() const { return *device; }

  /// Copies inputs to the device unless they are there, and sets the `arguments` that are tensors.
  Status beginCall(const TirFunction &function, std::span<const DLTensor> inputs,
                   std::span<const DLTensor> outputs, std::span<void *> arguments,
                   int64_t workspaceBytes, std::optional<void *> stream);
  void *getWorkspace() const { return workspace.pointer(); }
  /// Brings the results to the outputs, and those of data-dependent shapes to the heap.
  Status endCall(const TirFunction &function, std::span<const DLTensor> outputs, const Heap &heap);
  /// Ends a call that has failed, so that nothing uses its arguments or its stream any longer.
  void abandonCall();
  /// Waits for the kernels, and returns the first of their checks that failed, or any other error.
  Status finish();

  /// These implement the members of TirCall.
  Status launch(int64_t kernel, int64_t groups, const uint64_t *words);
  Status read(void *to, uint64_t from, int64_t bytes);
  Status write(uint64_t to, const void *from, int64_t bytes);
  Result<std::byte *> reserve(int64_t slot, int64_t bytes);
  Result<std::byte *> resizeOutput(int64_t output, int64_t bytes);

  Status callOnDevice(const DeviceExternal &function, std::span<const DLTensor> inputs,
                      std::span<const DLTensor> outputs);
  /// Runs a function of the host on copies of tensors that are on the device.
  Status callOnHost(const External &function, std::span<const DLTensor> inputs,
                    std::span<const DLTensor> outputs);

private:
  explicit DeviceSession(const std::shared_ptr<const DeviceProgram> &program)
      : owner(program), program(program.get()), device(program->device()) {}

  /// Of a tensor that is an argument.
  struct Place {
    /// 0 if it is empty, or on the host.
    DeviceAddress given = 0;
    /// Where kernels find it.
    DeviceAddress used = 0;
    bool isStaged = false;
  };

  Status wait();
  Status placeArguments(const TirFunction &function, std::span<const DLTensor> inputs,
                        std::span<const DLTensor> outputs);
  void keepForGraph();
  Status grow(DeviceMemory &memory, int64_t bytes, bool keepsContents);
  Result<std::byte *> growSlot(std::vector<DeviceMemory> &slots, int64_t slot, int64_t bytes);
  Status checkFailures();

  Process process;
  std::weak_ptr<const DeviceProgram> owner;
  const DeviceProgram *program;
  std::shared_ptr<Device> device;
  std::unique_ptr<Queue> queue;
  bool usesCallersStream = false;

  DeviceMemory workspace, failure;
  /// Memory that a larger one has replaced, and that work in the queue may still use.
  std::vector<DeviceMemory> outgrown;
  /// What captured calls have used. Their graphs may run for as long as the session lasts.
  std::map<DeviceAddress, DeviceMemory> keptForGraphs;
  /// Whether a kernel that has checks has been queued since `failure` was read.
  bool mayHaveFailed = false;
  /// The text of the first check that failed in this call.
  const char *failedCheck = nullptr;
  std::vector<DeviceMemory> staging, slots, dataDependentOutputs;
  std::vector<Place> places;
  std::vector<uint64_t> launchWords;
  std::vector<DLTensor> translated;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_DEVICE_SESSION_H_
