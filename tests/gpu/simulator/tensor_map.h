// What the simulator keeps in the 128 opaque bytes of a CUtensorMap.

#ifndef TIR_TESTS_GPU_SIMULATOR_TENSOR_MAP_H_
#define TIR_TESTS_GPU_SIMULATOR_TENSOR_MAP_H_

#include <array>
#include <cstdint>

namespace simulator {

struct TensorMap {
  static constexpr uint32_t kSignature = 0x70616d74, kMaxRank = 5, kAlignment = 64;

  /// Takes the arguments of cuTensorMapEncodeTiled, and faults where its manual forbids them.
  static TensorMap encode(int type, unsigned rank, uint64_t address, const uint64_t *sizes,
                          const uint64_t *strides, const uint32_t *box, const uint32_t *steps,
                          int interleave, int swizzle, int promotion, int fill);

  uint32_t signature = kSignature;
  uint8_t rank, elementBytes;
  /// 16 if there is no swizzle.
  uint8_t swizzleBytes;
  bool fillsWithNan;
  uint64_t address;
  /// The first axis is the innermost. Strides are in bytes.
  std::array<uint64_t, kMaxRank> sizes, strides;
  /// How many elements are copied, and how far apart they are.
  std::array<uint16_t, kMaxRank> box, steps;
};

static_assert(sizeof(TensorMap) <= 128);

/// TMA and wgmma both permute the 16-byte pieces in each span of shared memory, by the number of
/// the 128-byte line. With a span of 128, piece 1 of line 3 lies in the place of piece 1 ^ 3 = 2.
inline uint64_t swizzle(uint64_t address, uint64_t spanBytes) {
  return address ^ (address >> 3 & (spanBytes - 16));
}

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_TENSOR_MAP_H_
