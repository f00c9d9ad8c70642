// Decides whether a block has a vector form, and which loops around it become part of that form.

#include <functional>

#include "ir/tir/queries.h"
#include "lowering/upstream/access.h"
#include "lowering/upstream/arithmetic.h"
#include "lowering/upstream/blocks.h"
#include "lowering/upstream/let.h"

using namespace mlir;

namespace tir::upstream {
namespace {

/// Whether the index tells the value of each of these axes that it uses, as a number tells its
/// digits: each step of one passes all that the smaller steps reach.
bool determinesItsAxes(const Analyzer &analyzer, Expr index, ArrayRef<AxisAttr> axes) {
  SmallVector<std::pair<int64_t, Expr>> digits;
  for (AxisAttr axis : axes) {
    if (!index.uses(axis.getVar()))
      continue;
    std::optional<Expr> step = index.getCoefficient(axis.getVar());
    if (!step || !step->getConstant())
      return false;
    digits.emplace_back(std::abs(*step->getConstant()), axis.getExtent());
  }
  llvm::sort(digits, llvm::less_first());
  Expr reach = index.withValue(0);
  for (auto [step, extent] : digits) {
    if (!analyzer.proveLess(reach, index.withValue(step)))
      return false;
    reach = reach + (extent - 1) * step;
  }
  return true;
}

/// Points that shared an element would each update their own copy of it.
bool writesEachElementFromOnePoint(BlockOp block) {
  Analyzer analyzer = getAnalyzerAt(block);
  SmallVector<AxisAttr> axes = block.getSpatialAxes();
  llvm::erase_if(axes,
                 [&](AxisAttr axis) { return analyzer.proveNonNegative(-axis.getExtent() + 1); });
  auto determineAllAxes = [&](ArrayRef<Expr> indices) {
    return llvm::all_of(axes, [&](AxisAttr axis) {
      return llvm::any_of(indices, [&](Expr index) {
        return index.uses(axis.getVar()) && determinesItsAxes(analyzer, index, axes);
      });
    });
  };
  // Indices that divide one position among them join again in the offset.
  return llvm::all_of(llvm::seq(block.getDestinations().size()), [&](size_t position) {
    ArrayRef<Expr> indices = block.getIndices(position);
    return determineAllAxes(indices) ||
           determineAllAxes(
               getAnalyzerIn(block.getRegion())
                   .simplify(getElementOffset(block.getDestination(position), indices)));
  });
}

/// Otherwise one point sees the store of another, which in a vector comes too late.
bool readsOnlyItsOwnElements(BlockOp block) {
  SmallVector<Access> accesses = block.getAccesses();
  for (const Access &write : llvm::make_filter_range(accesses, std::mem_fn(&Access::isWrite)))
    for (const Access &read : accesses) {
      if (read.isWrite || getUnderlyingBuffer(read.buffer) != getUnderlyingBuffer(write.buffer))
        continue;
      if (read.buffer != write.buffer || read.indices != write.indices ||
          !writesEachElementFromOnePoint(block))
        return false;
    }
  return true;
}

bool keepsDestinationsFixed(ForOp loop, BlockOp block) {
  SmallVector<Expr> exprs;
  for (AxisAttr axis : block.getSpatialAxes())
    exprs.append({axis.getBegin(), axis.getEnd()});
  for (size_t position : llvm::seq(block.getDestinations().size()))
    llvm::append_range(exprs, block.getIndices(position));
  return !anyUses(exprs, loop.getSymbol());
}

/// The accumulators are loaded even if the block never runs, and only a block that runs is known to
/// stay in bounds. The emitter tests the extents that it knows before the loops; this is about the
/// others.
bool mayLoadAccumulatorsEarly(const VectorNest &nest) {
  BlockOp block = nest.block;
  auto isSurelyEntered = [&](Operation *op, Expr extent) {
    return llvm::none_of(nest.loops, [&](ForOp loop) { return extent.uses(loop.getSymbol()); }) ||
           getAnalyzerAt(op).proveNonNegative(extent - 1);
  };
  if (llvm::all_of(nest.loops,
                   [&](ForOp loop) { return isSurelyEntered(loop, loop.getExtent()); }) &&
      llvm::all_of(block.getReducingAxes(),
                   [&](AxisAttr axis) { return isSurelyEntered(block, axis.getExtent()); }))
    return true;

  Analyzer analyzer = getAnalyzerAt(nest.loops.front());
  for (AxisAttr axis : block.getSpatialAxes())
    analyzer.bind(axis.getVar(), axis.getRange());
  return llvm::all_of(block.getAccesses(), [&](const Access &access) {
    return !access.isWrite || proveInBounds(analyzer, access.buffer, access.indices);
  });
}

} // namespace

bool hasVectorBody(BlockOp block, Expr axis) {
  auto isScalarOnly = [&](Operation *op) {
    if (isa<LoadOp, BlockOp>(op))
      return isChecked(op);
    return !isa<IfOp, IndexOp, LetOp, YieldOp>(op) && !hasVectorForm(op);
  };
  return !findOp(block, isScalarOnly) && (block.getLets().empty() || areLetsUniform(block, axis));
}

bool becomesVectors(BlockOp block) {
  if (!block.getVectorAxis() || !hasVectorBody(block, Expr::symbol(block.getVectorAxisAttr())))
    return false;
  if (!block.getCombiner())
    return readsOnlyItsOwnElements(block);
  return canAccumulateInRegisters(block) && writesEachElementFromOnePoint(block);
}

std::optional<VectorNest> matchVectorNest(Operation *statement) {
  VectorNest nest;
  while (auto loop = dyn_cast<ForOp>(statement)) {
    if (loop.isParallel() || !llvm::hasSingleElement(*loop.getBody()))
      return std::nullopt;
    nest.loops.push_back(loop);
    statement = &loop.getBody()->front();
  }
  nest.block = dyn_cast<BlockOp>(statement);
  if (!nest.block)
    return std::nullopt;
  auto canAbsorb = [&](ForOp loop) {
    return nest.block.getCombiner() && keepsDestinationsFixed(loop, nest.block);
  };
  if (!llvm::all_of(nest.loops, canAbsorb) || !becomesVectors(nest.block) ||
      !mayLoadAccumulatorsEarly(nest))
    return std::nullopt;
  return nest;
}

} // namespace tir::upstream
