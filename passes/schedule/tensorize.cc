// The primitive that replaces blocks by the implementation of an intrinsic.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

#include "ir/annotations/survival.h"
#include "ir/tir/assertion.h"
#include "ir/tir/queries.h"
#include "ir/tir/scope.h"
#include "passes/analysis/dependence.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/intrinsic_match.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

static Refusal blame(Operation *obstacle, const Twine &reason) {
  return {reason.str(), obstacle->getLoc()};
}

static Operation *findCheckedAccess(Operation *root) {
  Operation *found = nullptr;
  root->walk([&](LoadOp load) { found = load.getChecked() ? load : found; });
  root->walk([&](BlockOp block) { found = block.getChecked() ? block : found; });
  return found;
}

/// Whether one block writes every element, so that the implementation may too.
static bool isWrittenWhole(Value output) {
  return llvm::any_of(output.getUses(), [&](OpOperand &use) {
    auto block = dyn_cast<BlockOp>(use.getOwner());
    if (!block || !writesEachElementOnce(block, use.getOperandNumber()))
      return false;
    SmallVector<Expr> extents;
    for (AxisAttr axis : block.getSpatialAxes())
      extents.push_back(axis.getExtent());
    return product(block.getContext(), extents) ==
           product(block.getContext(), cast<BufferType>(output.getType()).getShape());
  });
}

static std::optional<Refusal> findFault(FuncOp description, FuncOp implementation) {
  if (description.getFunctionType() != implementation.getFunctionType() ||
      description.getNumOutputs() != implementation.getNumOutputs())
    return blame(implementation, "@" + implementation.getName() + " must take the arguments of @" +
                                     description.getName());
  for (FuncOp half : {description, implementation}) {
    if (!half.getSymbols().empty())
      return blame(half, "an intrinsic has constant shapes, but @" + half.getName() + " uses " +
                             str(half.getSymbols()));
    if (Operation *access = findCheckedAccess(half))
      return blame(access, "an access in @" + half.getName() + " may be out of bounds");
    if (findOp(half, [](Operation *op) { return isa<LetOp>(op) || needsCallingThread(op); }))
      return blame(half, "@" + half.getName() + " holds a call, a let or other host code");
  }
  for (Operation &statement : description.getOps())
    if (!isa<BlockOp, arith::ConstantOp>(statement))
      return blame(&statement, "a description holds only blocks, but @" + description.getName() +
                                   " holds " + describe(&statement));
  if (description.getNumOutputs() == 0 || !llvm::all_of(description.getOutputs(), isWrittenWhole))
    return blame(description, "@" + description.getName() + " must write all of each output");
  for (Value argument : implementation.getArguments())
    if (isa<BufferType>(argument.getType()) && !isOnlyUsedByBlocks(argument))
      return blame(implementation, "@" + implementation.getName() + " reaches " +
                                       describeBuffer(argument) + " through a view or a call");
  return std::nullopt;
}

/// The implementation may touch all of each argument, in any order.
static std::optional<Refusal> findOverreach(const IntrinsicMatch &match, FuncOp description,
                                            BlockOp block) {
  for (BlockArgument argument : description.getArguments()) {
    auto [value, offsets] = match.getArgument(argument.getArgNumber());
    if (!value)
      return blame(description, "@" + description.getName() + " does not use its argument " +
                                    describeBuffer(argument));
    auto type = dyn_cast<BufferType>(argument.getType());
    if (!type)
      continue;
    Box box;
    size_t extra = offsets.size() - type.getRank();
    for (auto [dim, offset] : llvm::enumerate(offsets))
      box.push_back({offset, dim < extra ? offset + 1 : offset + type.getShape()[dim - extra]});
    if (!proveContains(getAnalyzerAt(block), getBounds(value), box))
      return blame(block, "the intrinsic's " + describeBuffer(argument) + " may reach outside " +
                              describeBuffer(value));
    for (BlockArgument output : description.getOutputs())
      if (Value other = match.getArgument(output.getArgNumber()).value;
          output != argument && other && getUnderlyingBuffer(other) == getUnderlyingBuffer(value))
        return blame(block, "the intrinsic's output " + describeBuffer(output) +
                                " would share memory with its " + describeBuffer(argument));
  }
  return std::nullopt;
}

