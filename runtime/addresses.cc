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
    if (isOnHost(tensor))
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
  // The order of the last call usually holds still.
  if (size_t count = inputs.size() + outputs.size(); extents.size() != count) {
    extents.resize(count);
    for (size_t argument = 0; argument < count; ++argument)
      extents[argument].argument = argument;
  }
  for (Extent &extent : extents) {
    bool isInput = extent.argument < inputs.size();
    size_t index = isInput ? extent.argument : extent.argument - inputs.size();
    const DLTensor &tensor = (isInput ? inputs : outputs)[index];
    if (!isInput && hasDataDependentShape(function.outputs[index]))
      extent = {.argument = extent.argument};
    else if (placeOf(tensor) == kDLOpenCL)
      extent = {reinterpret_cast<uintptr_t>(tensor.data), tensor.byte_offset,
                uintptr_t(bytesOf(tensor)), extent.argument};
    else
      extent = {uintptr_t(placeOf(tensor)), reinterpret_cast<uintptr_t>(dataOf(tensor)),
                uintptr_t(bytesOf(tensor)), extent.argument};
  }
  auto getPlace = [](const Extent &x) { return std::tuple(x.space, x.start, x.argument); };
  if (!std::ranges::is_sorted(extents, {}, getPlace))
    std::ranges::sort(extents, {}, getPlace);

  // Of the extents so far, only the one that reaches farthest matters. If an output overlapped any
  // of the others, the search would have ended.
  const Extent *farthest = nullptr;
  for (const Extent &next : extents) {
    if (next.bytes == 0)
      continue;
    if (!farthest || farthest->space != next.space ||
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
