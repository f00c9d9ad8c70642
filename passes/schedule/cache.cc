// The primitives that add local buffers and say how they lie in memory.

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/tir/scope.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

static AllocOp createCache(OpBuilder &builder, Location loc, Value buffer, const Box &box) {
  auto type = cast<BufferType>(buffer.getType());
  auto cache =
      AllocOp::create(builder, loc, BufferType::get(type.getShape(), type.getElementType()));
  resize(cache, box);
  return cache;
}

/// The copy's axes take their names from `indices`, where those are axes of the model.
BlockOp Schedule::createCopy(OpBuilder &builder, BlockOp model, StringRef role,
                             ArrayRef<Expr> indices, const Box &box, Value from, Value to) {
  SmallVector<Expr> vars;
  SmallVector<AxisAttr> axes;
  for (auto [dim, index, range] : llvm::enumerate(indices, box)) {
    bool reuse = model.getAxis(index) && !llvm::is_contained(vars, index);
    vars.push_back(reuse ? index : makeVariable("d" + Twine(dim)));
    axes.push_back(AxisAttr::get(vars.back(), range));
  }
  Location loc = model.getLoc();
  auto copy =
      BlockOp::create(builder, loc, makeBlockName(model.getName() + "." + role), axes, to, vars);
  OpBuilder inside = OpBuilder::atBlockEnd(copy.getBody());
  YieldOp::create(inside, loc, ValueRange{LoadOp::create(inside, loc, from, vars)});
  // A size that is read after the model may have the name of one of its axes.
  if (copy->getPrevNode() != model)
    renameVariables(copy, getVisibleSymbols(copy));
  names.update(copy);
  return copy;
}

FailureOr<LoadOp> Schedule::getLoad(BlockOp block, unsigned position) {
  auto loads = block.getLoads();
  if (position >= loads.size())
    return refuse(block,
                  describe(block) + " has " + Twine(loads.size()) + " loads, counted from 0");
  return loads[position];
}

FailureOr<BlockOp> Schedule::cacheRead(BlockOp block, unsigned position, ForOp loop) {
  if (failed(getLoad(block, position)))
    return failure();
  auto loads = block.getLoads();
  Operation *statement = loop ? loop.getBody()->findAncestorOpInBlock(*block) : block;
  if (!statement)
    return refuse(loop, describe(loop) + " does not hold " + describe(block));
  Value buffer = loads[position].getBuffer();
  if (Effects(statement).writes.contains(getUnderlyingBuffer(buffer)) ||
      statement->isAncestor(buffer.getParentBlock()->getParentOp()))
    return refuse(statement,
                  describe(statement) + " also writes or makes " + describeBuffer(buffer));
  llvm::erase_if(loads, [&, chosen = buffer](LoadOp load) { return load.getBuffer() != chosen; });
  for (LoadOp load : loads)
    if (load.getChecked())
      return refuse(load, "the load at " + str(load.getIndices()) + " may be out of bounds");

  Analyzer analyzer = getAnalyzerAt(statement);
  SmallVector<Footprint> footprints =
      llvm::filter_to_vector(getFootprints(statement, buffer, analyzer),
                             [&](const Footprint &x) { return x.getBlock() == block; });
  Box box = intersect(analyzer, getHull(analyzer, footprints), getBounds(buffer));

  OpBuilder builder(statement);
  AllocOp cache = createCache(builder, block.getLoc(), buffer, box);
  BlockOp copy = createCopy(builder, block, "read", loads.front().getIndices(), box, buffer, cache);
  if (failed(checkParallelLoops(copy))) {
    discard(copy);
    discard(cache);
    return failure();
  }
  for (LoadOp load : loads)
    load.getBufferMutable().assign(cache);
  record("cache_read",
         loop ? SmallVector<Operation *>{block, loop} : SmallVector<Operation *>{block},
         {{"load", builder.getI64IntegerAttr(position)}}, {copy});
  return copy;
}

/// Whether the statement stores to all of `box` before anything reads there.
static bool overwrites(Operation *statement, Value buffer, const Box &box) {
  auto block = dyn_cast<BlockOp>(statement);
  return block && !block.getCombiner() && writesAtItsAxes(block) &&
         block.getDestination() == buffer && !Effects(block).reads.contains(buffer) &&
         proveContains(getAnalyzerAt(block), getWrittenBox(block), box);
}

/// Whether the statement stands outside all loops, and nothing has written the buffer by then.
static bool isUnwrittenAt(Operation *statement, Value buffer) {
  if (!isa<FuncOp>(statement->getParentOp()))
    return false;
  if (!isOnlyUsedByBlocks(buffer))
    return std::none_of(statement->getBlock()->begin(), statement->getIterator(),
                        [&](Operation &earlier) {
                          return Effects(&earlier).writes.contains(getUnderlyingBuffer(buffer));
                        });
  return llvm::none_of(getWriters(buffer), [&](BlockOp writer) {
    return statement->getBlock()->findAncestorOpInBlock(*writer)->isBeforeInBlock(statement);
  });
}

