// The tile of a product that a group computes, and the steps that products and attention share.

#ifndef TIR_PASSES_RULES_GPU_TILING_H_
#define TIR_PASSES_RULES_GPU_TILING_H_

#include "passes/rules/gpu/gemm.h"
#include "passes/schedule/schedule.h"

namespace tir::gpu {

/// What multiplies the tiles.
enum class Unit {
  /// Each thread, with factors that it has loaded for itself.
  Threads,
  /// Each thread, with factors in shared memory.
  SharedFma,
  Mma,
  Wgmma,
};

struct Tiling {
  Unit unit;
  int64_t rows, columns, k;
  /// How many threads, warps or warp groups share the rows, and the columns.
  int64_t down, across;
  int64_t stages = 1;
  /// Split-K: the groups that share a tile of the result, each with a part of K.
  int64_t splits = 1;

  int64_t getThreads() const;
  /// Of the two factors, in all stages.
  int64_t getSharedBytes(mlir::Type elementType) const;
};

/// The best that the target has for the factors.
Unit chooseUnit(const Gemm &product, const GpuDescription &gpu);

/// Caches a factor of a block whose box is one tile, where the unit wants it. `isAcross` says that
/// neighbouring threads read neighbouring columns of it.
void cacheTile(Schedule &schedule, const Factor &factor, Unit unit, bool isAcross);
/// Distributes a product, or with `isProduct` false, a block that takes its result. `isLeftKMajor`
/// says how the left factor lies in shared memory.
void distributeTile(Schedule &schedule, BlockOp block, Expr row, Expr column, const Tiling &tiling,
                    bool isProduct, bool isLeftKMajor = true);

} // namespace tir::gpu

#endif // TIR_PASSES_RULES_GPU_TILING_H_
