// The primitives that give a product the form of a GEMM: one merges axes, and one makes a matrix of
// a factor.

#include "mlir/IR/IRMapping.h"

#include "ir/gpu/matrix_product.h"
#include "ir/gpu/tile_buffers.h"
#include "ir/tir/body_values.h"
#include "ir/tir/memory_order.h"
#include "ir/tir/products.h"
#include "ir/tir/queries.h"
#include "passes/analysis/dependence.h"
#include "passes/analysis/joined_indices.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

static void setIndices(const Access &access, ArrayRef<Expr> indices) {
  auto list = ExprListAttr::get(access.op->getContext(), indices);
  if (auto load = dyn_cast<LoadOp>(access.op))
    return load.setIndicesAttr(list);
  auto block = cast<BlockOp>(access.op);
  SmallVector<Attribute> all(block.getDestinationIndices().getValue());
  for (auto [position, buffer] : llvm::enumerate(block.getDestinations()))
    if (buffer == access.buffer && block.getIndices(position) == access.indices)
      all[position] = list;
  block.setDestinationIndicesAttr(ArrayAttr::get(block.getContext(), all));
}

/// Joins the dimensions of an allocation that every access indexes by the digits of one axis.
static void joinDimensions(const Access &model, Expr axis) {
  auto alloc = model.buffer.getDefiningOp<AllocOp>();
  std::optional<SmallVector<Access>> accesses = alloc ? getPlainAccesses(alloc) : std::nullopt;
  auto dims = llvm::filter_to_vector<4>(llvm::seq<int64_t>(std::ssize(model.indices)),
                                        [&](int64_t dim) { return model.indices[dim].uses(axis); });
  if (!accesses || alloc.getType().getLayout() || dims.size() < 2 ||
      llvm::any_of(dims, [&](int64_t dim) { return !getOrigin(alloc)[dim].is(0); }))
    return;
  auto join = [&](ArrayRef<Expr> all, Expr joined) {
    SmallVector<Expr> rest(all);
    rest[dims.back()] = joined;
    for (int64_t dim : llvm::reverse(ArrayRef(dims).drop_back()))
      rest.erase(rest.begin() + dim);
    return rest;
  };
  auto joined = llvm::map_to_vector(
      *accesses, [&](const Access &x) { return joinIndices(x, {dims}).front(); });
  if (!llvm::all_of(joined, [](Expr index) { return index.isSymbol(); }))
    return;
  ArrayRef<Expr> shape = alloc.getType().getShape();
  Expr size = product(alloc.getContext(),
                      llvm::map_to_vector(dims, [&](int64_t dim) { return shape[dim]; }));
  for (auto [access, index] : llvm::zip(*accesses, joined))
    setIndices(access, join(access.indices, index));
  if (alloc.getOrigin())
    alloc.setOriginAttr(
        ExprListAttr::get(alloc.getContext(), join(*alloc.getOrigin(), size.withValue(0))));
  alloc.getResult().setType(BufferType::get(join(shape, size), alloc.getType().getElementType()));
}

/// The sizes of a function's buffers are never negative, whatever their formulas.
static Expr countValues(BlockOp block, AxisAttr axis) {
  Expr extent = axis.getExtent();
  auto isSize = [&](Type type) {
    return isa<BufferType>(type) && llvm::is_contained(cast<BufferType>(type).getShape(), extent);
  };
  if (llvm::any_of(block->getParentOfType<FuncOp>().getArgumentTypes(), isSize))
    return extent;
  return getAnalyzerAt(block).dropDominated(max(extent, 0));
}

/// Fails if an index has grown too large.
static LogicalResult mergeAxes(BlockOp block, ArrayRef<Expr> merged) {
  AxisAttr kept = block.getAxis(merged.back());
  Expr position = kept.getVar(), count = position.withValue(1);
  Substitution digits;
  for (Expr variable : llvm::reverse(merged)) {
    AxisAttr axis = block.getAxis(variable);
    Expr size = countValues(block, axis);
    digits[variable] =
        axis.getBegin() + (variable == merged.front() ? position : mod(position, size));
    position = floorDiv(position, size);
    count = count * size;
  }
  auto axes = llvm::filter_to_vector(block.getAxes(), [&](AxisAttr axis) {
    return axis == kept || !digits.contains(axis.getVar());
  });
  *llvm::find(axes, kept) = kept.withRange(Range::upTo(count));
  block.setAxes({});
  substituteIn(block, digits);
  block.setAxes(axes);
  return failure(findOp(block, [](Operation *op) {
    bool isTooLarge = false;
    forEachExpr(op, [&](Expr expr) { isTooLarge |= expr.isTooLarge(); });
    return isTooLarge;
  }));
}

static bool staysInBounds(const Access &access) {
  Analyzer analyzer =
      access.isWrite ? getAnalyzerIn(access.op->getRegion(0)) : getAnalyzerAt(access.op);
  return isChecked(access.op) ||
         llvm::equal(getBounds(access.buffer), access.indices, [&](Range bounds, Expr index) {
           return analyzer.proveContains(bounds, {index, index + 1});
         });
}

