// Emits a loop whose copies to shared memory run ahead of it. With 3 stages:
//
//     copy tile 0 to stage 0, and tile 1 to stage 1
//     for each k:
//       wait for the thread's copies of tile k
//       barrier, after which all have tile k and are done with tile k - 1
//       start to copy tile k + 2, to the stage of tile k - 1
//       run the rest of the body on tile k
//       if the copy goes through registers, store what the thread holds of tile k + 2

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include "ir/gpu/tile_buffers.h"
#include "lowering/upstream/distributed.h"
#include "lowering/upstream/frame_buffers.h"
#include "lowering/upstream/launch.h"
#include "lowering/upstream/loader.h"
#include "lowering/upstream/manifest.h"

using namespace mlir;

namespace tir::upstream {

void emitPipeline(Scope &scope, ForOp loop,
                  function_ref<void(Scope &, Operation *)> emitStatement) {
  Emitter &emitter = scope.getEmitter();
  if (Loader *loader = emitter.kernel->loader; loader && loader->getLoop() == loop)
    return loader->emitLoop(scope, emitStatement);
  int64_t stages = *kStages.getOr(loop, 2);
  Expr count = scope.resolve(loop.getExtent());
  SmallVector<TileCopy> copies;
  DenseSet<Operation *> taken;
  for (BlockOp block : getPipelinedCopies(loop)) {
    taken.insert_range(ArrayRef<Operation *>{block, block.getDestination().getDefiningOp()});
    emitStatement(scope, block.getDestination().getDefiningOp());
    copies.emplace_back(emitter, block);
  }
  bool hasAsync = llvm::any_of(copies, std::mem_fn(&TileCopy::isAsync));

  auto moveTo = [&](Expr iteration) {
    emitter.define(loop.getSymbol(), iteration);
    for (TileCopy &copy : copies)
      emitter.buffers[copy.block.getDestination()].stageOffset =
          mod(iteration, stages) *
          getStageSize(copy.block.getDestination().getDefiningOp<AllocOp>());
  };
  auto forEachCopy = [&](Scope &around, Expr iteration, void (TileCopy::*half)(Scope &)) {
    moveTo(iteration);
    emitIf(around, count - iteration - 1, [&](Scope &inner) {
      for (TileCopy &copy : copies)
        (copy.*half)(inner);
    });
  };
  // Past the last tile the batch is empty, so that the same number is always pending.
  auto start = [&](Scope &around, Expr iteration) {
    forEachCopy(around, iteration, &TileCopy::start);
    if (hasAsync)
      func::CallOp::create(emitter, kCommitCopiesFunction, TypeRange());
  };

  // Slower threads may still be in the loop's last run.
  if (loop->getParentOp() != getGroupLoops(getLaunch(loop)).back())
    emitBarrier(emitter);
  for (int64_t iteration : llvm::seq(stages - 1)) {
    start(scope, count.withValue(iteration));
    forEachCopy(scope, count.withValue(iteration), &TileCopy::finish);
  }
  scope.loop(count, /*unroll=*/false, {}, [&](Scope &around, Expr iteration, const Values &) {
    Scope inner = around.nest();
    if (hasAsync)
      func::CallOp::create(emitter, kAwaitCopiesFunction, TypeRange(), inner.emit(stages - 2));
    emitBarrier(emitter);
    start(inner, iteration + (stages - 1));
    moveTo(iteration);
    for (Operation &statement : *loop.getBody())
      if (!taken.contains(&statement))
        emitStatement(inner, &statement);
    forEachCopy(inner, iteration + (stages - 1), &TileCopy::finish);
    return Values();
  });
}

} // namespace tir::upstream
