// The primitive that takes a softmax, and the sums over its weights, through its axis only once.
//
//   m = max over k of x[k]              for each tile of k:
//   w[k] = exp(x[k] - m)                  old = m;  m = max(m, x[k] of the tile)
//   z = sum over k of w[k]        =>      scale = exp(old - m);  w[k] = exp(x[k] - m)
//   t = sum over k of w[k] * v[k]         z = z * scale + ...;  t = t * scale + ...
//
// A tile may hold nothing but minus infinity. So in all tiles but the last, the lowest finite
// number stands in for such an `m`. In the last it gives the NaN that the blocks would have given.

#include "passes/schedule/online_softmax.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

#include "ir/tir/body_values.h"
#include "ir/tir/products.h"
#include "ir/tir/queries.h"
#include "passes/analysis/users.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

static SmallVector<Range> getRanges(BlockOp block, ArrayRef<Expr> indices) {
  return llvm::map_to_vector(indices, [&](Expr index) {
    AxisAttr axis = llvm::count(indices, index) == 1 ? block.getAxis(index) : AxisAttr();
    return axis ? axis.getRange() : Range();
  });
}

/// Whether the block reduces along one axis, into a buffer that only its fill has written.
static bool reducesFromIdentity(BlockOp block, Combiner combiner) {
  BlockOp fill = findFill(block);
  Attribute first;
  Type type = block.getDestination().getType().getElementType();
  return block.getCombiner() == combiner && isa<FloatType>(type) && writesAtItsAxes(block) &&
         block.getReducingAxes().size() == 1 && isOnlyUsedByBlocks(block.getDestination()) &&
         !hasCheckedAccess(block.getDestination()) && fill && writesAtItsAxes(fill) &&
         getWriters(block.getDestination()).size() == 2 &&
         getWrittenBox(fill) == getWrittenBox(block) && fill->getBlock() == block->getBlock() &&
         matchPattern(fill.getYielded().front(), m_Constant(&first)) &&
         first == getIdentity(combiner, type);
}

SmallVector<Expr> Softmax::getRow(ArrayRef<Expr> indices) const {
  return llvm::map_to_vector(BlockOp(maximum).getIndices(), [&](Expr axis) {
    return indices[llvm::find(LoadOp(logits).getIndices(), axis) -
                   LoadOp(logits).getIndices().begin()];
  });
}

std::optional<Softmax> Softmax::match(BlockOp maximum) {
  Softmax softmax{maximum, maximum.getYielded().front().getDefiningOp<LoadOp>()};
  if (!softmax.logits || !reducesFromIdentity(maximum, Combiner::Max))
    return std::nullopt;
  ArrayRef<Expr> indices = softmax.logits.getIndices();
  SmallVector<Range> box = getRanges(maximum, indices);
  softmax.dim = llvm::find(indices, maximum.getReducingAxes().front().getVar()) - indices.begin();
  auto readers = getUsersInOrder<LoadOp>(maximum.getDestination());
  if (llvm::is_contained(box, Range()) || box.size() != maximum.getAxes().size() ||
      readers.size() != 1)
    return std::nullopt;

  BlockOp weights = softmax.weights = (softmax.shift = readers.front())->getParentOfType<BlockOp>();
  if (!weights || weights->getBlock() != maximum->getBlock() || weights.getCombiner() ||
      !writesAtItsAxes(weights) || getRanges(weights, weights.getIndices()) != box ||
      !weights.getDestination().getDefiningOp<AllocOp>() ||
      !isOnlyUsedByBlocks(weights.getDestination()) || hasCheckedAccess(weights.getDestination()) ||
      getWriters(weights.getDestination()).size() != 1)
    return std::nullopt;
  Value weight = weights.getYielded().front();
  if (auto scaling = weight.getDefiningOp<arith::MulFOp>();
      scaling && getLoadsOf(scaling.getRhs()).empty())
    weight = scaling.getLhs();
  auto power = weight.getDefiningOp<math::ExpOp>();
  auto difference = power ? power.getOperand().getDefiningOp<arith::SubFOp>() : arith::SubFOp();
  auto logit = difference ? difference.getLhs().getDefiningOp<LoadOp>() : LoadOp();
  if (!logit || logit.getBuffer() != softmax.logits.getBuffer() ||
      logit.getIndices() != weights.getIndices() || difference.getRhs() != softmax.shift ||
      weights.getLoads().size() != 2 ||
      softmax.shift.getIndices() != ArrayRef(softmax.getRow(weights.getIndices())))
    return std::nullopt;

  for (LoadOp load : getUsersInOrder<LoadOp>(weights.getDestination())) {
    auto sum = dyn_cast<BlockOp>(load->getParentOp());
    if (!sum || sum->getBlock() != maximum->getBlock() ||
        !reducesFromIdentity(sum, Combiner::Add) || !load->hasOneUse() ||
        getRanges(sum, load.getIndices()) != box || !weights->isBeforeInBlock(sum) ||
        load.getIndices()[softmax.dim] != sum.getReducingAxes().front().getVar())
      return std::nullopt;
    auto [left, right] = getMultiplicands(sum);
    bool isLinear = sum.getYielded().front() == load || left == load || right == load;
    if (!isLinear || (!softmax.sums.empty() && sum->isAncestor(softmax.sums.back())))
      return std::nullopt;
    softmax.sums.push_back(load);
  }
  return softmax.sums.empty() || !maximum->isBeforeInBlock(weights) ? std::nullopt
                                                                    : std::optional(softmax);
}

