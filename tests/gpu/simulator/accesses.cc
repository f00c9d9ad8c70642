// Loads, stores and atomic operations.

#include <cstring>

#include "tests/gpu/simulator/group.h"
#include "tests/gpu/simulator/numbers.h"

namespace simulator {
namespace {

/// The most that a thread loads or stores at once.
constexpr size_t kMaxBytes = 32;

/// Turns a generic address into one of the space that it lies in.
Space resolve(Space space, uint64_t &address) {
  if (space == Space::Shared)
    address = uint32_t(address);
  if (space != Space::Generic && space != Space::Global)
    return space;
  uint64_t window = address >> 56 << 56;
  // The module's global variables lie among its constants.
  Space found = window == kConstWindow    ? Space::Const
                : space == Space::Global  ? Space::Global
                : window == kSharedWindow ? Space::Shared
                : window == kLocalWindow  ? Space::Local
                                          : Space::Global;
  address -= found == Space::Global ? 0 : window;
  return found;
}

/// The accesses of one instruction of a warp.
class Request {
public:
  Request(Warp &warp, const Instruction &op, const Operand &address)
      : bytes(op.getAccessBytes()), warp(warp), op(op), source(warp.get(address)),
        isChecked(op.space != Space::Shared && op.space != Space::Generic
                      ? false
                      : !op.has("volatile") && !op.has("relaxed") && !op.has("acquire") &&
                            !op.has("release")) {}

  const uint8_t *read(int lane) {
    if (uint8_t *found = find(lane, isChecked))
      return found;
    return warp.group.shared.read(warp.getAccessor(lane, Access::Load), {addresses[lane], bytes});
  }

  void write(int lane, const uint8_t *values, Access::Kind kind) {
    if (uint8_t *found = find(lane, isChecked || kind == Access::Atomic))
      std::memcpy(found, values, bytes);
    else
      warp.group.shared.write(warp.getAccessor(lane, kind), {addresses[lane], bytes}, values);
  }

  /// With `checksShared`, it leaves shared memory to the caller, and gives null.
  uint8_t *find(int lane, bool checksShared) {
    uint64_t &address = addresses[lane] = source[lane];
    expect((address & (bytes - 1)) == 0, "an access is misaligned");
    Space space = resolve(op.space, address);
    if (space == Space::Global) {
      inGlobal |= Mask{1} << lane;
      return warp.group.findGlobal(address, bytes);
    }
    if (space != Space::Shared)
      return findBytes(warp, lane, space, address, bytes);
    inShared |= Mask{1} << lane;
    return checksShared ? nullptr : warp.group.shared.find({address, bytes});
  }

  void count(uint64_t Counts::*sectors) const {
    Counts *counts = warp.group.counts;
    if (counts && inShared)
      counts->addSharedRequest(op, addresses, inShared, bytes);
    if (counts && inGlobal)
      counts->*sectors += countSectors(addresses, inGlobal);
  }

