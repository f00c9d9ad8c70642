// The rules for blocks that do not reduce, and for whatever no other rule takes.

#include <algorithm>

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include "passes/rules/cpu_rules.h"

namespace tir {
using namespace mlir;

/// The side of the squares in which a block transposes.
static constexpr int64_t kSide = 64;

static SmallVector<TileLoop> getSpatialLoops(BlockOp block) {
  return getLoopsInMemoryOrder(block.getDestination().getType(), block.getIndices(),
                               block.getSpatialAxes());
}

/// A large buffer whose elements lie in order along another axis than `axis`, and that axis.
static std::optional<std::pair<unsigned, Expr>>
findTransposedLoad(BlockOp block, Expr axis, const TargetDescription &target) {
  auto loads = block.getLoads();
  for (auto [position, load] : llvm::enumerate(loads)) {
    BufferType type = load.getBuffer().getType();
    Expr innermost = getInnermostIndex(type, load.getIndices());
    if (innermost && innermost != axis && block.getAxis(innermost) && !type.getLayout() &&
        llvm::is_contained(load.getIndices(), axis) && estimateExtent(block, innermost) >= kSide &&
        estimateExtent(block, axis) >= kSide / 2 &&
        type.getSizeInBytes().getConstant().value_or(INT64_MAX) > target.l1Bytes)
      return std::pair(position, innermost);
  }
  return std::nullopt;
}

/// Goes square by square, and reads each from a copy. Read in place, its rows might all fall into
/// one set of the cache.
static void tileTransposition(Schedule &schedule, BlockOp block, Expr axis,
                              const TargetDescription &target) {
  auto transposed = findTransposedLoad(block, axis, target);
  if (!transposed)
    return;
  SmallVector<TileLoop> loops = getSpatialLoops(block);
  for (auto [word, side] : {std::pair("width", axis), std::pair("height", transposed->second)})
    setInnermostStep(
        loops, side,
        schedule.choose(block, word, kSide, getDoublings(16, 256), estimateExtent(block, side)));
  tileForThreads(schedule, block, loops);
  if (!schedule.chooseWhether(block, "copied", true))
    return;
  if (FailureOr<BlockOp> copy = schedule.cacheRead(block, transposed->first); succeeded(copy))
    scheduleElementwise(schedule, *copy, target);
}

/// Whether the body divides integers or the like, which x86 does for one lane after another.
static bool runsLaneByLane(BlockOp block) {
  return block
      .walk([](Operation *op) -> WalkResult {
        return failure(isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
                           arith::RemFOp, math::IPowIOp>(op));
      })
      .wasInterrupted();
}

/// Writes the destination in order, a few vectors at a time.
Objection scheduleElementwise(Schedule &schedule, BlockOp block, const TargetDescription &target) {
  static constexpr int64_t kVectorsPerStep = 4, kMaxSerialLanes = 8;
  if (!block.getReducingAxes().empty())
    return "it has a reducing axis";
  SmallVector<TileLoop> loops = getSpatialLoops(block);
  auto moving = llvm::make_filter_range(
      llvm::reverse(loops), [&](TileLoop loop) { return estimateExtent(block, loop.axis) > 1; });
  if (moving.empty())
    return "it has a single point";

  Expr axis = moving.begin()->axis;
  int64_t lanes = chooseLanes(schedule, block, getLanes(block, target));
  // Code that goes lane by lane, as the tails of bytes do too, only compiles slower for being long.
  int64_t step = std::min(lanes * kVectorsPerStep, std::max<int64_t>(lanes, target.vectorBytes));
  if (runsLaneByLane(block))
    step = lanes = std::min(lanes, kMaxSerialLanes);
  else
    step = lanes * schedule.choose(block, "vectors", step / lanes, {1, 2, 4, 8},
                                   llvm::divideCeilSigned(estimateExtent(block, axis), lanes));
  setInnermostStep(loops, axis, step);
  DenseMap<Expr, int64_t> asked = honourTileSizes(block);
  for (auto [var, size] : asked)
    setInnermostStep(loops, var, size);
  if (asked.empty())
    tileTransposition(schedule, block, axis, target);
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
