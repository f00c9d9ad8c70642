// Launches, and the order in which warps and their lanes run.

#include "tests/gpu/simulator/machine.h"

#include <cstdlib>
#include <fstream>
#include <utility>

#include "tests/gpu/simulator/group.h"

namespace simulator {
namespace {

/// A warp's turn ends after so many instructions, in case it spins on what another warp writes.
constexpr uint64_t kTurn = 1 << 20;
/// After so many rounds in which tests of mbarriers fail and nothing else happens, nothing will.
constexpr int kMaxStalls = 1000;

/// Makes the ready lanes of the lowest rank the running ones.
bool chooseLanes(Warp &warp) {
  const std::vector<Instruction> &code = warp.group.module.code;
  auto getRank = [&](const Path &path) {
    return path.state == Path::Ready ? code[path.next].rank : UINT32_MAX;
  };
  auto first = std::ranges::min_element(warp.paths, {}, getRank);
  if (first == warp.paths.end() || first->state != Path::Ready)
    return false;
  warp.next = first->next;
  warp.running = first->lanes;
  warp.paths.erase(first);
  warp.yieldsAt = UINT32_MAX;
  for (const Path &path : warp.paths)
    warp.yieldsAt = std::min(warp.yieldsAt, getRank(path));
  return true;
}

void takeTurn(Warp &warp) {
  Group &group = warp.group;
  const Instruction *code = group.module.code.data(), *op = nullptr;
  uint64_t numRun = 0;
  warp.wake(Path::Polling);
  try {
    while (numRun < kTurn && chooseLanes(warp)) {
      do {
        op = &code[warp.next++];
        ++numRun;
        warp.active = warp.running;
        if (op->guard.reg != kZeroRegister && !(warp.active = warp.test(op->guard)))
          continue;
        if (group.kernel.hasWgmma)
          watchRegisters(warp, *op);
        op->handler(warp, *op);
      } while (warp.running && code[warp.next].rank < warp.yieldsAt && numRun < kTurn);
      warp.suspend(warp.running, warp.next, Path::Ready);
    }
  } catch (const Fault &fault) {
    throw Fault(op->describe() + ": " + fault.what());
  }
  group.numEvents += numRun >= kTurn;
  if (group.counts)
    group.counts->instructions += numRun;
}

[[noreturn]] void reportDeadlock(const Group &group) {
  std::map<size_t, std::string> waiters;
  for (const Warp &warp : group.warps) {
    for (const Path &path : warp.paths) {
      std::string &list = waiters[path.next - (path.state == Path::Blocked)];
      list += list.empty() ? "" : ", ";
      list += path.lanes == warp.live ? "warp " : "a part of warp ";
      list += std::to_string(warp.firstThread / kWarpSize);
    }
  }
  std::string text = "deadlock: threads wait for ever";
  for (const auto &[at, list] : waiters)
    text += "; " + list + " at " + group.module.code[at].describe();
  throw Fault(text);
}

void runGroup(Group &group) {
  for (int numStalls = 0; std::ranges::any_of(group.warps, &Warp::live);) {
    uint64_t before = group.numEvents;
    std::ranges::for_each(group.warps, takeTurn);
    if (group.numEvents != before)
      numStalls = 0;
    else if (!group.isStalled && ++numStalls > kMaxStalls)
      reportDeadlock(group);
    group.isStalled = group.numEvents == before && !group.isStalled;
  }
  checkCopiesAreFinished(group);
}

uint64_t multiply(const std::array<uint32_t, 3> &sizes) {
  return uint64_t{sizes[0]} * sizes[1] * sizes[2];
}

std::array<uint64_t, 3> toIds(uint64_t index, const std::array<uint32_t, 3> &sizes) {
  return {index % sizes[0], index / sizes[0] % sizes[1], index / sizes[0] / sizes[1]};
}

void checkSizes(const Function &kernel, const Launch &launch) {
  constexpr uint64_t kStaticSharedBytes = 48 << 10;
  auto threads = int64_t(multiply(launch.threads));
  expect(multiply(launch.groups) > 0 && launch.groups[0] <= INT32_MAX &&
             std::max(launch.groups[1], launch.groups[2]) <= UINT16_MAX,
         "the launch's number of groups is not allowed");
  expect(threads > 0 && threads <= 1024 && launch.threads[2] <= 64 &&
             (!kernel.threads || threads == kernel.threads) &&
             (!kernel.maxThreads || threads <= kernel.maxThreads),
         "the launch's number of threads is not allowed");
  expect(kernel.sharedBytes <= kStaticSharedBytes &&
             launch.dynamicSharedBytes <=
                 launch.maxDynamicSharedBytes.value_or(kStaticSharedBytes - kernel.sharedBytes),
         "the launch has more shared memory than is allowed");
}

void addWarp(Group &group, const Launch &launch) {
  const Module &module = group.module;
  Warp &warp = group.warps.emplace_back(Warp{group, uint16_t(group.warps.size() * kWarpSize)});
  warp.registerFile.resize(module.numRegisters + group.kernel.numRegisters);
  warp.registers = &warp.registerFile[module.numRegisters];
  warp.registers[kWarpRegister].fill(warp.firstThread / kWarpSize);
  warp.registers[kDynamicSharedRegister].fill(group.kernel.sharedBytes);
  for (int lane = 0; lane < kWarpSize; ++lane) {
    warp.registers[kLaneRegister][lane] = lane;
    warp.registers[kLowerLanesRegister][lane] = (Mask{1} << lane) - 1;
    std::array<uint64_t, 3> ids = toIds(warp.firstThread + lane, launch.threads);
    for (int axis = 0; axis < 3; ++axis) {
      warp.registers[kThreadRegister + axis][lane] = ids[axis];
      warp.registers[kNumThreadsRegister + axis][lane] = launch.threads[axis];
      warp.registers[kNumGroupsRegister + axis][lane] = launch.groups[axis];
    }
    warp.locals[lane].assign(module.localBytes + group.kernel.localBytes, kUnwritten);
  }
}

void startGroup(Group &group, const Launch &launch, uint64_t index) {
  static const auto &kStart = *new std::shared_ptr<const Clock>(new Clock);
  const Function &kernel = group.kernel;
  group.shared.clear();
  group.barriers = {};
  group.mbarriers.clear();
  group.bulkStores.clear();
  group.storedRows.clear();
  group.numAgents = kFirstAsyncAgent + kMaxWarps;
  std::array<uint64_t, 3> ids = toIds(index, launch.groups);
  for (Warp &warp : group.warps) {
    uint64_t numLanes = std::min<uint64_t>(multiply(launch.threads) - warp.firstThread, kWarpSize);
    warp.live = kAllLanes >> (kWarpSize - numLanes);
    warp.paths = {{warp.live, kernel.start, Path::Ready}};
    warp.clocks.assign(kAllLanes, kStart);
    for (int axis = 0; axis < 3; ++axis)
      warp.registers[kGroupRegister + axis].fill(ids[axis]);
    for (PendingCopies &pending : warp.pending)
      pending.copies.clear();
    warp.maxRegisters = 0;
    if (kernel.hasWgmma)
      warp.wgmma = {.registers = std::vector<WgmmaState::Register>(kernel.numRegisters)};
  }
}

} // namespace

Mask Warp::test(const Operand &predicate) const {
  Source source = get(predicate);
  Mask holds = 0;
  for (int lane = 0; lane < kWarpSize; ++lane)
    holds |= Mask(source[lane] & 1) << lane;
  return holds & active;
}

void Warp::suspend(Mask lanes, size_t at, Path::State state) {
  if (!lanes)
    return;
  running &= ~lanes;
  auto same = std::ranges::find_if(paths, [&](const Path &path) {
    return path.next == at && (path.state == state || path.state == Path::Gathering);
  });
  if (same == paths.end()) {
    paths.push_back({lanes, at, state});
  } else {
    same->lanes |= lanes;
    same->state = state == Path::Gathering ? Path::Ready : state;
  }
  // The running lanes stop too, so that the choice of lanes is made again.
  yieldsAt = 0;
}

void Warp::wake(Path::State state) {
  if (std::ranges::count(paths, state, &Path::state) == 0)
    return;
  for (const Path &path : std::exchange(paths, {}))
    suspend(path.lanes, path.next, path.state == state ? Path::Ready : path.state);
}

bool Warp::gather(Mask lanes) {
  if (!(lanes & live & ~active))
    return true;
  suspend(active, next - 1, Path::Gathering);
  return false;
}

bool Warp::gatherWhole() {
  expect(live == kAllLanes, "a part of a warp runs an instruction of a whole one");
  return gather(kAllLanes);
}

Accessor Warp::getAccessor(int lane, Access::Kind kind) const {
  return {{group.shared.now, uint32_t(next - 1), Mask{1} << lane, firstThread, kind},
          clocks.of(lane),
          firstThread + lane};
}

void Warp::release(Mask lanes, Clock &to) const {
  clocks.addTo(to, lanes);
  to.finished.raiseLanes(firstThread, lanes, group.shared.now++);
}

uint16_t Group::addAgent() {
  expect(numAgents < UINT16_MAX, "the simulator lacks room for so many mbarriers");
  return numAgents++;
}

void run(const Module &module, const Function &kernel, GlobalMemory &global, const Launch &launch) {
  checkSizes(kernel, launch);
  const char *log = std::getenv("SIMULATED_COUNTS"), *strict = std::getenv("SIMULATED_STRICT");
  Counts logged;
  Group group{module,
              kernel,
              global,
              launch.parameters,
              launch.counts || !log ? launch.counts : &logged,
              {module, kernel.sharedBytes + launch.dynamicSharedBytes, kernel.sharedGranule,
               strict && *strict == '1'}};
  while (group.warps.size() * kWarpSize < multiply(launch.threads))
    addWarp(group, launch);
  // Backwards, since no order is promised.
  for (uint64_t index = multiply(launch.groups), numRun = 0; index-- > 0; ++numRun) {
    if (numRun == launch.atEachEnd)
      index = std::min(index, launch.atEachEnd - 1);
    startGroup(group, launch, index);
    try {
      runGroup(group);
    } catch (const Fault &fault) {
      throw Fault(kernel.name + ", group " + std::to_string(index) + ": " + fault.what());
    }
    if (group.counts)
      ++group.counts->groups;
  }
  if (log)
    std::ofstream(log, std::ios::app) << group.counts->toJson(kernel.name) << "\n";
}

} // namespace simulator
