// The rule that takes any block: each thread runs one point, or one vector of points.

#include "passes/rules/gpu/coalescing.h"
#include "passes/rules/gpu/points.h"
#include "passes/rules/gpu/rules.h"

namespace tir::gpu {
using namespace mlir;

MatchFailure schedulePoints(Schedule &schedule, BlockOp block, const TargetDescription &target) {
  // With few points, more threads are worth more than wider accesses.
  static constexpr int64_t kFewPoints = 4096;
  SmallVector<AxisAttr> axes = getSpatialAxesInMemoryOrder(block);
  Points all(block, axes);
  if (SmallVector<Expr> last = Points::ofLast(block, axes).getVariables(); mayMerge(block, last))
    (void)schedule.reindex(block, last);

  bool isSmall = all.getCount().getConstant().value_or(kFewPoints) < kFewPoints;
  int64_t width = isSmall ? 1 : findCoalescedWidth(block, /*isWhole=*/false);
  Distribution threads = chooseCoalesced(
      block, chooseThreads(llvm::divideCeil(all.estimate(), width), *target.gpu), width);
  SmallVector<TileLoop> tiles;
  for (AxisAttr axis : getSpatialAxesInMemoryOrder(block))
    if (!axis.getExtent().is(1))
      tiles.push_back({axis.getVar(), threads.getSpan(getAxisPosition(block, axis.getVar()))});
  FailureOr<SmallVector<ForOp>> loops =
      tiles.empty() ? SmallVector<ForOp>() : schedule.tile(block, tiles);
  distribute(schedule, block, threads);
  bindGroups(schedule, loops.value_or(SmallVector<ForOp>()));
  return std::nullopt;
}

} // namespace tir::gpu
