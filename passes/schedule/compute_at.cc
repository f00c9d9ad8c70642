// The primitives that move a block into the loops of its consumer or of its producer.

#include "llvm/ADT/SmallVectorExtras.h"
#include "mlir/Transforms/RegionUtils.h"

#include "ir/tir/effects.h"
#include "ir/tir/scope.h"
#include "passes/analysis/dependence.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

static bool isOnlyUsedIn(Value buffer, ForOp loop) {
  return buffer.getDefiningOp<AllocOp>() &&
         llvm::all_of(buffer.getUsers(), [&](Operation *user) { return loop->isAncestor(user); });
}

static SmallVector<Expr> getEnds(BlockOp block) {
  SmallVector<Expr> ends;
  for (AxisAttr axis : block.getAxes())
    ends.append({axis.getBegin(), axis.getEnd()});
  return ends;
}

/// The statements that stand in the outer loops of `loops`, beside the next loop.
static SmallVector<Operation *> getStatementsBeside(ArrayRef<ForOp> loops) {
  SmallVector<Operation *> statements;
  for (auto [outer, inner] : llvm::zip(loops, loops.drop_front()))
    for (Operation &statement : *ForOp(outer).getBody())
      if (&statement != inner)
        statements.push_back(&statement);
  return statements;
}

FailureOr<SmallVector<ForOp>> Schedule::getLoopsDownTo(BlockOp block, ForOp loop) {
  SmallVector<ForOp> loops = {loop};
  while (loops.front()->getBlock() != block->getBlock()) {
    auto parent = dyn_cast<ForOp>(loops.front()->getParentOp());
    if (!parent)
      return refuse(block, describe(block) + " must stand beside " + describe(loop) +
                               " or a loop around it, in no loop of its own");
    loops.insert(loops.begin(), parent);
  }
  return loops;
}

/// Whether the block's stores differ only in constant indices, beside which each has all its axes.
static bool writesPlanes(BlockOp block) {
  ArrayRef<Expr> first = block.getIndices();
  auto isPlane = [&](unsigned position) {
    return llvm::equal(first, block.getIndices(position), [&](Expr a, Expr b) {
      return a.getConstant() ? b.getConstant().has_value() : a == b && llvm::count(first, a) == 1;
    });
  };
  return block.isTransform() && llvm::all_of(llvm::seq(block->getNumOperands()), isPlane) &&
         llvm::all_of(first, [&](Expr x) { return x.getConstant() || block.getAxis(x); });
}

