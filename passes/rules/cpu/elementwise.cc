// The rules for blocks that do not reduce, and for whatever no other rule takes.

#include <algorithm>
#include <utility>

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include "ir/tir/queries.h"
#include "ir/tir/size_hints.h"
#include "passes/rules/cpu/cpu_rules.h"

namespace tir {
using namespace mlir;

/// If its size is dynamic, the stores look at that when they run.
static bool mayBeLargerThanCaches(TypedValue<BufferType> buffer) {
  return Analyzer().getConstantUpperBound(buffer.getType().getSizeInBytes()).value_or(INT64_MAX) >=
         kBytesBeyondCaches;
}

/// Pads the copy's lines, since those of a power of two would all fall into one set of the cache.
static void copyTile(Schedule &schedule, BlockOp block, LoadOp load, int64_t lanes,
                     const TargetDescription &target) {
  FailureOr<BlockOp> copy = schedule.cacheRead(block, getPosition(load));
  if (failed(copy))
    return;
  SmallVector<int64_t> padding(copy->getIndices().size());
  padding.back() = lanes;
  (void)schedule.pad(*copy, padding);
  scheduleElementwise(schedule, *copy, target);
}

/// Goes tile by tile, in squares of one vector each way, which are transposed in registers. Memory
/// is slow to deliver squares, so if the operand is there, each tile fetches the lines of the next.
static void tileTransposition(Schedule &schedule, BlockOp block, Expr axis,
                              Transposition transposed, int64_t lanes,
                              const TargetDescription &target) {
  static constexpr int64_t kSide = 64, kOutOfCacheSide = 256;
  bool isOutOfCache = exceedsCache(transposed.load, target);
  Expr across = transposed.read.getVar();
  SmallVector<TileLoop> loops = getSpatialLoops(block);
  for (auto [word, side] : {std::pair("width", axis), std::pair("height", across)})
    setInnermostStep(loops, side,
                     schedule.choose(block, word, isOutOfCache ? kOutOfCacheSide : kSide,
                                     getDoublings(16, 2048), estimateExtent(block, side)));
  bool fetches = schedule.chooseWhether(block, "prefetch", isOutOfCache);
  if (fetches) {
    auto along =
        llvm::find_if(llvm::reverse(loops), [&](TileLoop loop) { return loop.axis == across; });
    std::rotate(loops.rbegin(), along, std::next(along));
  }
  SmallVector<ForOp> tiles = tileForThreads(schedule, block, loops);
  bool copies = schedule.chooseWhether(block, "copied", false);
  if (copies)
    copyTile(schedule, block, transposed.load, lanes, target);
  tileWhereNeeded(schedule, block, {{across, lanes}, {axis, lanes}});
  if (fetches && !copies && !tiles.empty())
    (void)schedule.prefetch(block, getPosition(transposed.load), tiles.back());
}

/// Whether the body divides integers or the like, which x86 does for one lane after another, or
/// has many loads that clamp an index in each lane.
static bool runsLaneByLane(BlockOp block, Expr axis) {
  static constexpr int64_t kManyGathers = 8;
  auto gathers = [&](LoadOp load) {
    return llvm::any_of(load.getIndices(), [&](Expr index) {
      return index.getKind() == Expr::Kind::Max && index.uses(axis);
    });
  };
  return llvm::count_if(block.getLoads(), gathers) >= kManyGathers ||
         findOp(block, [](Operation *op) {
           return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::RemFOp,
                      math::IPowIOp>(op);
         });
}

/// A result that no cache can hold need not be read before it is written.
static void streamIfLarge(Schedule &schedule, BlockOp block) {
  TypedValue<BufferType> result = block.getDestination();
  if (!block.getCombiner() && isa<BlockArgument>(result) && result.hasOneUse() &&
      mayBeLargerThanCaches(result) && schedule.chooseWhether(block, "streaming", true))
    (void)schedule.stream(block);
}

/// Writes the destination in order, a few vectors at a time.
MatchFailure scheduleElementwise(Schedule &schedule, BlockOp block,
                                 const TargetDescription &target) {
  static constexpr int64_t kVectorsPerStep = 4, kMaxSerialLanes = 8;
  if (!block.getReducingAxes().empty())
    return "it has a reducing axis";
  if (block.isTransform() && scheduleTransform(schedule, block, target))
    return std::nullopt;
  SmallVector<TileLoop> loops = getSpatialLoops(block);
  auto moving = llvm::make_filter_range(
      llvm::reverse(loops), [&](TileLoop loop) { return estimateExtent(block, loop.axis) > 1; });
  if (moving.empty())
    return "it has a single point";

  Expr axis = moving.begin()->axis;
  int64_t lanes = chooseLanes(schedule, block, getLanes(block, target));
  // Code that goes lane by lane, as the tails of bytes do too, only compiles slower for being long.
  int64_t step = std::min(lanes * kVectorsPerStep, std::max<int64_t>(lanes, target.vectorBytes));
  if (runsLaneByLane(block, axis))
    step = lanes = std::min(lanes, kMaxSerialLanes);
  else
    step = lanes * schedule.choose(block, "vectors", step / lanes, {1, 2, 4, 8},
                                   llvm::divideCeilSigned(estimateExtent(block, axis), lanes));
  setInnermostStep(loops, axis, step);
  DenseMap<Expr, int64_t> asked = takeTileSizes(block);
  for (auto [var, size] : asked)
    setInnermostStep(loops, var, size);
  // Both axes of a square must fill most of a vector.
  std::vector<Transposition> transposed = Transposition::findAll(block, axis, lanes / 2 + 1);
  llvm::erase_if(transposed,
                 [&](Transposition x) { return !llvm::is_contained(x.load.getIndices(), axis); });
  if (!transposed.empty() && asked.empty() && !runsLaneByLane(block, axis))
    tileTransposition(schedule, block, axis, transposed.front(), lanes, target);
  else
    tileForThreads(schedule, block, loops);
  streamIfLarge(schedule, block);
  vectorizeIfPossible(schedule, block, axis, lanes);
  return std::nullopt;
}

/// Scalar code, on all threads.
MatchFailure scheduleFallback(Schedule &schedule, BlockOp block, const TargetDescription &) {
  tileForThreads(schedule, block, getSpatialLoops(block));
  return std::nullopt;
}

} // namespace tir
