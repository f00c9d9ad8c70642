// The rule for matrix products and convolutions. It tiles in four levels, which annotations number:
//
//   0  parallel loops over panels and groups of rows
//   1  blocks of K, where a whole panel would not stay in cache
//   2  the register tiles of a group
//   3  the rest of the reduction

#include "ir/tir/scope.h"
#include "passes/kernel/free_arguments.h"
#include "passes/rules/cpu/contraction.h"
#include "passes/rules/cpu/cpu_rules.h"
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
    DenseMap<Expr, int64_t> asked = takeTileSizes(block);
    if (asked.empty())
      chooseTile();
    tile = {asked.lookup_or(view.row ? view.row : view.column, tile.rows),
            asked.lookup_or(view.column, tile.columns), asked.empty() ? tile.lines : 1};
    Levels writeLevels = chooseLevels(kWriteCacheLevels, "write_cache", {0, 2});
    Levels readLevels = chooseLevels(kReadCacheLevels, "read_cache", {0, 1});
    // If all panels stay in cache, each row is visited once. Otherwise each panel is.
    isPanelOutermost = getPanelBytes() * countPanels() / countPoints(block, view.getBatchAxes()) >
                       target.l2Bytes / 2.0;
    if (view.row)
      isPanelOutermost = schedule.chooseWhether(block, "panels_first", isPanelOutermost);
    isPanelOutsideLines = !isPanelOutermost && view.line &&
                          schedule.chooseWhether(block, "panels_before_lines", isResultWidening());

    SmallVector<TileLoop> spatial = getSpatialLoops(), reducing = view.getReductionLoops(target);
    SmallVector<TileLoop> blocking = getKBlockLoops(reducing);
    for (auto [axis, size] : asked)
      setInnermostStep(block.getAxis(axis).getReducing() ? reducing : spatial, axis, size);
    bool inGroups =
        !blocking.empty() || readLevels ||
        (writeLevels && llvm::any_of(*writeLevels, [](int64_t level) { return level < 2; }));

    Packing packing = readLevels ? Packing::None : choosePacking();
    if (packing == Packing::Whole)
      pack({});
    if (packing == Packing::EachPanel) {
      // Each thread packs a panel into its own cache and uses it up, so the rows are not shared.
      size_t numOuter = view.getBatchAxes().size() + 1;
      addLevel(0, tileForThreads(schedule, block, ArrayRef(spatial).take_front(numOuter)));
      pack(levels[0]);
    }
    if (!isPanelOutermost && !isPanelOutsideLines)
      computeScalarsByLine(spatial);
    addLevel(0, tileForThreads(schedule, block, inGroups ? getGroupLoops(spatial) : spatial));
    addLevel(1, tileWhereNeeded(schedule, block, blocking));
    addLevel(2, tileWhereNeeded(schedule, block, spatial));
    addLevel(3, tileReduction(schedule, block, reducing, chooseUnroll(reducing.back().axis)));

    addWriteCaches(writeLevels ? ArrayRef<int64_t>(*writeLevels) : ArrayRef<int64_t>());
    if (readLevels)
      addReadCaches(*readLevels);
    prefetchNextPanel();
    vectorizeIfPossible(schedule, block, view.column, lanes);
  }

