// What the runtime lends to generated code: the functions of a TirCall, and the state behind them.

#ifndef TIR_RUNTIME_MODULE_SERVICES_H_
#define TIR_RUNTIME_MODULE_SERVICES_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dlpack/dlpack.h"

#include "runtime/abi.h"
#include "runtime/device/session.h"
#include "runtime/heap.h"
#include "runtime/memory.h"
#include "runtime/module/context.h"
#include "runtime/status.h"
#include "runtime/thread_pool.h"

namespace tir::runtime {

/// Memory that grows to the largest request and keeps no contents.
class Arena {
public:
  bool reserve(int64_t bytes);
  std::byte *data() const { return memory.get(); }

private:
  Memory memory;
  int64_t capacity = 0;
};

/// Charges the time between two marks to the kernel call that the first one named.
struct KernelTimer {
  static constexpr int64_t kNone = -1;

  void mark(int64_t next);

  std::vector<double> seconds;
  int64_t running = kNone;
  std::chrono::steady_clock::time_point since;
};

/// What a context keeps from one call to the next.
struct Resources {
  /// Sets `scratchStride`. False if there is not that much memory for each thread.
  bool reserveScratch(int64_t bytes);

  int threads = 0;
  std::unique_ptr<ThreadPool> pool;
  Arena workspace;
  Arena scratch;
  /// The bytes from one thread's scratch memory to the next.
  int64_t scratchStride = 0;
  Heap heap;
  /// Null unless the running call is on a device.
  DeviceSession *device = nullptr;
  /// Calls the functions that the host hands to a device.
  std::optional<Context> offloading;
  std::function<void(std::string_view)> printer;
  /// The arguments of a print or of an external function.
  std::vector<DLTensor> tensors;
};

/// A TirCall with what its functions need. The pool, workspace and scratch memory must be ready.
struct ActiveCall : TirCall {
  ActiveCall(const TirFunction &function, Resources &resources, KernelTimer *timer);

  /// After a failure: its text, with the values that it shows and its cause.
  std::string failureText() const;

  const TirFunction &function;
  Resources &resources;
  KernelTimer *timer;
  /// The last that has started.
  const TirKernelCall *kernelCall = nullptr;
  /// Why one of the functions failed.
  Status cause;
  /// Why one failed that cannot tell the code, which therefore went on.
  Status lateFailure;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_MODULE_SERVICES_H_
