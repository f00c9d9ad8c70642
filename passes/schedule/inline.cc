// The primitives that merge a block into the blocks that read its result.

#include "mlir/IR/IRMapping.h"

#include "ir/annotations/survival.h"
#include "ir/gpu/tile_buffers.h"
#include "ir/tir/scope.h"
#include "passes/analysis/users.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

/// The values of the producer's axes at the element that `load` reads.
static Substitution getPointOf(BlockOp producer, LoadOp load) {
  Substitution point;
  for (auto [axis, index] : llvm::zip(producer.getIndices(), load.getIndices()))
    point[axis] = index;
  return point;
}

LogicalResult Schedule::checkInlinable(BlockOp producer) {
  if (producer.getCombiner())
    return refuse(producer, describe(producer) + " accumulates");
  if (failed(checkPlainBlock(producer)) || failed(getOwnAllocation(producer)))
    return failure();
  Value buffer = producer.getDestination();
  for (BlockOp writer : getWriters(buffer))
    if (writer != producer)
      return refuse(writer, describe(writer) + " also writes " + describeBuffer(buffer));

  Effects effects(producer);
  Box box = getWrittenBox(producer);
  Operation *lastReader = producer;
  Analyzer analyzer;
  Block *analyzed = nullptr;
  for (LoadOp load : getUsersInOrder<LoadOp>(buffer)) {
    lastReader = producer->getBlock()->findAncestorOpInBlock(*load);
    if (!lastReader || !producer->isBeforeInBlock(lastReader))
      return refuse(load, "this load does not follow " + describe(producer) + " in the same loop");
    // The body of a block asserts nothing, so its loads know the same.
    if (std::exchange(analyzed, load->getBlock()) != load->getBlock())
      analyzer = getAnalyzerAt(load);
    for (auto [index, range] : llvm::zip(load.getIndices(), box))
      if (!analyzer.proveContains(range, {index, index + 1}))
        return refuse(load, "the index " + index.str() + " may lie outside " + describe(producer));
    if (!llvm::all_of(load.getIndices(), [](Expr index) { return index.isSymbol(); }) &&
        failed(checkSubstitution(producer, getPointOf(producer, load))))
      return failure();
  }
  SmallVector<Operation *> passed;
  for (Operation *statement = producer; statement != lastReader;) {
    statement = passed.emplace_back(statement->getNextNode());
    for (Value written : Effects(statement).writes)
      if (effects.reads.contains(written))
        return refuse(statement, describe(statement) + " changes " + describeBuffer(written) +
                                     ", which " + describe(producer) + " reads");
  }
  return checkMayPass(producer, passed);
}

/// The producer's value at the indices of `load`, computed just before it.
static Value computeInPlaceOf(BlockOp producer, LoadOp load) {
  Substitution indices = getPointOf(producer, load);
  // A let of the producer must neither hide a name of the reader nor take that of an axis.
  SmallVector<Expr> taken(producer.getIndices());
  if (!producer.getLets().empty())
    taken.append(getVisibleSymbols(load));
  OpBuilder builder(load);
  IRMapping mapping;
  for (Operation &op : producer.getBody()->without_terminator()) {
    Operation *copy = builder.clone(op, mapping);
    if (copy->getNumRegions() > 0)
      renameVariables(copy, taken);
    substituteIn(copy, indices);
  }
  return mapping.lookupOrDefault(producer.getYielded().front());
}

void Schedule::substituteIntoReaders(BlockOp producer) {
  auto alloc = producer.getDestination().getDefiningOp<AllocOp>();
  for (StringRef mark : {kThreads.getName(), kZeroFill.getName(), kInstruction.getName()})
    producer->removeDiscardableAttr(mark);
  llvm::SetVector<BlockOp> readers;
  DenseMap<std::pair<Block *, Attribute>, Value> computed;
  for (LoadOp load : getUsersInOrder<LoadOp>(alloc)) {
    readers.insert(load->getParentOfType<BlockOp>());
    Value &value = computed[{load->getBlock(), load.getIndicesAttr()}];
    if (!value)
      value = computeInPlaceOf(producer, load);
    load.replaceAllUsesWith(value);
    discard(load);
  }
  for (BlockOp reader : readers) {
    simplifyExprs(reader);
    names.update(reader);
    (void)carryAnnotations(producer, reader, Change::Inlining);
  }
  warnUnusedAnnotations(producer);
  discard(producer);
  discard(alloc);
}

LogicalResult Schedule::inlineBlock(BlockOp producer) {
  if (failed(checkInlinable(producer)))
    return failure();
  record("inline", {producer});
  substituteIntoReaders(producer);
  return success();
}

LogicalResult Schedule::reverseInline(BlockOp consumer) {
  llvm::SetVector<BlockOp> producers;
  for (LoadOp load : consumer.getLoads())
    if (load.getBuffer().getDefiningOp<AllocOp>())
      producers.insert_range(getWriters(load.getBuffer()));
  if (producers.size() != 1)
    return refuse(consumer, describe(consumer) + " must read the result of exactly one block");
  BlockOp producer = producers.front();
  for (LoadOp load : getUsersInOrder<LoadOp>(producer.getDestination()))
    if (!consumer->isAncestor(load))
      return refuse(load, "another block also reads " + describeBuffer(load.getBuffer()));

  TrialMove trial(names);
  auto loop = dyn_cast<ForOp>(producer->getParentOp());
  if ((loop && !loop->isAncestor(consumer) && failed(moveConsumer(consumer, loop, trial))) ||
      failed(checkInlinable(producer)))
    return failure();
  trial.keep();
  record("reverse_inline", {consumer});
  substituteIntoReaders(producer);
  return success();
}

} // namespace tir
