// The rule for reductions, and for the blocks that go on with their results row by row, as in a
// softmax or a norm. Each row has some threads of a group: one for a pooling, a warp or more for a
// long sum or a product with a vector.

#include "passes/rules/gpu/chain.h"
#include "passes/rules/gpu/rules.h"

namespace tir::gpu {
using namespace mlir;

namespace {

/// The most elements of a row that one thread keeps in registers.
constexpr int64_t kMaxHeld = 32;
/// So many threads of each core hide the latency of memory.
constexpr int64_t kThreadsPerCore = 1024;

/// How the threads share the work.
struct RowLayout {
  int64_t threads = 1;
  int64_t threadsPerRow = 1;
  /// Whether neighbouring threads have neighbouring rows, rather than share one.
  bool isInterleaved = false;
  /// The elements of a row that a thread takes at once.
  int64_t width = 1;
  /// Split-K: the groups that share a row, each with a partial result.
  int64_t splits = 1;
};

const Points &getSharedPoints(const Link &link) {
  return link.isScalar() ? link.reducing : link.inner;
}

/// Whether the first reduction runs along memory. That of a window does so only in short runs.
bool reducesAlongMemory(const Link &link) {
  LoadOp load = findMainLoad(getLoadsOf(link.getYielded()));
  Expr index = load ? getInnermostIndex(load) : Expr();
  return index && llvm::none_of(link.rowAxes, [&](Expr axis) { return index.uses(axis); });
}

int64_t chooseWidth(const FusedChain &chain) {
  const Link &first = chain.getLinks().front();
  int64_t width = getMaxWidth(findMainLoad(getLoadsOf(first.getYielded())).getType());
  width = findWidth(first.block, first.reducing, first.getYielded(), width);
  for (const Link &link : chain.getLinks())
    if (const Points &points = getSharedPoints(link); !points.getAxes().empty())
      if (!points.isMultipleOf(width) || !isUniform(link.block, points, link.getYielded(), width))
        return 1;
  return width;
}

RowLayout chooseLayout(const FusedChain &chain, const TargetDescription &target) {
  static constexpr int64_t kShortRow = 16, kStepsPerThread = 4, kLongWalk = 128, kMaxSplits = 256;
  const GpuDescription &gpu = *target.gpu;
  const Link &first = chain.getLinks().front();
  int64_t rows = chain.getRows().estimate(), length = first.reducing.estimate();
  int64_t wanted = llvm::divideCeil(gpu.cores * kThreadsPerCore, rows);
  // If the rows are few, a length that is not known is likely to be great.
  if (!first.reducing.getCount().getConstant() && rows < gpu.cores)
    length *= kLongWalk;

  RowLayout layout;
  auto share = [&](int64_t among, int64_t most) {
    layout.threadsPerRow = std::min<int64_t>(llvm::PowerOf2Ceil(std::max<int64_t>(among, 1)), most);
  };
  if (length >= kShortRow && reducesAlongMemory(first)) {
    layout.width = chooseWidth(chain);
    int64_t steps = length / layout.width;
    share(std::max<int64_t>(llvm::divideCeil(steps, kStepsPerThread),
                            std::min(steps, std::max<int64_t>(wanted, 8))),
          gpu.preferredThreads);
  } else if (length > 2 * kShortRow) {
    layout.isInterleaved = true;
    int64_t sideBySide = std::min<int64_t>(llvm::PowerOf2Ceil(rows), gpu.warpSize);
    share(std::min(wanted, length / kStepsPerThread),
          std::max<int64_t>(gpu.preferredThreads / sideBySide, 1));
  }
  layout.threads = chooseThreads(std::min(rows, gpu.preferredThreads) * layout.threadsPerRow, gpu);

  // Split-K costs a launch, and one for each of the later blocks that broadcast the result.
  int64_t walk = length / (layout.threadsPerRow * layout.width);
  bool broadcasts =
      llvm::any_of(chain.getLinks(), [](const Link &link) { return !link.isScalar(); });
  if (layout.threadsPerRow > 1 && walk > (broadcasts ? 8 * kLongWalk : kLongWalk))
    layout.splits = std::clamp<int64_t>(std::min(wanted / layout.threadsPerRow, walk / kShortRow),
                                        1, kMaxSplits);
  return layout;
}

/// The axis that the threads of a row share, or null. It stands for all of the link's if they
/// merge.
Expr mergeSharedAxes(Schedule &schedule, const Link &link, const RowLayout &layout) {
  SmallVector<Expr> axes = getSharedPoints(link).getVariables();
  if (axes.empty() || (layout.threadsPerRow == 1 && layout.width == 1))
    return {};
  if (link.isScalar() ? axes.size() > 1 : mayMerge(link.block, axes))
    (void)schedule.reindex(link.block, axes);
  return axes.back();
}

/// `outer` is the loop of a split reduction, or null.
void scheduleChain(Schedule &schedule, FusedChain chain, const RowLayout &layout,
                   ForOp outer = {}) {
  SmallVector<Expr> rows = chain.getRows().getVariables();
  bool hasLoop = !rows.empty() || llvm::any_of(chain.getLast().getSpatialAxes(),
                                               [](AxisAttr x) { return x.getExtent().is(1); });
  if (!hasLoop || failed(chain.endWithStore(schedule)))
    chain.truncate(1);
  int64_t rowsPerGroup = layout.threads / layout.threadsPerRow;
  chain.mergeRows(schedule, rows);
  auto shared = llvm::map_to_vector(
      chain.getLinks(), [&](const Link &x) { return mergeSharedAxes(schedule, x, layout); });
  SmallVector<ForOp> loops =
      chain.fuse(schedule, rows.empty() ? SmallVector<TileLoop>()
                                        : SmallVector<TileLoop>{{rows.back(), rowsPerGroup}});
  for (auto [link, axis] : llvm::zip(chain.getLinks(), shared)) {
    if (!loops.empty() && !loops.back()->isAncestor(link.block))
      continue;
    SmallVector<ThreadDigit> digits = {
        {axis, layout.threadsPerRow, axis ? layout.width : 1},
        {rows.empty() ? Expr() : chain.getRowAxis(link, rows.back()), rowsPerGroup}};
    if (layout.isInterleaved)
      std::swap(digits[0], digits[1]);
    llvm::erase_if(digits, [](ThreadDigit digit) { return digit.count == 1; });
    (void)schedule.distribute(link.block, digits);
  }
  if (outer)
    loops.insert(loops.begin(), outer);
  bindGroups(schedule, loops);
}

std::optional<FusedChain> fuseRows(BlockOp block) {
  return FusedChain::find(findChain(block), getSpatialAxesInMemoryOrder(block),
                          [](const Link &link) { return link.isScalar() || !link.getCombiner(); });
}

/// Computing an element of a row twice is cheaper than taking it through memory. Returns whether
/// the chain changed.
bool inlineLongRow(Schedule &schedule, const FusedChain &chain, const RowLayout &layout) {
  return llvm::any_of(chain.getLinks(), [&](const Link &link) {
    return !link.isScalar() && chain.isLocal(link) && &link != &chain.getLinks().back() &&
           link.inner.getCount().getConstant().value_or(INT64_MAX) >
               kMaxHeld * layout.threadsPerRow &&
           succeeded(schedule.inlineBlock(link.block));
  });
}

/// Few threads would be left to run a block that broadcasts a short reduction over a long row.
size_t countLinksWorthJoining(const FusedChain &chain) {
  static constexpr int64_t kMaxGrowth = 16;
  ArrayRef<Link> links = chain.getLinks();
  return links
      .take_until([&](const Link &link) {
        return getSharedPoints(link).estimate() > kMaxGrowth * links.front().reducing.estimate();
      })
      .size();
}

/// Fails if the block is no reduction that the rule takes.
FailureOr<std::pair<FusedChain, RowLayout>> planRows(Schedule &schedule, BlockOp block,
                                                     const TargetDescription &target) {
  for (;;) {
    std::optional<FusedChain> chain = fuseRows(block);
    if (!chain)
      return failure();
    chain->truncate(countLinksWorthJoining(*chain));
    chain->keepOneResult();
    RowLayout layout = chooseLayout(*chain, target);
    if (layout.splits > 1 || !inlineLongRow(schedule, *chain, layout))
      return std::pair(*chain, layout);
  }
}

/// The block of partial results, if the reduction could be split.
BlockOp split(Schedule &schedule, const Link &link, const RowLayout &layout) {
  // A part of a length that is not known has so many steps for each thread.
  static constexpr int64_t kStepsOfPart = 32;
  int64_t round = layout.threadsPerRow * layout.width;
  std::optional<int64_t> length = link.reducing.getCount().getConstant();
  int64_t steps = length ? llvm::divideCeilSigned(*length, round * layout.splits) : kStepsOfPart;
  Expr axis = mergeSharedAxes(schedule, link, layout);
  return schedule
      .splitReduction(link.block, axis, std::min(steps, Schedule::kMaxTileSize / round) * round)
      .value_or(BlockOp());
}

} // namespace

void scheduleCombination(Schedule &schedule, BlockOp block, const TargetDescription &target) {
  if (auto plan = planRows(schedule, block, target); succeeded(plan))
    scheduleChain(schedule, plan->first, plan->second);
  else
    schedulePoints(schedule, block, target);
}

MatchFailure scheduleRows(Schedule &schedule, BlockOp block, const TargetDescription &target) {
  if (!block.getCombiner() || !fuseRows(block))
    return "it is no reduction that writes one other buffer at exactly its spatial axes";
  inlinePadding(schedule, block);
  auto plan = planRows(schedule, block, target);
  if (failed(plan))
    return "its sizes are too complex";
  auto &[chain, layout] = *plan;
  if (layout.splits == 1) {
    scheduleChain(schedule, chain, layout);
    return std::nullopt;
  }
  if (BlockOp partial = split(schedule, chain.getLinks().front(), layout)) {
    auto outer = cast<ForOp>(partial->getParentOp());
    if (std::optional<FusedChain> own = fuseRows(partial))
      scheduleChain(schedule, *own, layout, outer);
  }
  scheduleCombination(schedule, block, target);
  return std::nullopt;
}

} // namespace tir::gpu