/// Makes the accesses to an argument index the buffer that it stands for.
static void shiftAccesses(BlockArgument argument, ArrayRef<Expr> offsets) {
  auto shift = [&](ArrayRef<Expr> indices) {
    SmallVector<Expr> shifted(offsets);
    for (auto [sum, index] : llvm::zip(llvm::reverse(shifted), llvm::reverse(indices)))
      sum = sum + index;
    return ExprListAttr::get(argument.getContext(), shifted);
  };
  for (OpOperand &use : argument.getUses()) {
    if (auto load = dyn_cast<LoadOp>(use.getOwner())) {
      load.setIndicesAttr(shift(load.getIndices()));
    } else if (auto block = dyn_cast<BlockOp>(use.getOwner())) {
      SmallVector<Attribute> lists(block.getDestinationIndices().getValue());
      lists[use.getOperandNumber()] = shift(block.getIndices(use.getOperandNumber()));
      block.setDestinationIndicesAttr(ArrayAttr::get(block.getContext(), lists));
    }
  }
}

/// Copies the implementation's statements before `block`, on the buffers of the match.
static void instantiate(FuncOp implementation, const IntrinsicMatch &match, BlockOp block,
                        NameIndex &names) {
  OwningOpRef<FuncOp> copy = cast<FuncOp>(implementation->clone());
  renameVariables(*copy, getVisibleSymbols(block));
  // The copy holds its names until its statements have been cloned.
  copy->walk([&](BlockOp own) {
    own.setName(names.findUnused(NameIndex::Blocks, block.getName() + "." + own.getName()));
    names.update(own);
  });
  clearMemoryPlan(*copy);

  OpBuilder builder(block);
  IRMapping values;
  for (BlockArgument argument : copy->getArguments()) {
    auto [value, offsets] = match.getArgument(argument.getArgNumber());
    shiftAccesses(argument, offsets);
    auto constant = value.getDefiningOp<arith::ConstantOp>();
    values.map(argument, constant ? builder.clone(*constant)->getResult(0) : value);
  }
  for (Operation &statement : copy->getOps()) {
    Operation *added = builder.clone(statement, values);
    FactCount::add(added);
    names.updateAll(added);
  }
  copy->walk([&](BlockOp own) { names.remove(own); });
}

LogicalResult Schedule::tensorize(BlockOp block, FuncOp description, FuncOp implementation) {
  auto refuseWith = [&](const Refusal &found) {
    refusal = found;
    return failure();
  };
  if (std::optional<Refusal> fault = findFault(description, implementation))
    return refuseWith(*fault);

  SmallVector<BlockOp> described(description.getOps<BlockOp>()), replaced = {block};
  while (replaced.size() < described.size()) {
    auto earlier = dyn_cast_if_present<BlockOp>(replaced.back()->getPrevNode());
    if (!earlier)
      return refuse(replaced.back(), "@" + description.getName() + " describes " +
                                         Twine(described.size()) + " blocks, but no block stands " +
                                         "just before " + describe(replaced.back()));
    replaced.push_back(earlier);
  }
  IntrinsicMatch match;
  for (auto [theirs, ours] : llvm::zip(llvm::reverse(described), replaced)) {
    if (Operation *access = findCheckedAccess(ours))
      return refuse(access, "an access in " + describe(ours) + " may be out of bounds");
    if (failed(match.add(theirs, ours)))
      return refuseWith(match.getRefusal());
  }
  if (std::optional<Refusal> overreach = findOverreach(match, description, block))
    return refuseWith(*overreach);

  instantiate(implementation, match, block, names);
  record("tensorize", {block},
         {{"description", FlatSymbolRefAttr::get(description)},
          {"implementation", FlatSymbolRefAttr::get(implementation)}});
  for (BlockOp old : replaced) {
    warnUnusedAnnotations(old);
    discard(old);
  }
  return success();
}

} // namespace tir
