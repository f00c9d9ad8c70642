// Asynchronous copies: cp.async, and the bulk copies of TMA.

#include <cstring>

#include "tests/gpu/simulator/group.h"
#include "tests/gpu/simulator/tensor_map.h"

namespace simulator {
namespace {

constexpr uint64_t kPieceBytes = 16;

std::string_view view(const uint8_t *start, uint64_t bytes) {
  return {bytes ? reinterpret_cast<const char *>(start) : "", bytes};
}

/// `cp.async [to], [from], bytes, bytesToRead`, which fills the rest with zeros.
void copy(Warp &warp, const Instruction &op) {
  Group &group = warp.group;
  uint64_t bytes = op.operands[2].constant;
  bool hasSourceSize = op.operands.size() > 3 + size_t(op.has("L2::cache_hint"));
  Lanes to, from;
  Mask reading = 0;
  forEachLane(warp.active, [&](int lane) {
    to[lane] = warp.toShared(Space::Shared, warp.get(op.operands[0])[lane]);
    from[lane] = warp.get(op.operands[1])[lane];
    uint64_t numRead = bytes;
    if (hasSourceSize && op.operands[3].isPredicate)
      numRead = warp.get(op.operands[3])[lane] & 1 ? 0 : bytes;
    else if (hasSourceSize)
      numRead = uint32_t(warp.get(op.operands[3])[lane]);
    expect(numRead <= bytes, "the source is larger than the copy");
    expect(to[lane] % bytes == 0 && (!numRead || from[lane] % bytes == 0),
           "an access is misaligned");
    uint8_t values[kPieceBytes] = {}, *source = values;
    if (numRead) {
      source = findBytes(warp, lane, Space::Global, from[lane], numRead);
      std::memcpy(values, source, numRead);
      reading |= Mask{1} << lane;
    }
    Accessor writer = warp.getAccessor(lane, Access::Copy);
    writer.access.time = kInFlight;
    group.shared.write(writer, {to[lane], bytes}, values);
    warp.pending[lane].copies.push_back(
        {{to[lane], bytes}, {&op, view(source, numRead)}, warp.pending[lane].numCommitted});
  });
  if (group.counts) {
    group.counts->addSharedRequest(op, to, warp.active, bytes);
    group.counts->sectorsRead += countSectors(from, reading);
  }
}

void commit(Warp &warp, const Instruction &) {
  forEachLane(warp.active, [&](int lane) { ++warp.pending[lane].numCommitted; });
}

void wait(Warp &warp, const Instruction &op) {
  if (op.operands.empty())
    commit(warp, op);
  uint64_t numPending = op.operands.empty() ? 0 : op.operands[0].constant;
  forEachLane(warp.active, [&](int lane) {
    PendingCopies &pending = warp.pending[lane];
    std::erase_if(pending.copies, [&](const PendingCopies::Copy &copy) {
      if (copy.group + numPending >= pending.numCommitted)
        return false;
      copy.source.check();
      warp.group.shared.complete(copy.range, warp.firstThread + lane, warp.firstThread + lane);
      return true;
    });
  });
}

void arriveAfterCopies(Warp &warp, const Instruction &op) {
  forEachLane(warp.active, [&](int lane) {
    Mbarrier &barrier =
        findMbarrier(warp, lane, warp.toShared(op.space, warp.get(op.operands[0])[lane]));
    barrier.numPending += !op.has("noinc");
    Mbarrier::Completion completion{&op, {}, uint16_t(warp.firstThread + lane), 0, 1};
    for (const PendingCopies::Copy &copy : warp.pending[lane].copies) {
      completion.ranges.push_back(copy.range);
      completion.sources.push_back(copy.source);
    }
    warp.pending[lane].copies.clear();
    barrier.completions.push_back(std::move(completion));
    ++warp.group.numEvents;
  });
}

/// One thread's bulk copy between a range of shared memory and rows of global memory.
class BulkCopy {
public:
  BulkCopy(Warp &warp, const Instruction &op, int lane)
      : warp(warp), group(warp.group), op(op), lane(lane), isLoad(op.space == Space::Shared),
        inGlobal(op.operands[isLoad]),
        range{warp.toShared(Space::Shared, get(op.operands[!isLoad])), 0} {}

