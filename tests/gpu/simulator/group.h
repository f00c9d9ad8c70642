// The state of a running group and of its warps. A handler runs one instruction for all the active
// lanes of a warp.

#ifndef TIR_TESTS_GPU_SIMULATOR_GROUP_H_
#define TIR_TESTS_GPU_SIMULATOR_GROUP_H_

#include <deque>

#include "tests/gpu/simulator/counters.h"
#include "tests/gpu/simulator/machine.h"
#include "tests/gpu/simulator/shared_memory.h"

namespace simulator {

struct Group;

/// Lanes that are not running, and the instruction that they go on with.
struct Path {
  enum State {
    Ready,
    /// Until the other lanes of a collective instruction reach it.
    Gathering,
    /// Until the other warps have had a turn.
    Polling,
    /// Until another warp releases them. They have run the instruction before `next`.
    Blocked,
  };

  Mask lanes;
  size_t next;
  State state;
};

/// Global memory that an asynchronous copy reads, and that must not change until it completes.
struct CopySource {
  size_t hash() const { return std::hash<std::string_view>()(bytes); }
  void check() const;

  const Instruction *op;
  std::string_view bytes;
  size_t hashAtIssue = hash();
};

/// What a thread has issued and not waited for.
struct PendingCopies {
  struct Copy {
    Range range;
    CopySource source;
    /// How many groups were committed before it.
    uint32_t group;
  };

  std::vector<Copy> copies;
  uint32_t numCommitted = 0;
};

/// Operations that one agent finishes in order, and that are waited for in committed groups.
struct AsyncGroups {
  void commit() { ends.push_back(lastIssued); }
  void waitUntil(size_t numPending) {
    for (; ends.size() > numPending; ends.pop_front())
      finished = ends.front();
  }

  /// These are times.
  uint32_t lastIssued = 0, finished = 0;
  std::deque<uint32_t> ends;
};

struct WgmmaState {
  struct Register {
    /// The last wgmma.mma_async that used it, and when.
    const Instruction *user = nullptr;
    uint32_t issued = 0;
    bool isAccumulator = false;
    /// The last other instruction that did, and after how many wgmma.fence.
    const Instruction *accessor = nullptr;
    uint32_t numFences = 0;
  };

  AsyncGroups groups;
  uint32_t numFences = 0;
  std::vector<Register> registers;
  /// Where the warp waits for the rest of its warpgroup.
  const Instruction *waitsAt = nullptr;
};

struct Warp {
  /// An operand, for any lane. A register may hold anything above the bits of its type, so each
  /// instruction narrows what it reads.
  struct Source {
    uint64_t operator[](int lane) const { return (values[lane] + constant) ^ flip; }

    const uint64_t *values;
    uint64_t constant, flip;
  };

  Source get(const Operand &x) const { return {registers[x.reg].data(), x.constant, x.isNegated}; }
  Lanes &operator[](const Operand &operand) { return registers[operand.reg]; }
  /// The active lanes for which the predicate holds.
  Mask test(const Operand &predicate) const;

  /// Sets the active lanes' results to `compute(lane)`, which may read the old ones.
  template <typename Compute>
  void set(const Operand &result, Compute compute) {
    Lanes values;
    if (active != kAllLanes) {
      forEachLane(active, [&](int lane) { values[lane] = compute(lane); });
      forEachLane(active, [&](int lane) { (*this)[result][lane] = values[lane]; });
      return;
    }
    for (int lane = 0; lane < kWarpSize; ++lane)
      values[lane] = compute(lane);
    (*this)[result] = values;
  }

  void suspend(Mask lanes, size_t at, Path::State state);
  void wake(Path::State state);
  /// Whether all these lanes are active, or have exited. If not, the active ones wait for them, and
  /// then run the instruction again.
  bool gather(Mask lanes);
  /// Likewise, for an instruction that needs 32 lanes.
  bool gatherWhole();

  /// For the running instruction.
  Accessor getAccessor(int lane, Access::Kind kind) const;
  /// Tells the clock what the lanes know and have done.
  void release(Mask lanes, Clock &to) const;

  /// Of the shared or the generic space.
  uint64_t toShared(Space space, uint64_t address) const;

