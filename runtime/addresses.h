// Tells which of many tensors share memory, without comparing each with each.

#ifndef TIR_RUNTIME_ADDRESSES_H_
#define TIR_RUNTIME_ADDRESSES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "dlpack/dlpack.h"

#include "runtime/abi.h"

namespace tir::runtime {

// Both classes keep their memory, so a call that is repeated allocates nothing.

/// Where those of some tensors start that are in the host's memory.
class StartAddresses {
public:
  void assign(std::span<const DLTensor> tensors);
  bool isAnyWithin(const std::byte *memory, int64_t bytes) const;

private:
  std::vector<uintptr_t> sorted;
};

class OverlapFinder {
public:
  /// Arguments are numbered through the inputs, and on through the outputs.
  struct Pair {
    size_t earlier, later;
  };

  /// Two arguments that share memory, of which at least the later is an output. Outputs whose
  /// shapes depend on data are left out, and the sizes of all other arguments must be valid.
  std::optional<Pair> find(const TirFunction &function, std::span<const DLTensor> inputs,
                           std::span<const DLTensor> outputs);

private:
  struct Extent {
    /// The kind of memory or, since its buffers have no addresses, the buffer of OpenCL.
    uintptr_t space;
    uintptr_t start, bytes;
    size_t argument;
  };

  std::vector<Extent> extents;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_ADDRESSES_H_
