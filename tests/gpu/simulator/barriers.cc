// What orders threads: named barriers, mbarriers and fences. Also setmaxnreg, which may wait.

#include <cstdlib>

#include "tests/gpu/simulator/group.h"

namespace simulator {
namespace {

void synchronizeLanes(Warp &warp, const Instruction &op) {
  Warp::Source members = warp.get(op.operands[0]);
  Mask all = 0;
  forEachLane(warp.active, [&](int lane) { all |= Mask(members[lane]); });
  if (!warp.gather(all))
    return;
  for (Mask rest = warp.active; rest;) {
    int first = std::countr_zero(rest);
    expect(members[first] >> first & 1, "a thread is not in its own mask of members");
    Mask lanes = Mask(members[first]) & (warp.active | ~warp.live);
    auto clock = std::make_shared<Clock>();
    warp.release(lanes, *clock);
    warp.clocks.assign(lanes, std::move(clock));
    rest &= ~lanes;
  }
}

/// `bar.sync id, threads`, `bar.arrive` or `bar.red result, id, threads, predicate`.
void arriveAtBarrier(Warp &warp, const Instruction &op) {
  if (!warp.gather(kAllLanes))
    return;
  Group &group = warp.group;
  bool reduces = op.has("red");
  std::span<const Operand> operands = op.operands;
  if (reduces)
    operands = operands.subspan(1, operands.size() - 2);
  auto get = [&](int i) { return uint32_t(warp.get(operands[i])[std::countr_zero(warp.active)]); };
  expect(get(0) < group.barriers.size(), "there are only 16 barriers");
  NamedBarrier &barrier = group.barriers[get(0)];
  uint64_t threads = operands.size() > 1 ? get(1) : 0;
  expect(threads % kWarpSize == 0, "a barrier's threads are not whole warps");
  expect(!barrier.numArrived || barrier.numExpected == threads,
         "hazard: warps disagree on the number of a barrier's threads");
  if (!threads && op.words[0] == "bar" && !barrier.waiters.empty() &&
      barrier.waiters[0].second != &op)
    throw Fault("threads that must meet have diverged: others are at " +
                barrier.waiters[0].second->describe());
  barrier.numExpected = threads;
  barrier.numArrived += kWarpSize;
  if (reduces) {
    barrier.numTrue += std::popcount(warp.test(op.operands.back()));
    barrier.numFalse += std::popcount(warp.active & ~warp.test(op.operands.back()));
  }
  warp.release(kAllLanes, barrier.clock);
  if (!op.has("arrive")) {
    barrier.waiters.emplace_back(&warp, &op);
    warp.suspend(warp.active, warp.next, Path::Blocked);
  }
  ++group.numEvents;
  releaseBarriers(group);
}

/// An mbarrier counts arrivals, and bytes, in 20 bits.
constexpr int64_t kMaxCount = (1 << 20) - 1;
constexpr uint64_t kMbarrierBytes = 8;

uint64_t getAddress(const Warp &warp, const Instruction &op, int operand, int lane) {
  return warp.toShared(op.space, warp.get(op.operands[operand])[lane]);
}

void initialize(Warp &warp, const Instruction &op) {
  Group &group = warp.group;
  forEachLane(warp.active, [&](int lane) {
    uint64_t address = getAddress(warp, op, 0, lane);
    int64_t count = uint32_t(warp.get(op.operands[1])[lane]);
    expect(count > 0 && count <= kMaxCount, "the count is out of range");
    expect(address % kMbarrierBytes == 0, "an access is misaligned");
    // No two initializations write the same value, so none may race.
    uint64_t value = group.numEvents++ << 8 | kUnwritten;
    group.shared.write(warp.getAccessor(lane, Access::Store), {address, kMbarrierBytes},
                       reinterpret_cast<uint8_t *>(&value));
    group.mbarriers[address] = {.agent = group.addAgent(),
                                .numExpected = count,
                                .numPending = count,
                                .initializer = uint16_t(warp.firstThread + lane),
                                .initialized = group.shared.now};
  });
}

void invalidate(Warp &warp, const Instruction &op) {
  forEachLane(warp.active, [&](int lane) {
    uint64_t address = getAddress(warp, op, 0, lane);
    const Mbarrier &barrier = findMbarrier(warp, lane, address);
    if (!barrier.completions.empty())
      throw Fault("hazard: the copy at " + barrier.completions[0].op->describe() +
                  " may still be in flight");
    warp.group.mbarriers.erase(address);
  });
}

void advance(Group &group, Mbarrier &barrier, int64_t arrivals, int64_t bytes) {
  expect(arrivals <= barrier.numPending,
         "hazard: an mbarrier has more arrivals in a phase than it expects");
  barrier.numPending -= arrivals;
  barrier.pendingBytes += bytes;
  expect(std::abs(barrier.pendingBytes) <= kMaxCount, "an mbarrier expects too many bytes");
  ++group.numEvents;
  if (barrier.numPending > 0 || barrier.pendingBytes != 0)
    return;
  barrier.completed = barrier.current;
  barrier.numPending = barrier.numExpected;
  ++barrier.phase;
}

void arrive(Warp &warp, const Instruction &op) {
  bool expectsBytes = op.has("expect_tx"), drops = op.has("arrive_drop"),
       releases = !op.has("relaxed");
  forEachLane(warp.active, [&](int lane) {
    Mbarrier &barrier = findMbarrier(warp, lane, getAddress(warp, op, 1, lane));
    int64_t amount = op.operands.size() > 2 ? uint32_t(warp.get(op.operands[2])[lane]) : 1;
    int64_t arrivals = expectsBytes ? 1 : amount;
    if (releases)
      warp.release(Mask{1} << lane, barrier.current);
    warp[op.operands[0]][lane] = barrier.phase;
    barrier.numExpected -= drops ? arrivals : 0;
    advance(warp.group, barrier, arrivals, expectsBytes ? amount : 0);
  });
}

void expectBytes(Warp &warp, const Instruction &op) {
  forEachLane(warp.active, [&](int lane) {
    advance(warp.group, findMbarrier(warp, lane, getAddress(warp, op, 0, lane)), 0,
            uint32_t(warp.get(op.operands[1])[lane]));
  });
}

void completeCopy(Group &group, Mbarrier &barrier) {
  const Mbarrier::Completion &copy = barrier.completions.front();
  std::ranges::for_each(copy.sources, &CopySource::check);
  for (Range range : copy.ranges)
    group.shared.complete(range, copy.writer, barrier.agent);
  barrier.current.finished.raise(barrier.agent, group.shared.now++);
  advance(group, barrier, copy.arrivals, -copy.bytes);
  barrier.completions.pop_front();
}

void testPhase(Warp &warp, const Instruction &op) {
  Group &group = warp.group;
  bool acquires = !op.has("relaxed");
  Mask failed = 0;
  std::map<Mbarrier *, Mask> passed;
  forEachLane(warp.active, [&](int lane) {
    Mbarrier &barrier = findMbarrier(warp, lane, getAddress(warp, op, 1, lane));
    // The state that an arrival gives is the number of its phase.
    auto isPending = [&] { return (warp.get(op.operands[2])[lane] ^ barrier.phase) % 2 == 0; };
    while (isPending() && !barrier.completions.empty())
      completeCopy(group, barrier);
    (isPending() ? failed : passed[&barrier]) |= Mask{1} << lane;
  });
  warp.set(op.operands[0], [&](int lane) { return ~failed >> lane & 1; });
  for (auto [barrier, lanes] : passed)
    if (acquires)
      warp.clocks.update(lanes, [&](Clock &clock) { clock.raise(barrier->completed); });
  warp.suspend(failed, warp.next - !group.isStalled, Path::Polling);
}

/// It covers the thread's own writes, and those that it knows of.
void fenceProxy(Warp &warp, const Instruction &) {
  uint32_t now = warp.group.shared.now++;
  warp.clocks.update(warp.active, [&](Clock &clock) {
    clock.fenced.raise(clock.finished);
    clock.fenced.raiseLanes(warp.firstThread, warp.active, now);
  });
}

void fenceInitializations(Warp &warp, const Instruction &) {
  for (auto &[address, barrier] : warp.group.mbarriers)
    if (unsigned lane = barrier.initializer - warp.firstThread;
        lane < kWarpSize && warp.active >> lane & 1)
      barrier.initialized = 0;
}

/// What a thread starts with. ptxas may take fewer than the bounds allow.
int64_t getFirstRegisters(const Group &group) {
  constexpr int64_t kRegistersOfCore = 65536;
  const Function &kernel = group.kernel;
  int64_t threads = std::max(kernel.threads, kernel.maxThreads);
  expect(kernel.maxRegisters || (threads && kernel.minGroups),
         "ptxas ignores it without .maxnreg or .minnctapersm");
  if (kernel.maxRegisters)
    return (kernel.maxRegisters + 7) / 8 * 8;
  return std::min<int64_t>(kRegistersOfCore / (threads * kernel.minGroups) / 8 * 8, 256);
}

void setMaxRegisters(Warp &warp, const Instruction &op) {
  if (!warp.gatherWhole())
    return;
  int64_t first = getFirstRegisters(warp.group), numFree = 0;
  auto getChange = [&](const Warp &x) { return x.maxRegisters ? x.maxRegisters - first : 0; };
  for (const Warp &other : warp.group.warps)
    numFree -= getChange(other);
  auto wanted = int64_t(op.operands[0].constant);
  int64_t more = wanted - first - getChange(warp);
  expect(wanted >= 24 && wanted <= 256 && wanted % 8 == 0,
         "the count must be a multiple of 8 from 24 to 256");
  expect(op.has("inc") ? more >= 0 : more <= 0, "the count moves the other way");
  if (more > numFree)
    return warp.suspend(warp.active, warp.next - 1, Path::Polling);
  warp.maxRegisters = wanted;
  ++warp.group.numEvents;
}

} // namespace

void releaseBarriers(Group &group) {
  std::optional<size_t> numLive;
  for (NamedBarrier &barrier : group.barriers) {
    if (!barrier.numArrived)
      continue;
    if (!numLive)
      numLive = std::ranges::count_if(group.warps, &Warp::live);
    if (barrier.numArrived < (barrier.numExpected ? barrier.numExpected : *numLive * kWarpSize))
      continue;
    auto clock = std::make_shared<Clock>(std::move(barrier.clock));
    for (auto [warp, op] : barrier.waiters) {
      warp->clocks.assign(kAllLanes, clock);
      warp->wake(Path::Blocked);
      if (op->has("red"))
        (*warp)[op->operands[0]].fill(op->has("popc") ? barrier.numTrue
                                      : op->has("or") ? barrier.numTrue > 0
                                                      : barrier.numFalse == 0);
    }
    if (barrier.waiters.size() == (barrier.numExpected ? group.warps.size() : *numLive))
      group.shared.settle();
    barrier = {};
  }
}

Mbarrier &findMbarrier(Warp &warp, int lane, uint64_t address) {
  Group &group = warp.group;
  auto found = group.mbarriers.find(address);
  expect(found != group.mbarriers.end(), "hazard: the mbarrier is not initialized");
  group.shared.read(warp.getAccessor(lane, Access::Load), {address, kMbarrierBytes});
  if (const Instruction &writer = group.shared.getLastWriter(address); writer.handler != initialize)
    throw Fault("the mbarrier was overwritten at " + writer.describe());
  return found->second;
}

Handler findBarrier(const Instruction &op) {
  static const std::map<std::string, Handler> kOnMbarriers = {
      {"init", initialize},      {"inval", invalidate},   {"arrive", arrive},
      {"arrive_drop", arrive},   {"try_wait", testPhase}, {"test_wait", testPhase},
      {"expect_tx", expectBytes}};
  const std::string &name = op.words[0];
  if (name == "bar" || name == "barrier")
    return op.has("cluster") ? nullptr : op.has("warp") ? synchronizeLanes : arriveAtBarrier;
  if (name == "mbarrier")
    return findIn(kOnMbarriers, op.words.at(1));
  if (name == "setmaxnreg")
    return setMaxRegisters;
  if (name != "fence" && name != "membar")
    return nullptr;
  if (op.has("proxy") && op.has("async") && op.space != Space::Global)
    return fenceProxy;
  return op.has("mbarrier_init") ? fenceInitializations : +[](Warp &, const Instruction &) {};
}

} // namespace simulator
