// The rules for blocks that do not reduce, and for whatever no other rule takes.

#include "passes/rules/cpu_rules.h"

namespace tir {
using namespace mlir;

static SmallVector<TileLoop> getSpatialLoops(BlockOp block) {
  return getLoopsInMemoryOrder(block.getDestination().getType(), block.getIndices(),
                               block.getSpatialAxes());
}

/// Writes the destination in order, a few vectors at a time.
Objection scheduleElementwise(Schedule &schedule, BlockOp block, const TargetDescription &target) {
  static constexpr int64_t kVectorsPerStep = 4;
  if (!block.getReducingAxes().empty())
    return "it has a reducing axis";
  SmallVector<TileLoop> loops = getSpatialLoops(block);
  auto moving = llvm::make_filter_range(
      llvm::reverse(loops), [&](TileLoop loop) { return estimateExtent(block, loop.axis) > 1; });
  if (moving.empty())
    return "it has a single point";

  Expr axis = moving.begin()->axis;
  int64_t lanes = getLanes(block, target);
  setInnermostStep(loops, axis, lanes * kVectorsPerStep);
  for (auto [var, size] : honourTileSizes(block))
    setInnermostStep(loops, var, size);
  tileForThreads(schedule, block, loops);
  vectorizeIfPossible(schedule, block, axis, lanes);
  return std::nullopt;
}

/// Scalar code, on all threads.
Objection scheduleFallback(Schedule &schedule, BlockOp block, const TargetDescription &) {
  tileForThreads(schedule, block, getSpatialLoops(block));
  return std::nullopt;
}

} // namespace tir
