// Runs a reduction and the blocks that spread its result again, as in a softmax or a norm, one row
// at a time, so that the row is read from memory once and nothing between the blocks leaves the
// cache. Between two products, as in attention, it takes a group of rows at a time.

#include <algorithm>

#include "passes/rules/contraction.h"
#include "passes/rules/cpu_rules.h"

namespace tir {
using namespace mlir;

/// The block, and the unscheduled blocks after it that depend on it.
static SmallVector<BlockOp> findChain(BlockOp first) {
  SmallVector<BlockOp> chain = {first};
  Effects effects(first);
  for (Operation *op = first->getNextNode(); op; op = op->getNextNode()) {
    auto block = dyn_cast<BlockOp>(op);
    if (block &&
        llvm::any_of(Effects(block).reads, [&](Value x) { return effects.writes.contains(x); })) {
      chain.push_back(block);
      effects.add(block);
    }
  }
  return chain;
}

static bool isPlain(BlockOp block) {
  return writesAtItsAxes(block) && !block.getVectorAxis() && block->getDiscardableAttrs().empty() &&
         !block.getDestination().getType().getLayout();
}

/// Loops over the leading dimensions that the results of the two blocks share.
static SmallVector<TileLoop> getRowLoops(BlockOp first, BlockOp last) {
  SmallVector<TileLoop> loops;
  for (auto [a, b] : llvm::zip(first.getIndices(), last.getIndices())) {
    if (first.getAxis(a).getRange() != last.getAxis(b).getRange())
      break;
    loops.push_back({b, 1});
  }
  return loops;
}

bool scheduleByRows(Schedule &schedule, BlockOp first, const TargetDescription &target) {
  SmallVector<BlockOp> chain = findChain(first);
  BlockOp last = chain.back();
  auto suits = [&](BlockOp block) {
    return isPlain(block) && Contraction::findAll(block, target).empty() &&
           (block == last || block.getDestination().getDefiningOp<AllocOp>());
  };
  if (last.getCombiner() || !llvm::all_of(chain, suits))
    return false;

  // With few rows, the blocks' own loops have more to share among threads.
  static constexpr double kMinRows = 4;
  SmallVector<TileLoop> rowLoops = getRowLoops(first, last);
  double rows = 1;
  for (TileLoop loop : rowLoops)
    rows *= estimateExtent(last, loop.axis);
  if (rows < kMinRows || rowLoops.size() == last.getAxes().size() ||
      !schedule.chooseWhether(first, "by_rows", true))
    return false;

  SmallVector<ForOp> loops = tileForThreads(schedule, last, rowLoops);
  if (loops.empty())
    return false;
  ForOp row = loops.back();
  for (BlockOp block : llvm::reverse(ArrayRef(chain).drop_back()))
    (void)schedule.computeAt(block, row);
  for (BlockOp block : llvm::to_vector(row.getOps<BlockOp>()))
    if (scheduleReduction(schedule, block, target))
      scheduleElementwise(schedule, block, target);
  if (first->getParentOp() == schedule.getFunction())
    scheduleFallback(schedule, first, target);
  return true;
}

bool scheduleByGroupsOfRows(Schedule &schedule, BlockOp first, const TargetDescription &target) {
  if (first->getParentOp() != schedule.getFunction())
    return false;
  SmallVector<BlockOp> chain = findChain(first);
  auto reduces = [](BlockOp block) { return block.getCombiner().has_value(); };
  BlockOp *end = std::find_if(chain.rbegin(), chain.rend(), reduces).base();
  BlockOp second = end[-1];
  auto spreads = [&](BlockOp x) { return reduces(x) && Contraction::findAll(x, target).empty(); };
  if (spreads(second) || std::none_of(chain.begin(), end, spreads) || !llvm::all_of(chain, isPlain))
    return false;

  // Each group packs the products' panels anew, which this many rows pay for.
  static constexpr int64_t kRows = 96;
  SmallVector<TileLoop> groups = getRowLoops(first, second);
  groups.truncate(std::min(groups.size(), second.getIndices().size() - 1));
  if (groups.empty())
    return false;
  if (groups.size() + 1 == second.getIndices().size())
    groups.back().size = schedule.choose(second, "group", kRows, {24, 32, 48, 64, 128, 192, 256},
                                         estimateExtent(second, groups.back().axis));
  SmallVector<ForOp> loops = tileForThreads(schedule, second, groups);
  if (loops.empty())
    return false;

  ForOp group = loops.back();
  if (BlockOp fill = findFill(second))
    (void)schedule.computeAt(fill, group);
  if (end != chain.end())
    (void)schedule.reverseComputeAt(*end, group);
  for (BlockOp block : llvm::reverse(llvm::make_range(chain.begin(), end - 1)))
    (void)schedule.computeAt(block, group);

  // A product takes its fill and its consumer along, so the reducing blocks go first.
  for (BlockOp block : llvm::to_vector(llvm::make_filter_range(group.getOps<BlockOp>(), reduces)))
    if (scheduleContraction(schedule, block, target))
      scheduleReduction(schedule, block, target);
  for (BlockOp block : llvm::to_vector(group.getOps<BlockOp>()))
    if (!block.getVectorAxis())
      scheduleElementwise(schedule, block, target);
  return first->getParentOp() != schedule.getFunction();
}

} // namespace tir
