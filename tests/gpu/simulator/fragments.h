// How the lanes of a warp hold the matrices of mma and wgmma.
//
// A register holds a tile of 8 rows. Lanes 4r to 4r + 3 have row r, each as many neighbouring
// elements as fit in 32 bits. So for f16, lane 6 has columns 4 and 5 of row 1.

#ifndef TIR_TESTS_GPU_SIMULATOR_FRAGMENTS_H_
#define TIR_TESTS_GPU_SIMULATOR_FRAGMENTS_H_

#include "tests/gpu/simulator/group.h"

namespace simulator {

/// The most elements along K in one instruction.
constexpr int kMaxDepth = 16;
/// A row of A, or a column of B.
using Line = std::array<float, kMaxDepth>;

/// Fills 8 or 16 lines. The registers' tiles run across the lines first, and then along K.
void readFragment(const Warp &warp, const Operand &fragment, Type type, std::span<Line> lines);

/// Sets `result` to a b + `addend`, where a has 16 lines. Without an addend, that is 0. Each sum is
/// rounded once, which is at least as exact as hardware.
void multiplyAdd(Warp &warp, std::span<const Line> a, std::span<const Line> b,
                 const Operand *addend, const Operand &result, Type type);

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_FRAGMENTS_H_
