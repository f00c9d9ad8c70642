// Arithmetic on integers, and moves of bits of any type.

#include "tests/gpu/simulator/group.h"
#include "tests/gpu/simulator/numbers.h"

namespace simulator {
namespace {

/// An instruction's operands in one lane. `T` is int64_t or uint64_t.
template <typename T>
struct Inputs {
  uint64_t raw(int i) const { return sources[i][lane]; }
  /// Narrowed to the instruction's type.
  T operator[](int i) const { return T(raw(i) << (64 - bits)) >> (64 - bits); }
  uint32_t getShift() const { return std::min<uint32_t>(raw(1), bits); }

  const std::array<Warp::Source, 4> &sources;
  int lane, bits;
};

template <auto compute, typename T>
void onIntegers(Warp &warp, const Instruction &op) {
  auto get = [&](size_t i) { return warp.get(op.operands[std::min(i, op.operands.size() - 1)]); };
  std::array<Warp::Source, 4> sources = {get(1), get(2), get(3), get(4)};
  int bits = op.types[0].bits;
  warp.set(op.operands[0], [&](int lane) { return compute(Inputs<T>{sources, lane, bits}); });
}

template <auto compute>
Handler choose(const Instruction &op) {
  return op.types[0].kind == 's' ? onIntegers<compute, int64_t> : onIntegers<compute, uint64_t>;
}

uint64_t multiplyHigh(auto x) { return __uint128_t(x[0]) * __uint128_t(x[1]) >> x.bits; }

uint64_t makeMask(uint32_t first, uint32_t length) {
  return first >= 64 ? 0 : uint64_t((Wide(1) << std::min(length, 64U)) - 1) << first;
}

uint64_t insertField(auto x) {
  uint64_t mask = makeMask(uint8_t(x.raw(2)), uint8_t(x.raw(3)));
  return (x.raw(1) & ~mask) | (x.raw(0) << (x.raw(2) & 63) & mask);
}

template <typename T>
uint64_t extractField(Inputs<T> x) {
  int first = std::min<int>(uint8_t(x.raw(1)), 64),
      unused = 64 - std::min<int>(uint8_t(x.raw(2)), 64);
  return unused == 64 ? 0 : T(uint64_t(Wide(x[0]) >> first) << unused) >> unused;
}

/// The highest bit that differs from the sign, or -1.
int findHighestBit(auto x) {
  return int(std::bit_width(uint64_t(Wide(x[0]) < 0 ? ~x[0] : x[0]))) - 1;
}

uint64_t join(auto x) { return x.raw(1) << 32 | uint32_t(x.raw(0)); }

uint64_t permute(auto x) {
  uint64_t result = 0;
  for (uint64_t i = 0, choices = x.raw(2); i < 4; ++i, choices >>= 4) {
    auto byte = int8_t(join(x) >> (choices & 7) * 8);
    result |= uint64_t(uint8_t(choices & 8 ? byte >> 7 : byte)) << i * 8;
  }
  return result;
}

uint64_t lookUpBits(auto x) {
  uint64_t result = 0;
  for (int row = 0; row < 8; ++row)
    if (x.raw(3) >> row & 1)
      result |= (row & 4 ? x.raw(0) : ~x.raw(0)) & (row & 2 ? x.raw(1) : ~x.raw(1)) &
                (row & 1 ? x.raw(2) : ~x.raw(2));
  return result;
}

uint32_t clampTo32(uint32_t amount) { return std::min(amount, 32U); }

#define INTEGER(name, value) {name, choose<[](auto x) -> uint64_t { return value; }>}

/// By the opcode with all modifiers but the type.
const std::map<std::string, Handler (*)(const Instruction &)> kArithmetic = {
    INTEGER("add", x.raw(0) + x.raw(1)),
    INTEGER("sub", x.raw(0) - x.raw(1)),
    INTEGER("mul.lo", x.raw(0) * x.raw(1)),
    INTEGER("mad.lo", x.raw(0) * x.raw(1) + x.raw(2)),
    INTEGER("mul.wide", x[0] * x[1]),
    INTEGER("mad.wide", x[0] * x[1] + x.raw(2)),
    INTEGER("mul.hi", multiplyHigh(x)),
    INTEGER("mad.hi", multiplyHigh(x) + x.raw(2)),
    INTEGER("div", x[1] ? Wide(x[0]) / x[1] : -1),
    INTEGER("rem", x[1] ? Wide(x[0]) % x[1] : -1),
    INTEGER("neg", -x.raw(0)),
    INTEGER("abs", Wide(x[0]) < 0 ? -x.raw(0) : x.raw(0)),
    INTEGER("min", std::min(x[0], x[1])),
    INTEGER("max", std::max(x[0], x[1])),
    INTEGER("min.relu", std::max<Wide>(std::min(x[0], x[1]), 0)),
    INTEGER("max.relu", std::max<Wide>(std::max(x[0], x[1]), 0)),
    INTEGER("and", x.raw(0) & x.raw(1)),
    INTEGER("or", x.raw(0) | x.raw(1)),
    INTEGER("xor", x.raw(0) ^ x.raw(1)),
    INTEGER("not", ~x.raw(0)),
    INTEGER("lop3", lookUpBits(x)),
    INTEGER("shl", __uint128_t(x.raw(0)) << x.getShift()),
    INTEGER("shr", Wide(x[0]) >> x.getShift()),
    INTEGER("shf.l.wrap", join(x) << (x.raw(2) & 31) >> 32),
    INTEGER("shf.l.clamp", join(x) << clampTo32(x.raw(2)) >> 32),
    INTEGER("shf.r.wrap", join(x) >> (x.raw(2) & 31)),
    INTEGER("shf.r.clamp", join(x) >> clampTo32(x.raw(2))),
    INTEGER("popc", std::popcount(uint64_t(x[0]))),
    INTEGER("clz", std::countl_zero(uint64_t(x[0])) - 64 + x.bits),
    INTEGER("brev", __builtin_bitreverse64(x.raw(0)) >> (64 - x.bits)),
    INTEGER("bfind", findHighestBit(x)),
    INTEGER("bfind.shiftamt", findHighestBit(x) < 0 ? -1 : x.bits - 1 - findHighestBit(x)),
    INTEGER("bmsk.clamp", makeMask(x.raw(0), x.raw(1))),
    INTEGER("bfe", extractField(x)),
    INTEGER("bfi", insertField(x)),
    INTEGER("prmt", permute(x)),
};

/// For a type such as s16x2, which only sums and extrema have.
void onHalves(Warp &warp, const Instruction &op) {
  const std::string &name = op.words[0];
  warp.set(op.operands[0], [&](int lane) {
    uint64_t result = 0;
    for (int shift : {0, 16}) {
      Wide a = toInteger(warp.get(op.operands[1])[lane] >> shift, op.types[0]);
      Wide b = toInteger(warp.get(op.operands[2])[lane] >> shift, op.types[0]);
      Wide value = name == "add" ? a + b : name == "min" ? std::min(a, b) : std::max(a, b);
      result |= uint64_t(uint16_t(value < 0 && op.has("relu") ? 0 : value)) << shift;
    }
    return result;
  });
}

void convert(Warp &warp, const Instruction &op) {
  Type to = op.types[0], from = op.types[1];
  Warp::Source source = warp.get(op.operands[1]);
  Wide end = Wide(1) << (to.bits - (to.kind == 's')), start = to.kind == 's' ? -end : 0;
  bool saturates = op.words[1] == "sat";
  warp.set(op.operands[0], [&](int lane) {
    Wide value = toInteger(source[lane], from);
    return saturates ? std::clamp(value, start, end - 1) : toInteger(value, to);
  });
}

/// Also packs and unpacks.
void move(Warp &warp, const Instruction &op) {
  std::span<const Operand> to = op.operands[0].getElements(), from = op.operands[1].getElements();
  size_t bits = op.types[0].bits / std::max(to.size(), from.size());
  Lanes values = {};
  for (size_t i = 0; i < from.size(); ++i) {
    Warp::Source part = warp.get(from[i]);
    uint64_t mask = from.size() > 1 ? makeMask(0, bits) : UINT64_MAX;
    for (int lane = 0; lane < kWarpSize; ++lane)
      values[lane] |= (part[lane] & mask) << (i * bits);
  }
  for (size_t i = 0; i < to.size(); ++i)
    warp.set(to[i], [&](int lane) { return values[lane] >> (i * bits); });
}

} // namespace

Handler findIntegerArithmetic(const Instruction &op) {
  const std::string &name = op.words[0];
  if (op.types.empty())
    return nullptr;
  if (name == "mov")
    return move;
  if (name == "selp")
    return choose<[](auto x) { return x.raw(2) & 1 ? x.raw(0) : x.raw(1); }>(op);
  if (std::ranges::any_of(op.types, &Type::isFloat))
    return nullptr;
  if (name == "cvt")
    return op.types.size() == 2 && !op.has("pack") ? convert : nullptr;
  if (op.types[0].count == 2)
    return name == "add" || name == "min" || name == "max" ? onHalves : nullptr;
  std::string key = op.text.substr(0, op.text.rfind('.'));
  auto found = kArithmetic.find(key);
  return found == kArithmetic.end() ? nullptr : found->second(op);
}

} // namespace simulator
