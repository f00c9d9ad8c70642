// What the runtime lends to generated code: the functions of a TirCall, and the state behind them.

#include "runtime/services.h"

#include <iostream>
#include <span>

#include "runtime/external.h"
#include "runtime/print.h"
#include "runtime/tensor.h"

namespace tir::runtime {
namespace {

ActiveCall &active(TirCall *call) { return *static_cast<ActiveCall *>(call); }

void parallelFor(TirCall *call, TirTask task, void *closure, int64_t count) {
  Resources &resources = active(call).resources;
  resources.pool->run({task, closure, count, resources.scratch.data(), resources.scratchStride});
}

void markKernel(TirCall *call, int64_t index) { active(call).timer->mark(index); }

void *memoryOrNull(TirCall *call, const Result<std::byte *> &memory) {
  active(call).cause = memory.status();
  return memory.ok() ? *memory : nullptr;
}

void *reserveSlot(TirCall *call, int64_t slot, int64_t bytes) {
  return memoryOrNull(call, active(call).resources.heap.reserve(slot, bytes));
}

void *resizeOutput(TirCall *call, int64_t output, const int64_t *shape) {
  return memoryOrNull(call, active(call).resources.heap.resizeOutput(output, shape));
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
  std::string line = printedText(label, unpackTensors(call, tensors, count));
  if (const auto &printer = active(call).resources.printer)
    printer(line);
  else
    std::cerr << line;
}

int64_t callExternal(TirCall *call, int64_t requirement, const int64_t *tensors, int64_t numInputs,
                     int64_t numOutputs) {
  const auto *externals = static_cast<const External *>(active(call).function.externals);
  std::span<const DLTensor> all = unpackTensors(call, tensors, numInputs + numOutputs);
  active(call).cause = externals
                           ? externals[requirement](all.first(numInputs), all.last(numOutputs))
                           : error("the artifact was inspected, but not loaded");
  return active(call).cause.ok();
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
    : TirCall{.workspace = resources.workspace.data(),
              .scratch = resources.scratch.data(),
              .parallel_for = parallelFor,
              .on_kernel = timer ? markKernel : nullptr,
              .reserve = reserveSlot,
              .resize_output = resizeOutput,
              .reserve_scratch = growScratch,
              .print = printTensors,
              .call_external = callExternal},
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
