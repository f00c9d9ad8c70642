// What the runtime needs of a device and its driver.

#ifndef TIR_RUNTIME_DEVICE_DEVICE_H_
#define TIR_RUNTIME_DEVICE_DEVICE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "dlpack/dlpack.h"

#include "runtime/abi.h"
#include "runtime/fork.h"
#include "runtime/link_options.h"
#include "runtime/status.h"

namespace tir::runtime {

/// Code may add offsets to one, but only the device can follow it. It is never 0.
using DeviceAddress = uint64_t;

/// Kernels read vectors of this size.
constexpr int64_t kVectorBytes = 16;

/// Runs work in the order in which it is given. One thread uses it at a time.
class Queue {
public:
  virtual ~Queue() = default;

  /// Has a word for each letter of the kernel's arguments.
  virtual Status launch(int64_t kernel, int64_t groups, std::span<const uint64_t> words) = 0;
  /// The host's memory is done with when these return.
  virtual Status write(DeviceAddress to, const void *from, int64_t bytes) = 0;
  virtual Status read(void *to, DeviceAddress from, int64_t bytes) = 0;
  virtual Status copy(DeviceAddress to, DeviceAddress from, int64_t bytes) = 0;
  /// These may use the host's memory until the work is finished.
  virtual Status startWrite(DeviceAddress to, const void *from, int64_t bytes) {
    return write(to, from, bytes);
  }
  virtual Status startRead(void *to, DeviceAddress from, int64_t bytes) {
    return read(to, from, bytes);
  }
  /// Sets an int32 that no work uses yet to 0, at once, and waits for no other work.
  virtual Status clear(DeviceAddress word);
  /// The address of a caller's tensor on the device. It lasts until the next `useStream`.
  virtual Result<DeviceAddress> locate(const DLTensor &tensor);

  /// Hands all work to the device, and waits for it.
  virtual Status finish() = 0;
  /// Gives later work to a stream of the caller's, or to the queue's own, after all earlier work.
  virtual Status useStream(std::optional<void *> stream);
  /// Hands all work to the caller's stream, and never touches that again. `finish` still waits for
  /// that work.
  virtual Status leaveStream() { return {}; }
  /// Whether the caller captures its stream as a graph. No work runs then, so waiting is an error.
  virtual bool isCaptured() const { return false; }

  /// Lets a vendor's library add work to the queue's stream. It may keep `state` from call to call.
  using Borrower = std::function<Status(void *stream, std::shared_ptr<void> &state)>;
  virtual Status lend(const Borrower &borrower);
};

/// A device with one artifact's kernels. Any thread may use it. After a fork, all that is on it
/// belongs to the parent, so a child frees none of it.
class Device {
public:
  virtual ~Device() = default;

  /// How DLPack knows its memory.
  virtual DLDevice id() const = 0;
  /// The most bytes that one allocation may have.
  virtual int64_t getMaxAllocation() const { return INT64_MAX; }
  /// At least 1 byte, at a multiple of TIR_ALIGNMENT.
  virtual Result<DeviceAddress> allocate(int64_t bytes) = 0;
  virtual void release(DeviceAddress address) = 0;
  /// The device must outlive it.
  virtual Result<std::unique_ptr<Queue>> createQueue() = 0;
  /// Comes before any other use, and fails after a fork unless the driver survives one.
  virtual Status checkProcess() const;

protected:
  Process opener;
};

/// The end of a message for a child whose parent had started the driver.
inline constexpr char kAfterFork[] =
    "a driver does not survive fork; fork before anything uses the device, or start a new program, "
    "as multiprocessing's 'spawn' does";

/// What the code points to must outlive the device.
Result<std::shared_ptr<Device>> openCuda(const TirDeviceCode &code, const LinkOptions &options);
Result<std::shared_ptr<Device>> openOpenCl(const TirDeviceCode &code, const LinkOptions &options);
Result<std::shared_ptr<Device>> openPlugin(const TirDriver &driver, const TirDeviceCode &code,
                                           const LinkOptions &options);

/// The value of `-arch` that makes the most of the CUDA device that the options choose.
Result<std::string> findCudaArchitecture(const LinkOptions &options);

/// The position among `names` of the device that the options ask for, or else `usual`.
Result<size_t> chooseDevice(std::span<const std::string> names, const LinkOptions &options,
                            size_t usual);

/// Memory of a device, which it keeps alive.
class DeviceMemory {
public:
  DeviceMemory() = default;
  static Result<DeviceMemory> allocate(const std::shared_ptr<Device> &device, int64_t bytes);

  DeviceAddress address() const { return start; }
  int64_t bytes() const { return size; }
  /// As DLPack and generated code hold an address.
  void *pointer(int64_t offset = 0) const {
    return reinterpret_cast<void *>(address() + offset); // NOLINT(performance-no-int-to-ptr)
  }

private:
  std::shared_ptr<void> owner;
  DeviceAddress start = 0;
  int64_t size = 0;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_DEVICE_DEVICE_H_
