// Finds races in shared memory.

#include "tests/gpu/simulator/shared_memory.h"

#include <cstring>
#include <utility>

namespace simulator {
namespace {

/// An agent of `earlier` whose access is not known to be finished, or -1.
int findUnordered(const Access &earlier, const Accessor &later) {
  for (Mask lanes = earlier.lanes; lanes; lanes &= lanes - 1) {
    int agent = earlier.first + std::countr_zero(lanes);
    if (earlier.time == kInFlight ||
        (agent != later.thread && later.clock.finished[agent] < earlier.time))
      return agent;
  }
  return -1;
}

} // namespace

SharedMemory::SharedMemory(const Module &module, uint64_t bytes, uint64_t granule, bool isStrict)
    : isStrict(isStrict), module(module), data(bytes), granuleBits(std::countr_zero(granule)),
      cells(bytes >> granuleBits) {}

void SharedMemory::clear() {
  std::ranges::fill(data, kUnwritten);
  std::ranges::fill(cells, Cell());
  pool.assign(1, {});
  now = 1;
  settled = 0;
}

const uint8_t *SharedMemory::read(const Accessor &reader, Range range) {
  const uint8_t *found = find(range);
  const Access &access = reader.access;
  for (Cell &cell : getCells(range)) {
    if (!isSettled(cell.write) || access.kind == Access::AsyncLoad)
      checkRead(reader, cell);
    Access &last = cell.others.access;
    if (last.time == access.time && last.first == access.first && last.kind == access.kind &&
        (last.instruction == access.instruction || !(access.lanes & ~last.lanes)))
      last.lanes |= access.lanes;
    else
      remember(cell, access);
  }
  return found;
}

void SharedMemory::checkRead(const Accessor &reader, const Cell &cell) const {
  const Access *write = &cell.write;
  // Where several threads stored the same value, it is enough to come after one of them.
  for (const Other *other = &cell.others; !isSettled(*write) && findUnordered(*write, reader) >= 0;
       other = getNext(*other)) {
    if (!other)
      report(reader, cell.write, cell);
    if (other->access.kind == Access::Store && cell.write.kind == Access::Store)
      write = &other->access;
  }
  bool needsFence = write->kind == Access::Store || write->kind == Access::Atomic ||
                    (write->kind == Access::Copy && isStrict);
  if (reader.access.kind == Access::AsyncLoad && needsFence &&
      reader.clock.fenced[write->first + std::countr_zero(write->lanes)] < write->time)
    report(reader, *write, cell, "with no fence.proxy.async between");
}

void SharedMemory::write(const Accessor &writer, Range range, const uint8_t *values) {
  uint8_t *to = find(range);
  size_t offset = 0, granule = size_t{1} << granuleBits;
  for (Cell &cell : getCells(range)) {
    checkWrite(writer, cell,
               !isSettled(cell.write) && std::memcmp(to + offset, values + offset, granule) == 0);
    offset += granule;
  }
  std::memcpy(to, values, range.bytes);
}

void SharedMemory::checkWrite(const Accessor &writer, Cell &cell, bool isSameValue) {
  const Access &access = writer.access;
  bool isShared = false;
  auto commutesWith = [&](const Access &earlier) {
    // A store that repeats another changes nothing for those who have read that one.
    if (earlier.kind == Access::Load)
      return isShared && isSameValue && access.kind == Access::Store;
    if (access.kind == Access::Copy)
      return isSameValue && access.instruction == earlier.instruction &&
             access.first == earlier.first && access.lanes != earlier.lanes;
    return earlier.kind == access.kind &&
           (access.kind == Access::Atomic || (access.kind == Access::Store && isSameValue));
  };
  auto check = [&](const Access &earlier) {
    if (isSettled(earlier) || findUnordered(earlier, writer) < 0)
      return;
    if (!commutesWith(earlier))
      report(writer, earlier, cell);
    isShared = true;
  };
  check(cell.write);
  // In a run of atomic operations only the first looks at the list, which grows with each.
  bool continuesRun = access.kind == Access::Atomic && cell.write.kind == Access::Atomic &&
                      cell.others.access.kind == Access::Atomic;
  isShared |= continuesRun;
  for (const Other *other = &cell.others; other && !continuesRun; other = getNext(*other))
    check(other->access);
  if (!isShared)
    while (cell.others.access.time)
      dropFirst(cell.others);
  else if (cell.write.time != kInFlight)
    remember(cell, cell.write);
  cell.write = access;
}

void SharedMemory::remember(Cell &cell, const Access &access) {
  Other &list = cell.others;
  auto isSuperseded = [&](const Access &old) {
    return isSettled(old) ||
           (old.first == access.first && old.kind == access.kind && !(old.lanes & ~access.lanes));
  };
  while (list.access.time && isSuperseded(list.access))
    dropFirst(list);
  if (!list.access.time) {
    list.access = access;
    return;
  }
  uint32_t entry = pool[0].next;
  if (entry) {
    pool[0].next = pool[entry].next;
    pool[entry] = list;
  } else {
    entry = pool.size();
    pool.push_back(list);
  }
  list = {access, entry};
}

void SharedMemory::dropFirst(Other &list) {
  uint32_t entry = list.next;
  list = entry ? pool[entry] : Other();
  if (entry)
    pool[entry].next = std::exchange(pool[0].next, entry);
}

void SharedMemory::complete(Range range, uint16_t agent, uint16_t by) {
  for (Cell &cell : getCells(range)) {
    Access &write = cell.write;
    if (write.time != kInFlight || write.first + std::countr_zero(write.lanes) != agent)
      continue;
    write.time = now;
    if (by != agent)
      write = {now, write.instruction, 1, by, Access::AsyncStore};
  }
}

const Instruction &SharedMemory::getLastWriter(uint64_t address) const {
  return module.code[cells[address >> granuleBits].write.instruction];
}

void SharedMemory::report(const Accessor &later, const Access &earlier, const Cell &cell,
                          const char *lack) const {
  int agent =
      lack ? earlier.first + std::countr_zero(earlier.lanes) : findUnordered(earlier, later);
  bool isAsync = agent >= kFirstAsyncAgent || earlier.time == kInFlight;
  std::string text = "hazard: ";
  text += later.thread >= 0 ? "thread " + std::to_string(later.thread) : "it";
  text += later.access.isWrite() ? " writes" : " reads";
  text += " byte " + std::to_string((&cell - cells.data()) << granuleBits) + " of shared memory";
  text += earlier.isWrite() ? ", which is written at " : ", which is read at ";
  text += module.code[earlier.instruction].describe();
  if (agent < kFirstAsyncAgent)
    text += " by thread " + std::to_string(agent);
  throw Fault(text + ", " +
              (lack      ? lack
               : isAsync ? "while that may still be in flight"
                         : "with no barrier between"));
}

} // namespace simulator