LogicalResult Schedule::checkReindex(BlockOp block, ArrayRef<Expr> axes) {
  if (failed(checkAxesMayChange(block)))
    return failure();
  if (axes.size() < 2)
    return refuse(block, "give two or more axes to merge");
  for (Expr axis : axes) {
    if (!block.getAxis(axis))
      return refuse(block, describeMissingAxis(block, axis));
    if (llvm::count(axes, axis) > 1 ||
        block.getAxis(axis).getReducing() != block.getAxis(axes.front()).getReducing())
      return refuse(block,
                    "the axes " + str(axes) + " must differ, and be all spatial or all reducing");
  }
  OwningOpRef<BlockOp> trial = cast<BlockOp>(OpBuilder(block).clone(*block));
  if (failed(mergeAxes(*trial, axes)))
    return refuse(block, "an index of " + describe(block) + " would have too many terms");
  if (!llvm::all_of(trial->getAccesses(), staysInBounds) ||
      !llvm::all_of(llvm::seq(block.getNumOperands()),
                    [&](unsigned x) { return writesEachElementOnce(*trial, x); }))
    return refuse(block,
                  "the accesses of " + describe(block) +
                      " could then not be proved to stay in bounds and "
                      "apart; merge whole axes, in the order of the dimensions that they index");
  return checkParallelLoops(*trial);
}

LogicalResult Schedule::reindex(BlockOp block, ArrayRef<Expr> axes) {
  if (failed(checkReindex(block, axes)))
    return failure();
  (void)mergeAxes(block, axes);
  names.update(block);
  for (size_t next = 0; next < block.getAccesses().size(); ++next)
    joinDimensions(block.getAccesses()[next], axes.back());
  record("reindex", {block}, {{"axes", ExprListAttr::get(block.getContext(), axes)}});
  return success();
}

FailureOr<BlockOp> Schedule::cacheFactor(BlockOp block, int64_t number) {
  auto [left, right] = getMultiplicands(block);
  if (!left || number < 0 || number > 1)
    return refuse(block, left ? "a product has the factors 0 and 1"
                              : describe(block) + " is no sum of products");
  Value factor = getNarrow(number == 0 ? left : right);
  SmallVector<Operation *> needed = getNeededOps(factor);
  SmallVector<LoadOp> loads = getLoadsOf(factor);
  if (loads.empty())
    return refuse(block, "that factor of " + describe(block) + " reads no buffer");
  for (LoadOp load : loads)
    if (getUnderlyingBuffer(load.getBuffer()) == getUnderlyingBuffer(block.getDestination()))
      return refuse(load, describe(block) + " also writes " + describeBuffer(load.getBuffer()));

  // The copy keeps the order of memory. Of two axes in one index, as in a window, the spatial one
  // is the longer.
  Analyzer analyzer = getAnalyzerAt(block);
  Substitution fixed;
  SmallVector<AxisAttr> axes;
  bool mayFail = llvm::any_of(needed, [](Operation *op) {
    return findOp(op, [](Operation *x) { return isa<LetOp>(x) || isChecked(x); });
  });
  for (AxisAttr axis : llvm::concat<AxisAttr>(block.getReducingAxes(), block.getSpatialAxes())) {
    if (axis.getExtent().is(1))
      fixed[axis.getVar()] = axis.getBegin();
    else if (dependsOn(factor, axis.getVar()))
      axes.push_back(AxisAttr::get(axis.getVar(), axis.getRange()));
    else if (mayFail && !analyzer.proveNonNegative(axis.getExtent() - 1))
      return refuse(block, "the factor may fail, and '" + axis.getVar().str() + "' may be empty");
  }
  LoadOp main = *llvm::max_element(loads, [&](LoadOp a, LoadOp b) {
    auto countAxes = [&](LoadOp x) {
      return llvm::count_if(axes,
                            [&](AxisAttr axis) { return anyUses(x.getIndices(), axis.getVar()); });
    };
    return countAxes(a) < countAxes(b);
  });
  axes = sortInMemoryOrder(axes, main.getBuffer().getType(), main.getIndices());
  auto indices = llvm::map_to_vector(axes, [](AxisAttr axis) { return axis.getVar(); });

  // A fill stays next to its block.
  Operation *next = block;
  if (BlockOp fill = findFill(block); fill && fill->getNextNode() == block)
    next = fill;
  ImplicitLocOpBuilder builder(block.getLoc(), next);
  auto cache = AllocOp::create(builder, BufferType::get({}, factor.getType()));
  resize(cache, llvm::map_to_vector<4>(axes, [](AxisAttr axis) { return axis.getRange(); }));
  if (failed(checkBufferType(block, cache.getType().getShape(), factor.getType()))) {
    cache.erase();
    return failure();
  }
  auto copy =
      BlockOp::create(builder, makeBlockName(block.getName() + ".factor"), axes, cache, indices);
  builder.setInsertionPointToEnd(copy.getBody());
  IRMapping copies;
  for (Operation *op : needed)
    substituteIn(builder.clone(*op, copies), fixed);
  YieldOp::create(builder, ValueRange(copies.lookup(factor)));

  builder.setInsertionPointAfter(needed.back());
  factor.replaceAllUsesWith(LoadOp::create(builder, cache, indices));
  for (Operation *op : llvm::reverse(needed))
    if (op->use_empty())
      discard(op);
  for (BlockOp changed : {copy, block})
    names.update(changed);
  record("cache_factor", {block}, {{"factor", builder.getI64IntegerAttr(number)}}, {copy});
  return copy;
}

} // namespace tir
