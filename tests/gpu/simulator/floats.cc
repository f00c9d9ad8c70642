// Arithmetic, comparisons and conversions of floats. What the manual lets hardware approximate is
// rounded correctly here.

#include <cfenv>

#include "tests/gpu/simulator/group.h"
#include "tests/gpu/simulator/numbers.h"

namespace simulator {
namespace {

/// The modifiers that change an operand or a result.
struct Modifiers {
  explicit Modifiers(const Instruction &op) {
    for (std::string_view word : op.words) {
      flushes |= word == "ftz";
      saturates |= word == "sat";
      rectifies |= word == "relu";
      keepsNan |= word == "NaN";
    }
  }

  double read(uint64_t bits, Type type) const { return toDouble(flush(bits, type), type); }

  template <typename Float>
  uint64_t write(Float value, Type type) const {
    if (saturates)
      value = value > 0 ? std::min<Float>(value, 1) : 0;
    return flush(toBits(rectifies && value < 0 ? 0 : value, type), type);
  }

  uint64_t flush(uint64_t bits, Type type) const {
    if (!flushes || type.bits == 64)
      return bits;
    uint64_t exponent = type.bits == 32 ? 0x7f800000 : type.kind == 'h' ? 0x7f80 : 0x7c00;
    return bits & exponent ? bits : bits & uint64_t{1} << (type.bits - 1);
  }

