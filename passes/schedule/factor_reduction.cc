// The primitives that split a reduction into a partial and a final one.

#include "mlir/Dialect/Arith/IR/Arith.h"

#include "ir/tir/scope.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

static void yieldConstant(Block *body, Location loc, TypedAttr value) {
  OpBuilder builder = OpBuilder::atBlockEnd(body);
  YieldOp::create(builder, loc, ValueRange{arith::ConstantOp::create(builder, loc, value)});
}

/// Makes the block yield `identity` wherever `nonNegative` is not.
static void guardBody(BlockOp block, Expr nonNegative, TypedAttr identity) {
  OpBuilder builder(block.getContext());
  auto guard = IfOp::create(builder, block.getLoc(), identity.getType(),
                            ConditionAttr::get(block.getContext(), nonNegative));
  guard.getThen()->getOperations().splice(guard.getThen()->end(), block.getBody()->getOperations());
  yieldConstant(guard.getElse(), block.getLoc(), identity);
  builder.setInsertionPointToEnd(block.getBody());
  YieldOp::create(builder, block.getLoc(), builder.insert(guard)->getResults());
}

LogicalResult Schedule::checkFactoring(BlockOp block, Expr axis, int64_t size) {
  if (!block.getAxis(axis) || !block.getAxis(axis).getReducing())
    return refuse(block, describe(block) + " has no reducing axis '" + axis.str() + "'");
  if (size < 1 || size > kMaxTileSize)
    return refuse(block, "a factor is from 1 to " + Twine(kMaxTileSize) + ", not " + Twine(size));
  if (block.getVectorAxis() || block.getDestination().getType().getRank() == kMaxRank)
    return refuse(block, describe(block) + " is vectorised already, or has too many dimensions");
  return failure(failed(checkAxesMayChange(block)) || failed(checkPlainBlock(block)));
}

/// Makes the block combine partial results in place of what it did.
static void combineParts(BlockOp block, AxisAttr part, Value partials, ArrayRef<Expr> indices) {
  SmallVector<AxisAttr> axes = block.getSpatialAxes();
  axes.push_back(part);
  block.setAxes(axes);
  ImplicitLocOpBuilder builder(block.getLoc(), block.getContext());
  builder.createBlock(&block.getRegion());
  YieldOp::create(builder, ValueRange{LoadOp::create(builder, partials, indices)});
}

FailureOr<BlockOp> Schedule::splitReduction(BlockOp block, Expr axis, int64_t size) {
  if (failed(checkFactoring(block, axis, size)))
    return failure();
  Range whole = block.getAxis(axis).getRange();
  Expr part = makeVariable(axis.getName().getValue() + "_part"),
       number = makeVariable(axis.getName().getValue());
  Range parts =
      Range::upTo(getAnalyzerAt(block).simplify(hoistExtrema(ceilDiv(whole.getExtent(), size))));
  Expr begin = whole.begin + number * size, end = min(begin + size, whole.end);
  SmallVector<Expr> indices(block.getIndices());
  indices.insert(indices.begin(), part);
  Box box = getWrittenBox(block);
  box.insert(box.begin(), parts);

  Type elementType = block.getDestination().getType().getElementType();
  ImplicitLocOpBuilder builder(block.getLoc(), block);
  if (BlockOp fill = findFill(block);
      fill && fill->getNextNode() == block &&
      !Effects(block).reads.contains(getUnderlyingBuffer(fill.getDestination())))
    builder.setInsertionPoint(fill);
  auto partials = AllocOp::create(builder, BufferType::get({}, elementType));
  resize(partials, box);
  if (failed(checkExprs(block, {parts.end, begin, end})) ||
      failed(checkBufferType(block, partials.getType().getShape(), elementType))) {
    partials.erase();
    return failure();
  }
  auto loop = ForOp::create(builder, number, parts.end);
  builder.setInsertionPointToEnd(loop.getBody());
  std::string name = makeBlockName(block.getName() + ".partial");
  SmallVector<AxisAttr> axes = block.getSpatialAxes();
  axes.insert(axes.begin(), AxisAttr::get(part, {number, number + 1}));
  auto fill = BlockOp::create(builder, makeBlockName(name + ".init"), axes, partials, indices);
  yieldConstant(fill.getBody(), block.getLoc(), getIdentity(*block.getCombiner(), elementType));
  axes.append(block.getReducingAxes());
  auto partial = BlockOp::create(builder, name, axes, partials, indices, block.getCombiner());
  partial.getRegion().takeBody(block.getRegion());
  setRanges(partial, axis, {{begin, getAnalyzerAt(partial).dropDominated(end)}});

  combineParts(block, AxisAttr::get(part, parts, /*reducing=*/true), partials, indices);
  names.updateAll(loop);
  names.update(block);
  record("split_reduction", {block}, {{"axis", axis}, {"size", builder.getI64IntegerAttr(size)}},
         {partial});
  return partial;
}

FailureOr<BlockOp> Schedule::factorReduction(BlockOp block, Expr axis, int64_t factor) {
  if (failed(checkFactoring(block, axis, factor)))
    return failure();
  AxisAttr factored = block.getAxis(axis);

  // The partial results have one more dimension, and the axis is `axis * factor + part`.
  Location loc = block.getLoc();
  Type elementType = block.getDestination().getType().getElementType();
  TypedAttr identity = getIdentity(*block.getCombiner(), elementType);
  Expr part = makeVariable(axis.getName().getValue() + "_part");
  Range parts = Range::upTo(axis.withValue(factor));
  SmallVector<Expr> indices(block.getIndices());
  indices.push_back(part);
  Box box = getWrittenBox(block);
  box.push_back(parts);
  Expr position = factored.getBegin() + axis * factor + part;
  Range steps = Range::upTo(hoistExtrema(ceilDiv(factored.getExtent(), factor)));
  Expr room = hoistExtrema(factored.getEnd() - position - 1);
  if (failed(checkExprs(block, {steps.end, room})) ||
      failed(checkSubstitution(block, {{axis, position}})))
    return failure();

  OpBuilder builder(block);
  auto partials = AllocOp::create(builder, loc, BufferType::get({}, elementType));
  resize(partials, box);
  if (failed(checkBufferType(block, partials.getType().getShape(), elementType))) {
    partials.erase();
    return failure();
  }
  std::string name = makeBlockName(block.getName() + ".partial");
  SmallVector<AxisAttr> axes = block.getSpatialAxes();
  axes.push_back(AxisAttr::get(part, parts));
  auto fill = BlockOp::create(builder, loc, makeBlockName(name + ".init"), axes, partials, indices);
  yieldConstant(fill.getBody(), loc, identity);

  for (AxisAttr other : block.getReducingAxes())
    axes.push_back(other == factored ? other.withRange(steps) : other);
  auto partial = BlockOp::create(builder, loc, name, axes, partials, indices, block.getCombiner());
  partial.getRegion().takeBody(block.getRegion());
  for (Operation &op : *partial.getBody())
    substituteIn(&op, {{axis, position}});
  guardBody(partial, room, identity);
  simplifyExprs(partial);

  combineParts(block, AxisAttr::get(part, parts, /*reducing=*/true), partials, indices);
  for (BlockOp changed : {fill, partial, block})
    names.update(changed);
  record("factor_reduction", {block},
         {{"axis", axis}, {"factor", builder.getI64IntegerAttr(factor)}}, {partial});
  return partial;
}

} // namespace tir
