// What the runtime lends to generated code: the functions of a TirCall, and the state behind them.

#include "runtime/module/services.h"

#include <cstdio>
#include <span>

#include "runtime/external.h"
#include "runtime/module/links.h"
#include "runtime/module/print.h"
#include "runtime/tensor.h"

namespace tir::runtime {
namespace {

ActiveCall &active(TirCall *call) { return *static_cast<ActiveCall *>(call); }

void parallelFor(TirCall *call, TirTask task, void *closure, int64_t count) {
  Resources &resources = active(call).resources;
  resources.pool->run({task, closure, count, resources.scratch.data(), resources.scratchStride});
}

int64_t countThreads(TirCall *call) { return active(call).resources.threads; }

void markKernel(TirCall *call, int64_t index) {
  active(call).kernelCall = &active(call).function.kernel_calls[index];
  if (!active(call).timer)
    return;
  if (DeviceSession *device = active(call).resources.device)
    if (Status status = guarded([&] { return device->finish(); }); !status.ok())
      active(call).lateFailure = std::move(status);
  active(call).timer->mark(index);
}

/// No exception may pass through generated code.
template <typename Work>
int64_t succeeds(TirCall *call, Work work) {
  active(call).cause = guarded(work);
  return active(call).cause.ok();
}

Status notLoaded() { return error("the artifact was inspected, but not loaded"); }

/// The function of a TirCall that calls this member of the device's session.
template <auto member, typename... Arguments>
int64_t callDevice(TirCall *call, Arguments... arguments) {
  DeviceSession *device = active(call).resources.device;
  return succeeds(call, [&] { return device ? (device->*member)(arguments...) : notLoaded(); });
}

Status callWithTensors(TirCall *call, const External &function, std::span<const DLTensor> inputs,
                       std::span<const DLTensor> outputs) {
  DeviceSession *device = active(call).resources.device;
  return device ? device->callOnHost(function, inputs, outputs) : function(inputs, outputs);
}

template <typename Reserve>
void *memoryOrNull(TirCall *call, Reserve reserve) {
  std::byte *address = nullptr;
  succeeds(call, [&] {
    Result<std::byte *> memory = reserve(active(call).resources);
    address = memory.ok() ? *memory : nullptr;
    return memory.status();
  });
  return address;
}

void *reserveSlot(TirCall *call, int64_t slot, int64_t bytes) {
  return memoryOrNull(call, [&](Resources &resources) {
    return resources.device ? resources.device->reserve(slot, bytes)
                            : resources.heap.reserve(slot, bytes);
  });
}

void *resizeOutput(TirCall *call, int64_t output, const int64_t *shape) {
  return memoryOrNull(call, [&](Resources &resources) {
    Result<std::byte *> memory = resources.heap.resizeOutput(output, shape);
    if (!memory.ok() || !resources.device)
      return memory;
    return resources.device->resizeOutput(output, bytesOf(resources.heap.output(output)));
  });
}

int64_t growScratch(TirCall *call, int64_t bytes) {
  return succeeds(call, [&] {
    Resources &resources = active(call).resources;
    bool fits = bytes <= resources.scratchStride || resources.reserveScratch(bytes);
    call->scratch = resources.scratch.data();
    return fits ? Status() : error("out of memory: it needs ", bytes, " bytes a thread");
  });
}

std::span<const DLTensor> unpackTensors(TirCall *call, const int64_t *words, int64_t count) {
  std::vector<DLTensor> &tensors = active(call).resources.tensors;
  tensors.clear();
  DeviceSession *device = active(call).resources.device;
  for (; count > 0; --count) {
    bool isScalar = words[3] < 0;
    std::span<const int64_t> shape(words + 4, isScalar ? 0 : words[3]);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    tensors.push_back(denseView(isScalar ? words : reinterpret_cast<const void *>(words[0]),
                                {uint8_t(words[1]), uint8_t(words[2]), 1}, shape));
    if (device && !isScalar)
      tensors.back().device = device->getDevice().id();
    words = shape.data() + shape.size();
  }
  return tensors;
}

void printTensors(TirCall *call, const char *label, const int64_t *tensors, int64_t count) {
  auto print = [&](std::span<const DLTensor> shown, std::span<const DLTensor>) {
    std::string line = printedText(label, shown);
    if (const auto &printer = active(call).resources.printer)
      printer(line);
    else
      (void)std::fwrite(line.data(), 1, line.size(), stderr);
    return Status();
  };
  Status status = guarded(
      [&] { return callWithTensors(call, print, unpackTensors(call, tensors, count), {}); });
  if (!status.ok())
    active(call).lateFailure = std::move(status);
}

Status callImport(TirCall *call, const Import &import, std::span<const DLTensor> inputs,
                  std::span<const DLTensor> outputs) {
  Resources &resources = active(call).resources;
  if (const auto *function = std::get_if<External>(&import))
    return callWithTensors(call, *function, inputs, outputs);
  if (const auto *function = std::get_if<DeviceExternal>(&import))
    return resources.device->callOnDevice(*function, inputs, outputs);
  if (!resources.offloading)
    resources.offloading.emplace(/*threads=*/1);
  return resources.offloading->call(*std::get<const TirFunction *>(import), inputs, outputs);
}

int64_t callExternal(TirCall *call, int64_t requirement, const int64_t *tensors, int64_t numInputs,
                     int64_t numOutputs) {
  return succeeds(call, [&] {
    const Links *links = linksOf(active(call).function);
    std::span<const DLTensor> all = unpackTensors(call, tensors, numInputs + numOutputs);
    return links ? callImport(call, links->imports[requirement], all.first(numInputs),
                              all.last(numOutputs))
                 : notLoaded();
  });
}

} // namespace

bool Arena::reserve(int64_t bytes) {
  if (memory && bytes <= capacity)
    return true;
  memory.reset(); // First, so that the old and the new block are never held together.
  memory = allocateMemory(bytes);
  capacity = bytes;
  return memory != nullptr;
}

void KernelTimer::mark(int64_t next) {
  auto now = std::chrono::steady_clock::now();
  if (running != kNone)
    seconds[running] += std::chrono::duration<double>(now - since).count();
  running = next;
  since = now;
}

bool Resources::reserveScratch(int64_t bytes) {
  if (bytes > INT64_MAX / threads - kCacheLinePair)
    return false;
  scratchStride = (bytes + kCacheLinePair - 1) / kCacheLinePair * kCacheLinePair;
  return scratch.reserve(scratchStride * threads);
}

ActiveCall::ActiveCall(const TirFunction &function, Resources &resources, KernelTimer *timer)
    : TirCall{.workspace =
                  resources.device ? resources.device->getWorkspace() : resources.workspace.data(),
              .scratch = resources.scratch.data(),
              .parallel_for = parallelFor,
              .on_kernel = markKernel,
              .reserve = reserveSlot,
              .resize_output = resizeOutput,
              .reserve_scratch = growScratch,
              .print = printTensors,
              .call_external = callExternal,
              .launch = callDevice<&DeviceSession::launch>,
              .read_device = callDevice<&DeviceSession::read>,
              .write_device = callDevice<&DeviceSession::write>,
              .count_threads = countThreads},
      function(function), resources(resources), timer(timer) {}

std::string ActiveCall::failureText() const {
  std::string text;
  int next = 0;
  for (char letter : std::string_view(failure)) {
    if (letter == TIR_SHOWN_VALUE && next < TIR_MAX_SHOWN_VALUES)
      text += std::to_string(shown[next++]);
    else if (letter == TIR_SHARED_PLACE && kernelCall)
      text = kernelCall->source;
    else
      text += letter;
  }
  return cause.ok() ? text : text + ": " + cause.message();
}

} // namespace tir::runtime