  void run() {
    if (!op.has("tensor")) {
      range.bytes = uint32_t(get(op.operands[2]));
      expect((range.address | range.bytes | get(inGlobal)) % kPieceBytes == 0,
             "a bulk copy's addresses and size must be multiples of 16");
      begin();
      moveRow(0, get(inGlobal), range.bytes);
      return finish(op.operands.at(isLoad ? 3 : 0));
    }
    TensorMap map = readMap();
    range.bytes = map.elementBytes;
    for (int axis = 0; axis < map.rank; ++axis)
      range.bytes *= map.box[axis];
    expect(range.address % 128 == 0, "a box in shared memory must be aligned to 128 bytes");
    swizzleBytes = map.swizzleBytes;
    begin();
    moveBox(map);
    finish(op.operands.at(isLoad ? 2 : 0));
  }

private:
  uint64_t get(const Operand &operand) const { return warp.get(operand)[lane]; }

  TensorMap readMap() const {
    TensorMap map;
    expect(get(inGlobal) % TensorMap::kAlignment == 0, "a tensor map must be aligned to 64 bytes");
    expect(get(inGlobal) >> 56 << 56 != kLocalWindow ||
               get(inGlobal) - kLocalWindow >= kKernelParameters,
           "a tensor map must not be in local memory");
    std::memcpy(&map, findBytes(warp, lane, Space::Generic, get(inGlobal), sizeof(map)),
                sizeof(map));
    expect(map.signature == TensorMap::kSignature, "the operand is not a tensor map");
    expect(map.rank == inGlobal.parts.size(), "the tensor map has another rank");
    return map;
  }

  void moveBox(const TensorMap &map) {
    auto getStart = [&](int axis) -> int64_t { return int32_t(get(inGlobal.parts[axis])); };
    expect(getStart(0) * map.elementBytes % kPieceBytes == 0,
           "a box must start at a multiple of 16 bytes in its row");
    for (int axis = 0; axis < map.rank; ++axis)
      expect(isLoad || getStart(axis) >= 0, "a store's coordinates must not be negative");
    if (isLoad && map.fillsWithNan)
      std::ranges::fill(values, kUnwritten);
    int64_t first = std::max<int64_t>(getStart(0), 0);
    int64_t end = std::min<int64_t>(getStart(0) + map.box[0], int64_t(map.sizes[0]));
    uint64_t rowBytes = map.box[0] * map.elementBytes;
    for (uint64_t row = 0; row < range.bytes / rowBytes && first < end; ++row) {
      uint64_t address = map.address + first * map.elementBytes, rest = row;
      bool isInside = true;
      for (int axis = 1; axis < map.rank; rest /= map.box[axis++]) {
        uint64_t index = getStart(axis) + rest % map.box[axis] * map.steps[axis];
        isInside &= index < map.sizes[axis];
        address += index * map.strides[axis];
      }
      if (isInside)
        moveRow(row * rowBytes + (first - getStart(0)) * map.elementBytes, address,
                (end - first) * map.elementBytes);
    }
  }

  void moveRow(uint64_t offset, uint64_t address, uint64_t bytes) {
    uint8_t *row = findBytes(warp, lane, Space::Global, address, bytes);
    for (uint64_t done = 0; done < bytes; done += kPieceBytes) {
      uint8_t *piece =
          &values[swizzle(range.address + offset + done, swizzleBytes) - range.address];
      std::memcpy(isLoad ? piece : row + done, isLoad ? row + done : piece,
                  std::min(kPieceBytes, bytes - done));
    }
    if (isLoad)
      sources.push_back({&op, view(row, bytes)});
    else if (const BulkStores &stores = group.bulkStores.at(warp.firstThread + lane); bytes)
      group.storedRows[address + bytes] = {address, &op, stores.agent, stores.reads.lastIssued};
    if (Counts *counts = group.counts)
      (isLoad ? counts->sectorsRead : counts->sectorsWritten) += countSectors(address, bytes);
  }

  Accessor getAccessor(Access::Kind kind, uint16_t agent, uint32_t time) const {
    Accessor accessor = warp.getAccessor(lane, kind);
    accessor.access = {time, accessor.access.instruction, 1, agent, kind};
    return accessor;
  }

  void begin() {
    group.shared.find(range);
    values.resize(range.bytes);
    if (isLoad)
      return;
    auto [entry, isNew] = group.bulkStores.try_emplace(warp.firstThread + lane);
    BulkStores &stores = entry->second;
    if (isNew)
      stores.agent = group.addAgent();
    stores.last = &op;
    stores.reads.lastIssued = stores.writes.lastIssued = group.shared.now++;
    Accessor reader = getAccessor(Access::AsyncLoad, stores.agent, stores.reads.lastIssued);
    std::copy_n(group.shared.read(reader, range), range.bytes, values.begin());
  }

