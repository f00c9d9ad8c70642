// Moves out of launches the buffers that fit neither in a thread nor in a group's shared memory.

#include "passes/kernel/launch_buffers.h"

#include "llvm/ADT/TypeSwitch.h"

#include "ir/gpu/tile_buffers.h"
#include "ir/tir/queries.h"
#include "ir/tir/scope.h"

namespace tir::gpu {
using namespace mlir;

namespace {

constexpr int64_t kMaxBytesInThread = 4 << 10;

class Hoister {
public:
  Hoister(AllocOp alloc, ForOp launch)
      : alloc(alloc), builder(launch), analyzer(getAnalyzerAt(alloc)),
        depth(getAnalyzerAt(launch).getDepth()), part(Expr::constant(alloc.getContext(), 0)),
        parts(part + 1) {}

  LogicalResult run() {
    for (ForOp loop : getEnclosingLoops(alloc)) {
      if (Expr extent = getGpuId(loop) ? getBound(loop.getExtent()) : Expr()) {
        part = part * extent + loop.getSymbol();
        parts = parts * extent;
      }
    }
    Value hoisted = AllocOp::create(builder, alloc.getLoc(), widen(alloc.getType()));
    replace(alloc, hoisted);
    if (isBounded)
      return success();
    return hoisted.getDefiningOp()->emitError(
        "this buffer needs room for each thread of the GPU, but no bound was found for its size; "
        "use a size that depends neither on loop variables nor on data");
  }

private:
  Expr getBound(Expr size) {
    std::optional<Range> range = analyzer.getRange(size, depth);
    isBounded &= range.has_value();
    return range ? analyzer.simplify(max(range->end - 1, 0)) : size.withValue(0);
  }

  BufferType widen(BufferType type) {
    SmallVector<Expr> shape{parts};
    for (Expr size : type.getShape())
      shape.push_back(getBound(size));
    SmallVector<LayoutDim> dims{{0}};
    for (LayoutDim dim : type.getLayoutDims())
      dims.push_back({dim.dim + 1, dim.part, dim.block});
    return BufferType::get(shape, type.getElementType(), LayoutAttr::get(type.getContext(), dims));
  }

  void replace(Value buffer, Value hoisted) {
    auto move = [&](ArrayRef<Expr> indices) {
      SmallVector<Expr> moved{part};
      for (auto [index, origin] : llvm::zip(indices, getOrigin(buffer)))
        moved.push_back(index - origin);
      return ExprListAttr::get(buffer.getContext(), moved);
    };
    for (OpOperand &use : llvm::make_early_inc_range(buffer.getUses())) {
      if (auto view = dyn_cast<ViewOp>(use.getOwner())) {
        // Strides change with a bound that is not the size itself.
        for (BufferType type : {view.getType(), view.getSource().getType()})
          isBounded &= widen(type).getShape().drop_front() == type.getShape();
        replace(view, ViewOp::create(builder, view.getLoc(), widen(view.getType()), hoisted));
        continue;
      }
      TypeSwitch<Operation *>(use.getOwner())
          .Case([&](LoadOp load) { load.setIndicesAttr(move(load.getIndices())); })
          .Case([&](LetOp let) { let.setIndicesAttr(move(*let.getIndices())); })
          .Case([&](BlockOp block) {
            SmallVector<Attribute> all(block.getDestinationIndices().getValue());
            all[use.getOperandNumber()] = move(block.getIndices(use.getOperandNumber()));
            block.setDestinationIndicesAttr(builder.getArrayAttr(all));
          });
      use.set(hoisted);
    }
    buffer.getDefiningOp()->erase();
  }

  AllocOp alloc;
  OpBuilder builder;
  Analyzer analyzer;
  unsigned depth;
  Expr part, parts;
  bool isBounded = true;
};

} // namespace

LogicalResult hoistBuffer(AllocOp alloc) { return Hoister(alloc, getLaunch(alloc)).run(); }

LogicalResult hoistLargeBuffers(ForOp launch, std::optional<int64_t> sharedBytes) {
  launch.walk([&](ConstantOp constant) { constant->moveBefore(launch); });
  SmallVector<AllocOp> allocs = collectOps<AllocOp>(launch);
  auto mustStay = [&](AllocOp x) {
    return !sharedBytes || kScope.isOn(x.getOperation()) || countStages(x) > 1 || getSwizzle(x) > 0;
  };
  SmallVector<AllocOp> ordered = llvm::filter_to_vector(allocs, mustStay);
  llvm::append_range(ordered, llvm::make_filter_range(allocs, std::not_fn(mustStay)));
  int64_t used = 0;
  for (AllocOp alloc : ordered) {
    if (BufferType bounding = getBoundingType(alloc)) {
      int64_t bytes = bounding.getSizeInBytes().getConstant().value_or(INT32_MAX);
      if (getThreadLoop(alloc) ? bytes <= kMaxBytesInThread
                               : isUsedPerThread(alloc) || findRegisterLayout(alloc))
        continue;
      bytes = llvm::alignTo(bytes, 16) * countStages(alloc);
      if (!getThreadLoop(alloc) && (mustStay(alloc) || used + bytes <= *sharedBytes)) {
        used += bytes;
        continue;
      }
    }
    if (failed(hoistBuffer(alloc)))
      return failure();
  }
  return success();
}

} // namespace tir::gpu
