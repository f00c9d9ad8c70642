// What the runtime lends to generated code: the functions of a TirCall, and the state behind them.

#include "runtime/services.h"

#include <iostream>
#include <span>

#include "runtime/external.h"
#include "runtime/links.h"
#include "runtime/print.h"
#include "runtime/tensor.h"

namespace tir::runtime {
namespace {

ActiveCall &active(TirCall *call) { return *static_cast<ActiveCall *>(call); }

void parallelFor(TirCall *call, TirTask task, void *closure, int64_t count) {
  Resources &resources = active(call).resources;
  resources.pool->run({task, closure, count, resources.scratch.data(), resources.scratchStride});
}

void markKernel(TirCall *call, int64_t index) {
  if (DeviceSession *device = active(call).resources.device)
    (void)device->finish();
  active(call).timer->mark(index);
}

int64_t succeeds(TirCall *call, Status status) {
  active(call).cause = std::move(status);
  return active(call).cause.ok();
}

Status notLoaded() { return error("the artifact was inspected, but not loaded"); }

/// The function of a TirCall that calls this member of the device's session.
template <auto member, typename... Arguments>
int64_t callDevice(TirCall *call, Arguments... arguments) {
  DeviceSession *device = active(call).resources.device;
  return succeeds(call, device ? (device->*member)(arguments...) : notLoaded());
}

Status callWithTensors(TirCall *call, const External &function, std::span<const DLTensor> inputs,
                       std::span<const DLTensor> outputs) {
  DeviceSession *device = active(call).resources.device;
  return device ? device->callOnHost(function, inputs, outputs) : function(inputs, outputs);
}

void *memoryOrNull(TirCall *call, const Result<std::byte *> &memory) {
  active(call).cause = memory.status();
  return memory.ok() ? *memory : nullptr;
}

void *reserveSlot(TirCall *call, int64_t slot, int64_t bytes) {
  Resources &resources = active(call).resources;
  return memoryOrNull(call, resources.device ? resources.device->reserve(slot, bytes)
                                             : resources.heap.reserve(slot, bytes));
}

void *resizeOutput(TirCall *call, int64_t output, const int64_t *shape) {
  Resources &resources = active(call).resources;
  Result<std::byte *> memory = resources.heap.resizeOutput(output, shape);
  if (memory.ok() && resources.device) {
    DLTensor result = resources.heap.output(output);
    memory = resources.device->resizeOutput(output, *byteSize(result.dtype, shapeOf(result)));
  }
  return memoryOrNull(call, memory);
}

int64_t growScratch(TirCall *call, int64_t bytes) {
  Resources &resources = active(call).resources;
  if (bytes > resources.scratchStride && !resources.reserveScratch(bytes))
    active(call).cause = error("out of memory: it needs ", bytes, " bytes a thread");
  call->scratch = resources.scratch.data();
  return active(call).cause.ok();
}

std::span<const DLTensor> unpackTensors(TirCall *call, const int64_t *words, int64_t count) {
  std::vector<DLTensor> &tensors = active(call).resources.tensors;
  tensors.clear();
  for (; count > 0; --count) {
    std::span<const int64_t> shape(words + 4, words[3]);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    tensors.push_back(denseView(reinterpret_cast<void *>(words[0]),
                                {uint8_t(words[1]), uint8_t(words[2]), 1}, shape));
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
      std::cerr << line;
    return Status();
  };
  if (Status status = callWithTensors(call, print, unpackTensors(call, tensors, count), {});
      !status.ok())
    active(call).lateFailure = status;
}

int64_t callExternal(TirCall *call, int64_t requirement, const int64_t *tensors, int64_t numInputs,
                     int64_t numOutputs) {
  const Links *links = linksOf(active(call).function);
  std::span<const DLTensor> all = unpackTensors(call, tensors, numInputs + numOutputs);
  return succeeds(call, links ? callWithTensors(call, links->externals[requirement],
                                                all.first(numInputs), all.last(numOutputs))
                              : notLoaded());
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
              .on_kernel = timer ? markKernel : nullptr,
              .reserve = reserveSlot,
              .resize_output = resizeOutput,
              .reserve_scratch = growScratch,
              .print = printTensors,
              .call_external = callExternal,
              .launch = callDevice<&DeviceSession::launch>,
              .read_device = callDevice<&DeviceSession::read>,
              .write_device = callDevice<&DeviceSession::write>},
      function(function), resources(resources), timer(timer) {}

std::string ActiveCall::failureText() const {
  std::string text;
  int next = 0;
  for (char letter : std::string_view(failure)) {
    if (letter == TIR_SHOWN_VALUE && next < TIR_MAX_SHOWN_VALUES)
      text += std::to_string(shown[next++]);
    else
      text += letter;
  }
  return cause.ok() ? text : text + ": " + cause.message();
}

} // namespace tir::runtime
