// The device's memory.

#include "tests/gpu/simulator/global_memory.h"

#include <cstring>
#include <sys/mman.h>

namespace simulator {

constexpr size_t kPageBytes = 4096;

uint64_t GlobalMemory::allocate(uint64_t bytes) {
  constexpr uint64_t kGap = 1 << 20;
  void *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  expect(start != MAP_FAILED, "the host has no room for so much memory");
  uint64_t address = next;
  next += bytes / kGap * kGap + 2 * kGap;
  used += bytes;
  blocks[address] = {address, static_cast<uint8_t *>(start), bytes,
                     std::vector<bool>(bytes / kPageBytes + 1)};
  return address;
}

void GlobalMemory::release(uint64_t address) {
  expect(blocks.contains(address), "memory is freed that was not allocated");
  Block block = std::move(blocks.extract(address).mapped());
  munmap(block.start, block.bytes);
  used -= block.bytes;
  lastFound = nullptr;
}

uint8_t *GlobalMemory::find(uint64_t address, uint64_t bytes) {
  if (!lastFound || address - lastFound->address >= lastFound->bytes) {
    auto after = blocks.upper_bound(address);
    expect(after != blocks.begin(), "an address is not the device's");
    lastFound = &(--after)->second;
  }
  Block &block = *lastFound;
  uint64_t offset = address - block.address;
  uint8_t *found = within(block, offset, bytes);
  for (uint64_t page = offset / kPageBytes; page * kPageBytes < offset + bytes; ++page) {
    if (block.isPageUsed[page])
      continue;
    std::memset(block.start + page * kPageBytes, kUnwritten, kPageBytes);
    block.isPageUsed[page] = true;
  }
  return found;
}

} // namespace simulator
