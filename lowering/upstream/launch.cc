// Emits a launch as a `gpu.launch`, whose body every thread runs.

#include "lowering/upstream/launch.h"

#include "llvm/Support/SaveAndRestore.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include "ir/gpu/launch.h"
#include "ir/tir/queries.h"
#include "lowering/upstream/loader.h"
#include "lowering/upstream/manifest.h"

using namespace mlir;

namespace tir::upstream {
namespace {

/// Gives the loops their values in the iteration of this number. That over x is the fastest, and of
/// two with one id, the inner.
void defineLoops(Scope &scope, ArrayRef<ForOp> loops, Value number) {
  Emitter &emitter = scope.getEmitter();
  SmallVector<ForOp> sorted;
  for (ForOp loop : loops)
    sorted.insert(llvm::find_if(sorted, [&](ForOp x) { return getGpuId(x) >= getGpuId(loop); }),
                  loop);
  for (ForOp loop : sorted) {
    Expr extent = isThreadLoop(loop) ? emitter.lane.withValue(getThreadCount(loop))
                                     : scope.resolve(loop.getExtent());
    Value value = number;
    if (loop != sorted.back()) {
      value = arith::RemUIOp::create(emitter, number, scope.emit(extent));
      number = arith::DivUIOp::create(emitter, number, scope.emit(extent));
    }
    emitter.define(loop.getSymbol(), extent.is(1) ? extent - 1 : scope.bindCounter(extent, value));
  }
}

void checkLimits(Emitter &emitter, ForOp launch, const Kernel &kernel) {
  const GpuDescription &gpu = *emitter.target.gpu;
  auto check = [&](int64_t used, int64_t limit, StringRef what, StringRef remedy) {
    if (used <= limit)
      return;
    emitter.hasFailed = true;
    launch.emitError("each group of this launch needs ")
        << used << " " << what << ", but the target allows " << limit << "; " << remedy;
  };
  check(kernel.threads, gpu.maxThreads, "threads", "bind shorter loops to threads");
  check(kernel.sharedBytes, gpu.sharedBytes, "bytes of shared memory", "use smaller tiles");
}

bool mayFail(Operation *op) { return isa<LetOp, AssertOp>(op) || isChecked(op); }

} // namespace

void emitLaunch(Scope &scope, ForOp launch, EmitStatements emitStatements) {
  Emitter &emitter = scope.getEmitter();
  SmallVector<ForOp> groups = getGroupLoops(launch);
  const GpuDescription &device = *emitter.target.gpu;
  FailureOr<LoaderLoop> loaderLoop = LoaderLoop::find(launch, device);
  int64_t threads = countThreads(launch) + (succeeded(loaderLoop) ? device.warpSize : 0);
  Value one = scope.emit(1), groupCount = one, threadCount = scope.emit(threads);
  for (ForOp loop : groups) {
    Expr extent = scope.resolve(max(loop.getExtent(), 0));
    if (extent.is(0))
      return;
    groupCount = emitter.createOrFold<arith::MulIOp>(groupCount, scope.emit(extent));
  }
  std::optional<Loader> loader;
  if (succeeded(loaderLoop))
    loader.emplace(scope, std::move(*loaderLoop));
  auto op = gpu::LaunchOp::create(emitter, groupCount, one, one, threadCount, one, one);

  OpBuilder::InsertionGuard guard(emitter);
  emitter.setInsertionPointToEnd(&op.getBody().front());
  Scope inner = scope.nestWithSymbolsOnly();
  defineLoops(inner, groups, op.getBlockIds().x);
  Kernel kernel{op, inner.bindCounter(emitter.lane.withValue(threads), op.getThreadIds().x),
                threads,
                bool(findOp(launch, [](BlockOp x) { return asksFor(x, Instruction::Wgmma); }))};
  llvm::SaveAndRestore frame(emitter.frame, &op.getBody().front());
  llvm::SaveAndRestore current(emitter.kernel, &kernel);
  if (groups.empty())
    emitThreadLoops(inner, launch, emitStatements);
  else if (loader)
    loader->emitWarps(inner,
                      [&](Scope &others) { emitStatements(others, *groups.back().getBody()); });
  else
    emitStatements(inner, *groups.back().getBody());
  gpu::TerminatorOp::create(emitter);
  checkLimits(emitter, launch, kernel);
}

void emitThreadLoops(Scope &scope, ForOp outermost, EmitStatements emitStatements) {
  Kernel &kernel = *scope.getEmitter().kernel;
  SmallVector<ForOp> loops = getThreadLoops(outermost);
  llvm::SaveAndRestore inThread(kernel.isInThread, true);
  Expr count = kernel.thread.withValue(1);
  for (ForOp loop : loops)
    count = count * getThreadCount(loop);
  scope.branch(count - kernel.thread - 1, [&](Scope &active) {
    Scope inner = active.nest();
    if (loops.size() == 1)
      scope.getEmitter().define(outermost.getSymbol(), kernel.thread);
    else
      defineLoops(inner, loops, inner.emit(kernel.thread));
    // A partial tile has fewer iterations than there are threads.
    SmallVector<Expr> isInRange;
    for (ForOp loop : loops)
      if (!loop.getExtent().getConstant())
        isInRange.push_back(loop.getExtent() - loop.getSymbol() - 1);
    return inner.branch(isInRange, [&](Scope &inRange) {
      emitStatements(inRange, *loops.back().getBody());
      return Values();
    });
  });
}

void emitInFirstThread(Scope &scope, function_ref<void(Scope &)> body) {
  Kernel &kernel = *scope.getEmitter().kernel;
  llvm::SaveAndRestore inThread(kernel.isInThread, true);
  scope.branch(-kernel.thread, [&](Scope &inner) {
    body(inner);
    return Values();
  });
}

void emitBarrier(Emitter &emitter) {
  if (!emitter.kernel || emitter.kernel->isInThread)
    return;
  if (emitter.kernel->hasWgmma && emitter.target.gpu->hasWgmma)
    func::CallOp::create(emitter, kPublishFunction, TypeRange());
  if (emitter.kernel->loader)
    func::CallOp::create(emitter, kPartialBarrierFunction, TypeRange(),
                         Value(arith::ConstantIndexOp::create(emitter, emitter.kernel->threads)));
  else
    gpu::BarrierOp::create(emitter);
}

Value allocateShared(Emitter &emitter, int64_t elements, Type storageType) {
  emitter.kernel->sharedBytes +=
      int64_t(llvm::alignTo(elements * getElementBytes(storageType), kDeviceAlignment));
  auto type = MemRefType::get(elements, storageType, MemRefLayoutAttrInterface(),
                              emitter.getI64IntegerAttr(kSharedMemorySpace));
  return cast<gpu::LaunchOp>(emitter.kernel->launch)
      .addWorkgroupAttribution(type, emitter.getLoc());
}

void isolateFailures(Scope &scope, Operation *statement, function_ref<void(Scope &)> body) {
  Emitter &emitter = scope.getEmitter();
  if (statement->getNumRegions() == 0 || !findOp(statement, mayFail))
    return body(scope);
  auto region = scf::ExecuteRegionOp::create(emitter, TypeRange());
  OpBuilder::InsertionGuard guard(emitter);
  emitter.createBlock(&region.getRegion());
  Scope inner = scope.nest();
  body(inner);
  scf::YieldOp::create(emitter);
}

} // namespace tir::upstream