FailureOr<ForOp> Schedule::onlineSoftmax(BlockOp maximum, int64_t size) {
  if (size < 1 || size > kMaxTileSize)
    return refuse(maximum,
                  "a tile size is from 1 to " + Twine(kMaxTileSize) + ", not " + Twine(size));
  std::optional<Softmax> softmax = Softmax::match(maximum);
  if (!softmax)
    return refuse(
        maximum,
        describe(maximum) +
            " must be the maximum of a softmax, read only by a block that "
            "computes exp(x - maximum), whose results are only summed along the same axis");
  SmallVector<BlockOp> blocks = {maximum, softmax->weights};
  for (LoadOp load : softmax->sums)
    blocks.push_back(cast<BlockOp>(load->getParentOp()));
  for (auto [position, block] : llvm::enumerate(blocks)) {
    SmallVector<Operation *> passed;
    if (block != blocks.back())
      passed = getStatementsBetween(block, blocks.back());
    llvm::erase_if(passed, [&](Operation *op) { return llvm::is_contained(blocks, op); });
    Effects effects(block);
    for (Operation *statement : passed)
      if (Value conflict = effects.findConflict(Effects(statement)))
        return refuse(statement, describe(statement) + " also uses " + describeBuffer(conflict));
    for (BlockOp sum : ArrayRef(blocks).drop_front(2))
      if (effects.reads.contains(sum.getDestination()))
        return refuse(block, describe(block) + " reads a sum that would not be finished");
    if (failed(checkMayPass(block, passed)))
      return failure();
  }
  Range whole = maximum.getReducingAxes().front().getRange();
  Expr count = getAnalyzerAt(maximum).simplify(hoistExtrema(ceilDiv(whole.getExtent(), size)));
  Expr tile = makeVariable(maximum.getReducingAxes().front().getVarName().getValue());
  Expr begin = whole.begin + tile * size, end = min(begin + size, whole.end);
  if (failed(checkExprs(maximum, {count, begin, end})))
    return failure();

  ImplicitLocOpBuilder builder(maximum.getLoc(), blocks.back());
  auto loop = ForOp::create(builder, tile, count);
  names.update(loop);
  builder.setInsertionPointToEnd(loop.getBody());
  Range narrowed{begin, getAnalyzerIn(loop.getRegion()).dropDominated(end)};
  auto moveIn = [&](BlockOp block, Expr axis) {
    block->moveBefore(loop.getBody(), loop.getBody()->end());
    setRanges(block, axis, {narrowed});
  };
  auto addBlock = [&](BlockOp model, StringRef role, Value into, std::optional<Combiner> combiner,
                      function_ref<Value()> body) {
    auto block = BlockOp::create(builder, makeBlockName(model.getName() + "." + role),
                                 model.getSpatialAxes(), into, model.getIndices(), combiner);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(block.getBody());
    YieldOp::create(builder, ValueRange(body()));
    names.update(block);
  };
  auto type = cast<FloatType>(maximum.getDestination().getType().getElementType());
  auto addRow = [&](StringRef role, function_ref<Value()> body) -> Value {
    auto row = AllocOp::create(builder, BufferType::get({}, type));
    resize(row, getWrittenBox(maximum));
    addBlock(maximum, role, row, std::nullopt, body);
    return row;
  };
  auto read = [&](Value row) -> Value {
    return LoadOp::create(builder, row, maximum.getIndices());
  };

  Value old = addRow("old", [&] { return read(maximum.getDestination()); });
  moveIn(maximum, maximum.getReducingAxes().front().getVar());
  Value shift = addRow("shift", [&]() -> Value {
    auto least = IfOp::create(builder, TypeRange(type),
                              ConditionAttr::get(builder.getContext(), count - tile - 2));
    for (const auto &[side, value] :
         {std::pair(least.getThen(),
                    APFloat::getLargest(type.getFloatSemantics(), /*Negative=*/true)),
          std::pair(least.getElse(),
                    APFloat::getInf(type.getFloatSemantics(), /*Negative=*/true))}) {
      auto inside = ImplicitLocOpBuilder::atBlockEnd(builder.getLoc(), side);
      YieldOp::create(
          inside, ValueRange{arith::ConstantOp::create(inside, inside.getFloatAttr(type, value))});
    }
    return arith::MaximumFOp::create(builder, read(maximum.getDestination()), least.getResult(0));
  });
  Value scale = addRow("scale", [&]() -> Value {
    Value before = read(old);
    return math::ExpOp::create(builder, arith::SubFOp::create(builder, before, read(shift)));
  });
  softmax->shift.getBufferMutable().assign(shift);
  moveIn(softmax->weights, softmax->weights.getIndices()[softmax->dim]);
  for (auto [load, sum] : llvm::zip(softmax->sums, ArrayRef(blocks).drop_front(2))) {
    addBlock(sum, "scale", BlockOp(sum).getDestination(), Combiner::Mul,
             [&] { return LoadOp::create(builder, scale, softmax->getRow(load.getIndices())); });
    moveIn(sum, load.getIndices()[softmax->dim]);
  }
  sinkAllocation(softmax->weights.getDestination().getDefiningOp<AllocOp>(), loop);
  record("online_softmax", {maximum}, {{"size", builder.getI64IntegerAttr(size)}}, {loop});
  return loop;
}

} // namespace tir
