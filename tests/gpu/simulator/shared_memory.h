// A group's shared memory, which faults on any two accesses that conflict and are not ordered.
//
// An asynchronous operation moves its data when it is issued, but counts as accessing them until it
// is waited for. So whatever could tell an early completion from a late one is a fault.

#ifndef TIR_TESTS_GPU_SIMULATOR_SHARED_MEMORY_H_
#define TIR_TESTS_GPU_SIMULATOR_SHARED_MEMORY_H_

#include "tests/gpu/simulator/clocks.h"
#include "tests/gpu/simulator/global_memory.h"

namespace simulator {

/// The agents from this one on are not threads.
constexpr uint16_t kFirstAsyncAgent = 1024;
/// The time of a write that nothing has waited for.
constexpr uint32_t kInFlight = UINT32_MAX;

struct Access {
  enum Kind : uint8_t { Load, Store, Atomic, Copy, AsyncLoad, AsyncStore };
  bool isWrite() const { return kind != Load && kind != AsyncLoad; }

  /// 0 for no access.
  uint32_t time = 0;
  uint32_t instruction = 0;
  /// The agents are `first + lane`.
  Mask lanes = 1;
  uint16_t first = 0;
  Kind kind = Load;
};

/// An access that is being made, and what is known to come before it.
struct Accessor {
  Access access;
  const Clock &clock;
  /// Whose own accesses also come before it, or -1.
  int thread;
};

struct Range {
  uint64_t address, bytes;
};

class SharedMemory {
public:
  SharedMemory(const Module &module, uint64_t bytes, uint64_t granule, bool isStrict);
  void clear();

  /// Does not look for races.
  uint8_t *find(Range range) { return within(data, range.address, range.bytes); }
  const uint8_t *read(const Accessor &reader, Range range);
  void write(const Accessor &writer, Range range, const uint8_t *values);

  /// Ends the write that the agent has in flight, as if `by` made it now.
  void complete(Range range, uint16_t agent, uint16_t by);
  const Instruction &getLastWriter(uint64_t address) const;
  /// Says that what threads have done so far comes before all that follows.
  void settle() { settled = now++; }

  /// It advances after each entry that is made in a clock.
  uint32_t now = 1;
  const bool isStrict;

private:
  /// One of the accesses since a cell's last write, or a write that it is not ordered with.
  struct Other {
    Access access;
    uint32_t next = 0;
  };
  struct Cell {
    Access write;
    Other others;
  };

  std::span<Cell> getCells(Range range) {
    return std::span(cells).subspan(range.address >> granuleBits, range.bytes >> granuleBits);
  }
  bool isSettled(const Access &access) const {
    return access.time <= settled && access.first < kFirstAsyncAgent;
  }
  const Other *getNext(const Other &other) const {
    return other.next ? &pool[other.next] : nullptr;
  }
  void checkRead(const Accessor &reader, const Cell &cell) const;
  void checkWrite(const Accessor &writer, Cell &cell, bool isSameValue);
  void remember(Cell &cell, const Access &access);
  void dropFirst(Other &list);
  [[noreturn]] void report(const Accessor &later, const Access &earlier, const Cell &cell,
                           const char *lack = nullptr) const;

  const Module &module;
  std::vector<uint8_t> data;
  int granuleBits;
  std::vector<Cell> cells;
  /// The rest of the cells' lists. Entry 0 leads to those that are free.
  std::vector<Other> pool;
  uint32_t settled = 0;
};

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_SHARED_MEMORY_H_
