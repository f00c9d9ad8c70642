// The memory of tensors whose sizes depend on data, which a context keeps from call to call.

#include "runtime/heap.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "runtime/signature.h"

namespace tir::runtime {

Result<std::byte *> Heap::Slot::resize(int64_t bytes) {
  if (!memory || bytes > capacity) {
    // Doubling keeps a tensor that grows by rows linear, and untouched pages cost nothing.
    int64_t grown = std::max(bytes, 2 * capacity);
    Memory larger = allocateMemory(grown);
    if (!larger)
      larger = allocateMemory(grown = bytes);
    if (!larger)
      return error("out of memory: it needs ", bytes, " bytes");
    std::copy_n(memory.get(), size, larger.get());
    memory = std::move(larger);
    capacity = grown;
  }
  size = bytes;
  return memory.get();
}

void Heap::startCall(const TirFunction &function, std::span<const DLTensor> inputs) {
  if (std::ranges::any_of(outputsOf(function), hasDataDependentShape))
    inputAddresses.assign(inputs);
  outputs.resize(std::max<size_t>(outputs.size(), function.num_outputs));
  for (int64_t index = 0; index < function.num_outputs; ++index) {
    if (!hasDataDependentShape(function.outputs[index]))
      continue;
    Output &output = outputs[index];
    if (inputAddresses.isAnyWithin(output.current.memory.get(), output.current.capacity))
      std::swap(output.current, output.spare);
    output.current.size = 0;
    output.type = typeOf(function.outputs[index]);
    output.shape.assign(function.outputs[index].rank, 0);
  }
}

Result<std::byte *> Heap::reserve(int64_t slot, int64_t bytes) {
  if (slot >= kMaxSlots)
    return error("the heap has only ", kMaxSlots, " slots");
  slots.resize(std::max<size_t>(slots.size(), slot + 1));
  return slots[slot].resize(bytes);
}

Result<std::byte *> Heap::resizeOutput(int64_t index, const int64_t *shape) {
  Output &output = outputs[index];
  std::span<const int64_t> sizes(shape, output.shape.size());
  std::optional<int64_t> bytes = byteSize(output.type, sizes);
  if (!bytes)
    return error("no tensor can be ", typeText(output.type, sizes));
  std::ranges::copy(sizes, output.shape.begin());
  return output.current.resize(*bytes);
}

DLTensor Heap::output(int64_t index) const {
  const Output &output = outputs[index];
  return denseView(output.current.memory.get(), output.type, output.shape);
}

} // namespace tir::runtime
