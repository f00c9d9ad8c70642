// The rule for matrix products and convolutions. It tiles in four levels, which annotations number:
//
//   0  parallel loops over panels and groups of rows
//   1  pieces of the reduction, where a whole panel would not stay in cache
//   2  the register tiles of a group
//   3  the rest of the reduction

#include "passes/rules/contraction.h"
#include "passes/rules/cpu_rules.h"
#include "support/remarks.h"

namespace tir {
using namespace mlir;

namespace {

class ContractionScheduler {
public:
  ContractionScheduler(Schedule &schedule, Contraction view, const TargetDescription &target)
      : schedule(schedule), view(view), block(view.block), target(target),
        lanes(view.getLanes(target)), tile(view.chooseRegisterTile(target)) {}

  void run() {
    DenseMap<Expr, int64_t> asked = honourTileSizes(block);
    tile = {asked.lookup_or(view.row ? view.row : view.column, tile.rows),
            asked.lookup_or(view.column, tile.columns)};
    auto writeLevels = honour(kWriteCacheLevels, block);
    auto readLevels = honour(kReadCacheLevels, block);

    SmallVector<TileLoop> spatial = getSpatialLoops(), reducing = view.getReductionLoops();
    SmallVector<TileLoop> pieces = getReductionPieces(reducing);
    for (auto [axis, size] : asked)
      setInnermostStep(block.getAxis(axis).getReducing() ? reducing : spatial, axis, size);
    bool inGroups =
        !pieces.empty() || readLevels ||
        (writeLevels && llvm::any_of(*writeLevels, [](int64_t level) { return level < 2; }));

    bool packs = !readLevels && !view.getPackedColumns() &&
                 (!view.isPanelContiguous() || countRows() >= 4 * tile.rows);
    bool packsEachPanel = packs && isPanelOutermost() && countPanels() >= kEnoughTasks;
    if (packs && !packsEachPanel)
      pack({});
    if (packsEachPanel) {
      // Each thread packs a panel into its own cache and uses it up, so the rows are not shared.
      size_t numOuter = view.getBatchAxes().size() + 1;
      addLevel(0, tileForThreads(schedule, block, ArrayRef(spatial).take_front(numOuter)));
      pack(levels[0]);
    }
    addLevel(0, tileForThreads(schedule, block, inGroups ? getGroupLoops(spatial) : spatial));
    addLevel(1, tileWhereNeeded(schedule, block, pieces));
    addLevel(2, tileWhereNeeded(schedule, block, spatial));
    addLevel(3, tileReduction(schedule, block, reducing, chooseUnroll()));

    addWriteCaches(writeLevels ? ArrayRef<int64_t>(*writeLevels) : ArrayRef<int64_t>());
    if (readLevels)
      addReadCaches(*readLevels);
    vectorizeIfPossible(schedule, block, view.column, lanes);
  }

private:
  static constexpr int64_t kEnoughTasks = 8;

  double countRows() { return countPoints(block, view.getRowAxes()); }
  double countPanels() {
    return countPoints(block, view.getBatchAxes()) *
           llvm::divideCeil(estimateExtent(block, view.column), tile.columns);
  }
  int64_t getPanelElementBytes() {
    return getElementBytes(view.panel.getBuffer().getType().getElementType());
  }
  double getPanelBytes() {
    return countPoints(block, block.getReducingAxes()) * tile.columns * getPanelElementBytes();
  }

  /// If all panels stay in cache, each row is visited once. Otherwise each panel is.
  bool isPanelOutermost() {
    return getPanelBytes() * countPanels() / countPoints(block, view.getBatchAxes()) >
           target.l2Bytes / 2.0;
  }

  SmallVector<TileLoop> getSpatialLoops() {
    SmallVector<TileLoop> loops;
    for (AxisAttr axis : view.getBatchAxes())
      loops.push_back({axis.getVar(), 1});
    size_t firstRow = loops.size();
    for (AxisAttr axis : view.getRowAxes())
      loops.push_back({axis.getVar(), axis.getVar() == view.row ? tile.rows : 1});
    loops.insert(isPanelOutermost() ? loops.begin() + firstRow : loops.end(),
                 {view.column, tile.columns});
    return loops;
  }

  /// Widens the innermost rows' steps, to groups whose accumulators take half of the first cache.
  SmallVector<TileLoop> getGroupLoops(SmallVector<TileLoop> loops) {
    int64_t bytes = getElementBytes(block.getDestination().getType().getElementType());
    int64_t room = target.l1Bytes / 2 / (tile.columns * bytes);
    SmallVector<AxisAttr> rows = view.getRowAxes();
    for (AxisAttr axis : llvm::reverse(rows)) {
      int64_t step =
          llvm::find_if(loops, [&](TileLoop x) { return x.axis == axis.getVar(); })->size;
      int64_t extent = estimateExtent(block, axis.getVar());
      int64_t size =
          extent <= room ? llvm::alignTo(extent, step) : std::max(room / step * step, step);
      setInnermostStep(loops, axis.getVar(), size);
      room /= std::min(size, extent);
    }
    return loops;
  }