/// A cache that took such a fill along would be larger than the block's box.
static bool fillsMore(BlockOp fill, BlockOp block) {
  if (!writesAtItsAxes(fill) || !writesAtItsAxes(block))
    return false;
  Analyzer analyzer = getAnalyzerAt(block);
  Box filled = getWrittenBox(fill), written = getWrittenBox(block);
  auto contains = [&](Range outer, Range inner) { return analyzer.proveContains(outer, inner); };
  return std::ranges::equal(filled, written, contains) &&
         !std::ranges::equal(written, filled, contains);
}

FailureOr<BlockOp> Schedule::cacheWrite(BlockOp block, ForOp loop) {
  Value buffer = block.getDestination();
  // A block that only writes the buffer needs to know nothing of its other users.
  bool isAlone = !loop && writesAtItsAxes(block) && !block.getChecked() &&
                 !Effects(block).reads.contains(getUnderlyingBuffer(buffer));
  if (!isAlone && failed(checkPlainBlock(block)))
    return failure();
  if (loop && !loop->isAncestor(block))
    return refuse(loop, describe(loop) + " does not hold " + describe(block));
  if (loop && loop->isAncestor(buffer.getParentBlock()->getParentOp()))
    return refuse(loop, describeBuffer(buffer) + " is local to " + describe(loop) + " already");

  SmallVector<Operation *> statements = {block};
  if (loop)
    statements = getStatementsTouching(loop, buffer);
  else if (BlockOp fill = findFill(block);
           fill && fill->getNextNode() == block && !fill.getChecked() && !fillsMore(fill, block))
    statements = {fill, block};

  Analyzer analyzer = getAnalyzerAt(statements.front());
  // Those of the loop are free of the sizes that are read between its statements.
  SmallVector<Footprint> footprints;
  for (Operation *statement : loop ? SmallVector<Operation *>{loop} : statements)
    llvm::append_range(footprints, getFootprints(statement, buffer, analyzer));
  Box box = intersect(analyzer, getHull(analyzer, footprints), getBounds(buffer));

  OpBuilder builder(statements.front());
  AllocOp cache = createCache(builder, block.getLoc(), buffer, box);
  BlockOp copyIn;
  if (!overwrites(statements.front(), buffer, box) && !isUnwrittenAt(statements.front(), buffer))
    copyIn = createCopy(builder, block, "load", block.getIndices(), box, buffer, cache);
  builder.setInsertionPointAfter(statements.back());
  BlockOp copyOut = createCopy(builder, block, "store", block.getIndices(), box, cache, buffer);
  if (failed(checkParallelLoops(copyOut))) {
    for (Operation *op : std::initializer_list<Operation *>{copyOut, copyIn, cache})
      if (op)
        discard(op);
    return failure();
  }

  buffer.replaceUsesWithIf(cache, [&](OpOperand &use) {
    return llvm::any_of(statements, [&](Operation *op) { return op->isAncestor(use.getOwner()); });
  });
  record("cache_write",
         loop ? SmallVector<Operation *>{block, loop} : SmallVector<Operation *>{block}, {},
         {copyOut});
  return copyOut;
}

LogicalResult Schedule::changeLayout(BlockOp block, LayoutAttr layout) {
  FailureOr<AllocOp> alloc = getOwnAllocation(block);
  if (failed(alloc))
    return failure();
  BufferType type = alloc->getType();
  if (layout.getRank() != type.getRank() || layout.getDims().size() > kMaxRank)
    return refuse(*alloc, "the layout " + layout.str() + " does not suit " + type.str());
  if (alloc->getMemory() == Memory::Registers)
    return refuse(*alloc, describeBuffer(*alloc) + " is in registers, which have no layout");
  if (failed(checkBufferType(*alloc, type.getShape(), type.getElementType(), layout)))
    return failure();
  alloc->getResult().setType(BufferType::get(type.getShape(), type.getElementType(), layout));
  record("change_layout", {block}, {{"layout", layout}});
  return success();
}

LogicalResult Schedule::pad(BlockOp block, ArrayRef<int64_t> amounts) {
  FailureOr<AllocOp> alloc = getOwnAllocation(block);
  if (failed(alloc))
    return failure();
  BufferType type = alloc->getType();
  if (static_cast<int64_t>(amounts.size()) != type.getRank() ||
      llvm::any_of(amounts, [](int64_t amount) { return amount < 0 || amount > kMaxTileSize; }))
    return refuse(*alloc, "give an amount from 0 to " + Twine(kMaxTileSize) +
                              " for each dimension of " + type.str());
  if (hasCheckedAccess(*alloc))
    return refuse(*alloc, "an access to " + describeBuffer(*alloc) + " may be out of bounds");

  SmallVector<Expr> shape;
  for (auto [size, amount] : llvm::zip(type.getShape(), amounts))
    shape.push_back(size + amount);
  if (failed(checkBufferType(*alloc, shape, type.getElementType(), type.getLayout())))
    return failure();
  alloc->getResult().setType(BufferType::get(shape, type.getElementType(), type.getLayout()));
  record("pad", {block}, {{"amounts", DenseI64ArrayAttr::get(block.getContext(), amounts)}});
  return success();
}

} // namespace tir
