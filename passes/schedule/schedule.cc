// What the primitives share: refusing, recording, naming, and common checks.

#include "passes/schedule/schedule.h"

#include "ir/gpu/distribution.h"
#include "ir/tir/effects.h"
#include "ir/tir/scope.h"
#include "passes/analysis/dependence.h"
#include "passes/schedule/edit.h"

namespace tir {
using namespace mlir;

LogicalResult Schedule::refuse(Operation *obstacle, const Twine &reason) {
  refusal = {reason.str(), obstacle->getLoc()};
  return failure();
}

void Schedule::record(StringRef name, ArrayRef<Operation *> operands,
                      ArrayRef<NamedAttribute> attributes, ArrayRef<Operation *> results) {
  Step step{
      name, {}, SmallVector<NamedAttribute>(attributes), static_cast<unsigned>(results.size())};
  for (Operation *operand : operands) {
    if (!numbers.contains(operand)) {
      auto block = dyn_cast<BlockOp>(operand);
      StringAttr label = block ? block.getNameAttr() : cast<ForOp>(operand).getVarAttr();
      steps.push_back({block ? "find_block" : "find_loop", {}, {{"name", label}}, 1});
      numbers[operand] = numYielded++;
    }
    step.operands.push_back(numbers[operand]);
  }
  for (Operation *result : results)
    numbers[result] = numYielded++;
  steps.push_back(std::move(step));

  // Any step may change what buffers there are and how long they live.
  if (function.getWorkspaceAttr() || function.getScratchAttr())
    clearMemoryPlan(function);
}

void Schedule::erase(Operation *op) {
  forgetNames();
  discard(op);
}

void Schedule::discard(Operation *op) {
  op->walk([&](Operation *inner) {
    numbers.erase(inner);
    names.remove(inner);
    if (listener)
      listener->notifyOperationErased(inner);
  });
  op->erase();
}

Expr Schedule::makeVariable(const Twine &hint) {
  return Expr::symbol(function.getContext(), names.findUnused(NameIndex::Symbols, hint));
}

std::string Schedule::makeBlockName(const Twine &hint) {
  return names.findUnused(NameIndex::Blocks, hint);
}

LogicalResult Schedule::checkPlainBlock(BlockOp block) {
  if (!writesAtItsAxes(block))
    return refuse(block,
                  describe(block) + " does not write one buffer at exactly its spatial axes");
  return checkAccessesKnown(block);
}

LogicalResult Schedule::checkAxesMayChange(BlockOp block) {
  if (block.getVectorAxis() || kThreads.isOn(block))
    return refuse(block, describe(block) + " is vectorised or distributed already");
  return success();
}

LogicalResult Schedule::checkAccessesKnown(BlockOp block) {
  Value buffer = block.getDestination();
  if (!isOnlyUsedByBlocks(buffer))
    return refuse(block,
                  describeBuffer(buffer) + " is also reached through a view, a call or a let");
  if (hasCheckedAccess(buffer))
    return refuse(block, "an access to " + describeBuffer(buffer) + " may be out of bounds");
  return success();
}

FailureOr<AllocOp> Schedule::getOwnAllocation(BlockOp block) {
  Value buffer = block.getDestination();
  auto alloc = buffer.getDefiningOp<AllocOp>();
  if (!alloc || block.getNumOperands() != 1)
    return refuse(block,
                  describe(block) + " does not write just one tir.alloc; cache_write it first");
  if (!isOnlyUsedByBlocks(buffer))
    return refuse(alloc,
                  describeBuffer(buffer) + " is also reached through a view, a call or a let");
  return alloc;
}

LogicalResult Schedule::checkParallelLoops(Operation *op) {
  for (ForOp loop : getEnclosingLoops(op))
    if (Value buffer = loop.isParallel() ? findRace(loop) : Value())
      return refuse(loop, "iterations of the parallel " + describe(loop) +
                              " might share elements of " + describeBuffer(buffer));
  return success();
}

LogicalResult Schedule::checkMayPass(BlockOp block, ArrayRef<Operation *> passed) {
  const auto *seen = llvm::find_if(passed, isObservable);
  if (seen == passed.end() || SideEffects::prove(block).isHarmless())
    return success();
  return refuse(*seen, describe(block) +
                           " may fail, and whether it does so before the effects of " +
                           describe(*seen) + " can be seen from outside");
}

LogicalResult Schedule::checkExprs(Operation *op, ArrayRef<Expr> exprs) {
  if (llvm::none_of(exprs, [](Expr expr) { return expr.isTooLarge(); }))
    return success();
  return refuse(op, "a size or index of " + describe(op) +
                        " would overflow 64 bits or have too many terms");
}

LogicalResult Schedule::checkSubstitution(Operation *op, const Substitution &values) {
  WalkResult result = op->walk([&](Operation *inner) -> WalkResult {
    SmallVector<Expr> exprs;
    forEachExpr(inner, [&](Expr expr) { exprs.push_back(expr.substitute(values)); });
    return checkExprs(inner, exprs);
  });
  return failure(result.wasInterrupted());
}

LogicalResult Schedule::checkBufferType(Operation *op, ArrayRef<Expr> shape, Type elementType,
                                        LayoutAttr layout) {
  ScopedDiagnosticHandler asRefusal(op->getContext(),
                                    [&](Diagnostic &error) { (void)refuse(op, error.str()); });
  return BufferType::verify([&] { return emitError(op->getLoc()); }, shape, elementType, layout);
}

BlockOp findFill(BlockOp block) {
  SmallVector<BlockOp> writers = getWriters(block.getDestination());
  auto *own = llvm::find(writers, block);
  if (!block.getCombiner() || own == writers.begin())
    return {};
  BlockOp fill = own[-1];
  bool onlyFills =
      !fill.getCombiner() && fill.getLoads().empty() && fill.getDestinations().size() == 1;
  return onlyFills ? fill : BlockOp();
}

} // namespace tir