LogicalResult Schedule::computeAt(BlockOp producer, ForOp loop) {
  FailureOr<SmallVector<ForOp>> loops = getLoopsDownTo(producer, loop);
  bool hasPlanes = writesPlanes(producer);
  if (failed(loops) || failed(hasPlanes ? checkAccessesKnown(producer) : checkPlainBlock(producer)))
    return failure();
  ForOp nest = loops->front();
  Value buffer = producer.getDestination();
  if (!producer->isBeforeInBlock(nest))
    return refuse(producer, describe(producer) + " comes after the loop; use reverse_compute_at");
  SmallVector<Footprint> footprints = getFootprints(loop, buffer);
  if (footprints.empty())
    return refuse(loop, describe(loop) + " does not use " + describeBuffer(buffer));

  SmallVector<BlockOp> moved = {producer};
  if (BlockOp fill = findFill(producer);
      fill && fill->getBlock() == producer->getBlock() && writesAtItsAxes(fill))
    moved.insert(moved.begin(), fill);

  // The blocks pass everything up to the nest, and are interleaved with all that is in it.
  Effects effects;
  for (BlockOp block : moved)
    effects.add(block);
  SmallVector<Operation *> passed = getStatementsBetween(moved.front(), nest);
  llvm::append_range(passed, getStatementsBeside(*loops));
  for (Operation *statement : passed)
    if (Value conflict = statement == producer ? Value() : effects.findConflict(Effects(statement)))
      return refuse(statement, describe(statement) + " also uses " + describeBuffer(conflict));
  passed.push_back(loop);
  for (BlockOp block : moved)
    if (failed(checkMayPass(block, passed)))
      return failure();
  Effects inLoop(loop);
  for (Value read : effects.reads)
    if (read == buffer || inLoop.writes.contains(read))
      return refuse(loop, describe(producer) + " reads " + describeBuffer(read) +
                              ", which would be written while it runs");

  Analyzer analyzer = getAnalyzerIn(loop.getRegion());
  Box needed = getHull(analyzer, footprints);
  Operation *firstUser = getStatementsTouching(loop, buffer).front();
  SmallVector<Box> wholes = llvm::map_to_vector(moved, getWrittenBox);
  TrialMove trial(names);
  for (auto [block, whole] : llvm::zip(moved, wholes)) {
    trial.move(block, loop.getBody(), firstUser->getIterator());
    setRanges(block, block.getIndices(), intersect(analyzer, whole, needed));
    if (failed(checkExprs(block, getEnds(block))))
      return failure();
  }

  // Iterations may compute an element again only if each has a copy of its own.
  bool isLocal = isOnlyUsedIn(buffer, loop);
  if (hasPlanes && (!isLocal || inLoop.writes.contains(buffer)))
    return refuse(loop, describe(producer) + " stores several elements at each point, so " +
                            describe(loop) + " must alone read " + describeBuffer(buffer));
  if ((!isLocal || inLoop.writes.contains(buffer)) && !areTilesDisjoint(*loops, needed))
    return refuse(loop, "iterations of " + describe(loop) + " or the loops around it might share " +
                            "elements of " + describeBuffer(buffer) + ", as over a reducing axis");
  for (const Box &whole : wholes)
    if (!isLocal && !doTilesCover(*loops, needed, whole))
      return refuse(loop, describeBuffer(buffer) + " is also used outside " + describe(loop) +
                              ", whose iterations might not need all of it");
  if (!isLocal && failed(checkParallelLoops(producer)))
    return failure();
  // A buffer from further out may carry values from one run of the nest to the next.
  if (isLocal && buffer.getParentBlock() != nest->getBlock())
    return refuse(buffer.getDefiningOp(),
                  describeBuffer(buffer) + " is allocated in an outer loop");

  trial.keep();
  if (isLocal)
    sinkAllocation(buffer.getDefiningOp<AllocOp>(), loop);
  record("compute_at", {producer, loop});
  return success();
}

/// Moves the definitions that `op` needs, and that stand after `nest`, before it.
static void hoistDefinitions(TrialMove &trial, Operation *op, ForOp nest) {
  llvm::SetVector<Value> needed(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), needed);
  for (Value value : needed) {
    Operation *definition = value.getDefiningOp();
    if (!definition || definition->getBlock() != nest->getBlock() ||
        definition->isBeforeInBlock(nest))
      continue;
    hoistDefinitions(trial, definition, nest);
    trial.move(definition, nest->getBlock(), nest->getIterator());
  }
}

/// Narrows each axis by which the block reads `buffer` to the range that is `ready` there.
static void narrowToReady(const Analyzer &analyzer, BlockOp block, Value buffer, const Box &ready) {
  for (LoadOp load : block.getLoads())
    for (auto [index, range] : llvm::zip(load.getIndices(), ready))
      if (AxisAttr axis = block.getAxis(index); axis && load.getBuffer() == buffer)
        setRanges(block, index, intersect(analyzer, {axis.getRange()}, {range}));
}

static Box getBox(BlockOp block) {
  return llvm::map_to_vector<4>(block.getAxes(), [](AxisAttr axis) { return axis.getRange(); });
}

