// The primitives that only tell the caches what is coming, and so need no proof.

#include <cmath>

#include "llvm/ADT/SmallVectorExtras.h"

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

LogicalResult Schedule::prefetch(BlockOp block, unsigned position, ForOp loop) {
  static constexpr int64_t kLineBytes = 64, kGuessedTiles = 16;
  static constexpr int64_t kFewLinesPerStep = 4, kMaxLinesPerStep = 8;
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

  // The iterations of the inner loops, counted through, are the steps that share the requests. A
  // count that only the running code knows may be 1, so it is relied on only where the others are
  // too few. Even then it may well be 1 for a batch, but hardly for tiles.
  Analyzer analyzer = getAnalyzerAt(block);
  int64_t line = kLineBytes / getElementBytes(load->getBuffer().getType().getElementType());
  Expr step;
  double steps;
  for (bool guesses : {false, true}) {
    step = first.withValue(0);
    steps = 1;
    for (ForOp counted : inner) {
      std::optional<int64_t> bound = analyzer.getConstantUpperBound(counted.getExtent());
      if (counted.getKind() == LoopKind::Unrolled || (!guesses && isDynamic(counted)) ||
          (!bound && counted.getExtent().isSymbol()))
        continue;
      int64_t count = std::max<int64_t>(bound.value_or(kGuessedTiles), 1);
      step = step * count + (bound ? counted.getSymbol() : mod(counted.getSymbol(), count));
      steps *= count;
    }
    if (distance <= steps * kFewLinesPerStep * line)
      break;
  }
  int64_t share = std::min<int64_t>(std::ceil(distance / steps), kMaxLinesPerStep * line);
  int64_t lines = llvm::divideCeilSigned(share, line);
  Expr next = first + distance + step * share;
  if (next.isTooLarge())
    return refuse(*load, "the offsets to prefetch would be too complex");

  load->setPrefetchAttr(ExprListAttr::get(
      block.getContext(),
      llvm::map_to_vector(llvm::seq(lines), [&](int64_t number) { return next + number * line; })));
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
