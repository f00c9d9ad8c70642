// The memory of tensors whose sizes depend on data, which a context keeps from call to call.

#ifndef TIR_RUNTIME_HEAP_H_
#define TIR_RUNTIME_HEAP_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dlpack/dlpack.h"

#include "runtime/abi.h"
#include "runtime/addresses.h"
#include "runtime/memory.h"
#include "runtime/status.h"
#include "runtime/tensor.h"

namespace tir::runtime {

class Heap {
public:
  static constexpr int64_t kMaxSlots = 1 << 20;

  /// Forgets the last call's results, but leaves in place those that are now `inputs`.
  void startCall(const TirFunction &function, std::span<const DLTensor> inputs);

  /// These implement the members of TirCall that have the same names.
  Result<std::byte *> reserve(int64_t slot, int64_t bytes);
  Result<std::byte *> resizeOutput(int64_t output, const int64_t *shape);

  /// An output of the last call, in the shape to which it was last resized.
  DLTensor output(int64_t index) const;

private:
  struct Slot {
    Result<std::byte *> resize(int64_t bytes);

    Memory memory;
    int64_t size = 0;
    int64_t capacity = 0;
  };

  /// A result that comes back as an input must not be overwritten, so an output has two slots.
  struct Output {
    Slot current;
    Slot spare;
    DLDataType type{};
    Shape shape;
  };

  std::vector<Slot> slots;
  std::vector<Output> outputs;
  StartAddresses inputAddresses;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_HEAP_H_
