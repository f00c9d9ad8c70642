// Makes a launch of every statement that no rule or schedule has given to the GPU.

#include "ir/tir/queries.h"
#include "passes/kernel/checks.h"
#include "passes/kernel/launch_buffers.h"
#include "passes/rules/gpu/coalescing.h"
#include "passes/rules/gpu/passes.h"
#include "passes/rules/gpu/points.h"
#include "passes/rules/gpu/rules.h"
#include "passes/rules/placement.h"

namespace tir {
using namespace mlir;
using gpu::Points;

#define GEN_PASS_DEF_TIRMAPTOGPU
#include "passes/rules/gpu/passes.h.inc"

namespace {

/// The most points that a block in the statement has side by side.
int64_t getWidestBlock(Operation *statement) {
  int64_t widest = 0;
  statement->walk([&](BlockOp block) {
    widest = std::max(widest, Points(block, block.getSpatialAxes()).estimate());
  });
  return widest;
}

class Mapper {
public:
  Mapper(FuncOp function, const TargetDescription &target)
      : schedule(function), target(target), gpu(*target.gpu) {}

  LogicalResult run() {
    mapStatements(*schedule.getFunction().getBody());
    // tir-distribute decides which buffers of its launches need shared memory.
    for (ForOp loop : collectOps<ForOp>(schedule.getFunction()))
      if (getLaunch(loop) == loop && !hasDistributedBlock(loop) &&
          failed(gpu::hoistLargeBuffers(loop, made.contains(loop) ? std::optional(gpu.sharedBytes)
                                                                  : std::nullopt)))
        return failure();
    return success();
  }

private:
  static constexpr int64_t kWide = 32;

  void mapStatements(Block &statements) {
    for (Operation &op : llvm::make_early_inc_range(statements)) {
      if (op.getNumRegions() == 0 || getGpuId(&op))
        continue;
      Operation *statement = &op;
      if (auto block = dyn_cast<BlockOp>(op);
          block && gpu.maxThreads > 1 && !kThreads.isOn(block)) {
        gpu::schedulePoints(schedule, block, target);
        statement = statements.findAncestorOpInBlock(*block);
      }
      if (getGpuId(statement))
        continue;
      if (!staysOnHost(statement)) {
        mapNest(statement);
        continue;
      }
      if (auto loop = dyn_cast<ForOp>(statement); loop && loop.isParallel())
        loop.setKind(LoopKind::Serial);
      for (Region &region : statement->getRegions())
        mapStatements(region.front());
    }
  }

  /// Puts a statement in a new loop over one id.
  ForOp wrap(Operation *statement, GpuId id, Expr extent = {}) {
    MLIRContext *context = statement->getContext();
    OpBuilder builder(statement);
    auto loop = ForOp::create(
        builder, statement->getLoc(),
        Expr::symbol(context, schedule.getNames().findUnused(
                                  NameIndex::Symbols, id < GpuId::ThreadX ? "group" : "thread")),
        extent ? extent : Expr::constant(context, 1), LoopKind::Parallel);
    (void)kBind.set(loop, id);
    schedule.getNames().update(loop);
    statement->moveBefore(loop.getBody(), loop.getBody()->end());
    return loop;
  }

  /// The outermost loops that are parallel go to the groups. Their threads share each wide block,
  /// or if there is none, the innermost of those loops.
  void mapNest(Operation *nest) {
    SmallVector<ForOp> loops;
    for (auto loop = dyn_cast<ForOp>(nest); loop && loop.isParallel(); loop = getNestedLoop(loop)) {
      if (llvm::any_of(loops,
                       [&](ForOp outer) { return loop.getExtent().uses(outer.getSymbol()); }))
        break;
      loops.push_back(loop);
    }
    for (auto [inner, loop] : llvm::enumerate(llvm::reverse(loops)))
      (void)kBind.set(loop, static_cast<GpuId>(std::min<size_t>(inner, 2)));
    if (loops.empty())
      loops.push_back(wrap(nest, GpuId::BlockX));
    made.insert(loops.front());
    int64_t widest = getWidestBlock(loops.front());
    if (hasDistributedBlock(loops.front()) || (widest >= kWide && gpu.maxThreads > 1))
      shareBlocks(*loops.back().getBody(), gpu::chooseThreads(widest, gpu));
    else
      shareIterations(loops);
  }

  /// A statement without a wide block is left to the first thread.
  void shareBlocks(Block &statements, int64_t threads) {
    for (Operation &op : llvm::make_early_inc_range(statements)) {
      auto block = dyn_cast<BlockOp>(op);
      if (op.getNumRegions() == 0 || (block && kThreads.isOn(block)))
        continue;
      if (getWidestBlock(&op) < kWide && !hasDistributedBlock(&op))
        wrap(&op, GpuId::ThreadX);
      else if (block)
        gpu::distribute(schedule, block, gpu::chooseCoalesced(block, threads, 1));
      else
        for (Region &region : op.getRegions())
          shareBlocks(region.front(), threads);
    }
  }

  /// Each of up to three loops keeps its groups, and gets a loop over threads inside all of those.
  void shareIterations(ArrayRef<ForOp> loops) {
    ForOp innermost = loops.back(), first;
    int64_t left = gpu.preferredThreads;
    for (auto [position, loop] : llvm::enumerate(llvm::reverse(loops.take_back(3)))) {
      Expr extent = ForOp(loop).getExtent();
      int64_t wanted = extent.getConstant()
                           ? llvm::PowerOf2Ceil(std::clamp<int64_t>(*extent.getConstant(), 1, left))
                       : loop == loops.front() ? left
                                               : gpu.warpSize;
      int64_t count = std::min(wanted, left);
      if (count == 1 && first)
        continue;
      left /= count;
      splitOffThreads(loop, innermost, static_cast<GpuId>(int(GpuId::ThreadX) + position), count);
      first = loop;
    }
  }

  void splitOffThreads(ForOp loop, ForOp innermost, GpuId id, int64_t count) {
    Block *body = innermost.getBody();
    if (body->empty())
      return;
    Expr group = loop.getSymbol(), extent = loop.getExtent();
    loop.setExtentAttr(hoistExtrema(ceilDiv(extent, count)));
    Expr rest = hoistExtrema(min(extent - group * count, count));
    ForOp threads =
        wrap(&body->front(), id, mod(extent, count).is(0) ? rest.withValue(count) : rest);
    threads.getBody()->getOperations().splice(threads.getBody()->end(), body->getOperations(),
                                              std::next(body->begin()), body->end());
    // The extents of the loops over threads inside use only other variables.
    for (Operation &op : *threads.getBody())
      substituteIn(&op, {{group, group * count + threads.getSymbol()}});
  }

  Schedule schedule;
  const TargetDescription &target;
  const GpuDescription &gpu;
  /// The launches that no schedule has asked for.
  DenseSet<Operation *> made;
};

struct TirMapToGpu : impl::TirMapToGpuBase<TirMapToGpu> {
  void runOnOperation() override {
    FailureOr<TargetDescription> target = TargetDescription::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (!target->gpu)
      return markAllAnalysesPreserved();
    for (FuncOp function : getOperation().getOps<FuncOp>()) {
      if (failed(checkAccesses(function)) || failed(Mapper(function, *target).run()))
        return signalPassFailure();
    }
  }
};

} // namespace
} // namespace tir
