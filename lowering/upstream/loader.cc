// Emits a pipeline in which one warp only loads.

#include "lowering/upstream/loader.h"

#include "llvm/Support/SaveAndRestore.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

#include "lowering/upstream/frame_buffers.h"
#include "lowering/upstream/launch.h"
#include "lowering/upstream/manifest.h"
#include "lowering/upstream/share.h"

using namespace mlir;

namespace tir::upstream {

static AllocOp getTile(const TensorCopy &copy) {
  return BlockOp(copy.block).getDestination().getDefiningOp<AllocOp>();
}

Loader::Loader(Scope &host, LoaderLoop given)
    : emitter(host.getEmitter()), found(std::move(given)), stages(*kStages.getOr(found.loop, 2)) {
  for (const TensorCopy &copy : found.copies) {
    Values operands = {emitter.buffers.lookup(copy.source).memory,
                       host.emit(getElementBytes(copy.source.getType().getElementType())),
                       host.emit(getSwizzle(getTile(copy)))};
    for (int64_t dim : llvm::seq(TensorCopy::kMaxRank)) {
      bool isUsed = dim < std::ssize(copy.dims);
      operands.push_back(isUsed ? host.emit(host.resolve(copy.dims[dim].size)) : host.emit(0));
      operands.push_back(host.emit(isUsed ? copy.dims[dim].box : 0));
    }
    maps.push_back(func::CallOp::create(emitter, kMapTensorFunction,
                                        MemRefType::get({0}, emitter.getI8Type()), operands)
                       .getResult(0));
  }
}

void Loader::call(Scope &scope, StringRef service, Expr stage, bool isFull, ArrayRef<Value> rest) {
  Values operands = {barriers, scope.emit(stage + (isFull ? 0 : stages))};
  llvm::append_range(operands, rest);
  func::CallOp::create(emitter, service, TypeRange(), operands);
}

void Loader::forEachIteration(Scope &scope, function_ref<void(Scope &, Expr, Expr)> body) {
  Value zero = scope.emit(0);
  // Counting stages takes fewer instructions than dividing by their number.
  scope.loop(scope.resolve(found.loop.getExtent()), /*unroll=*/false, {zero, zero},
             [&](Scope &around, Expr iteration, Values counts) {
               Scope inner = around.nest();
               Expr stage = inner.bindCounter(iteration.withValue(stages), counts[0]),
                    parity = inner.bindCounter(iteration.withValue(2), counts[1]);
               emitter.define(found.loop.getSymbol(), iteration);
               for (const TensorCopy &copy : found.copies)
                 emitter.buffers[getTile(copy)].stageOffset = stage * getStageSize(getTile(copy));
               body(inner, stage, parity);
               Value wraps = inner.emitCondition(stage - (stages - 1)),
                     next = inner.emit(stage + 1);
               Value flipped = arith::XOrIOp::create(emitter, counts[1], inner.emit(1));
               return Values{arith::SelectOp::create(emitter, wraps, zero, next),
                             arith::SelectOp::create(emitter, wraps, flipped, counts[1])};
             });
}

void Loader::emitRequests(Scope &scope, Expr stage, Expr parity) {
  // A new barrier counts as having finished the phase before its first.
  call(scope, kAwaitBarrierFunction, stage, /*isFull=*/false, scope.emit(-parity + 1));
  int64_t bytes = 0;
  for (const TensorCopy &copy : found.copies)
    bytes += *getTile(copy).getType().getSizeInBytes().getConstant();
  call(scope, kArriveFunction, stage, /*isFull=*/true, scope.emit(bytes));
  for (auto [copy, map] : llvm::zip(found.copies, maps)) {
    Buffer tile = emitter.buffers.lookup(getTile(copy));
    for (int64_t panel : llvm::seq(copy.panels)) {
      Values operands = {
          tile.memory,
          scope.emit(tile.stageOffset +
                     panel * (*tile.type.getNumElements().getConstant() / copy.panels)),
          map};
      for (auto [position, dim] : llvm::enumerate(copy.dims))
        operands.push_back(
            scope.emit(scope.resolve(dim.first + (position == 0 ? panel * dim.box : 0))));
      call(scope, kCopyTensorFunction, stage, /*isFull=*/true, operands);
    }
  }
}

void Loader::emitWarps(Scope &scope, function_ref<void(Scope &)> emitRest) {
  Kernel &kernel = *emitter.kernel;
  int64_t others = kernel.threads - emitter.target.gpu->warpSize;
  for (const TensorCopy &copy : found.copies)
    emitter.buffers[getTile(copy)] = allocateInFrame(emitter, getTile(copy));
  barriers = allocateShared(emitter, 2 * stages, emitter.getI64Type());
  emitIf(scope, -kernel.thread, [&](Scope &first) {
    for (int64_t stage : llvm::seq(stages))
      for (bool isFull : {true, false})
        call(first, kInitBarrierFunction, kernel.thread.withValue(stage), isFull,
             first.emit(isFull ? 1 : others / emitter.target.gpu->warpSize));
    func::CallOp::create(emitter, kPublishFunction, TypeRange());
  });
  gpu::BarrierOp::create(emitter);

  auto emitOthers = [&](Scope &inner) {
    llvm::SaveAndRestore thread(kernel.thread, inner.bindCounter(kernel.thread.withValue(others),
                                                                 inner.emit(kernel.thread)));
    llvm::SaveAndRestore threads(kernel.threads, others);
    llvm::SaveAndRestore loader(kernel.loader, this);
    emitRest(inner);
    return Values();
  };
  auto emitLoader = [&](Scope &warp) {
    emitIf(warp, -kernel.thread + others, [&](Scope &first) {
      forEachIteration(first, [&](Scope &inner, Expr stage, Expr parity) {
        emitRequests(inner, stage, parity);
      });
    });
    return Values();
  };
  scope.branch(-kernel.thread + (others - 1), emitOthers, emitLoader);
}

void Loader::emitLoop(Scope &scope, function_ref<void(Scope &, Operation *)> emitStatement) {
  auto isCopy = [&](Operation *op) {
    return llvm::any_of(found.copies,
                        [&](const TensorCopy &x) { return op == x.block || op == getTile(x); });
  };
  forEachIteration(scope, [&](Scope &inner, Expr stage, Expr parity) {
    call(inner, kAwaitBarrierFunction, stage, /*isFull=*/true, inner.emit(parity));
    for (Operation &statement : *found.loop.getBody())
      if (!isCopy(&statement))
        emitStatement(inner, &statement);
    call(inner, kArriveFunction, stage, /*isFull=*/false);
  });
}

} // namespace tir::upstream
