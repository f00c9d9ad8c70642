// What a statement means to a GPU.

#include "ir/gpu/launch.h"

#include "ir/gpu/distribution.h"
#include "ir/tir/scope.h"

using namespace mlir;

namespace tir {

bool asksFor(BlockOp block, Instruction instruction) {
  return kInstruction.get(block).value_or(std::nullopt) == instruction;
}

bool needsCallingThread(Operation *op) {
  auto assertion = dyn_cast<AssertOp>(op);
  auto view = dyn_cast<ViewOp>(op);
  return (assertion && assertion.getValuesAttr()) || (view && view.getFrom()) ||
         op->hasTrait<HostOnly>();
}

std::optional<GpuId> getGpuId(Operation *op) {
  auto loop = dyn_cast_or_null<ForOp>(op);
  if (!loop || !loop.isParallel())
    return std::nullopt;
  std::optional<GpuId> id = kBind.get(op).value_or(std::nullopt);
  return id >= GpuId::ThreadX && getThreadCount(loop) == INT64_MAX ? std::nullopt : id;
}

int64_t getThreadCount(ForOp loop) {
  return std::max<int64_t>(Analyzer().getConstantUpperBound(loop.getExtent()).value_or(INT64_MAX),
                           0);
}

bool isThreadLoop(Operation *op) { return getGpuId(op) >= GpuId::ThreadX; }

static ForOp getOutermost(Operation *op, function_ref<bool(Operation *)> suits) {
  ForOp found;
  for (; op; op = op->getParentOp())
    if (suits(op))
      found = cast<ForOp>(op);
  return found;
}

ForOp getLaunch(Operation *op) {
  return getOutermost(op, [](Operation *outer) { return getGpuId(outer).has_value(); });
}

ForOp getThreadLoop(Operation *op) { return getOutermost(op->getParentOp(), isThreadLoop); }

/// Stops before a loop whose extent uses the variable of an earlier one.
static SmallVector<ForOp> getPerfectNest(Operation *op, function_ref<bool(Operation *)> suits) {
  SmallVector<ForOp> nest;
  while (suits(op)) {
    auto loop = cast<ForOp>(op);
    if (llvm::any_of(nest, [&](ForOp outer) { return loop.getExtent().uses(outer.getSymbol()); }))
      break;
    nest.push_back(loop);
    op = llvm::hasSingleElement(*loop.getBody()) ? &loop.getBody()->front() : nullptr;
  }
  return nest;
}

SmallVector<ForOp> getGroupLoops(ForOp launch) {
  return getPerfectNest(launch, [](Operation *op) { return getGpuId(op) && !isThreadLoop(op); });
}

SmallVector<ForOp> getThreadLoops(ForOp outermost) {
  return getPerfectNest(outermost, isThreadLoop);
}

int64_t countThreads(ForOp launch) {
  int64_t most = 1;
  launch.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto block = dyn_cast<BlockOp>(op)) {
      most = std::max(most, Distribution::ofMark(block).value_or(Distribution()).countThreads());
      return WalkResult::skip();
    }
    if (!isThreadLoop(op))
      return WalkResult::advance();
    auto loop = cast<ForOp>(op);
    Expr count = loop.getExtent().withValue(1);
    for (ForOp level : getThreadLoops(loop))
      count = count * getThreadCount(level);
    most = std::max(most, count.getConstant().value_or(INT64_MAX));
    return WalkResult::skip();
  });
  return most;
}

Expr getThreadNumber(Operation *op) {
  ForOp loop = getThreadLoop(op);
  return loop && getThreadLoops(loop).size() == 1 ? loop.getSymbol() : Expr();
}

BufferType getBoundingType(AllocOp alloc) {
  BufferType type = alloc.getType();
  if (type.getNumElements().getConstant())
    return type;
  Analyzer analyzer = getAnalyzerAt(alloc);
  SmallVector<Expr> shape;
  for (Expr size : type.getShape()) {
    std::optional<int64_t> bound = analyzer.getConstantUpperBound(size);
    if (!bound)
      return {};
    shape.push_back(size.withValue(std::max<int64_t>(*bound, 0)));
  }
  return BufferType::get(shape, type.getElementType(), type.getLayout());
}

bool isUsedPerThread(AllocOp alloc) {
  if (alloc.getOrigin() || alloc.getType().getLayout() || alloc.getType().getRank() == 0)
    return false;
  auto isOwn = [&](const Access &access) {
    return access.buffer != alloc.getResult() ||
           access.indices.front() == getThreadNumber(access.op);
  };
  return llvm::all_of(alloc->getUsers(), [&](Operation *user) {
    if (auto load = dyn_cast<LoadOp>(user))
      return isOwn({load, load.getBuffer(), load.getIndices()});
    auto block = dyn_cast<BlockOp>(user);
    return block && llvm::all_of(block.getAccesses(), isOwn);
  });
}

} // namespace tir
