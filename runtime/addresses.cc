// Sorts tensors by address, and searches among them.

#include "runtime/addresses.h"

#include <algorithm>
#include <tuple>

#include "runtime/signature.h"
#include "runtime/tensor.h"

namespace tir::runtime {

void StartAddresses::assign(std::span<const DLTensor> tensors) {
  sorted.clear();
  for (const DLTensor &tensor : tensors)
    sorted.push_back(reinterpret_cast<uintptr_t>(dataOf(tensor)));
  std::ranges::sort(sorted);
}

bool StartAddresses::isAnyWithin(const std::byte *memory, int64_t bytes) const {
  auto start = reinterpret_cast<uintptr_t>(memory);
  auto next = std::ranges::lower_bound(sorted, start);
  return next != sorted.end() && *next - start < uintptr_t(bytes);
}

std::optional<OverlapFinder::Pair> OverlapFinder::find(const TirFunction &function,
                                                       std::span<const DLTensor> inputs,
                                                       std::span<const DLTensor> outputs) {
  extents.clear();
  auto add = [&](const DLTensor &tensor, size_t argument) {
    if (uintptr_t bytes = bytesOf(tensor))
      extents.push_back({tensor.device.device_type, reinterpret_cast<uintptr_t>(dataOf(tensor)),
                         bytes, argument});
  };
  for (size_t index = 0; index < inputs.size(); ++index)
    add(inputs[index], index);
  for (size_t index = 0; index < outputs.size(); ++index)
    if (!hasDataDependentShape(function.outputs[index]))
      add(outputs[index], inputs.size() + index);
  std::ranges::sort(extents, {},
                    [](const Extent &x) { return std::tuple(x.device, x.start, x.argument); });

  // Of the extents so far, only the one that reaches farthest matters. If an output overlapped any
  // of the others, the search would have ended.
  const Extent *farthest = nullptr;
  for (const Extent &next : extents) {
    if (!farthest || farthest->device != next.device ||
        next.start - farthest->start >= farthest->bytes) {
      farthest = &next;
      continue;
    }
    auto [earlier, later] = std::minmax(farthest->argument, next.argument);
    if (later >= inputs.size())
      return Pair{earlier, later};
    if (next.bytes > farthest->bytes - (next.start - farthest->start))
      farthest = &next;
  }
  return std::nullopt;
}

} // namespace tir::runtime