  bool flushes = false, saturates = false, rectifies = false, keepsNan = false;
};

/// Runs the handler with the rounding that the instruction names.
template <Handler handler>
void withRounding(Warp &warp, const Instruction &op) {
  // The compiler cannot move arithmetic out of a call that it does not see through.
  volatile Handler opaque = handler;
  std::fesetround(op.has("rz") ? FE_TOWARDZERO : op.has("rm") ? FE_DOWNWARD : FE_UPWARD);
  opaque(warp, op);
  std::fesetround(FE_TONEAREST);
}

bool isDirected(const Instruction &op) { return op.has("rz") || op.has("rm") || op.has("rp"); }

std::array<Warp::Source, 3> getSources(const Warp &warp, const Instruction &op) {
  auto get = [&](size_t i) { return warp.get(op.operands[std::min(i, op.operands.size() - 1)]); };
  return {get(1), get(2), get(3)};
}

/// Applies `compute` to up to three operands, or to each half of them.
template <auto compute>
void onFloats(Warp &warp, const Instruction &op) {
  Type type = op.types.back();
  Modifiers modifiers(op);
  std::array<Warp::Source, 3> x = getSources(warp, op);
  warp.set(op.operands[0], [&](int lane) {
    uint64_t result = 0;
    for (int shift = 0; shift < type.count * type.bits; shift += type.bits) {
      auto read = [&](int i) { return modifiers.read(x[i][lane] >> shift, type); };
      double value = compute(read(0), read(1), read(2), modifiers.keepsNan);
      result |= modifiers.write(value, type) << shift;
    }
    return result;
  });
}

/// The same, but faster, for f32 with no modifier.
template <auto compute>
void onPlainFloats(Warp &warp, const Instruction &op) {
  std::array<Warp::Source, 3> x = getSources(warp, op);
  warp.set(op.operands[0], [&](int lane) {
    auto read = [&](int i) { return std::bit_cast<float>(uint32_t(x[i][lane])); };
    return std::bit_cast<uint32_t>(float(compute(read(0), read(1), read(2), false)));
  });
}

template <auto compute>
Handler choose(const Instruction &op) {
  Type type = op.types.back();
  if (isDirected(op))
    return withRounding<onFloats<compute>>;
  bool isPlain = type.kind == 'f' && type.bits == 32 && type.count == 1 && !op.has("ftz") &&
                 !op.has("sat") && !op.has("NaN");
  return isPlain ? onPlainFloats<compute> : onFloats<compute>;
}

double takeExtremum(double a, double b, bool isMaximum, bool keepsNan) {
  if (std::isnan(a) || std::isnan(b))
    return keepsNan ? NAN : std::isnan(a) ? b : a;
  return (a < b || (a == b && std::signbit(a))) == isMaximum ? b : a;
}

#define FLOAT(name, value)                                                                         \
  {name, choose<[](auto a, auto b, auto c, bool keepsNan) { return value; }>}

const std::map<std::string, Handler (*)(const Instruction &)> kArithmetic = {
    FLOAT("add", a + b),
    FLOAT("sub", a - b),
    FLOAT("mul", a *b),
    FLOAT("div", a / b),
    FLOAT("fma", std::fma(a, b, c)),
    FLOAT("neg", -a),
    FLOAT("abs", std::abs(a)),
    FLOAT("min", takeExtremum(a, b, false, keepsNan)),
    FLOAT("max", takeExtremum(a, b, true, keepsNan)),
    FLOAT("rcp", 1 / a),
    FLOAT("sqrt", std::sqrt(a)),
    FLOAT("rsqrt", 1 / std::sqrt(double(a))),
    FLOAT("ex2", std::exp2(double(a))),
    FLOAT("lg2", std::log2(double(a))),
    FLOAT("sin", std::sin(double(a))),
    FLOAT("cos", std::cos(double(a))),
    FLOAT("tanh", std::tanh(double(a))),
    FLOAT("copysign", std::copysign(b, a)),
};

/// The outcomes of a comparison, as bits.
enum { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

int getAcceptedOutcomes(std::string_view test) {
  if (test == "num" || test == "nan")
    return test == "nan" ? kUnordered : kLess | kEqual | kGreater;
  int unordered = test.ends_with('u') ? kUnordered : 0;
  test = test.substr(0, 2);
  return unordered | (test == "eq"                   ? kEqual
                      : test == "ne"                 ? kLess | kGreater
                      : test == "lt" || test == "lo" ? kLess
                      : test == "le" || test == "ls" ? kLess | kEqual
                      : test == "gt" || test == "hi" ? kGreater
                                                     : kGreater | kEqual);
}

template <typename T>
int getOutcome(T a, T b) {
  return a < b ? kLess : a == b ? kEqual : a > b ? kGreater : kUnordered;
}

/// Of integers too. A second result is of the upper halves, or else of the opposite test.
void compare(Warp &warp, const Instruction &op) {
  Type type = op.types[0];
  Modifiers modifiers(op);
  std::array<Warp::Source, 3> x = getSources(warp, op);
  std::span<const Operand> results = op.operands[0].getElements();
  char logic = op.operands.size() > 3 ? op.words[2][0] : ' ';
  for (size_t i = 0; i < results.size(); ++i) {
    int accepted = getAcceptedOutcomes(op.words[1]) ^ (i == 1 && type.count == 1 ? 15 : 0);
    int shift = type.count == 2 ? 16 * int(i) : 0;
    warp.set(results[i], [&](int lane) {
      uint64_t a = x[0][lane] >> shift, b = x[1][lane] >> shift;
      bool holds =
          accepted & (type.isFloat() ? getOutcome(modifiers.read(a, type), modifiers.read(b, type))
                                     : getOutcome(toInteger(a, type), toInteger(b, type)));
      bool other = x[2][lane] & 1;
      return logic == ' '   ? holds
             : logic == 'a' ? holds && other
             : logic == 'o' ? holds || other
                            : holds != other;
    });
  }
}

void convert(Warp &warp, const Instruction &op) {
  Type to = op.types[0], from = op.types[1];
  Modifiers modifiers(op);
  // A conversion flushes only f32.
  Modifiers ofSource = modifiers;
  ofSource.flushes &= from.bits == 32;
  modifiers.flushes &= to.bits == 32;
  const std::string &mode = op.words[1];
  char toWhole = mode.size() == 3 && mode[0] == 'r' && mode[2] == 'i' ? mode[1] : ' ';
  bool tiesAway = mode == "rna", truncates = mode == "rz";
  auto convertOne = [&](uint64_t bits) -> uint64_t {
    long double value = from.isFloat() ? ofSource.read(bits, from)
                                       : static_cast<long double>(toInteger(bits, from));
    if (toWhole != ' ')
      value = toWhole == 'n'   ? std::rint(value)
              : toWhole == 'z' ? std::trunc(value)
              : toWhole == 'm' ? std::floor(value)
                               : std::ceil(value);
    if (!to.isFloat()) {
      auto end = static_cast<long double>(Wide(1) << (to.bits - (to.kind == 's')));
      return std::isnan(value) ? 0 : Wide(std::clamp(value, to.kind == 's' ? -end : 0, end - 1));
    }
    uint64_t result = modifiers.write(value, to);
    if (to.kind != 't' || !std::isfinite(value))
      return result;
    return (result + (truncates ? 0 : 0xfff + (tiesAway || result >> 13 & 1))) & ~0x1fff;
  };
  std::array<Warp::Source, 3> x = getSources(warp, op);
  warp.set(op.operands[0], [&](int lane) {
    uint64_t result = convertOne(x[0][lane]);
    return to.count == 2 ? result << 16 | convertOne(x[1][lane]) : result;
  });
}

} // namespace

uint64_t toNarrow(long double value, int fraction) {
  int bias = (1 << (14 - fraction)) - 1, sign = std::signbit(value) << 15;
  uint64_t infinity = 0x7fff >> fraction << fraction;
  if (!std::isfinite(value))
    return std::isnan(value) ? 0x7fff : sign | infinity;
  int exponent = std::max(std::ilogb(value), 1 - bias);
  auto units = uint64_t(std::abs(std::rint(std::ldexp(value, fraction - exponent))));
  uint64_t size = (uint64_t(exponent + bias - 1) << fraction) + units;
  if (size < infinity)
    return sign | size;
  int mode = std::fegetround();
  return sign | (infinity - (mode != FE_TONEAREST && mode != (sign ? FE_DOWNWARD : FE_UPWARD)));
}

Handler findFloatArithmetic(const Instruction &op) {
  if (op.words[0] == "setp")
    return compare;
  if (std::ranges::none_of(op.types, &Type::isFloat) || op.has("satfinite") || op.has("xorsign"))
    return nullptr;
  if (op.words[0] == "cvt")
    return op.types.size() != 2 ? nullptr : isDirected(op) ? withRounding<convert> : convert;
  auto found = kArithmetic.find(op.words[0]);
  bool isExtremumOfThree = op.operands.size() > 3 && op.words[0] != "fma";
  return found == kArithmetic.end() || isExtremumOfThree ? nullptr : found->second(op);
}

} // namespace simulator
