// The distribution under which neighbouring threads touch neighbouring memory.

#include "passes/rules/gpu/coalescing.h"

#include "ir/tir/queries.h"
#include "passes/rules/gpu/points.h"

namespace tir::gpu {
using namespace mlir;

/// The destination, or for a block that fills a buffer of its group, what it reads.
static Access findMainAccess(BlockOp block) {
  auto isInLaunch = [](Value buffer) {
    return buffer.getDefiningOp() && getLaunch(buffer.getDefiningOp());
  };
  LoadOp load = findMainLoad(llvm::filter_to_vector(
      block.getLoads(), [&](LoadOp x) { return !isInLaunch(x.getBuffer()); }));
  return load && isInLaunch(block.getDestination()) ? getAccess(load) : getStore(block, 0);
}

static SmallVector<AxisAttr> getMovingAxes(BlockOp block) {
  Access main = findMainAccess(block);
  auto axes = llvm::filter_to_vector(getSpatialAxesInMemoryOrder(block),
                                     [](AxisAttr x) { return !x.getExtent().is(1); });
  return sortInMemoryOrder(axes, main.buffer.getType(), main.indices);
}

int64_t findCoalescedWidth(BlockOp block, bool isWhole) {
  SmallVector<AxisAttr> axes = getMovingAxes(block);
  if (axes.empty() || block.getChecked() || !block.getReducingAxes().empty())
    return 1;
  Points along(block, axes.back());
  int64_t most = INT64_MAX;
  for (const Access &access : block.getAccesses())
    if (access.isWrite || block.getLets().empty())
      most = std::min(most, getMaxWidth(access.buffer.getType().getElementType()));
  while (isWhole && !along.isMultipleOf(most))
    most /= 2;
  Access main = findMainAccess(block);
  int64_t width = findWidth(block, along, main.buffer, main.indices, most);
  return isUniform(block, along, block.getYielded(), width) ? width : 1;
}

Distribution chooseCoalesced(BlockOp block, int64_t threads, int64_t width) {
  Distribution chosen;
  SmallVector<AxisAttr> axes = getMovingAxes(block);
  for (AxisAttr axis : llvm::reverse(axes)) {
    int64_t wanted = llvm::PowerOf2Ceil(llvm::divideCeil(
        std::min<int64_t>(estimateExtent(block, axis.getVar()), INT32_MAX), width));
    int64_t count = axis == axes.front() ? threads : std::gcd(threads, wanted);
    if (count > 1)
      chosen.digits.push_back({getAxisPosition(block, axis.getVar()), count, width});
    threads /= count;
    width = 1;
  }
  return chosen;
}

} // namespace tir::gpu
