// Schedules the blocks that store several elements at each point, as Winograd's transforms do, and
// keeps what passes from one to the next in cache.

#include "ir/tir/size_hints.h"
#include "passes/kernel/guards.h"
#include "passes/rules/cpu/contraction.h"
#include "passes/rules/cpu/cpu_rules.h"

namespace tir {
using namespace mlir;

/// Of the accesses whose layout ends with a block along an axis, the one with the most indices that
/// step over tiles.
static std::optional<Access> findImage(BlockOp block) {
  std::optional<Access> image;
  int64_t most = 0;
  for (const Access &access : block.getAccesses()) {
    LayoutDim innermost = access.buffer.getType().getLayoutDims().back();
    int64_t stepping = llvm::count_if(
        access.indices, [](Expr index) { return !index.isSymbol() && !index.getConstant(); });
    if (stepping > most && innermost.part == LayoutDim::Inner &&
        block.getAxis(access.indices[innermost.dim])) {
      image = access;
      most = stepping;
    }
  }
  return image;
}

/// The guarded reduction whose results the transform takes in place of its own, or null.
static BlockOp findFallback(BlockOp transform) {
  for (LoadOp load : transform.getLoads())
    for (Operation *user : load.getBuffer().getUsers())
      if (auto writer = dyn_cast<BlockOp>(user); writer && Guard::match(writer))
        return writer;
  return {};
}

/// The fallback seldom runs, so it is small code, and its zeros stay in registers.
static void computeFallbackByTile(Schedule &schedule, BlockOp transform, ForOp tile,
                                  int64_t lanes) {
  BlockOp fallback = findFallback(transform);
  if (!fallback || failed(schedule.computeAt(fallback, tile)))
    return;
  BlockOp fill = findFill(fallback);
  SmallVector<TileLoop> terms;
  for (AxisAttr axis : fallback.getReducingAxes())
    terms.push_back({axis.getVar(), 1});
  tileWhereNeeded(schedule, fallback, terms);
  for (BlockOp block : {fill, fallback})
    if (block)
      vectorizeIfPossible(schedule, block, getInnermostIndex(block), lanes);
}

/// Sets the fallback's flags in each iteration of `group`, from inputs that are then in cache.
static void computeFlagsByGroup(Schedule &schedule, BlockOp transform, ForOp group,
                                const TargetDescription &target) {
  BlockOp fallback = findFallback(transform);
  SmallVector<BlockOp> flags =
      fallback ? getWriters(Guard::match(fallback)->flag.getBuffer()) : SmallVector<BlockOp>();
  if (flags.size() != 1 || failed(schedule.computeAt(flags.front(), group)))
    return;
  for (LoadOp load : flags.front().getLoads()) {
    SmallVector<BlockOp> writers = getWriters(load.getBuffer());
    if (!writers.empty() && !group->isAncestor(writers.back()) &&
        succeeded(schedule.computeAt(writers.back(), group)))
      scheduleReduction(schedule, writers.back(), target);
  }
}

bool scheduleTransform(Schedule &schedule, BlockOp block, const TargetDescription &target) {
  std::optional<Access> image = findImage(block);
  if (!image)
    return false;
  BufferType type = image->buffer.getType();
  LayoutDim innermost = type.getLayoutDims().back();
  Expr axis = image->indices[innermost.dim];
  SmallVector<TileLoop> loops = getLoopsInMemoryOrder(type, image->indices, block.getAxes());
  setInnermostStep(loops, axis, innermost.block);

  // The padding is copied for one line of tiles at a time, and each tile is finished at once.
  SmallVector<ForOp> lines = tileForThreads(schedule, block, ArrayRef(loops).drop_back(2));
  SmallVector<ForOp> tiles = tileWhereNeeded(schedule, block, loops);
  if (!image->isWrite && !lines.empty()) {
    BlockOp padding = findPrologue(cast<LoadOp>(image->op));
    if (padding && succeeded(schedule.computeAt(padding, lines.back())))
      scheduleElementwise(schedule, padding, target);
  }
  tiles.insert(tiles.begin(), lines.begin(), lines.end());
  if (image->isWrite && !tiles.empty()) {
    computeFallbackByTile(schedule, block, tiles.back(), innermost.block);
    BlockOp epilogue = findEpilogue(block, tiles.back());
    if (epilogue && succeeded(schedule.reverseComputeAt(epilogue, tiles.back())))
      for (LoadOp load : epilogue.getLoads())
        if (load.getBuffer() == image->buffer && epilogue.getAxis(load.getIndices()[innermost.dim]))
          vectorizeInLoops(schedule, epilogue, load.getIndices()[innermost.dim], innermost.block);
  }
  vectorizeIfPossible(schedule, block, axis, innermost.block);
  return true;
}

/// The transform that alone reads the block's result, or null.
static BlockOp findReadingTransform(BlockOp block) {
  BlockOp reader = findOnlyReader(block);
  bool suits = reader && reader.isTransform() && reader->getBlock() == block->getBlock();
  return suits ? reader : BlockOp();
}

bool scheduleAsFallback(Schedule &schedule, BlockOp block, const TargetDescription &target) {
  BlockOp transform = Guard::match(block) ? findReadingTransform(block) : BlockOp();
  return transform && !transform.getVectorAxis() &&
         scheduleTransform(schedule, transform, target) && block.getVectorAxis();
}

bool scheduleByGroupsOfTiles(Schedule &schedule, BlockOp product, const TargetDescription &target) {
  if (product->getParentOp() != schedule.getFunction())
    return false;
  Contraction view = Contraction::findAll(product, target).front();
  BlockOp input = findPrologue(view.scalars), output = findReadingTransform(product);
  if (!input || !input.isTransform() || !output || output.getAxes().size() != 4)
    return false;

  // Each group reads all the weights, which takes more tiles to pay for if they leave the cache.
  static constexpr int64_t kTilesPerGroup = 12, kTilesPerGroupOutOfCache = 48, kEnoughGroups = 8;
  SmallVector<AxisAttr> axes = output.getAxes();
  Expr batch = axes[0].getVar(), line = axes[1].getVar();
  int64_t weightBytes =
      view.panel.getBuffer().getType().getSizeInBytes().getConstant().value_or(INT64_MAX);
  int64_t allLines = estimateExtent(output, line);
  // The layers that have enough channels for this algorithm mostly have small images.
  static constexpr int64_t kUsualSide = kUsualImageSide / 4;
  Expr across = axes[2].getExtent();
  int64_t lines = llvm::divideCeilSigned(
      weightBytes <= target.l2Bytes ? kTilesPerGroup : kTilesPerGroupOutOfCache,
      std::max<int64_t>(estimateSize(output, across, kUsualSide), 1));
  int64_t groups =
      axes[0].getExtent().getConstant().value_or(1) * llvm::divideCeilSigned(allLines, lines);
  // The tiles of several lines of a dynamic width make a range that is too hard to reason about.
  bool isWhole = groups < kEnoughGroups || (lines > 1 && !across.getConstant());
  lines = schedule.choose(product, "lines", isWhole ? 0 : lines, {0, 1, 2, 3, 4, 6, 8}, allLines);
  if (lines == 0)
    return false;
  SmallVector<ForOp> loops = tileForThreads(schedule, output, {{batch, 1}, {line, lines}});
  if (loops.empty())
    return false;

  scheduleElementwise(schedule, output, target);
  computeFlagsByGroup(schedule, output, loops.back(), target);
  if (failed(schedule.computeAt(product, loops.back())))
    return false;
  if (succeeded(schedule.computeAt(input, loops.back())))
    scheduleElementwise(schedule, input, target);
  return !scheduleContraction(schedule, product, target);
}

} // namespace tir
