// Products of the matrices that a warp holds.

#include "tests/gpu/simulator/fragments.h"

#include "tests/gpu/simulator/numbers.h"

namespace simulator {

void readFragment(const Warp &warp, const Operand &fragment, Type type, std::span<Line> lines) {
  size_t perLane = 32 / type.bits, tilesAcross = lines.size() / 8;
  expect(fragment.parts.size() * 4 * perLane <= kMaxDepth * tilesAcross,
         "a matrix has too many registers");
  for (size_t tile = 0; tile < fragment.parts.size(); ++tile) {
    Warp::Source source = warp.get(fragment.parts[tile]);
    for (int lane = 0; lane < kWarpSize; ++lane)
      for (size_t i = 0; i < perLane; ++i)
        lines[tile % tilesAcross * 8 + lane / 4]
             [(tile / tilesAcross * 4 + lane % 4) * perLane + i] =
                 toFloat(source[lane] >> (i * type.bits), type);
  }
}

void multiplyAdd(Warp &warp, std::span<const Line> a, std::span<const Line> b,
                 const Operand *addend, const Operand &result, Type type) {
  size_t perRegister = 32 / type.bits;
  expect(result.parts.size() * perRegister * 2 == b.size() &&
             (!addend || addend->parts.size() == result.parts.size()),
         "the accumulator has the wrong number of registers");
  // Whatever their type, a lane has two neighbouring sums in each tile of 8 by 8.
  std::vector<Lanes> sums(result.parts.size());
  for (size_t i = 0; i < b.size() / 2; ++i) {
    size_t reg = i / perRegister, shift = i % perRegister * type.bits;
    for (int lane = 0; lane < kWarpSize; ++lane) {
      const Line &row = a[i / 2 % 2 * 8 + lane / 4], &column = b[i / 4 * 8 + lane % 4 * 2 + i % 2];
      double parts[4] = {};
      for (int k = 0; k < kMaxDepth; ++k)
        parts[k % 4] += double(row[k]) * column[k];
      double sum = parts[0] + parts[1] + parts[2] + parts[3];
      if (addend)
        sum += toFloat(warp.get(addend->parts[reg])[lane] >> shift, type);
      sums[reg][lane] |= toBits(sum, type) << shift;
    }
  }
  for (size_t reg = 0; reg < sums.size(); ++reg)
    warp[result.parts[reg]] = sums[reg];
  if (warp.group.counts)
    ++warp.group.counts->matrixInstructions;
}

} // namespace simulator