  void finish(const Operand &mbarrier) {
    if (!isLoad)
      return;
    Mbarrier &barrier = findMbarrier(warp, lane, warp.toShared(Space::Shared, get(mbarrier)));
    Accessor writer = getAccessor(Access::AsyncStore, barrier.agent, kInFlight);
    expect(!group.shared.isStrict ||
               writer.clock.fenced[barrier.initializer] >= barrier.initialized,
           "hazard: no fence follows the mbarrier's initialization");
    group.shared.write(writer, range, values.data());
    barrier.completions.push_back(
        {&op, {range}, barrier.agent, int64_t(range.bytes), 0, std::move(sources)});
    ++group.numEvents;
  }

  Warp &warp;
  Group &group;
  const Instruction &op;
  int lane;
  bool isLoad;
  const Operand &inGlobal;
  Range range;
  uint64_t swizzleBytes = kPieceBytes;
  /// As they lie in shared memory.
  std::vector<uint8_t> values;
  std::vector<CopySource> sources;
};

void copyInBulk(Warp &warp, const Instruction &op) {
  forEachLane(warp.active, [&](int lane) { BulkCopy(warp, op, lane).run(); });
}

void commitOrWaitInBulk(Warp &warp, const Instruction &op) {
  forEachLane(warp.active, [&](int lane) {
    auto found = warp.group.bulkStores.find(warp.firstThread + lane);
    if (found == warp.group.bulkStores.end())
      return;
    BulkStores &stores = found->second;
    if (op.operands.empty()) {
      stores.reads.commit();
      return stores.writes.commit();
    }
    stores.reads.waitUntil(op.operands[0].constant);
    // With .read, it waits only until shared memory has been read.
    if (!op.has("read")) {
      stores.writes.waitUntil(op.operands[0].constant);
      std::erase_if(warp.group.storedRows, [&](const auto &row) {
        return row.second.agent == stores.agent && row.second.issued <= stores.writes.finished;
      });
    }
    warp.clocks.update(Mask{1} << lane, [&](Clock &clock) {
      clock.finished.raise(stores.agent, stores.reads.finished);
    });
  });
}

Handler findBulkCopy(const Instruction &op) {
  if (op.has("commit_group") || op.has("wait_group"))
    return commitOrWaitInBulk;
  if (op.has("prefetch"))
    return [](Warp &, const Instruction &) {};
  auto isLacking = [](const std::string &word) {
    return word.starts_with("multicast") || word.starts_with("im2col") ||
           word.starts_with("tile::");
  };
  return op.has("global") && std::ranges::none_of(op.words, isLacking) ? copyInBulk : nullptr;
}

} // namespace

void CopySource::check() const {
  if (hash() != hashAtIssue)
    throw Fault("hazard: the source of " + op->describe() +
                " has changed while that was in flight");
}

void checkCopiesAreFinished(const Group &group) {
  const Instruction *unfinished = nullptr;
  for (const auto &[thread, stores] : group.bulkStores)
    if (stores.reads.finished < stores.reads.lastIssued)
      unfinished = stores.last;
  for (const auto &[address, barrier] : group.mbarriers)
    for (const Mbarrier::Completion &completion : barrier.completions)
      if (completion.bytes)
        unfinished = completion.op;
  if (unfinished)
    throw Fault(unfinished->describe() +
                ": hazard: the group ends while this may still be in flight");
}

Handler findCopy(const Instruction &op) {
  static const std::map<std::string, Handler> kHandlers = {{"commit_group", commit},
                                                           {"wait_group", wait},
                                                           {"wait_all", wait},
                                                           {"mbarrier", arriveAfterCopies}};
  if (!op.text.starts_with("cp.async."))
    return nullptr;
  if (op.words[2] == "bulk")
    return findBulkCopy(op);
  if (op.words[2] != "ca" && op.words[2] != "cg")
    return findIn(kHandlers, op.words[2]);
  uint64_t bytes = op.operands.at(2).constant;
  expect(bytes == 16 || (op.words[2] == "ca" && (bytes == 4 || bytes == 8)),
         "the size of the copy is not allowed");
  return copy;
}

} // namespace simulator
