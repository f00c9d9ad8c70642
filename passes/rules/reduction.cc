// The rule for sums, maxima, pooling and products that have nothing to reuse. Vectors run along
// whichever axis is contiguous in the largest operand.

#include "llvm/ADT/SmallVectorExtras.h"

#include "passes/rules/cpu_rules.h"

namespace tir {
using namespace mlir;

/// Accumulators that do not wait for each other, which hides the latency of the combiner.
static constexpr int64_t kAccumulators = 4;

/// The load that sweeps the most memory.
static LoadOp findMainLoad(BlockOp block) {
  auto loads = block.getLoads();
  return *llvm::max_element(
      loads, [](LoadOp a, LoadOp b) { return countPointsRead(a) < countPointsRead(b); });
}

/// The axis that moves fastest through the load's memory, if it fills enough of a vector; or else
/// the one that does so in the destination.
static AxisAttr chooseVectorAxis(BlockOp block, LoadOp load, int64_t lanes) {
  Expr read = getInnermostIndex(load.getBuffer().getType(), load.getIndices());
  for (AxisAttr axis : block.getAxes())
    if (read && read.uses(axis.getVar()) && estimateExtent(block, axis.getVar()) * 2 > lanes)
      return axis;
  Expr written = getInnermostIndex(block.getDestination().getType(), block.getIndices());
  return written ? block.getAxis(written) : AxisAttr();
}

/// The unscheduled block that pads what the load alone reads, or null.
static BlockOp findPadding(LoadOp load) {
  SmallVector<BlockOp> writers = getWriters(load.getBuffer());
  if (writers.size() != 1 || load.getBuffer().getNumUses() != 2)
    return {};
  BlockOp writer = writers.front();
  bool pads = isa<FuncOp>(writer->getParentOp()) && !writer.getVectorAxis() &&
              writer->getDiscardableAttrs().empty() && writer.getLoads().size() == 1 &&
              writer.getYielded().front().getDefiningOp<IfOp>();
  return pads ? writer : BlockOp();
}

/// Slides a window over each block of channels: several positions at a time, which share the
/// weights, from a padded copy of just that block. Returns the spatial loops.
static SmallVector<ForOp> tileWindows(Schedule &schedule, BlockOp block, LoadOp load,
                                      MutableArrayRef<TileLoop> spatial,
                                      const TargetDescription &target) {
  static constexpr int64_t kPositions = 8;
  SmallVector<Expr> indices = getMovingIndices(load);
  auto slides = [&](TileLoop loop) { return !llvm::is_contained(indices, loop.axis); };
  auto sliding = llvm::make_filter_range(llvm::reverse(spatial), slides);
  if (!sliding.empty() && sliding.begin()->size == 1) {
    int64_t extent = estimateExtent(block, sliding.begin()->axis);
    sliding.begin()->size = llvm::divideCeil(extent, llvm::divideCeil(extent, kPositions));
  }

  BlockOp padding = findPadding(load);
  SmallVector<ForOp> loops;
  if (padding)
    loops = tileForThreads(schedule, block, spatial.take_until(slides));
  if (!loops.empty() && succeeded(schedule.computeAt(padding, loops.back())))
    scheduleElementwise(schedule, padding, target);
  llvm::append_range(loops, tileForThreads(schedule, block, spatial));
  return loops;
}

Objection scheduleReduction(Schedule &schedule, BlockOp block, const TargetDescription &target) {
  if (block.getReducingAxes().empty() || block.getLoads().empty())
    return "it reduces no buffer";
  if (!writesAtItsAxes(block))
    return "it does not write one buffer at exactly its spatial axes";
  if (block->getParentOp() == schedule.getFunction() && scheduleByRows(schedule, block, target))
    return std::nullopt;
  LoadOp load = findMainLoad(block);
  int64_t lanes = getLanes(block, target);
  AxisAttr vectorAxis = chooseVectorAxis(block, load, lanes);
  if (!vectorAxis)
    return "no axis is long enough for a vector";

  Expr axis = vectorAxis.getVar();
  SmallVector<TileLoop> spatial = getLoopsInMemoryOrder(block.getDestination().getType(),
                                                        block.getIndices(), block.getSpatialAxes());
  SmallVector<TileLoop> reducing =
      getLoopsInMemoryOrder(load.getBuffer().getType(), load.getIndices(), block.getReducingAxes());
  // The blocks of a layout may be too far apart for one tile to span several.
  bool isBlocked = llvm::any_of(load.getBuffer().getType().getLayoutDims(), [&](LayoutDim dim) {
    return dim.part == LayoutDim::Inner && getMovingIndices(load)[dim.dim] == axis;
  });
  if (isBlocked && !vectorAxis.getReducing() &&
      llvm::count_if(spatial, [&](TileLoop loop) { return loop.axis == axis; }) == 1)
    setInnermostStep(spatial, axis, lanes);
  else
    setInnermostStep(vectorAxis.getReducing() ? reducing : spatial, axis, lanes * kAccumulators);
  for (auto [var, size] : honourTileSizes(block))
    setInnermostStep(block.getAxis(var).getReducing() ? reducing : spatial, var, size);

  SmallVector<ForOp> outer = isBlocked && !vectorAxis.getReducing()
                                 ? tileWindows(schedule, block, load, spatial, target)
                                 : tileForThreads(schedule, block, spatial);
  tileReduction(schedule, block, reducing, /*unroll=*/isBlocked ? 3 : 1);
  if (!outer.empty())
    accumulateLocally(schedule, block, outer.back(), vectorAxis.getReducing() ? Expr() : axis,
                      lanes);
  vectorizeIfPossible(schedule, block, axis, lanes);
  return std::nullopt;
}

} // namespace tir
