// Between the bits in a register and the number that they stand for.

#ifndef TIR_TESTS_GPU_SIMULATOR_NUMBERS_H_
#define TIR_TESTS_GPU_SIMULATOR_NUMBERS_H_

#include <bit>
#include <cmath>

#include "tests/gpu/simulator/ptx.h"

namespace simulator {

/// Holds any integer of 64 bits, with or without a sign, and sums of them.
using Wide = __int128;

inline Wide toInteger(uint64_t bits, Type type) {
  int unused = 64 - type.bits;
  return type.kind == 's' ? Wide(int64_t(bits << unused) >> unused)
                          : Wide(bits << unused >> unused);
}

/// For the types of up to 32 bits.
inline float toFloat(uint64_t bits, Type type) {
  if (type.kind != 'f' || type.bits == 32)
    return std::bit_cast<float>(uint32_t(type.kind == 'h'   ? bits << 16
                                         : type.kind == 't' ? bits & ~0x1fff
                                                            : bits));
  uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
  float size =
      exponent == 0
          ? float(fraction) * 0x1p-24F
          : std::bit_cast<float>((exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13);
  return std::bit_cast<float>(std::bit_cast<uint32_t>(size) | uint32_t(bits & 0x8000) << 16);
}

inline double toDouble(uint64_t bits, Type type) {
  return type.bits == 64 ? std::bit_cast<double>(bits) : toFloat(bits, type);
}

/// In a format of 16 bits with so many of fraction.
uint64_t toNarrow(long double value, int fraction);

/// Rounds as the host is set to. TF32 keeps all the bits of an f32.
template <typename Float>
uint64_t toBits(Float value, Type type) {
  if (type.bits == 16)
    return toNarrow(value, type.kind == 'h' ? 7 : 10);
  return type.bits == 64 ? std::bit_cast<uint64_t>(double(value))
                         : std::bit_cast<uint32_t>(float(value));
}

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_NUMBERS_H_
