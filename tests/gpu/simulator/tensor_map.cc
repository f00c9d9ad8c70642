// Checks and encodes the arguments of cuTensorMapEncodeTiled.

#include "tests/gpu/simulator/tensor_map.h"

#include "tests/gpu/simulator/ptx.h"

namespace simulator {

TensorMap TensorMap::encode(int type, unsigned rank, uint64_t address, const uint64_t *sizes,
                            const uint64_t *strides, const uint32_t *box, const uint32_t *steps,
                            int interleave, int swizzle, int promotion, int fill) {
  // By CUtensorMapDataType. Those after bf16 change the values that they copy, or pack them.
  constexpr std::array<uint8_t, 10> kBytes = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2};
  constexpr int kFirstFloat = 6;
  expect(unsigned(type) < kBytes.size(), "the simulator lacks this type of tensor map");
  expect(interleave == 0, "the simulator lacks interleaved tensor maps");
  expect(unsigned(swizzle) <= 3, "the swizzle must be none, or of 32, 64 or 128 bytes");
  expect(unsigned(promotion) <= 3, "the L2 promotion is unknown");
  expect(fill == 0 || (fill == 1 && type >= kFirstFloat), "only floats can be filled with NaN");
  expect(rank >= 1 && rank <= kMaxRank, "a tensor map's rank must be from 1 to 5");
  expect(address % 16 == 0, "a tensor's address must be a multiple of 16");
  TensorMap map{.rank = uint8_t(rank),
                .elementBytes = kBytes[type],
                .swizzleBytes = uint8_t(16 << swizzle),
                .fillsWithNan = fill == 1,
                .address = address};
  for (unsigned axis = 0; axis < rank; ++axis) {
    expect(sizes[axis] >= 1 && sizes[axis] <= uint64_t{1} << 32,
           "a tensor's size must be from 1 to 2^32");
    expect(axis == 0 || (strides[axis - 1] % 16 == 0 && strides[axis - 1] < uint64_t{1} << 40),
           "a tensor's stride must be a multiple of 16, and less than 2^40");
    expect(box[axis] >= 1 && box[axis] <= 256, "a box's size must be from 1 to 256");
    expect(steps[axis] >= 1 && steps[axis] <= 8, "an element stride must be from 1 to 8");
    map.sizes[axis] = sizes[axis];
    map.strides[axis] = axis == 0 ? map.elementBytes : strides[axis - 1];
    map.steps[axis] = axis == 0 ? 1 : steps[axis];
    map.box[axis] = (box[axis] + map.steps[axis] - 1) / map.steps[axis];
  }
  unsigned rowBytes = box[0] * map.elementBytes;
  expect(rowBytes % 16 == 0, "a box's rows must be a multiple of 16 bytes");
  expect(swizzle == 0 || rowBytes <= map.swizzleBytes, "a box's rows are longer than the swizzle");
  expect(swizzle == 0 || rowBytes == map.swizzleBytes,
         "the simulator lacks boxes whose rows are shorter than the swizzle");
  return map;
}

} // namespace simulator
