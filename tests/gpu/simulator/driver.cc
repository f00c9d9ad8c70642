// NVIDIA's driver API on the simulator. Work in a stream runs only when something waits for it, and
// a call fails if it breaks a rule of the API's manual.
//
// The environment describes the machine: SIMULATED_DEVICES lists each device's compute capability,
// as in "90,70", and SIMULATED_BYTES limits their memory. With SIMULATED_LOG, that file gets the
// name of each call that succeeds. With SIMULATED_FAILURE=N, the call of that number fails.
// With SIMULATED_GROUPS=N, a launch runs only its first N groups and its last N.
//
// As on hardware, a kernel's fault fails every later call, and nothing works in a forked child.

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <iostream>
#include <mutex>
#include <source_location>
#include <unistd.h>
#include <utility>

#include "runtime/device/cuda_api.h"
#include "runtime/device/cuda_architectures.h"
#include "tests/gpu/simulator/gemm.h"
#include "tests/gpu/simulator/machine.h"
#include "tests/gpu/simulator/streams.h"

using namespace simulator;
using namespace tir::runtime::cuda;

namespace {

constexpr Code kInvalidValue = 1, kInvalidContext = 201, kInvalidPtx = 218, kLaunchFailed = 719,
               kUnknown = 999;

using Work = std::vector<Step>;

struct Blas {
  Handle stream = nullptr;
  int mathMode = 0;
};

struct Kernel {
  const Module &module;
  const Function &function;
  std::optional<uint64_t> maxDynamicSharedBytes;
};

struct LoadedModule {
  Module module;
  std::map<std::string, Kernel> kernels;
};

std::string getSetting(const char *name, const char *usual) {
  const char *value = std::getenv(name);
  return value ? value : usual;
}

std::vector<std::string> getDevices() { return split(getSetting("SIMULATED_DEVICES", "90"), ','); }

// Never destroyed, since a thread may be in a call while the process exits.
std::mutex &mutex = *new std::mutex;
GlobalMemory &memory = *new GlobalMemory;
Streams &streams = *new Streams;
/// From the start of each block of pinned memory to its end.
auto &pinned = *new std::map<const char *, const char *>;

int64_t numCalls = 0;
std::atomic<int> numBrokenRules = 0;
std::atomic<pid_t> starter = 0;
std::atomic<bool> hasFaulted = false;
thread_local int contextDepth = 0, captureMode = 0;

void require(bool holds, const char *rule) {
  if (!holds)
    throw Fault(rule);
}

template <typename Body>
Code anywhere(Body body, std::source_location caller = std::source_location::current()) {
  if (starter && starter != getpid()) {
    ++numBrokenRules;
    return kNotInitialized;
  }
  std::scoped_lock lock(mutex);
  if (std::to_string(++numCalls) == getSetting("SIMULATED_FAILURE", ""))
    return kUnknown;
  try {
    if constexpr (std::is_void_v<decltype(body())>)
      body();
    else if (Code code = body())
      return code;
  } catch (const Fault &fault) {
    std::cerr << "simulator: " << caller.function_name() << ": " << fault.what() << "\n";
    ++numBrokenRules;
    return hasFaulted ? kLaunchFailed : kInvalidValue;
  }
  if (const char *log = std::getenv("SIMULATED_LOG"))
    std::ofstream(log, std::ios::app) << caller.function_name() << "\n";
  return 0;
}

template <typename Body>
Code inContext(Body body, std::source_location caller = std::source_location::current()) {
  if (hasFaulted)
    return kLaunchFailed;
  return contextDepth > 0 ? anywhere(body, caller) : kInvalidContext;
}

Code enqueue(Handle stream, Step step,
             std::source_location caller = std::source_location::current()) {
  return inContext([&] { streams.enqueue(stream, step); }, caller);
}

bool isPinned(const void *address) {
  auto next = pinned.upper_bound(static_cast<const char *>(address));
  return next != pinned.begin() && address < std::prev(next)->second;
}

/// For what the manual calls potentially unsafe.
void requireNoCapture() {
  require(captureMode == kCaptureRelaxed || !streams.isAnyRecording(),
          "this call is not allowed during a capture");
}

void waitFor(const Step &mark) {
  try {
    mark();
  } catch (const Fault &) {
    hasFaulted = true;
    throw;
  }
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

/// Not of CUDA: how many calls have broken a rule, also where their caller ignored the result.
int countBrokenRules() { return numBrokenRules; }
/// Likewise: the number of the last call, for SIMULATED_FAILURE.
int64_t countCalls() { return numCalls; }

Code cuInit(unsigned) {
  return anywhere([] {
    starter = getpid();
    return getDevices().empty() ? kNoDevice : 0;
  });
}

Code cuGetErrorString(Code, const char **text) {
  *text = "a simulated error";
  return 0;
}

Code cuDeviceGetCount(int *count) {
  return anywhere([&] { *count = int(getDevices().size()); });
}

Code cuDeviceGet(int *device, int ordinal) {
  return anywhere([&] { *device = ordinal; });
}

Code cuDeviceGetName(char *name, int size, int device) {
  return anywhere([&] { (void)std::snprintf(name, size, "Simulated GPU %c", 'A' + device); });
}

Code cuDeviceGetAttribute(int *value, int attribute, int device) {
  int capability = std::stoi(getDevices().at(device));
  const Architecture *best = findBestArchitecture(capability);
  return anywhere([&] {
    if (attribute == kMaxSharedBytesOfDevice)
      *value = best ? int(best->sharedBytes) : 48 << 10;
    else
      *value = attribute == kCapabilityMajor ? capability / 10 : capability % 10;
  });
}

Code cuDevicePrimaryCtxRetain(Handle *context, int) {
  return anywhere([&] { *context = &memory; });
}

Code cublasCreate_v2(Handle *handle) {
  return inContext([&] { *handle = new Blas; });
}

Code cublasDestroy_v2(Handle handle) {
  return inContext([&] {
    streams.find(static_cast<Blas *>(handle)->stream);
    delete static_cast<Blas *>(handle);
  });
}

Code cublasSetStream_v2(Handle handle, Handle stream) {
  return inContext([&] { static_cast<Blas *>(handle)->stream = stream; });
}

Code cublasSetMathMode(Handle handle, int mode) {
  return inContext([&] { static_cast<Blas *>(handle)->mathMode = mode; });
}

Code cublasGemmStridedBatchedEx(Handle handle, int turnA, int turnB, int m, int n, int k,
                                const void *alpha, const void *a, int aType, int lda,
                                long long aStride, const void *b, int bType, int ldb,
                                long long bStride, const void *beta, void *c, int cType, int ldc,
                                long long cStride, int batch, int compute, int) {
  Gemm gemm{m,
            n,
            k,
            batch,
            {uint64_t(a), aType, lda, aStride, turnA != 0},
            {uint64_t(b), bType, ldb, bStride, turnB != 0},
            {uint64_t(c), cType, ldc, cStride, false},
            static_cast<Blas *>(handle)->mathMode};
  if (Code code = inContext([&] { gemm.check(compute, alpha, beta); }))
    return code;
  return enqueue(static_cast<Blas *>(handle)->stream, [gemm] { gemm.run(memory); });
}

Code cuDevicePrimaryCtxRelease_v2(int) {
  return anywhere([] {});
}

Code cuCtxPushCurrent_v2(Handle context) {
  contextDepth += context == &memory;
  return context == &memory ? 0 : kInvalidContext;
}

Code cuCtxPopCurrent_v2(Handle *) { return contextDepth-- > 0 ? 0 : kInvalidContext; }

Code cuModuleLoadDataEx(Handle *module, const void *image, unsigned count, int *options,
                        void **values) {
  return inContext([&] {
    try {
      *module = new LoadedModule{Module(static_cast<const char *>(image))};
      return 0;
    } catch (const Fault &fault) {
      require(count == 2 && options[0] == kJitErrorLog && options[1] == kJitErrorLogBytes,
              "the error log is not asked for");
      (void)std::snprintf(static_cast<char *>(values[0]), reinterpret_cast<size_t>(values[1]), "%s",
                          fault.what());
      return kInvalidPtx;
    }
  });
}

Code cuModuleUnload(Handle module) {
  return inContext([&] { delete static_cast<LoadedModule *>(module); });
}

Code cuModuleGetFunction(Handle *function, Handle handle, const char *name) {
  auto &[module, kernels] = *static_cast<LoadedModule *>(handle);
  return inContext([&] {
    require(module.functions.contains(name), "there is no such kernel");
    *function = &kernels.emplace(name, Kernel{module, module.functions.at(name)}).first->second;
  });
}

Code cuFuncSetAttribute(Handle handle, int attribute, int value) {
  Kernel &kernel = *static_cast<Kernel *>(handle);
  return inContext([&] {
    require(attribute == kMaxSharedBytesOfKernel, "the attribute is not simulated");
    require(value >= 0 && value + kernel.function.sharedBytes <= kernel.module.getMaxSharedBytes(),
            "the device has less shared memory");
    kernel.maxDynamicSharedBytes = value;
  });
}

Code cuMemAlloc_v2(Address *address, size_t bytes) {
  return inContext([&] {
    requireNoCapture();
    require(bytes > 0, "no bytes are asked for");
    if (memory.getUsedBytes() + bytes > std::stoull(getSetting("SIMULATED_BYTES", "4000000000")))
      return kOutOfMemory;
    *address = memory.allocate(bytes);
    return 0;
  });
}

Code cuMemFree_v2(Address address) {
  return inContext([&] {
    requireNoCapture();
    memory.release(address);
  });
}

Code cuMemHostAlloc(void **address, size_t bytes, unsigned) {
  return inContext([&] {
    char *start = new char[bytes]();
    pinned[start] = start + bytes;
    *address = start;
  });
}

Code cuMemcpyHtoDAsync_v2(Address to, const void *from, size_t bytes, Handle stream) {
  const auto *source = static_cast<const char *>(from);
  return inContext([&] {
    if (isPinned(from))
      return streams.enqueue(stream, [=] { std::copy_n(source, bytes, memory.find(to, bytes)); });
    require(!streams.find(stream).isRecording, "a graph copies from pageable memory");
    // From memory that is not pinned, the driver takes its copy at once.
    streams.enqueue(stream, [=, taken = std::string(source, bytes)] {
      std::ranges::copy(taken, memory.find(to, bytes));
    });
  });
}

Code cuMemsetD8Async(Address to, unsigned char value, size_t count, Handle stream) {
  return enqueue(stream, [=] { std::memset(memory.find(to, count), value, count); });
}

Code cuMemsetD32Async(Address to, unsigned value, size_t count, Handle stream) {
  return enqueue(stream, [=] {
    require(to % sizeof value == 0, "the address is not aligned");
    for (size_t index = 0; index < count; ++index)
      std::memcpy(memory.find(to + index * sizeof value, sizeof value), &value, sizeof value);
  });
}

Code cuMemcpyDtoHAsync_v2(void *to, Address from, size_t bytes, Handle stream) {
  return enqueue(stream, [=] { std::memcpy(to, memory.find(from, bytes), bytes); });
}

Code cuMemcpyDtoDAsync_v2(Address to, Address from, size_t bytes, Handle stream) {
  return enqueue(stream,
                 [=] { std::memcpy(memory.find(to, bytes), memory.find(from, bytes), bytes); });
}

Code cuStreamCreate(Handle *stream, unsigned flags) {
  return inContext([&] { *stream = streams.create(/*isBlocking=*/flags != kStreamNonBlocking); });
}

Code cuStreamDestroy_v2(Handle stream) {
  return inContext([&] { streams.destroy(stream); });
}

Code cuStreamSynchronize(Handle stream) {
  return inContext([&] {
    require(!streams.find(stream).isRecording, "a stream that records cannot be waited for");
    requireNoCapture();
    waitFor(streams.find(stream).mark());
  });
}

Code cuStreamIsCapturing(Handle stream, int *status) {
  return inContext([&] { *status = streams.find(stream).isRecording; });
}

Code cuStreamWaitEvent(Handle stream, Handle event, unsigned) {
  return inContext([&] {
    require(!streams.find(stream).isRecording, "a graph cannot wait for work outside it");
    streams.enqueue(stream, *static_cast<Step *>(event));
  });
}

Code cuEventCreate(Handle *event, unsigned) {
  return inContext([&] { *event = new Step([] {}); });
}

Code cuEventRecord(Handle event, Handle stream) {
  return inContext([&] {
    require(!streams.find(stream).isRecording, "events in graphs are not simulated");
    *static_cast<Step *>(event) = streams.find(stream).mark();
  });
}

Code cuEventSynchronize(Handle event) {
  return inContext([&] {
    requireNoCapture();
    waitFor(*static_cast<Step *>(event));
  });
}

Code cuEventDestroy_v2(Handle event) {
  return inContext([&] { delete static_cast<Step *>(event); });
}

Code cuLaunchKernel(Handle handle, unsigned groups, unsigned groupsY, unsigned groupsZ,
                    unsigned threads, unsigned threadsY, unsigned threadsZ, unsigned sharedBytes,
                    Handle stream, void **parameters, void **) {
  const Kernel &kernel = *static_cast<Kernel *>(handle);
  Launch launch{.groups = {groups, groupsY, groupsZ},
                .threads = {threads, threadsY, threadsZ},
                .dynamicSharedBytes = sharedBytes,
                .maxDynamicSharedBytes = kernel.maxDynamicSharedBytes,
                .parameters = kernel.function.packParameters(parameters),
                .atEachEnd = std::stoull(getSetting("SIMULATED_GROUPS", "4294967295"))};
  return enqueue(stream, [=] { run(kernel.module, kernel.function, memory, launch); });
}

Code cuThreadExchangeStreamCaptureMode(int *mode) {
  std::swap(*mode, captureMode);
  return 0;
}

Code cuStreamBeginCapture_v2(Handle stream, int) {
  return inContext([&] {
    require(stream && !streams.find(stream).isRecording, "this stream cannot start to record");
    streams.find(stream).isRecording = true;
  });
}

Code cuStreamEndCapture(Handle handle, Handle *graph) {
  std::unique_lock lock(mutex);
  bool wasRecording = std::exchange(streams.find(handle).isRecording, false);
  Work recorded = std::exchange(streams.find(handle).recorded, {});
  lock.unlock();
  return inContext([&] {
    require(wasRecording, "the stream does not record");
    *graph = new Work(recorded);
  });
}

Code cuGraphInstantiateWithFlags(Handle *executable, Handle graph, unsigned long long) {
  return inContext([&] { *executable = new Work(*static_cast<Work *>(graph)); });
}

Code cuGraphLaunch(Handle executable, Handle stream) {
  return inContext([&] {
    require(!streams.find(stream).isRecording, "a graph cannot be launched into a capture");
    streams.enqueue(stream, [work = *static_cast<Work *>(executable)] {
      for (const auto &step : work)
        step();
    });
  });
}

Code cuGraphExecDestroy(Handle executable) {
  return inContext([&] { delete static_cast<Work *>(executable); });
}

Code cuGraphDestroy(Handle graph) {
  return inContext([&] { delete static_cast<Work *>(graph); });
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)

#define TIR_CHECK_SIGNATURE(name, ...)                                                             \
  static_assert(std::is_same_v<decltype(&name), decltype(Api::name)>);
TIR_CUDA_FUNCTIONS(TIR_CHECK_SIGNATURE)
