// Finds how many terms a block adds to one element, one after another, and along which loops.

#include "passes/kernel/sum_chain.h"

#include "ir/gpu/matrix_product.h"
#include "ir/tir/queries.h"
#include "ir/tir/scope.h"
#include "lowering/upstream/blocks.h"
#include "passes/analysis/dependence.h"
#include "passes/schedule/edit.h"

namespace tir {
using namespace mlir;

namespace {

/// That of one iteration.
Box getBox(ForOp loop, const Access &access) {
  return getFootprint(loop, access, getAnalyzerIn(loop.getRegion())).box;
}

bool follows(ForOp loop, const Box &box) {
  return llvm::any_of(box, [&](Range range) {
    return range.begin.uses(loop.getSymbol()) || range.end.uses(loop.getSymbol());
  });
}

/// Whether data that `loop` reads decides where the block adds.
bool followsData(BlockOp block, unsigned position, ForOp loop) {
  for (auto let = block->getParentOfType<LetOp>(); let && loop->isAncestor(let);
       let = let->getParentOfType<LetOp>()) {
    Expr symbol = let.getSymbol();
    if (anyUses(block.getIndices(position), symbol) ||
        llvm::any_of(block.getSpatialAxes(), [&](AxisAttr x) { return x.getBegin().uses(symbol); }))
      return true;
  }
  return false;
}

/// Whether the loop's iterations may share the summed box with other threads, who then write the
/// elements that lie between those of the block.
bool interleavesWithOthers(BlockOp block, unsigned position, ForOp loop) {
  Operation *owner = block.getDestination(position).getParentBlock()->getParentOp();
  return skipsElements(block, position) && llvm::any_of(getEnclosingLoops(loop), [&](ForOp outer) {
           return outer.isParallel() && !outer->isAncestor(owner) &&
                  comesBack(outer, getStore(block, position));
         });
}

/// Nothing if the loop's iterations have sums of their own.
std::optional<SumStep> findStep(const SumChain &chain, ForOp loop) {
  std::optional<SumStep> step;
  for (unsigned position : chain.sums) {
    Access store = getStore(chain.block, position);
    if (!comesBack(loop, store))
      continue;
    if (!step)
      step = SumStep{loop.getSymbol(), loop.getRange(), loop};
    step->moves |= follows(loop, getBox(loop, store)) || followsData(chain.block, position, loop);
  }
  return step;
}

/// Collects the other users of one sum in `loop`. Fails if one needs the sum to be in one piece.
LogicalResult collectUsers(SumChain &chain, unsigned position, ForOp loop) {
  Value sum = chain.block.getDestination(position), memory = getUnderlyingBuffer(sum);
  Analyzer analyzer = getAnalyzerAt(loop);
  auto isWithinSum = [&](const Access &access) {
    return proveContains(analyzer, getSummedBox(chain.block, position, loop),
                         getFootprint(loop, access, analyzer).box);
  };
  auto accept = [&](Operation *user) {
    if (auto load = dyn_cast<LoadOp>(user)) {
      // What feeds back may shrink the sum, whose two parts would then cancel.
      auto isRead = [reads = Effects(loop).reads](Value x) { return reads.contains(x); };
      chain.readers.push_back(load);
      return llvm::none_of(Effects(load->getParentOfType<BlockOp>()).writes, isRead) &&
             isWithinSum(getAccess(load));
    }
    auto block = dyn_cast<BlockOp>(user);
    if (!block || block.getCombiner() != Combiner::Mul)
      return block && block.getCombiner() == Combiner::Add;
    chain.scalers.push_back(block);
    return block.getNumOperands() == 1 && isWithinSum(getStore(block, 0));
  };
  WalkResult result = loop.walk([&](Operation *op) -> WalkResult {
    for (Value operand : op->getOperands())
      if (isa<BufferType>(operand.getType()) && getUnderlyingBuffer(operand) == memory)
        return success(operand == sum && accept(op));
    return success();
  });
  return failure(result.wasInterrupted());
}

/// Whether the chain may go on outside the body that holds `statement`.
bool continuesAround(const SumChain &chain, Operation *statement) {
  BlockOp block = chain.block;
  bool isLaunch = getGpuId(statement) && getLaunch(statement) == statement;
  return !isLaunch && isa<ForOp, IfOp, LetOp>(statement->getParentOp()) &&
         llvm::none_of(chain.sums, [&](unsigned position) {
           return block.getDestination(position).getParentBlock() == statement->getBlock();
         });
}

void addAxes(SumChain &chain, bool vectors) {
  BlockOp block = chain.block;
  for (AxisAttr axis : block.getReducingAxes())
    chain.steps.insert(chain.steps.begin(), {axis.getVar(), axis.getRange()});
  if (std::optional<Distribution> threads = vectors ? Distribution::of(block) : std::nullopt) {
    // A matrix instruction sums a step of K before it adds that to the accumulator.
    FailureOr<MatrixProduct> product = MatrixProduct::match(block);
    for (SumStep &step : chain.steps) {
      int64_t axis = getAxisPosition(block, step.variable);
      step.lanes = succeeded(product) && product->k == axis
                       ? MatrixProduct::kBytesOfK / getElementBytes(product->type)
                       : threads->countThreadsAlong(axis);
    }
    return;
  }
  auto *marked = llvm::find_if(chain.steps, [&](const SumStep &step) {
    return step.variable.getName() == block.getVectorAxisAttr();
  });
  if (marked == chain.steps.end() || !vectors || !upstream::becomesVectors(block))
    return;
  marked->lanes = upstream::getVectorLanes(block);
  std::rotate(chain.steps.begin(), marked, std::next(marked));
}

} // namespace

SumChain SumChain::of(BlockOp block, bool vectors) {
  SumChain chain{block};
  for (unsigned position : llvm::seq<unsigned>(block.getNumOperands()))
    if (block.getCombiner() == Combiner::Add &&
        block.getDestination(position).getType().getElementType().isF32())
      chain.sums.push_back(position);
  if (chain.sums.empty())
    return chain;
  addAxes(chain, vectors);

  for (Operation *op = block; continuesAround(chain, op); op = op->getParentOp()) {
    auto loop = dyn_cast<ForOp>(op->getParentOp());
    std::optional<SumStep> step = loop && !loop.isParallel() ? findStep(chain, loop) : std::nullopt;
    if (!step)
      continue;
    SumChain longer{block, chain.sums, chain.steps};
    if (llvm::any_of(chain.sums, [&](unsigned x) {
          return interleavesWithOthers(block, x, loop) || failed(collectUsers(longer, x, loop));
        }))
      break;
    chain = std::move(longer);
    chain.steps.push_back(*step);
  }
  return chain;
}

Operation *SumChain::getScope() const {
  ForOp loop = steps.empty() ? ForOp() : steps.back().loop;
  return loop ? loop.getOperation() : BlockOp(block).getOperation();
}

Expr SumChain::countAdditions() const {
  Analyzer inside = getAnalyzerAt(block), outside = getAnalyzerAt(getScope());
  Expr count = Expr::constant(block->getContext(), 1);
  for (const SumStep &step : steps) {
    std::optional<Range> extents = inside.getRange(step.range.getExtent(), outside.getDepth());
    if (!extents)
      return {};
    count = count * ceilDiv(extents->end - 1, step.lanes);
  }
  llvm::SetVector<Expr> used;
  count.collectSymbols(used);
  used.set_subtract(getVisibleSymbols(getScope()));
  return count.isTooLarge() || !used.empty() ? Expr() : outside.simplify(count);
}

bool comesBack(ForOp loop, const Access &access) {
  static constexpr int64_t kMaxOverlap = 16;
  Analyzer analyzer = getAnalyzerIn(loop.getRegion());
  auto slides = [&](Range range) {
    std::optional<Expr> step = range.begin.getCoefficient(loop.getSymbol());
    return step && analyzer.getConstantUpperBound(range.getExtent()).value_or(INT64_MAX) <=
                       kMaxOverlap * std::abs(step->getConstant().value_or(0));
  };
  Box box = getBox(loop, access);
  return !follows(loop, box) || !(llvm::any_of(box, slides) || areTilesDisjoint(loop, box));
}

bool skipsElements(BlockOp block, unsigned position) {
  SmallVector<Expr> indices = llvm::to_vector(block.getIndices(position));
  return llvm::any_of(block.getSpatialAxes(), [&](AxisAttr axis) {
    auto used = llvm::filter_to_vector(indices, [&](Expr x) { return x.uses(axis.getVar()); });
    std::optional<Expr> step = used.empty() ? std::nullopt : used[0].getCoefficient(axis.getVar());
    return !used.empty() && !axis.getExtent().is(1) &&
           (used.size() > 1 || !step || !(step->is(1) || step->is(-1)));
  });
}

Box getSummedBox(BlockOp block, unsigned position, Operation *statement) {
  Analyzer analyzer = getAnalyzerAt(statement);
  return intersect(analyzer, getFootprint(statement, getStore(block, position), analyzer).box,
                   getBounds(block.getDestination(position)));
}

} // namespace tir
