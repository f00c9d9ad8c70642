// The primitive that splits a reduction into a partial and a final one.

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

FailureOr<BlockOp> Schedule::factorReduction(BlockOp block, Expr axis, int64_t factor) {
  AxisAttr factored = block.getAxis(axis);
  if (!factored || !factored.getReducing())
    return refuse(block, describe(block) + " has no reducing axis '" + axis.str() + "'");
  if (factor < 1 || factor > kMaxTileSize)
    return refuse(block, "a factor is from 1 to " + Twine(kMaxTileSize) + ", not " + Twine(factor));
  if (block.getVectorAxis() || block.getDestination().getType().getRank() == kMaxRank)
    return refuse(block, describe(block) + " is vectorised already, or has too many dimensions");
  if (failed(checkPlainBlock(block)))
    return failure();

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

  axes = block.getSpatialAxes();
  axes.push_back(AxisAttr::get(part, parts, /*reducing=*/true));
  block.setAxes(axes);
  builder.createBlock(&block.getRegion());
  YieldOp::create(builder, loc, ValueRange{LoadOp::create(builder, loc, partials, indices)});
  for (BlockOp changed : {fill, partial, block})
    names.update(changed);
  record("factor_reduction", {block},
         {{"axis", axis}, {"factor", builder.getI64IntegerAttr(factor)}}, {partial});
  return partial;
}

} // namespace tir
