// The instructions that a warp runs together. The layouts are those of the PTX manual, sections
// "Matrix Fragments for mma.m16n8k16 with floating point type", "Matrix Fragments for mma.m16n8k8"
// and "Warp-level matrix load instruction: ldmatrix".

#include <array>
#include <bit>
#include <cstring>

#include "tests/gpu/simulator/machine.h"

namespace simulator {
namespace {

constexpr int kLanes = 32;

void shuffle(std::span<Thread> warp, const Instruction &op) {
  if (!op.has("bfly") || warp[0].get(op.operands[3]) != kLanes - 1 ||
      uint32_t(warp[0].get(op.operands[4])) != UINT32_MAX)
    throw Fault("the simulator has only butterflies of a whole warp");
  std::array<uint64_t, kLanes> values;
  for (int lane = 0; lane < kLanes; ++lane)
    values[lane] = warp[lane ^ warp[lane].get(op.operands[2])].get(op.operands[1]);
  for (int lane = 0; lane < kLanes; ++lane)
    warp[lane].set(op.operands[0], values[lane]);
}

/// Lanes 8m to 8m + 7 point to the rows of matrix m. Each four lanes receive a row, or a column.
void loadMatrices(std::span<Thread> warp, const Instruction &op) {
  const std::vector<Operand> &results = op.operands[0].parts;
  uint16_t matrices[4][8][8];
  for (size_t lane = 0; lane < results.size() * 8; ++lane)
    std::memcpy(matrices[lane / 8][lane % 8],
                warp[lane].find(op.space, warp[lane].get(op.operands[1]), 16), 16);
  for (int lane = 0; lane < kLanes; ++lane) {
    for (size_t m = 0; m < results.size(); ++m) {
      auto at = [&](int i) -> uint32_t {
        int line = lane / 4, place = lane % 4 * 2 + i;
        return op.has("trans") ? matrices[m][place][line] : matrices[m][line][place];
      };
      warp[lane].set(results[m], at(0) | at(1) << 16);
    }
  }
}

void multiply(std::span<Thread> warp, const Instruction &op) {
  Type type = op.types[1];
  bool isTf32 = type.kind == 't';
  if (!op.has(isTf32 ? "m16n8k8" : "m16n8k16") || op.words[4] != "row" || op.words[5] != "col")
    throw Fault("the simulator lacks " + op.text);
  double a[16][16] = {}, b[16][8] = {};
  for (int lane = 0; lane < kLanes; ++lane) {
    int group = lane >> 2, member = lane % 4;
    auto element = [&](const Operand &operand, int i) {
      return toDouble(isTf32 ? warp[lane].get(operand.parts[i])
                             : warp[lane].get(operand.parts[i / 2]) >> (i % 2 * 16),
                      type);
    };
    if (isTf32) {
      for (int i = 0; i < 4; ++i)
        a[i == 0 || i == 2 ? group : group + 8][i < 2 ? member : member + 4] =
            element(op.operands[1], i);
      for (int i = 0; i < 2; ++i)
        b[i == 0 ? member : member + 4][group] = element(op.operands[2], i);
      continue;
    }
    for (int i = 0; i < 8; ++i)
      a[i < 2 || (i >= 4 && i < 6) ? group : group + 8][member * 2 + (i & 1) + (i >= 4 ? 8 : 0)] =
          element(op.operands[1], i);
    for (int i = 0; i < 4; ++i)
      b[member * 2 + (i & 1) + (i >= 2 ? 8 : 0)][group] = element(op.operands[2], i);
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    std::array<float, 4> sums;
    for (int i = 0; i < 4; ++i) {
      int row = (lane >> 2) + (i < 2 ? 0 : 8), column = lane % 4 * 2 + (i & 1);
      double sum = toDouble(warp[lane].get(op.operands[3].parts[i]), {'f', 32});
      for (int k = 0; k < 16; ++k)
        sum += a[row][k] * b[k][column];
      sums[i] = float(sum);
    }
    for (int i = 0; i < 4; ++i)
      warp[lane].set(op.operands[0].parts[i], std::bit_cast<uint32_t>(sums[i]));
  }
}

} // namespace

void runInWarp(std::span<Thread> warp, const Instruction &instruction) {
  const std::string &name = instruction.words[0];
  (name == "shfl" ? shuffle : name == "mma" ? multiply : loadMatrices)(warp, instruction);
}

} // namespace simulator
