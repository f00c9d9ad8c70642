// Runs PTX on the CPU, by the manual's definitions, and faults where hardware would, or would give
// undefined results: on an access that is misaligned or out of bounds, and on a barrier or an
// instruction of a warp that not all threads reach.

#ifndef TIR_TESTS_GPU_SIMULATOR_MACHINE_H_
#define TIR_TESTS_GPU_SIMULATOR_MACHINE_H_

#include <array>
#include <optional>
#include <span>

#include "tests/gpu/simulator/ptx.h"

namespace simulator {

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

    uint8_t *start;
    uint64_t bytes;
    std::vector<bool> isPageUsed;
  };

  std::map<uint64_t, Block> blocks;
  uint64_t next = uint64_t{0x50} << 56, used = 0;
};

struct Group {
  const Module &module;
  GlobalMemory &global;
  std::vector<uint8_t> shared;
};

struct Thread {
  enum State { Running, AtBarrier, AtWarpInstruction, Done };
  /// An asynchronous copy. It lands as late as it may, when the thread waits for it.
  struct Copy {
    uint8_t *to;
    const uint8_t *from;
    uint64_t bytes;
    uint64_t group;
  };

  uint64_t get(const Operand &operand) const {
    return (registers[operand.reg] + operand.constant) ^ uint64_t(operand.isNegated);
  }
  void set(const Operand &operand, uint64_t value) { registers[operand.reg] = value; }
  /// The access must be aligned to its size.
  uint8_t *find(Space space, uint64_t address, uint64_t bytes);

  Group &group;
  State state = Running;
  size_t next = 0;
  std::vector<uint64_t> registers;
  std::vector<uint8_t> local;
  std::vector<size_t> calls;
  std::vector<Copy> copies;
  uint64_t numCommitted = 0;
};

/// Faults if the simulator lacks the instruction.
Handler findHandler(const Instruction &instruction);
Handler findArithmetic(const Instruction &instruction);
void runInWarp(std::span<Thread> warp, const Instruction &instruction);

double toDouble(uint64_t bits, Type type);

struct Launch {
  std::array<uint32_t, 3> groups, threads;
  uint64_t dynamicSharedBytes;
  /// What cuFuncSetAttribute has allowed. Without it, all shared memory must fit in 48 KB.
  std::optional<uint64_t> maxDynamicSharedBytes;
  /// From Function::packParameters.
  std::vector<uint8_t> parameters;
  /// Of the groups, only so many at each end run.
  uint64_t atEachEnd;
};

/// Also faults if the launch's sizes are not allowed.
void run(const Module &module, const Function &kernel, GlobalMemory &global, const Launch &launch);

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_MACHINE_H_
