// Memory, control flow and the scheduling of threads.

#include "tests/gpu/simulator/machine.h"

#include <cstring>
#include <sys/mman.h>

namespace simulator {
namespace {

constexpr size_t kWarpSize = 32, kPageBytes = 4096;
/// As a float of any size it is NaN, so that reading what nothing wrote shows in the result.
constexpr uint8_t kUnwritten = 0xff;

template <typename Bytes>
auto *within(Bytes &memory, uint64_t offset, uint64_t bytes) {
  if (offset > memory.size() || bytes > memory.size() - offset)
    throw Fault("an access is out of bounds");
  return memory.data() + offset;
}

std::span<const Operand> getParts(const Operand &operand) {
  return operand.parts.empty() ? std::span(&operand, 1) : operand.parts;
}

void load(Thread &thread, const Instruction &op) {
  std::span<const Operand> parts = getParts(op.operands[0]);
  int bits = op.types[0].bits;
  const uint8_t *from = thread.find(op.space, thread.get(op.operands[1]), parts.size() * bits / 8);
  for (const Operand &part : parts) {
    uint64_t value = 0;
    std::memcpy(&value, from, bits / 8);
    from += bits / 8;
    thread.set(part,
               op.types[0].kind == 's' ? int64_t(value << (64 - bits)) >> (64 - bits) : value);
  }
}

void store(Thread &thread, const Instruction &op) {
  std::span<const Operand> parts = getParts(op.operands[1]);
  int bytes = op.types[0].bits / 8;
  uint8_t *to = thread.find(op.space, thread.get(op.operands[0]), parts.size() * bytes);
  for (const Operand &part : parts) {
    uint64_t value = thread.get(part);
    to = std::copy_n(reinterpret_cast<uint8_t *>(&value), bytes, to);
  }
}

void compareAndSwap(Thread &thread, const Instruction &op) {
  auto *word = reinterpret_cast<uint32_t *>(thread.find(op.space, thread.get(op.operands[1]), 4));
  uint32_t old = *word;
  if (old == uint32_t(thread.get(op.operands[2])))
    *word = thread.get(op.operands[3]);
  thread.set(op.operands[0], old);
}

void convertAddress(Thread &thread, const Instruction &op) {
  uint64_t window = op.space == Space::Shared   ? kSharedWindow
                    : op.space == Space::Const  ? kConstWindow
                    : op.space == Space::Global ? 0
                                                : kLocalWindow;
  uint64_t address = thread.get(op.operands[1]);
  thread.set(op.operands[0], op.has("to") ? address - window : address + window);
}

void copyAsync(Thread &thread, const Instruction &op) {
  if (op.has("commit_group")) {
    ++thread.numCommitted;
  } else if (op.has("wait_group") || op.has("wait_all")) {
    thread.numCommitted += op.has("wait_all");
    uint64_t pending = op.has("wait_all") ? 0 : op.operands[0].constant;
    std::erase_if(thread.copies, [&](const Thread::Copy &copy) {
      return copy.group + pending < thread.numCommitted &&
             std::copy_n(copy.from, copy.bytes, copy.to);
    });
  } else {
    uint64_t bytes = thread.get(op.operands[2]);
    uint64_t read = op.operands.size() > 3 ? uint32_t(thread.get(op.operands[3])) : bytes;
    uint8_t *to = thread.find(Space::Shared, thread.get(op.operands[0]), bytes);
    const uint8_t *from = read ? thread.group.global.find(thread.get(op.operands[1]), read) : to;
    thread.copies.push_back({to, from, read, thread.numCommitted});
    std::memset(to, 0, bytes);
    std::memset(to, kUnwritten, read);
  }
}

/// `call (results), function, (arguments)`, where either list may be missing.
void passValues(Thread &thread, const Instruction &call, bool isReturning) {
  auto callee =
      std::ranges::find_if(call.operands, [](const Operand &x) { return !x.name.empty(); });
  const Function &function = thread.group.module.functions.at(callee->name);
  const std::vector<Variable> &own = isReturning ? function.results : function.parameters;
  for (size_t i = 0; i < own.size(); ++i) {
    uint8_t *inner = &thread.local[own[i].address];
    uint8_t *outer = &thread.local[callee[isReturning ? -1 : 1].parts[i].constant];
    std::memcpy(isReturning ? outer : inner, isReturning ? inner : outer, own[i].bytes);
  }
  if (!isReturning)
    thread.next = function.start;
}

void call(Thread &thread, const Instruction &op) {
  thread.calls.push_back(thread.next);
  passValues(thread, op, /*isReturning=*/false);
}

void leave(Thread &thread, const Instruction &) {
  if (thread.calls.empty()) {
    thread.state = Thread::Done;
    return;
  }
  thread.next = thread.calls.back();
  thread.calls.pop_back();
  passValues(thread, thread.group.module.code[thread.next - 1], /*isReturning=*/true);
}

void runUntilBlocked(Thread &thread) {
  const Instruction *code = thread.group.module.code.data();
  try {
    while (thread.state == Thread::Running)
      if (const Instruction &op = code[thread.next++]; thread.get(op.guard) & 1)
        op.handler(thread, op);
  } catch (const Fault &fault) {
    throw Fault(code[thread.next - 1].text + ": " + fault.what());
  }
}

/// Whether the threads wait at one instruction. Faults if only some do.
bool meet(std::span<Thread> threads, Thread::State state) {
  if (std::ranges::count(threads, state, &Thread::state) == 0)
    return false;
  for (Thread &thread : threads) {
    if (thread.state != state || thread.next != threads[0].next)
      throw Fault("threads that must meet have diverged");
    thread.state = Thread::Running;
  }
  return true;
}

/// Each warp runs as far ahead of the next as it can, which shows a missing barrier.
void runGroup(std::span<Thread> threads) {
  do {
    for (size_t first = 0; first < threads.size(); first += kWarpSize) {
      std::span<Thread> warp = threads.subspan(first, std::min(kWarpSize, threads.size() - first));
      while (std::ranges::for_each(warp, runUntilBlocked), meet(warp, Thread::AtWarpInstruction)) {
        if (warp.size() != kWarpSize)
          throw Fault("a part of a warp runs an instruction of a whole one");
        runInWarp(warp, warp[0].group.module.code[warp[0].next - 1]);
      }
    }
  } while (meet(threads, Thread::AtBarrier));
}

} // namespace

uint64_t GlobalMemory::allocate(uint64_t bytes) {
  constexpr uint64_t kGap = 1 << 20;
  void *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    throw Fault("the host has no room for so much memory");
  uint64_t address = next;
  next += bytes / kGap * kGap + 2 * kGap;
  used += bytes;
  blocks[address] = {static_cast<uint8_t *>(start), bytes,
                     std::vector<bool>(bytes / kPageBytes + 1)};
  return address;
}

void GlobalMemory::release(uint64_t address) {
  if (!blocks.contains(address))
    throw Fault("memory is freed that was not allocated");
  Block block = std::move(blocks.extract(address).mapped());
  munmap(block.start, block.bytes);
  used -= block.bytes;
}

uint8_t *GlobalMemory::find(uint64_t address, uint64_t bytes) {
  auto after = blocks.upper_bound(address);
  if (after == blocks.begin())
    throw Fault("an address is not the device's");
  auto &[start, block] = *--after;
  uint64_t offset = address - start;
  uint8_t *found = within(block, offset, bytes);
  for (uint64_t page = offset / kPageBytes; page * kPageBytes < offset + bytes; ++page) {
    if (!block.isPageUsed[page])
      std::memset(block.start + page * kPageBytes, kUnwritten, kPageBytes);
    block.isPageUsed[page] = true;
  }
  return found;
}

uint8_t *Thread::find(Space space, uint64_t address, uint64_t bytes) {
  if (address % bytes != 0)
    throw Fault("an access is misaligned");
  if (space == Space::Generic) {
    uint64_t window = address >> 56 << 56;
    for (auto [start, inner] : {std::pair(kSharedWindow, Space::Shared),
                                {kLocalWindow, Space::Local},
                                {kConstWindow, Space::Const}})
      if (window == start)
        return find(inner, address - start, bytes);
  }
  if (space == Space::Const)
    return const_cast<uint8_t *>(within(group.module.constants, address, bytes));
  if (space == Space::Local || space == Space::Param)
    return within(local, address, bytes);
  return space == Space::Shared ? within(group.shared, address, bytes)
                                : group.global.find(address, bytes);
}

Handler findHandler(const Instruction &instruction) {
  Handler waitForWarp = [](Thread &x, const Instruction &) { x.state = Thread::AtWarpInstruction; };
  static const std::map<std::string, Handler> kHandlers = {
      {"ld", load},
      {"st", store},
      {"atom", compareAndSwap},
      {"cvta", convertAddress},
      {"cp", copyAsync},
      {"call", call},
      {"ret", leave},
      {"bra", [](Thread &x, const Instruction &op) { x.next = op.operands[0].constant; }},
      {"bar", [](Thread &x, const Instruction &) { x.state = Thread::AtBarrier; }},
      {"shfl", waitForWarp},
      {"ldmatrix", waitForWarp},
      {"mma", waitForWarp}};
  auto found = kHandlers.find(instruction.words[0]);
  return found != kHandlers.end() ? found->second : findArithmetic(instruction);
}

void run(const Module &module, const Function &kernel, GlobalMemory &global, const Launch &launch) {
  uint64_t groups = launch.groups[0], atEachEnd = launch.atEachEnd;
  if (groups == 0 || groups > INT32_MAX || launch.threads[0] != kernel.threads ||
      launch.threads[0] > 1024 ||
      launch.groups[1] * launch.groups[2] * launch.threads[1] * launch.threads[2] != 1 ||
      kernel.sharedBytes > 48 << 10 ||
      launch.dynamicSharedBytes >
          launch.maxDynamicSharedBytes.value_or((48 << 10) - kernel.sharedBytes))
    throw Fault("the launch's sizes are not allowed");
  Group group{module, global};
  std::vector<Thread> threads(kernel.threads, Thread{group});
  for (Thread &thread : threads) {
    thread.registers.resize(kernel.numRegisters);
    thread.registers[kThreadRegister] = &thread - threads.data();
    thread.local.assign(module.localBytes, kUnwritten);
    if (!kernel.parameters.empty())
      std::ranges::copy(launch.parameters, &thread.local[kernel.parameters[0].address]);
  }
  // Backwards, since no order is promised.
  for (uint64_t numRun = 0; groups-- > 0; ++numRun) {
    if (numRun == atEachEnd)
      groups = std::min(groups, atEachEnd - 1);
    group.shared.assign(kernel.sharedBytes + launch.dynamicSharedBytes, kUnwritten);
    for (Thread &thread : threads) {
      thread.state = Thread::Running;
      thread.next = kernel.start;
      thread.registers[kGroupRegister] = groups;
      thread.copies.clear();
    }
    runGroup(threads);
  }
}

} // namespace simulator
