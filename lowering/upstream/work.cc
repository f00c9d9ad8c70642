// Counts what a kernel computes and moves, for profiles.

#include "lowering/upstream/work.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Interfaces/CastInterfaces.h"

#include "ir/tir/scope.h"

using namespace mlir;

namespace tir::upstream {

/// The values of each axis in all iterations of the loops around the block. Full
/// tiles may reach past the end of an axis, which the buffers then tell.
static SmallVector<Range> getWholeBox(BlockOp block) {
  Analyzer analyzer;
  for (ForOp loop : getEnclosingLoops(block))
    analyzer.bind(loop.getSymbol(), loop.getRange());
  enterRegion(analyzer, block.getRegion());
  SmallVector<Access> accesses = block.getAccesses();
  llvm::erase_if(accesses,
                 [&](const Access &x) { return !x.isWrite && x.op->getParentOp() != block; });
  return llvm::map_to_vector(block.getAxes(), [&](AxisAttr axis) {
    Range range = analyzer.getRange(axis.getVar(), 0).value_or(Range::upTo(axis.getVar() * 0));
    for (const Access &access : accesses)
      for (auto [index, origin, size] :
           llvm::zip(access.indices, getOrigin(access.buffer), access.buffer.getType().getShape()))
        if (index == axis.getVar() && origin.is(0))
          range.end = min(range.end, size);
    return range;
  });
}

/// Blocks of one name, such as those for a full tile and for its tail, are parts of one box.
using BlocksByName = llvm::StringMap<SmallVector<BlockOp, 1>>;

static BlocksByName groupBlocks(FuncOp kernel) {
  BlocksByName groups;
  kernel.walk([&](BlockOp block) { groups[block.getName()].push_back(block); });
  return groups;
}

static Expr countPoints(BlockOp block, const BlocksByName &groups) {
  SmallVector<Range> box = getWholeBox(block);
  for (BlockOp other : groups.at(block.getName()))
    if (other != block)
      for (auto [range, part] : llvm::zip(box, getWholeBox(other)))
        range = {min(range.begin, part.begin), max(range.end, part.end)};
  return product(block.getContext(), llvm::map_to_vector(box, [](Range range) {
                   return Analyzer().simplify(range.getExtent());
                 }));
}

/// Whether a flag in the data must be set for the op to run, as for a fallback.
static bool isSwitchedByData(Operation *op) {
  for (auto branch = op->getParentOfType<IfOp>(); branch; branch = branch->getParentOfType<IfOp>())
    if (auto let = dyn_cast<LetElementOp>(branch->getParentOp()); let && let.getLimit().is(2))
      return true;
  return false;
}

Expr countOperations(FuncOp kernel) {
  Expr total = Expr::constant(kernel.getContext(), 0);
  BlocksByName groups = groupBlocks(kernel);
  llvm::StringSet<> counted;
  kernel.walk([&](BlockOp block) {
    int64_t operations = block.getCombiner() ? std::ssize(block.getDestinations()) : 0;
    block.walk([&](Operation *op) {
      operations += isa<arith::ArithDialect, math::MathDialect>(op->getDialect()) &&
                    !isa<arith::ConstantOp, CastOpInterface>(op);
    });
    if (operations > 0 && !isSwitchedByData(block) && counted.insert(block.getName()).second)
      total = total + countPoints(block, groups) * operations;
  });
  return total;
}

Expr countBytes(FuncOp kernel) {
  Expr total = Expr::constant(kernel.getContext(), 0);
  BlocksByName groups = groupBlocks(kernel);
  for (Value argument : kernel.getArguments()) {
    auto type = dyn_cast<BufferType>(argument.getType());
    if (!type || llvm::all_of(argument.getUsers(), isSwitchedByData))
      continue;
    // A lookup touches no more of its table than it has points.
    Expr elements = type.getNumElements();
    auto load = argument.hasOneUse() ? dyn_cast<LoadOp>(*argument.user_begin()) : LoadOp();
    if (load && load->getParentOfType<LetOp>())
      elements = min(elements, countPoints(load->getParentOfType<BlockOp>(), groups));
    total = total + elements * getElementBytes(type.getElementType());
  }
  return total;
}

} // namespace tir::upstream
