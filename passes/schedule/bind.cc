// The primitive that gives a loop's iterations to the blocks or threads of a GPU.

#include "ir/gpu/launch.h"
#include "ir/tir/scope.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

LogicalResult Schedule::bind(ForOp loop, StringRef id) {
  auto value = StringAttr::get(loop.getContext(), id);
  if (kBind.getType().check(value))
    return refuse(loop, "an id is " + kBind.getType().describe() + ", not \"" + id + "\"");
  if (loop->hasAttr(kBind.getName()))
    return refuse(loop, describe(loop) + " is bound already");
  SmallVector<ForOp> nest = getEnclosingLoops(loop);
  loop.walk([&](ForOp inner) { nest.push_back(inner); });
  for (ForOp other : nest)
    if (other->getAttr(kBind.getName()) == value)
      return refuse(other, describe(other) + " of the same nest is bound to " + id + " already");
  Expr extent = getAnalyzerAt(loop).simplify(loop.getExtent());
  bool isThread = kBind.getType().read(value) >= GpuId::ThreadX;
  if (isThread && !extent.getConstant())
    return refuse(loop, "a loop over threads needs a constant extent, but that of " +
                            describe(loop) + " is " + extent.str());
  if (failed(parallel(loop)))
    return failure();

  if (isThread)
    loop.setExtentAttr(extent);
  loop->setAttr(kBind.getName(), value);
  steps.back().name = "bind";
  steps.back().attributes.emplace_back("id", value);
  return success();
}

} // namespace tir
