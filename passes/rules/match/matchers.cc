// Recognises products, transpositions, the chains that go on with rows, and attention.

#include "passes/rules/match/matchers.h"

#include <set>

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/tir/products.h"
#include "passes/analysis/footprint.h"

namespace tir {
using namespace mlir;

static double countPointsRead(LoadOp load) {
  auto block = load->getParentOfType<BlockOp>();
  return countPoints(block, llvm::filter_to_vector(block.getAxes(), [&](AxisAttr axis) {
                       return llvm::any_of(load.getIndices(),
                                           [&](Expr index) { return index.uses(axis.getVar()); });
                     }));
}

LoadOp findMainLoad(ArrayRef<LoadOp> loads) {
  auto readsLess = [](LoadOp a, LoadOp b) { return countPointsRead(a) < countPointsRead(b); };
  return loads.empty() ? LoadOp() : *llvm::max_element(loads, readsLess);
}

std::optional<Product> Product::match(BlockOp block) {
  auto [left, right] = getMultiplicands(block);
  if (!left)
    return std::nullopt;
  auto getAxes = [&](Value value) {
    return llvm::filter_to_vector(block.getSpatialAxes(),
                                  [&](AxisAttr axis) { return dependsOn(value, axis.getVar()); });
  };
  auto [leftLoad, rightLoad] = getFactors(block);
  return Product{{left, leftLoad, getAxes(left)}, {right, rightLoad, getAxes(right)}};
}

std::vector<Transposition> Transposition::findAll(BlockOp block, Expr written, int64_t minExtent) {
  auto isLong = [&](Expr axis) {
    return axis && block.getAxis(axis) && estimateExtent(block, axis) >= minExtent;
  };
  std::vector<Transposition> found;
  for (LoadOp load : block.getOps<LoadOp>())
    if (Expr read = getInnermostIndex(load);
        read != written && isLong(read) && isLong(written) && dependsOn(load, written))
      found.push_back({load, block.getAxis(read)});
  return found;
}

/// Visits the blocks that read a buffer or a view of it.
static void forEachReader(Value buffer, function_ref<void(BlockOp)> visit) {
  for (Operation *user : buffer.getUsers()) {
    if (auto reader = user->getParentOfType<BlockOp>())
      visit(reader);
    else if (auto view = dyn_cast<ViewLikeOpInterface>(user);
             view && view.getViewSource() == buffer)
      forEachReader(view->getResult(0), visit);
  }
}

SmallVector<BlockOp> findChain(BlockOp first) {
  auto isBefore = [](BlockOp a, BlockOp b) { return a != b && a->isBeforeInBlock(b); };
  std::set<BlockOp, decltype(isBefore)> waiting = {first};
  DenseSet<Value> written;
  SmallVector<BlockOp> chain;
  while (!waiting.empty()) {
    BlockOp block = chain.emplace_back(waiting.extract(waiting.begin()).value());
    for (Value destination : block.getDestinations())
      if (Value buffer = getUnderlyingBuffer(destination); written.insert(buffer).second)
        forEachReader(buffer, [&](BlockOp reader) {
          if (reader->getBlock() == block->getBlock() && isBefore(block, reader))
            waiting.insert(reader);
        });
  }
  return chain;
}

std::optional<Attention> Attention::match(BlockOp first) {
  if (!Product::match(first))
    return std::nullopt;
  SmallVector<BlockOp> chain = findChain(first);
  auto reductions = llvm::filter_to_vector(llvm::drop_begin(chain), reduces);
  if (reductions.empty() || llvm::none_of(llvm::drop_begin(reductions), Product::match))
    return std::nullopt;
  return Attention{chain, reductions};
}

} // namespace tir