  Group &group;
  uint16_t firstThread;
  Lanes *registers;
  /// Each is a part of the one before. Active lanes are running and pass the guard.
  Mask live = 0, running = 0, active = 0;
  size_t next = 0;
  /// The lowest rank at which other lanes are ready.
  uint32_t yieldsAt = 0;
  std::vector<Path> paths;

  std::vector<Lanes> registerFile;
  std::array<std::vector<uint8_t>, kWarpSize> locals;
  LaneClocks clocks;
  std::array<PendingCopies, kWarpSize> pending;
  WgmmaState wgmma;
  /// For each thread, as setmaxnreg changes it.
  int64_t maxRegisters = 0;
};

struct NamedBarrier {
  /// In threads. None are expected if the barrier is for the whole group.
  uint64_t numArrived = 0, numExpected = 0;
  /// For bar.red.
  uint64_t numTrue = 0, numFalse = 0;
  Clock clock;
  std::vector<std::pair<Warp *, const Instruction *>> waiters;
};

struct Mbarrier {
  /// Of asynchronous copies. It takes effect only when a thread would otherwise wait.
  struct Completion {
    const Instruction *op;
    std::vector<Range> ranges;
    uint16_t writer;
    int64_t bytes, arrivals;
    std::vector<CopySource> sources;
  };

  uint16_t agent;
  int64_t numExpected, numPending, pendingBytes = 0;
  uint64_t phase = 0;
  /// What this phase and the last one make known.
  Clock current, completed;
  std::deque<Completion> completions;
  uint16_t initializer;
  uint32_t initialized;
};

struct BulkStores {
  uint16_t agent;
  const Instruction *last;
  AsyncGroups reads, writes;
};

/// Global memory that a bulk store may still be writing.
struct StoredRow {
  uint64_t start;
  const Instruction *op;
  uint16_t agent;
  uint32_t issued;
};

struct Group {
  uint16_t addAgent();
  /// Faults if a bulk store to it is in flight.
  uint8_t *findGlobal(uint64_t address, uint64_t bytes) const;

  const Module &module;
  const Function &kernel;
  GlobalMemory &global;
  const std::vector<uint8_t> &parameters;
  /// Null unless they are asked for.
  Counts *counts;
  SharedMemory shared;
  std::deque<Warp> warps;
  std::array<NamedBarrier, 16> barriers;
  /// By address, and by thread.
  std::map<uint64_t, Mbarrier> mbarriers;
  std::map<int, BulkStores> bulkStores;
  /// By their ends.
  std::map<uint64_t, StoredRow> storedRows;
  uint16_t numAgents = 0;
  /// Counts what may let a waiting warp go on.
  uint64_t numEvents = 0;
  /// Whether no warp could go on, so that a test of an mbarrier fails instead of waiting.
  bool isStalled = false;
};

/// Each warp has an agent for its wgmma, starting with kFirstAsyncAgent.
constexpr int kMaxWarps = 32;

/// Each gives null for an instruction that is not of its kind.
Handler findControl(const Instruction &op);
Handler findAccess(const Instruction &op);
Handler findCollective(const Instruction &op);
Handler findBarrier(const Instruction &op);
Handler findCopy(const Instruction &op);
Handler findWgmma(const Instruction &op);
Handler findFloatArithmetic(const Instruction &op);
Handler findIntegerArithmetic(const Instruction &op);

inline Handler findIn(const std::map<std::string, Handler> &handlers, const std::string &name) {
  auto found = handlers.find(name);
  return found == handlers.end() ? nullptr : found->second;
}

/// Outside shared memory.
uint8_t *findBytes(Warp &warp, int lane, Space space, uint64_t address, uint64_t bytes);
/// Faults unless its initialization is known to the lane.
Mbarrier &findMbarrier(Warp &warp, int lane, uint64_t address);
/// Releases the barriers that wait for no more threads.
void releaseBarriers(Group &group);
/// Faults if a bulk copy could outlive the group's shared memory.
void checkCopiesAreFinished(const Group &group);
/// Runs before each instruction of a kernel that has wgmma.
void watchRegisters(Warp &warp, const Instruction &op);

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_GROUP_H_