private:
  static constexpr int64_t kEnoughTasks = 8;
  /// Packing an operand that stays in cache only aligns its vectors.
  static constexpr int64_t kRowsWorthAligning = 256;

  using Levels = std::optional<SmallVector<int64_t>>;
  enum Packing : int64_t { None, Whole, EachPanel };

  void chooseTile() {
    static constexpr int64_t kMaxRows = 16, kMaxVectors = 8;
    int64_t usualVectors = llvm::divideCeilSigned(tile.columns, lanes);
    lanes = chooseLanes(schedule, block, lanes);
    int64_t allVectors = llvm::divideCeilSigned(estimateExtent(block, view.column), lanes);
    int64_t registers = target.vectorRegisters - 1;
    std::vector<int64_t> widths;
    for (int64_t vectors = 1;
         vectors <= std::min(allVectors, view.row ? kMaxVectors : registers / 2); ++vectors)
      if (view.getGroupSize() % (vectors * lanes) == 0 &&
          view.getPackedColumns().value_or(0) % (vectors * lanes) == 0)
        widths.push_back(vectors);
    int64_t vectors = schedule.choose(block, "vectors", usualVectors, widths, allVectors);
    tile.columns = vectors * lanes;

    // As many as leave registers for the panel's vectors, or one more, which reloads those.
    int64_t allRows = view.row ? estimateExtent(block, view.row) : 1;
    int64_t most = std::min({allRows, kMaxRows, std::max<int64_t>(registers / vectors, 1)});
    auto heights = llvm::seq_inclusive<int64_t>(1, most);
    tile.rows = schedule.choose(block, "rows",
                                vectors == usualVectors ? tile.rows : std::min(tile.rows, most),
                                {heights.begin(), heights.end()}, allRows);
    if (tile.rows < allRows || tile.lines * tile.rows * vectors > registers)
      tile.lines = 1;
  }

  /// What the annotation says, or else at most one level.
  Levels chooseLevels(const Annotation<annotation::List<annotation::Int>> &key, StringRef word,
                      std::vector<int64_t> options) {
    if (auto asked = takeAnnotation(key, block))
      return SmallVector<int64_t>(asked->begin(), asked->end());
    int64_t level = schedule.choose(block, word, -1, std::move(options));
    return level < 0 ? Levels() : SmallVector<int64_t>{level};
  }

  /// An argument that is free is packed once and for all, by `tir-lift-packing`.
  Packing choosePacking() {
    if (view.getPackedColumns())
      return None;
    Packing usual = isPanelOutermost && countPanels() >= kEnoughTasks ? EachPanel : Whole;
    if (isLayoutFree(view.panel.getBuffer()))
      usual = Whole;
    else if (view.isPanelContiguous() &&
             countRows() < (isPanelOutermost ? 4 * tile.rows : kRowsWorthAligning))
      usual = None;
    return Packing(schedule.choose(
        block, "packing", usual,
        {view.isPanelContiguous() ? None : Whole, Whole, isPanelOutermost ? EachPanel : Whole}));
  }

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

  /// Whether an image that stays in cache becomes one that does not. Its blocks of channels are
  /// then better written one after another than all side by side.
  bool isResultWidening() {
    double pixelBytes = double(estimateExtent(block, view.line)) * estimateExtent(block, view.row) *
                        getElementBytes(block.getDestination().getType().getElementType());
    return block.getDestination().getType().getLayout() && view.getBatchAxes().empty() &&
           pixelBytes * estimateExtent(block, block.getReducingAxes().front().getVar()) <=
               target.l2Bytes &&
           pixelBytes * estimateExtent(block, view.column) > target.l2Bytes;
  }

  /// Whether a large operand passes through once, as it lies. It is then read a few long stretches
  /// at a time, since memory is slow to deliver a narrow panel.
  bool isStreamed() {
    static constexpr double kCachesOfOperand = 16;
    return !view.getPackedColumns() && view.isPanelContiguous() && countRows() <= tile.rows &&
           !isLayoutFree(view.panel.getBuffer()) &&
           getPanelBytes() * countPanels() / countPoints(block, view.getBatchAxes()) >
               kCachesOfOperand * target.l2Bytes;
  }

  SmallVector<TileLoop> getSpatialLoops() {
    SmallVector<TileLoop> loops;
    for (AxisAttr axis : view.getBatchAxes())
      loops.push_back({axis.getVar(), 1});
    size_t firstRow = loops.size();
    for (AxisAttr axis : view.getRowAxes())
      loops.push_back({axis.getVar(), 1});
    setInnermostStep(loops, view.row, tile.rows);
    setInnermostStep(loops, view.line, tile.lines);
    auto *line = llvm::find_if(loops, [&](TileLoop loop) { return loop.axis == view.line; });
    loops.insert(isPanelOutermost      ? loops.begin() + firstRow
                 : isPanelOutsideLines ? line
                                       : loops.end(),
                 {view.column, tile.columns});
    return loops;
  }

  /// Widens the innermost rows' steps, to groups whose accumulators take half of the first cache.
  SmallVector<TileLoop> getGroupLoops(SmallVector<TileLoop> loops) {
    int64_t bytes = getElementBytes(block.getDestination().getType().getElementType());
    int64_t panels = llvm::divideCeilSigned(estimateExtent(block, view.column), tile.columns);
    static constexpr int64_t kPageBytes = 4096, kLeastGroups = 4;
    int64_t span =
        std::min(kPageBytes / (tile.columns * getPanelElementBytes()), panels / kLeastGroups);
    span = schedule.choose(block, "span", isStreamed() ? std::max<int64_t>(span, 1) : 1,
                           getDoublings(1, std::min<int64_t>(panels, 64)), panels);
    setInnermostStep(loops, view.column, span * tile.columns);
    int64_t room =
        schedule.choose(block, "group_kb", target.l1Bytes / 2 >> 10, getDoublings(4, 256)) << 10;
    room /= span * tile.columns * bytes;
    // With few panels, the threads need groups to share.
    room = std::min<int64_t>(
        room, std::max<double>(countRows() * countPanels() / kLeastGroups, 3 * tile.rows));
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

  /// A loop over the outermost reducing axis that leaves blocks of a panel that stay in cache.
  SmallVector<TileLoop> getKBlockLoops(ArrayRef<TileLoop> reducing) {
    auto [axis, step] = reducing.front();
    int64_t extent = estimateExtent(block, axis), steps = 0;
    static constexpr int64_t kStretches = 8;
    if (isStreamed())
      steps = kStretches;
    else if (getPanelBytes() > target.l2Bytes * 0.8 && countRows() > tile.rows)
      steps = llvm::bit_floor<uint64_t>(
          std::max<int64_t>(target.l1Bytes / (getPanelBytes() / extent * step), 1));
    std::vector<int64_t> options =
        getDoublings(step > 1 ? 1 : 4, std::min<int64_t>(extent / step / 2, 1024));
    options.push_back(0);
    steps = schedule.choose(block, "piece", steps, options, extent / step);
    if (steps == 0)
      return {};
    return {{axis, step * steps}};
  }

  /// Enough multiply-adds that counting the loop costs nothing beside them, also on a core that
  /// shares its decoder with another thread.
  int64_t chooseUnroll(Expr axis) {
    static constexpr int64_t kMultiplyAddsPerIteration = 96;
    // Steps of a window along the rows share scalars, for which LLVM would spill accumulators.
    auto slides = [&](Expr index) { return index.uses(axis) && index.uses(view.row); };
    if (view.row && llvm::any_of(view.scalars.getIndices(), slides))
      return 1;
    int64_t vectors = tile.lines * tile.rows * llvm::divideCeil(tile.columns, lanes);
    return std::min<int64_t>(
        llvm::PowerOf2Ceil(llvm::divideCeil(kMultiplyAddsPerIteration, vectors)), 8);
  }

  /// Each level is known by its innermost loop, or by that of the level before it if it has none.
  void addLevel(size_t level, ArrayRef<ForOp> loops) {
    if (!loops.empty())
      std::fill(levels.begin() + level, levels.end(), loops.back());
  }

  BlockOp cacheOperand(LoadOp load, ForOp loop) {
    FailureOr<BlockOp> copy = schedule.cacheRead(block, getPosition(load), loop);
    if (failed(copy))
      remarkMissed(block, "caches", "no read cache: {0}", schedule.getRefusal().reason);
    return copy.value_or(BlockOp());
  }

  void pack(ForOp loop) {
    if (view.panel.getBuffer() == view.scalars.getBuffer())
      return;
    if (BlockOp copy = cacheOperand(view.panel, loop)) {
      (void)schedule.changeLayout(copy, view.getPackedLayout(tile.columns, target));
      scheduleElementwise(schedule, copy, target);
    }
  }

  void computeScalarsByLine(ArrayRef<TileLoop> spatial) {
    BlockOp prologue = view.findLinePrologue();
    if (!prologue || prologue->getParentOp() != schedule.getFunction() ||
        !schedule.chooseWhether(prologue, "fused", true))
      return;
    addLevel(0, tileForThreads(schedule, block, spatial.take_until([&](TileLoop loop) {
               return loop.axis == view.row;
             })));
    if (levels[0] && succeeded(schedule.computeAt(prologue, levels[0])))
      scheduleElementwise(schedule, prologue, target);
  }

  /// Packed weights come from memory, which would otherwise hold up the first rows of each panel.
  void prefetchNextPanel() {
    if (!view.getPackedColumns() || !isa<BlockArgument>(view.panel.getBuffer()))
      return;
    SmallVector<AxisAttr> moving = view.getBatchAxes();
    if (isPanelOutermost)
      moving.push_back(block.getAxis(view.column));
    SmallVector<ForOp> loops = getEnclosingLoops(block);
    auto movesPanel = [&](ForOp loop) {
      return llvm::any_of(moving, [&](AxisAttr x) { return x.getBegin().uses(loop.getSymbol()); });
    };
    auto loop = llvm::find_if(llvm::reverse(loops), movesPanel);
    if (loop != loops.rend() && schedule.chooseWhether(block, "prefetch", true))
      (void)schedule.prefetch(block, getPosition(view.panel), *loop);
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
  bool isPanelOutermost = false;
  bool isPanelOutsideLines = false;
  std::array<ForOp, 4> levels;
};

} // namespace

MatchFailure scheduleContraction(Schedule &schedule, BlockOp block,
                                 const TargetDescription &target) {
  SmallVector<Contraction, 4> views = Contraction::findAll(block, target);
  llvm::erase_if(views, [&](Contraction &view) {
    // Packing in each call pays only if several rows use the panel.
    static constexpr double kRowsWorthPacking = 8;
    return !view.isPanelContiguous() && !view.getPackedColumns() &&
           !isLayoutFree(view.panel.getBuffer()) &&
           countPoints(block, view.getRowAxes()) < kRowsWorthPacking;
  });
  if (views.empty())
    return "it is no sum of products of two loads with a long spatial axis that only one of them "
           "uses";
  if (scheduleByGroupsOfRows(schedule, block, target) ||
      scheduleByGroupsOfTiles(schedule, block, target) || scheduleByBands(schedule, block, target))
    return std::nullopt;
  auto positions = llvm::seq<int64_t>(std::ssize(views));
  Contraction view = views[schedule.choose(block, "view", 0, {positions.begin(), positions.end()})];
  ContractionScheduler(schedule, view, target).run();
  return std::nullopt;
}

} // namespace tir
