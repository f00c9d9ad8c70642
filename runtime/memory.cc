// Aligned memory for tensors and workspaces.

#include "runtime/memory.h"

#include <algorithm>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "runtime/abi.h"

namespace tir::runtime {
namespace {

constexpr int64_t kHugePage = 2 << 20;

/// A kernel that overcommits would grant more than there is, and kill the process for using it.
bool exceedsMachine(int64_t bytes) {
  struct sysinfo machine;
  return sysinfo(&machine) == 0 &&
         uint64_t(bytes) / machine.mem_unit > machine.totalram + machine.totalswap;
}

} // namespace

Memory allocateMemory(int64_t bytes) {
  bool large = bytes >= kHugePage;
  if (bytes < 0 || (large && exceedsMachine(bytes)))
    return nullptr;
  void *memory = nullptr;
  if (posix_memalign(&memory, large ? kHugePage : TIR_ALIGNMENT, std::max<int64_t>(bytes, 1)) != 0)
    return nullptr;
  if (large)
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  return Memory(static_cast<std::byte *>(memory));
}

} // namespace tir::runtime
