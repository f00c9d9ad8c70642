// The rule for attention. A group takes some queries through all the keys, a tile at a time, with
// an online softmax. So the scores never reach memory.

#include "ir/gpu/matrix_product.h"
#include "ir/gpu/tile_buffers.h"
#include "passes/rules/gpu/chain.h"
#include "passes/rules/gpu/rules.h"
#include "passes/rules/gpu/tiling.h"
#include "passes/schedule/online_softmax.h"
#include "support/remarks.h"

namespace tir::gpu {
using namespace mlir;

namespace {

struct FlashAttention {
  /// Its rows are the queries of all the batch.
  FusedChain chain;
  /// Queries times keys, and weights times values.
  Gemm scores, totals;
  /// The position of the softmax's maximum among the links.
  size_t maximum;
};

bool hasOneAxis(const Points &points) { return points.getAxes().size() == 1; }
bool isPositiveConstant(const Points &points) {
  return hasOneAxis(points) && points.getCount().getConstant() > 0;
}

/// Whether the link reads what earlier ones wrote only at its own place in a row.
bool readsInPlace(const FusedChain &chain, const Link &link) {
  BlockOp block = link.block;
  return !link.getCombiner() && hasOneAxis(link.inner) &&
         llvm::all_of(block.getLoads(), [&](LoadOp load) {
           return !chain.findWriter(load.getBuffer()) ||
                  llvm::is_contained(load.getIndices(), link.inner.getVariables().front());
         });
}

/// Whether a link after the second product needs only what its own thread holds: a row's scalars,
/// and its own element of the totals.
bool isEpilogue(const Link &link, ArrayRef<BlockOp> chain, BlockOp second, size_t rowRank) {
  auto isHeld = [&](LoadOp load) {
    const BlockOp *source =
        llvm::find_if(chain, [&](BlockOp x) { return x.getDestination() == load.getBuffer(); });
    return source == chain.end() || BlockOp(*source).getSpatialAxes().size() == rowRank ||
           (!(*source)->isBeforeInBlock(second) && hasOneAxis(link.inner) &&
            llvm::is_contained(load.getIndices(), link.inner.getVariables().front()));
  };
  return !link.getCombiner() && llvm::all_of(BlockOp(link.block).getLoads(), isHeld);
}

std::optional<FlashAttention> match(BlockOp first) {
  std::optional<Attention> attention = Attention::match(first);
  std::optional<Gemm> scores = attention ? Gemm::match(first) : std::nullopt;
  std::optional<Softmax> softmax =
      scores ? Softmax::match(attention->reductions.front()) : std::nullopt;
  if (!softmax || !hasOneAxis(scores->right.outer) || scores->left.outer.getAxes().empty() ||
      !isPositiveConstant(scores->left.k))
    return std::nullopt;
  auto rows = llvm::filter_to_vector(first.getSpatialAxes(), [&](AxisAttr axis) {
    return !scores->right.outer.contains(axis.getVar());
  });
  auto second = cast<BlockOp>(softmax->sums.back()->getParentOp());
  std::optional<FusedChain> chain = FusedChain::find(attention->chain, rows, [&](const Link &link) {
    return !second->isBeforeInBlock(link.block) ||
           isEpilogue(link, attention->chain, second, rows.size());
  });
  std::optional<Gemm> totals = Gemm::match(second);
  if (!chain || !totals)
    return std::nullopt;
  chain->keepOneResult();
  auto find = [&](BlockOp block) {
    return llvm::find_if(chain->getLinks(), [&](const Link &x) { return x.block == block; });
  };
  ArrayRef<Link> links = chain->getLinks();
  size_t maximum = find(softmax->maximum) - links.begin();
  Expr query = scores->left.outer.getVariables().back();
  if (find(second) == links.end() || maximum == links.size() || !links[maximum].isScalar() ||
      !llvm::all_of(links.slice(1, maximum - 1),
                    [&](const Link &x) { return readsInPlace(*chain, x); }) ||
      totals->left.value != softmax->sums.back() || !isPositiveConstant(totals->right.outer) ||
      find(second)->inner.getVariables() != totals->right.outer.getVariables() ||
      !totals->left.outer.contains(chain->getRowAxis(*find(second), query)) ||
      llvm::any_of(getLoadsOf(totals->right.value),
                   [&](LoadOp x) { return chain->findWriter(x.getBuffer()); }))
    return std::nullopt;
  return FlashAttention{*chain, *scores, *totals, maximum};
}

/// The tile of the scores, or nothing if this unit cannot take the heads. The totals have the same
/// rows in the same threads.
std::optional<Tiling> chooseTiling(const FlashAttention &attention, Unit unit,
                                   const GpuDescription &gpu) {
  static constexpr int64_t kMaxTotalsPerThread = 128, kThreadsAcross = 8, kThreadsDown = 16,
                           kAlignmentBytes = 2 << 10;
  bool isMatrix = unit != Unit::SharedFma;
  int64_t depth = llvm::alignTo(attention.scores.left.k.estimate(), isMatrix ? 16 : 1);
  int64_t width =
      llvm::alignTo(attention.totals.right.outer.estimate(), isMatrix ? 16 : 4 * kThreadsAcross);
  int64_t bytes = getElementBytes(attention.scores.left.getType()),
          queries = attention.scores.left.outer.estimate();
  for (auto [rows, keys] : {std::pair(128, 64), {64, 64}, {64, 32}, {32, 32}, {32, 16}, {16, 16}}) {
    int64_t rowsOfUnit =
        unit == Unit::Wgmma ? MatrixProduct::kRowsOfWarpGroup : MatrixProduct::kRows;
    Tiling tiling{unit,
                  rows,
                  keys,
                  depth,
                  isMatrix ? rows / rowsOfUnit : kThreadsDown,
                  isMatrix ? 1 : kThreadsAcross,
                  2};
    // Few queries are better spread over more groups.
    double groups = double(attention.scores.batch.estimate()) * llvm::divideCeil(queries, rows);
    if (tiling.down == 0 || (!isMatrix && keys == 64) ||
        (rows > (isMatrix ? 64 : 32) && groups < gpu.cores) ||
        tiling.getThreads() > gpu.maxThreads || depth > 256 ||
        rows * width >
            (isMatrix ? kMaxTotalsPerThread : kMaxTotalsPerThread / 2) * tiling.getThreads())
      continue;
    // Without tensor cores the weights pass through shared memory, and without shuffles the rows'
    // partial results do.
    int64_t rest = rows * depth * bytes + (isMatrix ? 0 : rows * keys * 4);
    if (!gpu.hasShuffles)
      rest += kExchangedAtOnce * tiling.getThreads() * 4;
    for (; tiling.stages > 0; --tiling.stages)
      if (rest + tiling.stages * ((keys + (isMatrix ? 0 : 4)) * depth + keys * width) * bytes +
              kAlignmentBytes <=
          gpu.sharedBytes)
        return tiling;
  }
  return std::nullopt;
}

} // namespace

MatchFailure scheduleAttention(Schedule &schedule, BlockOp block, const TargetDescription &target) {
  const GpuDescription &gpu = *target.gpu;
  if (!gpu.hasFastSharedMemory)
    return "the target gains nothing from shared memory";
  std::optional<FlashAttention> attention = match(block);
  if (!attention)
    return "no softmax and second product follow it, or the size of a head is not known";
  auto &[chain, scores, totals, maximum] = *attention;
  if (scores.left.outer.estimate() < MatrixProduct::kColumns)
    return "it has few queries";

  Type type = totals.right.getType();
  bool hasOneType = type == scores.left.getType() &&
                    (type == totals.left.getType() || loadsWeightsThatFit(totals.left.value, type));
  Unit unit = hasOneType ? chooseUnit(scores, gpu) : Unit::SharedFma;
  std::optional<Tiling> tiling = chooseTiling(*attention, unit, gpu);
  while (!tiling && unit != Unit::SharedFma)
    tiling = chooseTiling(*attention, unit = Unit(int(unit) - 1), gpu);
  if (!tiling || failed(chain.endWithStore(schedule)))
    return "its heads are too large for the target's shared memory";

  ArrayRef<Link> links = chain.getLinks();
  Expr query = scores.left.outer.getVariables().back();
  SmallVector<ForOp> loops = chain.fuse(schedule, {{query, tiling->rows}});
  Tiling ofTotals = *tiling;
  ofTotals.columns = llvm::alignTo(totals.right.outer.estimate(), tiling->across * 4);
  auto distributeLink = [&](const Link &link, const Tiling &tile, bool isProduct) {
    distributeTile(schedule, link.block, chain.getRowAxis(link, query),
                   link.inner.getAxes().empty() ? Expr() : link.inner.getVariables().back(), tile,
                   isProduct);
  };
  distributeLink(links.back(), ofTotals, /*isProduct=*/false);
  if (!loops.empty() && loops.back()->isAncestor(block)) {
    cacheTile(schedule, scores.left, unit, /*isAcross=*/false);
    FailureOr<ForOp> keys = schedule.onlineSoftmax(links[maximum].block, tiling->columns);
    auto joinsLoop = [&](const Link &link) {
      return succeeded(schedule.computeAt(link.block, *keys)) &&
             (!link.fill || link.fill->getParentOp() == *keys ||
              succeeded(schedule.computeAt(link.fill, *keys)));
    };
    if (succeeded(keys) && llvm::all_of(llvm::reverse(links.take_front(maximum)), joinsLoop)) {
      cacheTile(schedule, scores.right, unit, /*isAcross=*/true);
      cacheTile(schedule, totals.right, unit, /*isAcross=*/true);
      distributeLink(links.front(), *tiling, /*isProduct=*/true);
      distributeLink(*chain.findWriter(totals.left.block.getDestination()), ofTotals,
                     /*isProduct=*/true);
      if (tiling->stages > 1 && !keys->getExtent().is(1))
        (void)schedule.pipeline(*keys, tiling->stages,
                                unit == Unit::Wgmma &&
                                    schedule.chooseWhether(block, "loader", true));
    } else {
      remarkMissed(block, "fusion", "the scores pass through memory: {0}",
                   schedule.getRefusal().reason);
    }
  }
  bindGroups(schedule, loops);
  return std::nullopt;
}

} // namespace tir::gpu
