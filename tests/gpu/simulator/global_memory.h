// The device's memory.

#ifndef TIR_TESTS_GPU_SIMULATOR_GLOBAL_MEMORY_H_
#define TIR_TESTS_GPU_SIMULATOR_GLOBAL_MEMORY_H_

#include "tests/gpu/simulator/ptx.h"

namespace simulator {

/// As a float of any size it is NaN, so that reading what nothing wrote shows in the result.
constexpr uint8_t kUnwritten = 0xff;

template <typename Bytes>
auto *within(Bytes &memory, uint64_t offset, uint64_t bytes) {
  if (offset > memory.size() || bytes > memory.size() - offset)
    throw Fault("an access is out of bounds");
  return memory.data() + offset;
}

/// Its addresses are not the host's, so host code that follows one crashes, as it would on
/// hardware. Only the pages that are used take memory, so a tensor may be larger than the machine.
class GlobalMemory {
public:
  uint64_t allocate(uint64_t bytes);
  void release(uint64_t address);
  uint8_t *find(uint64_t address, uint64_t bytes);
  uint64_t getUsedBytes() const { return used; }

private:
  struct Block {
    uint8_t *data() const { return start; }
    uint64_t size() const { return bytes; }

    uint64_t address;
    uint8_t *start;
    uint64_t bytes;
    std::vector<bool> isPageUsed;
  };

  std::map<uint64_t, Block> blocks;
  Block *lastFound = nullptr;
  uint64_t next = uint64_t{0x50} << 56, used = 0;
};

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_GLOBAL_MEMORY_H_
