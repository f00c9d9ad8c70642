// The instructions that the lanes of a warp run together. None of them orders memory accesses.

#include <cstring>

#include "tests/gpu/simulator/fragments.h"
#include "tests/gpu/simulator/numbers.h"

namespace simulator {
namespace {

/// Waits for the lanes that the last operand names.
bool gatherMembers(Warp &warp, const Instruction &op) {
  Warp::Source members = warp.get(op.operands.back());
  Mask all = 0;
  forEachLane(warp.active, [&](int lane) {
    expect(members[lane] >> lane & 1, "a thread is not in its own mask of members");
    all |= Mask(members[lane]);
  });
  return warp.gather(all);
}

Mask getMembers(const Warp &warp, const Instruction &op, int lane) {
  return Mask(warp.get(op.operands.back())[lane]) & warp.active;
}

void shuffle(Warp &warp, const Instruction &op) {
  if (!gatherMembers(warp, op))
    return;
  char mode = op.words[2][0];
  Warp::Source values = warp.get(op.operands[1]), steps = warp.get(op.operands[2]),
               limits = warp.get(op.operands[3]);
  std::span<const Operand> results = op.operands[0].getElements();
  Mask inRange = 0;
  warp.set(results[0], [&](int lane) {
    int step = steps[lane] & 31, segment = limits[lane] >> 8 & 31;
    int first = lane & segment, limit = first | (limits[lane] & 31 & ~segment);
    int from = mode == 'u'   ? lane - step
               : mode == 'd' ? lane + step
               : mode == 'b' ? lane ^ step
                             : first | (step & ~segment);
    if (mode == 'u' ? from < limit : from > limit)
      return values[lane];
    inRange |= Mask{1} << lane;
    return getMembers(warp, op, lane) >> from & 1 ? values[from] : UINT64_MAX;
  });
  if (results.size() > 1)
    warp.set(results[1], [&](int lane) { return inRange >> lane & 1; });
}

void vote(Warp &warp, const Instruction &op) {
  if (!gatherMembers(warp, op))
    return;
  Mask votes = warp.test(op.operands[1]);
  const std::string &mode = op.words[2];
  warp.set(op.operands[0], [&](int lane) -> Mask {
    Mask members = getMembers(warp, op, lane), ayes = votes & members;
    return mode == "ballot" ? ayes
           : mode == "any"  ? ayes != 0
                            : ayes == members || (mode == "uni" && !ayes);
  });
}

/// Gives each lane a fold over its members' values, for match.any and redux.
void fold(Warp &warp, const Instruction &op) {
  if (!gatherMembers(warp, op))
    return;
  auto get = [&](int lane) { return toInteger(warp.get(op.operands[1])[lane], op.types[0]); };
  const std::string &name = op.words[0] == "match" ? op.words[0] : op.words[2];
  warp.set(op.operands[0], [&](int lane) {
    Wide result = name == "match" ? Mask{1} << lane : get(lane);
    forEachLane(getMembers(warp, op, lane) & ~(Mask{1} << lane), [&](int other) {
      Wide x = get(other);
      result = name == "match" ? result | Mask(x == get(lane)) << other
               : name == "add" ? result + x
               : name == "min" ? std::min(result, x)
               : name == "max" ? std::max(result, x)
               : name == "and" ? result & x
               : name == "or"  ? result | x
                               : result ^ x;
    });
    return result;
  });
}

void elect(Warp &warp, const Instruction &op) {
  if (!gatherMembers(warp, op))
    return;
  auto getLeader = [&](int lane) { return std::countr_zero(getMembers(warp, op, lane)); };
  warp.set(op.operands[0].parts.at(1), [&](int lane) { return lane == getLeader(lane); });
  warp.set(op.operands[0].parts[0], getLeader);
}

/// Lanes 8m to 8m + 7 point to the rows of matrix m. Each four lanes hold a row, or a column.
template <bool isLoad>
void moveMatrices(Warp &warp, const Instruction &op) {
  if (!warp.gatherWhole())
    return;
  constexpr uint64_t kRowBytes = 16;
  std::span<const Operand> registers = op.operands[!isLoad].getElements();
  expect(registers.size() <= 4, "there are too many matrices");
  Mask pointing = kAllLanes >> (kWarpSize - 8 * registers.size());
  bool transposes = op.has("trans");
  uint16_t rows[kWarpSize][8];
  auto at = [&](size_t matrix, int lane, int i) -> uint16_t & {
    int line = lane / 4, place = lane % 4 * 2 + i;
    return transposes ? rows[matrix * 8 + place][line] : rows[matrix * 8 + line][place];
  };
  for (size_t m = 0; m < registers.size() && !isLoad; ++m)
    for (int lane = 0; lane < kWarpSize; ++lane)
      for (int i : {0, 1})
        at(m, lane, i) = warp.get(registers[m])[lane] >> (16 * i);
  Lanes addresses;
  SharedMemory &shared = warp.group.shared;
  forEachLane(pointing, [&](int lane) {
    addresses[lane] = warp.toShared(op.space, warp.get(op.operands[isLoad])[lane]);
    Range row{addresses[lane], kRowBytes};
    expect(row.address % kRowBytes == 0, "an access is misaligned");
    if (isLoad)
      std::memcpy(rows[lane], shared.read(warp.getAccessor(lane, Access::Load), row), kRowBytes);
    else
      shared.write(warp.getAccessor(lane, Access::Store), row,
                   reinterpret_cast<uint8_t *>(rows[lane]));
  });
  for (size_t m = 0; m < registers.size() && isLoad; ++m)
    warp.set(registers[m],
             [&](int lane) { return at(m, lane, 0) | uint32_t(at(m, lane, 1)) << 16; });
  if (warp.group.counts)
    warp.group.counts->addSharedRequest(op, addresses, pointing, kRowBytes);
}

void multiply(Warp &warp, const Instruction &op) {
  if (!warp.gatherWhole())
    return;
  Line a[16] = {}, b[8] = {};
  readFragment(warp, op.operands[1], op.types[1], a);
  readFragment(warp, op.operands[2], op.types[2], b);
  multiplyAdd(warp, a, b, &op.operands[3], op.operands[0], op.types[0]);
}

bool isSimulatedProduct(const Instruction &op) {
  if (!op.text.starts_with("mma.sync.aligned.m16n8k") || op.types.size() != 4 ||
      op.words[4] != "row" || op.words[5] != "col" || !op.types[1].isFloat() ||
      op.types[1].bits > 32 || op.types[0].bits != op.types[3].bits)
    return false;
  size_t tiles = std::stoul(op.words[3].substr(std::strlen("m16n8k"))) * op.types[1].bits / 128;
  return op.operands[1].parts.size() == 2 * tiles && op.operands[2].parts.size() == tiles;
}

} // namespace

Handler findCollective(const Instruction &op) {
  static const std::map<std::string, Handler> kHandlers = {
      {"shfl", shuffle}, {"vote", vote}, {"elect", elect}};
  const std::string &name = op.words[0];
  if (name == "activemask")
    return [](Warp &warp, const Instruction &op) {
      warp.set(op.operands[0], [&](int) { return warp.active; });
    };
  if (!op.has("sync"))
    return nullptr;
  if (name == "mma")
    return isSimulatedProduct(op) ? multiply : nullptr;
  if ((name == "ldmatrix" || name == "stmatrix") && op.has("m8n8"))
    return name == "ldmatrix" ? moveMatrices<true> : moveMatrices<false>;
  if ((name == "match" && op.has("any")) || (name == "redux" && !op.has("f32")))
    return fold;
  return findIn(kHandlers, name);
}

} // namespace simulator
