// The instructions that compute in one thread's registers. A register may hold anything above the
// bits of its type, so each instruction narrows what it reads.

#include <bit>
#include <cmath>
#include <functional>

#include "tests/gpu/simulator/machine.h"

namespace simulator {
namespace {

/// Holds any integer of 64 bits, with or without a sign, and sums of them.
using Wide = __int128;

bool isFloat(Type type) { return type.kind == 'f' || type.kind == 'h' || type.kind == 't'; }

Wide toInteger(uint64_t bits, Type type) {
  int unused = 64 - type.bits;
  return type.kind == 's' ? Wide(int64_t(bits << unused) >> unused)
                          : Wide(bits << unused >> unused);
}

/// Rounds to nearest even, in a format of 16 bits with so many of fraction.
uint64_t toNarrow(long double value, int fraction) {
  int bias = (1 << (14 - fraction)) - 1, sign = std::signbit(value) << 15;
  uint64_t infinity = 0x7fff >> fraction << fraction;
  if (!std::isfinite(value))
    return std::isnan(value) ? 0x7fff : sign | infinity;
  int exponent = std::max(std::ilogb(value), 1 - bias);
  auto units = uint64_t(std::nearbyint(std::ldexp(std::abs(value), fraction - exponent)));
  return sign | std::min((uint64_t(exponent + bias - 1) << fraction) + units, infinity);
}

uint64_t toBits(long double value, Type type) {
  if (type.bits == 16)
    return toNarrow(value, type.kind == 'h' ? 7 : 10);
  if (type.bits == 64)
    return std::bit_cast<uint64_t>(double(value));
  auto bits = std::bit_cast<uint32_t>(float(value));
  // TF32 rounds ties away from zero.
  return type.kind == 't' && std::isfinite(value) ? (bits + 0x1000) & ~0x1fff : bits;
}

/// Applies `compute` to up to three operands, or to each half of them.
template <auto compute>
void onFloats(Thread &thread, const Instruction &op) {
  Type type = op.types.back();
  uint64_t result = 0;
  for (int half = 0; half < type.count; ++half) {
    double x[3] = {};
    for (size_t i = 1; i < op.operands.size(); ++i)
      x[i - 1] = toDouble(thread.get(op.operands[i]) >> (half * 16), type);
    result |= toBits(compute(x[0], x[1], x[2], op), type) << (half * 16);
  }
  thread.set(op.operands[0], result);
}

template <auto compute>
void onIntegers(Thread &thread, const Instruction &op) {
  Wide x[3] = {};
  for (size_t i = 1; i < op.operands.size() && i < 4; ++i)
    x[i - 1] = toInteger(thread.get(op.operands[i]), op.types[0]);
  thread.set(op.operands[0], compute(x[0], x[1], x[2], op));
}

void multiplyFloats(Thread &thread, const Instruction &op) {
  auto get = [&](int i) { return std::bit_cast<float>(uint32_t(thread.get(op.operands[i]))); };
  thread.set(op.operands[0], std::bit_cast<uint32_t>(std::fma(get(1), get(2), get(3))));
}

void multiplyIntegers(Thread &thread, const Instruction &op) {
  auto get = [&](int i) { return __uint128_t(toInteger(thread.get(op.operands[i]), op.types[0])); };
  __uint128_t product = get(1) * get(2) >> (op.words[1] == "hi" ? op.types[0].bits : 0);
  thread.set(op.operands[0], product + (op.operands.size() > 3 ? thread.get(op.operands[3]) : 0));
}

double takeExtremum(double a, double b, bool isMaximum, const Instruction &op) {
  if (std::isnan(a) || std::isnan(b))
    return op.has("NaN") ? NAN : std::isnan(a) ? b : a;
  return (a < b || (a == b && std::signbit(a))) == isMaximum ? b : a;
}

template <typename T>
bool holds(std::string_view test, T a, T b) {
  test = test.substr(0, 2);
  return test == "eq"                   ? a == b
         : test == "ne"                 ? a != b
         : test == "lt" || test == "lo" ? a < b
         : test == "le" || test == "ls" ? a <= b
         : test == "gt" || test == "hi" ? a > b
                                        : a >= b;
}

void compare(Thread &thread, const Instruction &op) {
  Type type = op.types[0];
  const std::string &test = op.words[1];
  uint64_t a = thread.get(op.operands[1]), b = thread.get(op.operands[2]);
  for (int half = 0; half < type.count; ++half, a >>= 16, b >>= 16) {
    const Operand &result = type.count == 1 ? op.operands[0] : op.operands[0].parts[half];
    if (!isFloat(type))
      thread.set(result, holds(test, toInteger(a, type), toInteger(b, type)));
    else if (double x = toDouble(a, type), y = toDouble(b, type); std::isunordered(x, y))
      thread.set(result, test == "nan" || test.ends_with('u'));
    else
      thread.set(result, test == "num" || (test != "nan" && holds(test, x, y)));
  }
}

uint64_t convertOne(uint64_t bits, const Instruction &op) {
  Type to = op.types[0], from = op.types[1];
  if (!isFloat(from) && !isFloat(to))
    return toInteger(toInteger(bits, from), to);
  long double value =
      isFloat(from) ? toDouble(bits, from) : static_cast<long double>(toInteger(bits, from));
  const std::string &mode = op.words[1];
  if (mode == "rz" || mode == "rm" || mode == "rp" || op.has("sat") || op.has("ftz"))
    throw Fault("the simulator lacks this rounding");
  value = mode == "rni"   ? std::nearbyint(value)
          : mode == "rzi" ? std::trunc(value)
          : mode == "rmi" ? std::floor(value)
          : mode == "rpi" ? std::ceil(value)
                          : value;
  if (isFloat(to))
    return toBits(value, to);
  long double end = std::ldexp(1.0L, to.bits - (to.kind == 's'));
  return std::isnan(value) ? 0 : Wide(std::clamp(value, to.kind == 's' ? -end : 0, end - 1));
}

void convert(Thread &thread, const Instruction &op) {
  uint64_t result = convertOne(thread.get(op.operands[1]), op);
  if (op.types[0].count == 2)
    result = result << 16 | convertOne(thread.get(op.operands[2]), op);
  thread.set(op.operands[0], result);
}

/// Also packs and unpacks.
void move(Thread &thread, const Instruction &op) {
  const std::vector<Operand> &to = op.operands[0].parts, &from = op.operands[1].parts;
  int bits = op.types[0].bits / int(std::max<size_t>({to.size(), from.size(), 1}));
  uint64_t value = thread.get(op.operands[1]);
  for (size_t i = 0; i < from.size(); ++i)
    value |= uint64_t(toInteger(thread.get(from[i]), {'b', bits})) << (i * bits);
  for (size_t i = 0; i < to.size(); ++i)
    thread.set(to[i], value >> (i * bits));
  if (to.empty())
    thread.set(op.operands[0], value);
}

template <bool isLeft>
void shift(Thread &thread, const Instruction &op) {
  Wide value = toInteger(thread.get(op.operands[1]), op.types[0]);
  uint32_t amount = std::min<uint32_t>(thread.get(op.operands[2]), op.types[0].bits);
  thread.set(op.operands[0], isLeft ? __uint128_t(value) << amount : value >> amount);
}

void insertField(Thread &thread, const Instruction &op) {
  auto get = [&](int i) { return thread.get(op.operands[i]); };
  uint64_t mask = ((Wide(1) << uint8_t(get(4))) - 1) << uint8_t(get(3));
  thread.set(op.operands[0], (get(2) & ~mask) | (get(1) << uint8_t(get(3)) & mask));
}

Wide extractField(Wide value, Wide first, Wide length, const Instruction &op) {
  return length == 0 ? 0 : toInteger(value >> uint8_t(first), {op.types[0].kind, uint8_t(length)});
}

Wide permute(Wide a, Wide b, Wide choices, const Instruction &) {
  uint64_t bytes = b << 32 | a, result = 0;
  for (int i = 0; i < 4; ++i, choices >>= 4) {
    auto byte = int8_t(bytes >> (choices & 7) * 8);
    result |= uint64_t(uint8_t(choices & 8 ? byte >> 7 : byte)) << i * 8;
  }
  return result;
}

Wide shiftFunnel(Wide a, Wide b, Wide amount, const Instruction &op) {
  int count = op.has("wrap") ? int(amount & 31) : int(std::min<Wide>(amount, 32));
  return op.has("l") ? (b << 32 | a) << count >> 32 : (b << 32 | a) >> count;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FLOAT(name, value)                                                                         \
  {name,                                                                                           \
   onFloats<[](double a, double b, double c, const Instruction &op) -> double { return value; }>}
#define INTEGER(name, value)                                                                       \
  {name, onIntegers<[](Wide a, Wide b, Wide c, const Instruction &op) -> Wide { return value; }>}
// NOLINTEND(bugprone-macro-parentheses)

const std::map<std::string, Handler> kOnFloats = {
    FLOAT("add", a + b),
    FLOAT("sub", a - b),
    FLOAT("mul", a *b),
    FLOAT("div", a / b),
    FLOAT("fma", std::fma(a, b, c)),
    FLOAT("neg", -a),
    FLOAT("abs", std::abs(a)),
    FLOAT("min", takeExtremum(a, b, false, op)),
    FLOAT("max", takeExtremum(a, b, true, op)),
    FLOAT("rcp", 1 / a),
    FLOAT("sqrt", std::sqrt(a)),
    FLOAT("ex2", std::exp2(a)),
    FLOAT("copysign", std::copysign(b, a)),
};

const std::map<std::string, Handler> kOnIntegers = {
    INTEGER("add", a + b),
    INTEGER("sub", a - b),
    INTEGER("div", b ? a / b : -1),
    INTEGER("rem", b ? a % b : -1),
    INTEGER("neg", -a),
    INTEGER("abs", a < 0 ? -a : a),
    INTEGER("min", std::min(a, b)),
    INTEGER("max", std::max(a, b)),
    INTEGER("and", a &b),
    INTEGER("or", a | b),
    INTEGER("xor", a ^ b),
    INTEGER("not", ~a),
    INTEGER("popc", std::popcount(uint64_t(a))),
    INTEGER("clz", std::countl_zero(uint64_t(a)) - 64 + op.types[0].bits),
    {"bfe", onIntegers<extractField>},
    {"prmt", onIntegers<permute>},
    {"shf", onIntegers<shiftFunnel>},
    {"bfi", insertField},
    {"mul", multiplyIntegers},
    {"mad", multiplyIntegers},
    {"shl", shift<true>},
    {"shr", shift<false>},
};

const std::map<std::string, Handler> kOnAnyType = {
    {"setp", compare},
    {"cvt", convert},
    {"mov", move},
    {"selp", [](Thread &thread, const Instruction &op) {
       thread.set(op.operands[0], thread.get(op.operands[thread.get(op.operands[3]) & 1 ? 1 : 2]));
     }}};

} // namespace

double toDouble(uint64_t bits, Type type) {
  if (type.bits == 64)
    return std::bit_cast<double>(bits);
  if (type.kind != 'f' || type.bits == 32)
    return std::bit_cast<float>(uint32_t(type.kind == 'h'   ? bits << 16
                                         : type.kind == 't' ? bits & ~0x1fff
                                                            : bits));
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent == 31
                    ? (fraction ? NAN : INFINITY)
                    : std::ldexp(exponent ? fraction + 1024 : fraction, std::max(exponent, 1) - 25);
  return bits & 0x8000 ? -size : size;
}

Handler findArithmetic(const Instruction &instruction) {
  if (instruction.text == "fma.rn.f32")
    return multiplyFloats;
  bool takesFloats = !instruction.types.empty() && isFloat(instruction.types.back());
  for (const auto *table : {&kOnAnyType, takesFloats ? &kOnFloats : &kOnIntegers})
    if (auto found = table->find(instruction.words[0]);
        found != table->end() && !instruction.has("cc"))
      return found->second;
  throw Fault("the simulator lacks " + instruction.text);
}

} // namespace simulator
