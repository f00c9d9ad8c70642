// The primitive that writes a border around a result instead of copying the result into one.

#include "ir/tir/scope.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

/// The load that the block yields as it is wherever its branch's condition holds, or null.
static LoadOp findInterior(BlockOp block) {
  auto branch = block.getYielded().front().getDefiningOp<IfOp>();
  if (!branch || branch.getNumResults() != 1 || block.getCombiner() || block.getVectorAxis())
    return {};
  auto load = branch.getThen()->back().getOperand(0).getDefiningOp<LoadOp>();
  return load && load->getParentOp() == branch && load->hasOneUse() ? load : LoadOp();
}

/// How far each of the load's indices is from the block's own, if by constants.
static std::optional<SmallVector<Expr>> findShifts(BlockOp block, LoadOp load) {
  if (block.getIndices().size() != load.getIndices().size())
    return std::nullopt;
  SmallVector<Expr> shifts;
  for (auto [own, read] : llvm::zip(block.getIndices(), load.getIndices()))
    if (!shifts.emplace_back(read - own).getConstant())
      return std::nullopt;
  return shifts;
}

/// The part of the block's box in which an inequality fails, if it bounds one axis.
static std::optional<Box> findFailing(BlockOp block, Expr nonNegative) {
  Box box = getWrittenBox(block);
  ArrayRef<Expr> axes = block.getIndices();
  auto isUsed = [&](Expr axis) { return nonNegative.uses(axis); };
  if (llvm::count_if(axes, isUsed) != 1)
    return std::nullopt;
  const Expr *axis = llvm::find_if(axes, isUsed);
  Range &range = box[axis - axes.begin()];
  Expr sign = nonNegative.getCoefficient(*axis).value_or(*axis);
  if (sign.is(1))
    range.end = min(range.end, *axis - nonNegative);
  else if (sign.is(-1))
    range.begin = max(range.begin, *axis + nonNegative + 1);
  else
    return std::nullopt;
  return box;
}

static Box shift(Box box, ArrayRef<Expr> shifts) {
  for (auto [range, by] : llvm::zip(box, shifts))
    range = {range.begin + by, range.end + by};
  return box;
}

LogicalResult Schedule::padInPlace(BlockOp padding) {
  FailureOr<AllocOp> padded = getOwnAllocation(padding);
  if (failed(padded) || failed(checkPlainBlock(padding)))
    return failure();
  LoadOp interior = findInterior(padding);
  std::optional<SmallVector<Expr>> shifts = interior ? findShifts(padding, interior) : std::nullopt;
  if (!shifts ||
      interior.getBuffer().getType().getElementType() != padded->getType().getElementType())
    return refuse(padding, describe(padding) + " does not choose between a border and a buffer's "
                                               "element at a constant distance");
  SmallVector<Box> borders;
  for (Expr part : cast<IfOp>(interior->getParentOp()).getCondition().getNonNegative()) {
    std::optional<Box> border = findFailing(padding, part);
    if (!border)
      return refuse(padding, "the border of " + describe(padding) + " is not made of boxes");
    borders.push_back(shift(*border, *shifts));
  }

  // From here on the two are one memory, so the image must be finished and the copy only read.
  auto image = interior.getBuffer().getDefiningOp<AllocOp>();
  Block *body = padding->getBlock();
  if (!image || image->getBlock() != body || (*padded)->getBlock() != body ||
      !isOnlyUsedByBlocks(image) || hasCheckedAccess(image))
    return refuse(padding, "both buffers must be allocated beside " + describe(padding) +
                               ", and be accessed only by blocks and within their bounds");
  for (Operation *user : image->getUsers())
    if (user != interior && !body->findAncestorOpInBlock(*user)->isBeforeInBlock(padding))
      return refuse(user, describeBuffer(image) + " is still used after it is padded");
  for (Operation *user : (*padded)->getUsers())
    if (user != padding &&
        !(isa<LoadOp>(user) && padding->isBeforeInBlock(body->findAncestorOpInBlock(*user))))
      return refuse(user,
                    describeBuffer(*padded) + " must only be read, after " + describe(padding));

  // The image gets its room where it is allocated, by what is known there.
  Analyzer atImage = getAnalyzerAt(image);
  Box room = shift(getBounds(*padded), *shifts);
  llvm::SetVector<Expr> unknown;
  for (auto [range, own] : llvm::zip(room, getBounds(image))) {
    range = atImage.simplify(Range{min(range.begin, own.begin), max(range.end, own.end)});
    range.begin.collectSymbols(unknown);
    range.end.collectSymbols(unknown);
  }
  unknown.set_subtract(getVisibleSymbols(image));
  if (!unknown.empty())
    return refuse(image, describeBuffer(image) + " is allocated before the sizes " +
                             str(unknown.getArrayRef()) + " are read");

  record("pad_in_place", {padding});
  resize(image, room);

  Analyzer analyzer = getAnalyzerAt(padding);
  SmallVector<Expr> axes(padding.getIndices());
  Substitution back;
  for (auto [axis, by] : llvm::zip(axes, *shifts))
    back[axis] = axis - by;
  for (const Box &box : borders) {
    if (llvm::any_of(box, [&](Range x) { return analyzer.proveLessEqual(x.end, x.begin); }))
      continue;
    std::string name = makeBlockName(padding.getName() + ".border");
    auto border = cast<BlockOp>(OpBuilder(padding).clone(*padding));
    auto branch = border.getYielded().front().getDefiningOp<IfOp>();
    replaceWithSide(branch, branch.getElse());
    for (Operation &op : *border.getBody())
      substituteIn(&op, back);
    border.setName(name);
    border.getDestinationsMutable().assign(image.getResult());
    setRanges(border, axes, box);
    simplifyExprs(border);
    names.update(border);
  }
  discard(padding);
  for (Operation *user : llvm::make_early_inc_range((*padded)->getUsers())) {
    auto load = cast<LoadOp>(user);
    SmallVector<Expr> indices(load.getIndices());
    for (auto [index, by] : llvm::zip(indices, *shifts))
      index = index + by;
    load.setIndices(indices);
    load.getBufferMutable().assign(image);
  }
  discard(*padded);
  return success();
}

} // namespace tir
