// The rule for matrix products and convolutions. A group computes a tile of the result in the
// registers of its threads. It steps through K in a pipeline, which loads the next tiles of the
// factors into shared memory while it multiplies. Where shared memory gains nothing, each thread
// loads for itself.

#include "ir/gpu/matrix_product.h"
#include "passes/rules/gpu/chain.h"
#include "passes/rules/gpu/rules.h"
#include "passes/rules/gpu/tiling.h"

namespace tir::gpu {
using namespace mlir;

namespace {

constexpr int64_t kMaxSplits = 32;

/// Nothing if the target cannot run a tile of this size.
std::optional<Tiling> makeTiling(const Gemm &product, Unit unit, int64_t rows, int64_t columns,
                                 const GpuDescription &gpu) {
  static constexpr int64_t kLineBytes = 128;
  Type type = product.left.getType();
  int64_t bytes = getElementBytes(type), stages = gpu.hasAsyncCopies ? 3 : 2;
  auto countThreads = [&](int64_t size) { return size / (size == 128 && bytes <= 4 ? 8 : 4); };
  if (unit == Unit::Wgmma && rows < MatrixProduct::kRowsOfWarpGroup)
    unit = Unit::Mma;
  Tiling tiling{unit, rows, columns, 16, countThreads(rows), countThreads(columns), stages};
  if (unit == Unit::Threads)
    tiling = {unit, rows, columns, 4, rows / 4, columns / 4};
  else if (unit == Unit::Mma)
    tiling = {
        unit,  rows, columns, kLineBytes / bytes, rows == 16 ? 1 : 2, rows + columns == 256 ? 4 : 2,
        stages};
  else if (unit == Unit::Wgmma)
    tiling = {unit, rows,  columns, kLineBytes / bytes, rows / MatrixProduct::kRowsOfWarpGroup,
              1,    stages};

  // A factor that passes through registers needs them for all of a step.
  bool isMatrix = unit == Unit::Mma || unit == Unit::Wgmma;
  auto isHeld = [&](const Factor &factor) {
    int64_t width = findWidth(factor.block, factor.isKMajor() ? factor.k : factor.outer,
                              factor.value, getMaxWidth(type));
    return !gpu.hasAsyncCopies || getLoadsOf(factor.value).size() > 1 || width * bytes < 4 ||
           (!isMatrix && &factor == &product.right && factor.isKMajor());
  };
  int64_t least = isMatrix ? MatrixProduct::kBytesOfK / bytes : 8;
  if ((isMatrix || rows + columns == 256) && unit != Unit::Threads &&
      (isHeld(product.left) || isHeld(product.right)))
    tiling.k /= 2;
  while (tiling.k > least && (tiling.getSharedBytes(type) > gpu.sharedBytes ||
                              tiling.k >= 2 * product.left.k.estimate()))
    tiling.k /= 2;
  if (tiling.getThreads() > gpu.preferredThreads || tiling.getSharedBytes(type) > gpu.sharedBytes)
    return std::nullopt;
  return tiling;
}

/// In cycles of a core that issues an instruction for 128 threads in each, and holds 1024 threads.
double estimateCycles(const Gemm &product, const Tiling &tiling, const GpuDescription &gpu) {
  static constexpr double kIssueWidth = 128, kResidentThreads = 1024, kMemoryLatency = 600,
                          kLaunch = 4000, kPerCopiedElement = 12, kMatrixSpeedup = 8;
  double tiles = double(product.batch.estimate()) *
                 llvm::divideCeil(product.left.outer.estimate(), tiling.rows) *
                 llvm::divideCeil(product.right.outer.estimate(), tiling.columns);
  double groupsPerCore = std::ceil(tiles * tiling.splits / gpu.cores);
  double steps = llvm::divideCeil(product.left.k.estimate(), tiling.k * tiling.splits);

  double threads = std::max(tiling.getThreads(), gpu.warpSize);
  double work =
      tiling.rows * tiling.columns + tiling.rows * tiling.across + tiling.columns * tiling.down;
  if (tiling.unit == Unit::Mma || tiling.unit == Unit::Wgmma)
    work /= tiling.unit == Unit::Wgmma ? 2 * kMatrixSpeedup : kMatrixSpeedup;
  double step =
      tiling.k * (work + (tiling.rows + tiling.columns) * kPerCopiedElement) / kIssueWidth;
  // A small group does not fill a core's width by itself.
  double alone = std::max(step * std::max(kIssueWidth / threads, 1.0), kMemoryLatency);
  double cycles =
      (steps + 1) *
      std::max(groupsPerCore * step, std::ceil(groupsPerCore * threads / kResidentThreads) * alone);
  if (tiling.splits == 1)
    return cycles;
  return cycles + kLaunch + groupsPerCore * tiling.rows * tiling.columns / 2;
}

std::optional<Tiling> chooseTiling(const Gemm &product, Unit unit, const GpuDescription &gpu) {
  static constexpr int64_t kMinStepsPerSplit = 4;
  int64_t k = product.left.k.getCount().getConstant().value_or(0);
  std::optional<Tiling> best;
  double fewest = INFINITY;
  for (int64_t rows : {128, 64, 32, 16}) {
    for (int64_t columns : {128, 64, 32, 16}) {
      std::optional<Tiling> tiling = makeTiling(product, unit, rows, columns, gpu);
      while (tiling) {
        if (double cycles = estimateCycles(product, *tiling, gpu); cycles < fewest) {
          fewest = cycles;
          best = tiling;
        }
        tiling->splits *= 2;
        if (tiling->splits > kMaxSplits || tiling->splits * tiling->k * kMinStepsPerSplit > k)
          break;
      }
    }
  }
  return best;
}

/// The knobs. A tile that the target cannot run leaves the usual one.
Tiling varyTiling(Schedule &schedule, BlockOp block, const Gemm &product, Unit unit,
                  const Tiling &usual, const GpuDescription &gpu) {
  int64_t rows = schedule.choose(block, "rows", usual.rows, getDoublings(16, 128),
                                 product.left.outer.estimate());
  int64_t columns = schedule.choose(block, "columns", usual.columns, getDoublings(16, 128),
                                    product.right.outer.estimate());
  Tiling tiling = makeTiling(product, unit, rows, columns, gpu).value_or(usual);
  int64_t steps = product.left.k.estimate() / tiling.k;
  tiling.splits = schedule.choose(block, "parts", usual.splits,
                                  getDoublings(1, std::min(steps / 2, kMaxSplits)));
  std::vector<int64_t> stages;
  for (Tiling deeper = tiling; tiling.stages > 1 && stages.size() < 4;
       stages.push_back(deeper.stages))
    if (deeper.stages = std::ssize(stages) + 2;
        deeper.getSharedBytes(product.left.getType()) > gpu.sharedBytes)
      break;
  tiling.stages = schedule.choose(block, "stages", tiling.stages, stages);
  return tiling;
}

/// The tiling that `tir.group_tile` asks for, if it can be.
std::optional<Tiling> takeGroupTile(BlockOp block, const Gemm &product, Unit unit,
                                    const GpuDescription &gpu) {
  auto asked = kGroupTile.take(block).value_or(std::nullopt);
  if (!asked)
    return std::nullopt;
  auto isSize = [](int64_t size) { return size >= 16 && llvm::isPowerOf2_64(size); };
  bool isWellFormed = asked->size() == 3 && isSize((*asked)[0]) && isSize((*asked)[1]);
  std::optional<Tiling> tiling =
      isWellFormed ? makeTiling(product, unit, (*asked)[0], (*asked)[1], gpu) : std::nullopt;
  if (tiling)
    tiling->splits = (*asked)[2];
  else
    block.emitWarning("annotation 'tir.group_tile' on block \"")
        << block.getName() << "\" is ignored: "
        << (isWellFormed ? "such a tile needs more threads or shared memory than the target has"
                         : "it must be [rows, columns, parts], with sizes of 16, 32, 64 or 128");
  return tiling;
}

std::optional<FusedChain> fuseEpilogue(BlockOp block) {
  std::optional<FusedChain> chain =
      FusedChain::find(findChain(block), block.getSpatialAxes(),
                       [](const Link &link) { return link.isScalar() && !link.getCombiner(); });
  if (chain)
    chain->keepOneResult();
  return chain;
}

/// `outer` is the loop of a split reduction, or null. `k` are the block's reducing axes.
void scheduleTiles(Schedule &schedule, BlockOp block, Tiling tiling, ArrayRef<Expr> k,
                   ForOp outer = {}) {
  Gemm product = *Gemm::match(block);
  FusedChain chain = *fuseEpilogue(block);
  SmallVector<Expr> rows = product.left.outer.getVariables(),
                    columns = product.right.outer.getVariables();
  bool isLeftKMajor = product.left.isKMajor();
  bool isCached = succeeded(chain.endWithStore(schedule));
  chain.mergeRows(schedule, rows);
  chain.mergeRows(schedule, columns);
  SmallVector<ForOp> loops =
      chain.fuse(schedule, {{rows.back(), tiling.rows}, {columns.back(), tiling.columns}});
  if (loops.empty())
    return;
  const Link &last = chain.getLinks().back();
  if (isCached)
    distributeTile(schedule, last.block, chain.getRowAxis(last, rows.back()),
                   chain.getRowAxis(last, columns.back()), tiling, /*isProduct=*/false,
                   isLeftKMajor);

  if (loops.back()->isAncestor(block)) {
    SmallVector<TileLoop> steps;
    for (Expr axis : k)
      steps.push_back({axis, axis == k.back() ? tiling.k : 1});
    ForOp step = schedule.tile(block, steps).value_or(SmallVector<ForOp>{{}}).back();
    if (step) {
      cacheTile(schedule, product.left, tiling.unit, /*isAcross=*/false);
      cacheTile(schedule, product.right, tiling.unit, /*isAcross=*/true);
    }
    // Tensor cores keep their sums in registers.
    bool isLocal = loops.back()->isAncestor(block.getDestination().getParentBlock()->getParentOp());
    distributeTile(schedule, block, rows.back(), columns.back(), tiling, /*isProduct=*/isLocal,
                   isLeftKMajor);
    int64_t stages =
        step ? std::min(tiling.stages, step.getExtent().getConstant().value_or(INT64_MAX)) : 1;
    if (stages > 1)
      (void)schedule.pipeline(step, stages,
                              tiling.unit == Unit::Wgmma &&
                                  schedule.chooseWhether(block, "loader", true));
  }
  if (outer)
    loops.insert(loops.begin(), outer);
  bindGroups(schedule, loops);
}

} // namespace

MatchFailure scheduleContraction(Schedule &schedule, BlockOp block,
                                 const TargetDescription &target) {
  // With fewer rows or columns, a product is bound by memory, like any other reduction.
  static constexpr int64_t kMinSize = 4;
  const GpuDescription &gpu = *target.gpu;
  std::optional<Gemm> product = Gemm::match(block);
  auto isMatrixProduct = [&] {
    return product && std::min({product->left.outer.estimate(), product->right.outer.estimate(),
                                product->left.k.estimate()}) >= kMinSize;
  };
  if (!isMatrixProduct() || !fuseEpilogue(block))
    return "it is no sum of products with several rows and several columns";
  Unit unit = chooseUnit(*product, gpu);
  if (!makeTiling(*product, unit, 16, 16, gpu))
    unit = gpu.hasFastSharedMemory ? Unit::SharedFma : Unit::Threads;
  if (!makeTiling(*product, unit, 16, 16, gpu))
    return "the target's groups are too small";

  inlinePadding(schedule, block);
  product = Gemm::match(block);
  if (!isMatrixProduct())
    return "a padded factor is the same in all its rows";
  std::optional<Tiling> tiling = takeGroupTile(block, *product, unit, gpu);
  if (!tiling)
    tiling = varyTiling(schedule, block, *product, unit, *chooseTiling(*product, unit, gpu), gpu);
  SmallVector<Expr> k = product->left.k.getVariables();
  if (k.size() > 1 && succeeded(schedule.reindex(block, k)))
    k = {k.back()};

  FailureOr<BlockOp> partial = failure();
  if (int64_t length = estimateExtent(block, k.front()); tiling->splits > 1 && k.size() == 1)
    partial = schedule.splitReduction(
        block, k.front(), llvm::divideCeil(length, tiling->splits * tiling->k) * tiling->k);
  if (failed(partial)) {
    scheduleTiles(schedule, block, *tiling, k);
    return std::nullopt;
  }
  scheduleTiles(schedule, *partial, *tiling, k, cast<ForOp>((*partial)->getParentOp()));
  scheduleCombination(schedule, block, target);
  return std::nullopt;
}

} // namespace tir::gpu
