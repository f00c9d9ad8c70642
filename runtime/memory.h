// Aligned memory for tensors and workspaces.

#ifndef TIR_RUNTIME_MEMORY_H_
#define TIR_RUNTIME_MEMORY_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace tir::runtime {

struct FreeMemory {
  void operator()(std::byte *memory) const { std::free(memory); }
};

using Memory = std::unique_ptr<std::byte[], FreeMemory>;

/// Memory at a multiple of TIR_ALIGNMENT, or null if there is not enough. It is left untouched, so
/// a page costs nothing until it is used.
Memory allocateMemory(int64_t bytes);

} // namespace tir::runtime

#endif // TIR_RUNTIME_MEMORY_H_