  /// A loop over the outermost reducing axis that leaves pieces of a panel that stay in cache.
  SmallVector<TileLoop> getReductionPieces(ArrayRef<TileLoop> reducing) {
    auto [axis, step] = reducing.front();
    if (getPanelBytes() <= target.l2Bytes / 2.0 || countRows() <= tile.rows)
      return {};
    double bytesPerIndex = getPanelBytes() / estimateExtent(block, axis);
    int64_t steps = std::max<int64_t>(target.l1Bytes / (bytesPerIndex * step), 1);
    return {{axis, step * static_cast<int64_t>(llvm::bit_floor<uint64_t>(steps))}};
  }

  /// Enough multiply-adds that counting the loop costs nothing beside them, also on a core that
  /// shares its decoder with another thread.
  int64_t chooseUnroll() {
    static constexpr int64_t kMultiplyAddsPerIteration = 96;
    int64_t vectors = tile.rows * llvm::divideCeil(tile.columns, lanes);
    return std::min<int64_t>(
        llvm::PowerOf2Ceil(llvm::divideCeil(kMultiplyAddsPerIteration, vectors)), 8);
  }

  /// Each level is known by its innermost loop, or by that of the level before it if it has none.
  void addLevel(size_t level, ArrayRef<ForOp> loops) {
    if (!loops.empty())
      std::fill(levels.begin() + level, levels.end(), loops.back());
  }

  BlockOp cacheOperand(LoadOp load, ForOp loop) {
    auto loads = block.getLoads();
    FailureOr<BlockOp> copy =
        schedule.cacheRead(block, llvm::find(loads, load) - loads.begin(), loop);
    if (failed(copy))
      remarkMissed(block, "caches", "no read cache: {0}", schedule.getRefusal().reason);
    return copy.value_or(BlockOp());
  }

  void pack(ForOp loop) {
    if (view.panel.getBuffer() == view.scalars.getBuffer())
      return;
    if (BlockOp copy = cacheOperand(view.panel, loop)) {
      (void)schedule.changeLayout(copy, view.getPackedLayout(tile.columns));
      scheduleElementwise(schedule, copy, target);
    }
  }

  void addReadCaches(ArrayRef<int64_t> asked) {
    for (ForOp loop : getLoopsOf(asked)) {
      pack(loop);
      if (BlockOp copy = cacheOperand(view.scalars, loop))
        scheduleElementwise(schedule, copy, target);
    }
  }

  void addWriteCaches(ArrayRef<int64_t> asked) {
    // The result is finished in the last loop before the reduction starts, or in one outside it.
    ForOp home =
        levels[1] == levels[0] && !llvm::is_contained(asked, 0) && !llvm::is_contained(asked, 1)
            ? levels[2]
            : levels[0];
    if (home)
      accumulateLocally(schedule, block, home, view.column, lanes);
    for (ForOp loop : getLoopsOf(asked))
      if (loop != home)
        addWriteCache(schedule, block, loop, view.column, lanes);
  }

  /// Outermost first, and each once.
  llvm::SetVector<ForOp> getLoopsOf(ArrayRef<int64_t> asked) {
    llvm::SetVector<ForOp> loops;
    for (auto [level, loop] : llvm::enumerate(levels))
      if (loop && llvm::is_contained(asked, static_cast<int64_t>(level)))
        loops.insert(loop);
    return loops;
  }

  Schedule &schedule;
  Contraction view;
  BlockOp block;
  const TargetDescription &target;
  int64_t lanes;
  RegisterTile tile;
  std::array<ForOp, 4> levels;
};

} // namespace

Objection scheduleContraction(Schedule &schedule, BlockOp block, const TargetDescription &target) {
  for (Contraction &view : Contraction::findAll(block, target)) {
    // Packing pays only if several rows use the panel.
    static constexpr double kRowsWorthPacking = 8;
    if (!view.isPanelContiguous() && countPoints(block, view.getRowAxes()) < kRowsWorthPacking)
      continue;
    if (!scheduleByGroupsOfRows(schedule, block, target))
      ContractionScheduler(schedule, view, target).run();
    return std::nullopt;
  }
  return "it is no sum of products of two loads with a long spatial axis that only one of them "
         "uses";
}

} // namespace tir