FailureOr<SmallVector<Value>> Schedule::moveConsumer(BlockOp consumer, ForOp loop,
                                                     TrialMove &trial) {
  FailureOr<SmallVector<ForOp>> loops = getLoopsDownTo(consumer, loop);
  if (failed(loops))
    return failure();
  ForOp nest = loops->front();
  if (consumer->isBeforeInBlock(nest))
    return refuse(consumer, describe(consumer) + " comes before the loop; use compute_at");

  Effects effects(consumer), inLoop(loop);
  SmallVector<Operation *> passed = getStatementsBetween(nest, consumer);
  llvm::append_range(passed, getStatementsBeside(*loops));
  for (Operation *statement : passed) {
    if (isa<AssertOp>(statement))
      return refuse(statement, describe(consumer) + " may rely on this assertion");
    if (isa<ReadSizesOp, ReadScalarOp, ResizeOp>(statement))
      return refuse(statement,
                    describe(consumer) + " may need what " + describe(statement) + " gives");
    if (Value conflict = effects.findConflict(Effects(statement)))
      return refuse(statement, describe(statement) + " also uses " + describeBuffer(conflict));
  }
  passed.push_back(loop);
  if (failed(checkMayPass(consumer, passed)))
    return failure();
  if (SideEffects::of(consumer).has(SideEffects::Check))
    for (Operation *statement : passed)
      if (SideEffects::of(statement).has(SideEffects::Assertion))
        return refuse(statement, describe(consumer) + " may fail unless the assertions of " +
                                     describe(statement) + " have held");
  for (Value written : effects.writes)
    if (inLoop.touches(written) &&
        !(effects.reads.contains(written) && inLoop.writes.contains(written)))
      return refuse(loop, describe(loop) + " also uses " + describeBuffer(written));

  Analyzer analyzer = getAnalyzerIn(loop.getRegion());
  SmallVector<std::pair<Value, Box>> produced;
  for (Value buffer : effects.reads) {
    if (!inLoop.writes.contains(buffer))
      continue;
    if (!isOnlyUsedByBlocks(buffer) || hasCheckedAccess(buffer))
      return refuse(consumer, "the accesses to " + describeBuffer(buffer) + " are not all known");
    Box ready = getHull(analyzer, getFootprints(loop, buffer));
    if (!areTilesDisjoint(*loops, ready))
      return refuse(loop, "an iteration of " + describe(loop) + " might not finish its part of " +
                              describeBuffer(buffer) + ", as over a reducing axis");
    produced.emplace_back(buffer, ready);
  }
  if (produced.empty())
    return refuse(loop, describe(loop) + " writes nothing that " + describe(consumer) + " reads");

  Box whole = getBox(consumer);
  hoistDefinitions(trial, consumer, nest);
  trial.move(consumer, loop.getBody(), loop.getBody()->end());
  for (const auto &[buffer, ready] : produced)
    narrowToReady(analyzer, consumer, buffer, ready);
  if (failed(checkExprs(consumer, getEnds(consumer))))
    return failure();
  for (const auto &[buffer, ready] : produced)
    for (const Footprint &footprint : getFootprints(consumer, buffer, analyzer))
      if (!proveContains(analyzer, ready, footprint.box))
        return refuse(footprint.access.op, "the access at " + str(footprint.access.indices) +
                                               " may reach what another iteration computes");
  if (!areTilesDisjoint(*loops, getBox(consumer)) || !doTilesCover(*loops, getBox(consumer), whole))
    return refuse(loop, "the iterations of " + describe(loop) + " might not run each point of " +
                            describe(consumer) + " exactly once");
  if (failed(checkParallelLoops(consumer)))
    return failure();
  return SmallVector<Value>(llvm::make_first_range(produced));
}

LogicalResult Schedule::reverseComputeAt(BlockOp consumer, ForOp loop) {
  Block *beside = consumer->getBlock();
  TrialMove trial(names);
  FailureOr<SmallVector<Value>> produced = moveConsumer(consumer, loop, trial);
  if (failed(produced))
    return failure();
  trial.keep();
  for (Value buffer : *produced)
    if (isOnlyUsedIn(buffer, loop) && buffer.getParentBlock() == beside)
      sinkAllocation(buffer.getDefiningOp<AllocOp>(), loop);
  record("reverse_compute_at", {consumer, loop});
  return success();
}

} // namespace tir
