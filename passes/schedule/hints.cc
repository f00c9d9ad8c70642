// The primitives that only tell the caches what is coming, and so need no proof.

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/tir/queries.h"
#include "ir/tir/scope.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

/// The offset of the load's first element in an iteration of the loop around `inner`.
static Expr getFirstOffset(LoadOp load, ArrayRef<ForOp> inner, const Analyzer &analyzer) {
  Substitution begins, zeros;
  for (AxisAttr axis : load->getParentOfType<BlockOp>().getAxes())
    begins[axis.getVar()] = axis.getBegin();
  for (ForOp loop : inner)
    zeros[loop.getSymbol()] = loop.getSymbol().withValue(0);
  return analyzer.simplify(
      getElementOffset(load.getBuffer(), substitute(substitute(load.getIndices(), begins), zeros)));
}

/// Whether its extent depends on more than the loops around it.
static bool isDynamic(ForOp loop) {
  llvm::SetVector<Expr> symbols;
  loop.getExtent().collectSymbols(symbols);
  for (ForOp outer : getEnclosingLoops(loop))
    symbols.remove(outer.getSymbol());
  return !symbols.empty();
}

/// Counts through the iterations of these loops around the block: the number of the running one,
/// and how many there are. A loop with no bound may well run once over a batch, but hardly over
/// tiles.
static std::pair<Expr, double> countSteps(BlockOp block, ArrayRef<ForOp> loops) {
  static constexpr int64_t kGuessedTiles = 16;
  Analyzer analyzer = getAnalyzerAt(block);
  Expr step = Expr::constant(block.getContext(), 0);
  double steps = 1;
  for (ForOp loop : loops) {
    std::optional<int64_t> bound = analyzer.getConstantUpperBound(loop.getExtent());
    if (loop.getKind() == LoopKind::Unrolled || (!bound && loop.getExtent().isSymbol()))
      continue;
    int64_t count = std::max<int64_t>(bound.value_or(kGuessedTiles), 1);
    step = step * count + (bound ? loop.getSymbol() : mod(loop.getSymbol(), count));
    steps *= count;
  }
  return {step, steps};
}

/// The most indices of each dimension that the load reaches in one run of `statement`, or of its
/// body if it is a loop. It is 1 where there is no bound.
static SmallVector<int64_t> getReach(LoadOp load, Operation *statement) {
  Analyzer analyzer =
      isa<ForOp>(statement) ? getAnalyzerIn(statement->getRegion(0)) : getAnalyzerAt(statement);
  return llvm::map_to_vector(
      getFootprint(statement, getAccess(load), analyzer).box, [&](Range range) {
        return std::max<int64_t>(analyzer.getConstantUpperBound(range.getExtent()).value_or(1), 1);
      });
}

/// Those that the load reads in one run of its block.
static int64_t countElements(LoadOp load) {
  int64_t count = 1;
  for (int64_t reach : getReach(load, load->getParentOfType<BlockOp>()))
    count = llvm::SaturatingMultiply<uint32_t>(count, reach);
  return count;
}

namespace {
struct Lines {
  int64_t count;
  Expr stride;
};
} // namespace

/// The lines of the tile that the load reads in an iteration, if the loop moves along them.
static std::optional<Lines> findLines(LoadOp load, ForOp loop, int64_t distance) {
  BufferType type = load.getBuffer().getType();
  SmallVector<int64_t> reach = getReach(load, loop);
  if (type.getLayout() || reach.pop_back_val() != distance ||
      llvm::count(reach, 1) + 1 != std::ssize(reach))
    return std::nullopt;
  size_t dim = llvm::max_element(reach) - reach.begin();
  if (reach[dim] > Schedule::kMaxTileSize || distance > Schedule::kMaxTileSize)
    return std::nullopt;
  return Lines{reach[dim], product(load.getContext(), type.getShape().drop_front(dim + 1))};
}

LogicalResult Schedule::prefetch(BlockOp block, unsigned position, ForOp loop) {
  static constexpr int64_t kLineBytes = 64;
  static constexpr int64_t kFewLinesPerStep = 4, kUsualLinesPerStep = 8, kMaxLinesPerStep = 64;
  FailureOr<LoadOp> load = getLoad(block, position);
  if (failed(load))
    return failure();
  if (!loop->isAncestor(block))
    return refuse(loop, describe(loop) + " does not hold " + describe(block));
  SmallVector<ForOp> inner = getEnclosingLoops(block);
  inner.erase(inner.begin(), llvm::find(inner, loop) + 1);

  Expr first = getFirstOffset(*load, inner, getAnalyzerIn(loop.getRegion()));
  std::optional<Expr> coefficient = first.getCoefficient(loop.getSymbol());
  int64_t distance = coefficient ? coefficient->getConstant().value_or(0) : 0;
  if (distance <= 0 || !block.getLets().empty())
    return refuse(*load, "the load at " + str(load->getIndices()) +
                             " does not move on by a constant distance in each iteration of " +
                             describe(loop));

  // What an iteration reads is one stretch of memory, or that of several lines for a tile.
  std::optional<Lines> tile = findLines(*load, loop, distance);
  int64_t elements = distance * (tile ? tile->count : 1);

  // A count that only the running code knows may be 1, so it is relied on only where the others are
  // too few.
  int64_t line = kLineBytes / getElementBytes(load->getBuffer().getType().getElementType());
  auto [step, steps] = countSteps(block, llvm::filter_to_vector(inner, std::not_fn(isDynamic)));
  if (elements > steps * kFewLinesPerStep * line) {
    // Guesses multiply, so only the innermost of those loops is counted.
    SmallVector<ForOp> doubtful = llvm::filter_to_vector(inner, isDynamic);
    for (size_t outer = 0; outer + 1 < doubtful.size(); ++outer)
      llvm::erase(inner, doubtful[outer]);
    std::tie(step, steps) = countSteps(block, inner);
  }
  int64_t most =
      std::clamp(countElements(*load), kUsualLinesPerStep * line, kMaxLinesPerStep * line);
  int64_t share = std::min<int64_t>(std::ceil(elements / steps), most);

  SmallVector<Expr> offsets;
  for (int64_t ahead = 0; ahead < share; ahead += line) {
    Expr position = step * share + ahead;
    if (tile)
      position = floorDiv(position, distance) * tile->stride + mod(position, distance);
    if (offsets.emplace_back(first + distance + position).isTooLarge())
      return refuse(*load, "the offsets to prefetch would be too complex");
  }
  load->setPrefetchAttr(ExprListAttr::get(block.getContext(), offsets));
  record("prefetch", {block, loop}, {{"load", Builder(block).getI64IntegerAttr(position)}});
  return success();
}

LogicalResult Schedule::stream(BlockOp block) {
  if (block.getCombiner())
    return refuse(block, describe(block) + " accumulates, and so reads what it stores");
  block.setStreaming(true);
  record("stream", {block});
  return success();
}

} // namespace tir