  const uint64_t bytes;

private:
  Warp &warp;
  const Instruction &op;
  Warp::Source source;
  /// Strong accesses may race.
  bool isChecked;
  Lanes addresses;
  Mask inShared = 0, inGlobal = 0;
};

template <typename T>
void load(Warp &warp, const Instruction &op) {
  Request request(warp, op, op.operands[1]);
  forEachLane(warp.active, [&](int lane) {
    const uint8_t *from = request.read(lane);
    for (const Operand &part : op.operands[0].getElements()) {
      T value;
      std::memcpy(&value, from, sizeof(T));
      from += sizeof(T);
      warp[part][lane] = uint64_t(+value);
    }
  });
  request.count(&Counts::sectorsRead);
}

template <typename T>
void store(Warp &warp, const Instruction &op) {
  Request request(warp, op, op.operands[0]);
  forEachLane(warp.active, [&](int lane) {
    T values[kMaxBytes / sizeof(T)], *value = values;
    for (const Operand &part : op.operands[1].getElements())
      *value++ = T(warp.get(part)[lane]);
    request.write(lane, reinterpret_cast<uint8_t *>(values), Access::Store);
  });
  request.count(&Counts::sectorsWritten);
}

uint64_t combine(const Instruction &op, uint64_t old, uint64_t b, uint64_t c) {
  Type type = op.types[0];
  if (type.isFloat() && op.has("add")) {
    uint64_t sum = 0;
    for (int shift = 0; shift < type.bits * type.count; shift += type.bits)
      sum |= toBits(toDouble(old >> shift, type) + toDouble(b >> shift, type), type) << shift;
    return sum;
  }
  Wide x = toInteger(old, type), y = toInteger(b, type);
  for (auto [name, result] : {std::pair("add", x + y),
                              {"cas", x == y ? c : x},
                              {"exch", y},
                              {"min", std::min(x, y)},
                              {"max", std::max(x, y)},
                              {"and", x & y},
                              {"or", x | y},
                              {"xor", x ^ y},
                              {"inc", x >= y ? 0 : x + 1}})
    if (op.has(name) && !type.isFloat())
      return result;
  throw Fault("the simulator lacks this instruction");
}

void updateAtomically(Warp &warp, const Instruction &op) {
  bool hasResult = op.words[0] == "atom";
  std::span<const Operand> operands = std::span(op.operands).subspan(hasResult);
  Request request(warp, op, operands[0]);
  expect(operands[1].parts.size() <= 1, "the simulator lacks atomic operations on vectors");
  forEachLane(warp.active, [&](int lane) {
    uint64_t old = 0;
    std::memcpy(&old, request.find(lane, /*checksShared=*/false), request.bytes);
    uint64_t value = combine(op, old, warp.get(operands[1].getElements()[0])[lane],
                             warp.get(operands.back())[lane]);
    request.write(lane, reinterpret_cast<uint8_t *>(&value), Access::Atomic);
    if (hasResult)
      warp[op.operands[0].getElements()[0]][lane] = old;
  });
  request.count(&Counts::sectorsWritten);
}

uint64_t getWindow(Space space) {
  return space == Space::Shared   ? kSharedWindow
         : space == Space::Const  ? kConstWindow
         : space == Space::Global ? 0
                                  : kLocalWindow;
}

void convertAddress(Warp &warp, const Instruction &op) {
  uint64_t offset = op.words[1] == "to" ? -getWindow(op.space) : getWindow(op.space);
  Warp::Source address = warp.get(op.operands[1]);
  warp.set(op.operands[0], [&](int lane) { return address[lane] + offset; });
}

void testSpace(Warp &warp, const Instruction &op) {
  warp.set(op.operands[0], [&](int lane) {
    uint64_t address = warp.get(op.operands[1])[lane];
    return resolve(Space::Generic, address) == op.space;
  });
}

template <typename Unsigned>
Handler findLoadOrStore(const Instruction &op) {
  return op.words[0] == "st"       ? store<Unsigned>
         : op.types[0].kind == 's' ? load<std::make_signed_t<Unsigned>>
                                   : load<Unsigned>;
}

} // namespace

uint8_t *Group::findGlobal(uint64_t address, uint64_t bytes) const {
  if (auto row = storedRows.upper_bound(address);
      row != storedRows.end() && row->second.start < address + bytes)
    throw Fault("hazard: it accesses global memory that is written at " +
                row->second.op->describe() + ", while that may still be in flight");
  return global.find(address, bytes);
}

uint8_t *findBytes(Warp &warp, int lane, Space space, uint64_t address, uint64_t bytes) {
  const Group &group = warp.group;
  space = resolve(space, address);
  expect(space != Space::Shared, "the address must not be of shared memory");
  if (space == Space::Global)
    return group.findGlobal(address, bytes);
  if (space == Space::Const)
    return const_cast<uint8_t *>(within(group.module.constants, address, bytes));
  if (address >= kKernelParameters)
    return const_cast<uint8_t *>(within(group.parameters, address - kKernelParameters, bytes));
  if (address >= kKernelLocals)
    address += group.module.localBytes - kKernelLocals;
  return within(warp.locals[lane], address, bytes);
}

uint64_t Warp::toShared(Space space, uint64_t address) const {
  expect(resolve(space, address) == Space::Shared, "the address must be of shared memory");
  return address;
}

Handler findAccess(const Instruction &op) {
  static const std::map<std::string, Handler> kHandlers = {
      {"atom", updateAtomically},
      {"red", updateAtomically},
      {"cvta", convertAddress},
      {"isspacep", testSpace},
      {"prefetch", [](Warp &, const Instruction &) {}}};
  if (op.words[0] != "ld" && op.words[0] != "st")
    return findIn(kHandlers, op.words[0]);
  if (op.types.empty() || op.operands.size() < 2 || op.getAccessBytes() > kMaxBytes ||
      op.has("async"))
    return nullptr;
  int bits = op.types[0].bits * op.types[0].count;
  return bits == 8    ? findLoadOrStore<uint8_t>(op)
         : bits == 16 ? findLoadOrStore<uint16_t>(op)
         : bits == 32 ? findLoadOrStore<uint32_t>(op)
         : bits == 64 ? findLoadOrStore<uint64_t>(op)
                      : nullptr;
}

} // namespace simulator
