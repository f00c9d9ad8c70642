// Completes the launches that have a distributed block. Whatever it adds is a mark in the IR.

#include "mlir/Dialect/Math/IR/Math.h"

#include "ir/gpu/matrix_product.h"
#include "ir/gpu/tensor_copy.h"
#include "ir/tir/memory_order.h"
#include "ir/tir/products.h"
#include "ir/tir/queries.h"
#include "passes/kernel/launch_buffers.h"
#include "passes/rules/gpu/coalescing.h"
#include "passes/rules/gpu/passes.h"
#include "passes/schedule/edit.h"
#include "support/remarks.h"

namespace tir {
using namespace mlir;

#define GEN_PASS_DEF_TIRDISTRIBUTE
#include "passes/rules/gpu/passes.h.inc"

namespace {

/// The distribution with which the block finds in its own registers what another block has there.
std::optional<Distribution> inherit(const Access &own, const Access &other) {
  std::optional<Distribution> elements = getOwnElements(other);
  if (!elements)
    return std::nullopt;
  BlockOp block = getBlockOf(own);
  SmallVector<int64_t> axes(own.indices.size(), Digit::kIdle);
  for (auto [axis, dim] : llvm::enumerate(getIndexedDims(own))) {
    if (dim != Digit::kIdle)
      axes[dim] = axis;
    // Idle threads would each go through all of a further axis.
    else if (elements->countThreadsAlong(Digit::kIdle) > 1 &&
             !block.getAxes()[axis].getExtent().is(1))
      return std::nullopt;
  }
  auto isLost = [&](Digit digit) {
    return digit.axis != Digit::kIdle && axes[digit.axis] == Digit::kIdle;
  };
  return llvm::any_of(elements->digits, isLost) ? std::nullopt
                                                : std::optional(elements->rename(axes));
}

/// Those with the fewest idle threads spread first.
void distributeAll(ForOp launch, ArrayRef<BlockOp> blocks) {
  int64_t threads = countThreads(launch);
  auto open = llvm::filter_to_vector(blocks, [](BlockOp block) { return !kThreads.isOn(block); });
  while (!open.empty()) {
    BlockOp next = open.front();
    std::optional<Distribution> best;
    for (BlockOp block : open) {
      for (const Access &own : block.getAccesses()) {
        auto alloc = own.buffer.getDefiningOp<AllocOp>();
        if (!alloc || !launch->isAncestor(alloc) || asksFor(alloc, BufferScope::Shared))
          continue;
        for (const Access &other : getPlainAccesses(alloc).value_or(SmallVector<Access>())) {
          std::optional<Distribution> found = inherit(own, other);
          if (found && found->countThreads() <= threads &&
              (!best ||
               found->countThreadsAlong(Digit::kIdle) < best->countThreadsAlong(Digit::kIdle)))
            std::tie(next, best) = std::pair(block, found);
        }
      }
    }
    if (!best)
      best = gpu::chooseCoalesced(next, threads, gpu::findCoalescedWidth(next, /*isWhole=*/true));
    best->attachTo(next);
    llvm::erase(open, next);
  }
}

/// Lets a product read whole tiles of a cached factor: the cache grows to their size, and gets
/// zeros where the factor has no elements. For tensor cores it is swizzled too.
void prepareFactor(LoadOp load, const Distribution &threads, const MatrixProduct *product) {
  auto block = load->getParentOfType<BlockOp>();
  BlockOp writer = getOnlyWriter(load.getBuffer());
  auto alloc = load.getBuffer().getDefiningOp<AllocOp>();
  if (!writer || !getLaunch(alloc) || !alloc.getType().getNumElements().getConstant())
    return;
  BufferType type = alloc.getType();
  SmallVector<Expr> shape(type.getShape());
  std::vector<int64_t> filled;
  for (Expr index : writer.getIndices())
    filled.push_back(getExtentBound(writer, getAxisPosition(writer, index)).value_or(-1));
  for (auto [axis, dim] : llvm::enumerate(getIndexedDims(getAccess(load)))) {
    std::optional<int64_t> bound = getExtentBound(block, axis);
    if (dim == Digit::kIdle || !bound || filled[dim] < 0 || block.getAxes()[axis].getExtent().is(1))
      continue;
    filled[dim] =
        std::max<int64_t>(filled[dim], product ? product->getCoveredExtent(axis)
                                               : llvm::alignTo(*bound, threads.getSpan(axis)));
    shape[dim] = max(shape[dim], filled[dim]);
  }
  if (llvm::any_of(filled, [](int64_t size) { return size < 0 || size > Distribution::kMaxSpan; }))
    return;
  bool swizzles = product && !type.getLayout() && type.getRank() >= 2;
  if (swizzles) {
    int64_t line = MatrixProduct::kBytesOfK / getElementBytes(type.getElementType());
    shape.back() = ceilDiv(shape.back(), line) * line;
  }
  type = BufferType::get(shape, type.getElementType(), type.getLayout());
  alloc.getResult().setType(type);
  // A factor that the product's own threads compute is masked as they multiply.
  if (asksFor(alloc, BufferScope::Shared) || !product || !getOwnElements(getAccess(load))) {
    (void)kZeroFill.set(writer, filled);
    if (swizzles) {
      alloc.getResult().setType(
          BufferType::get(shape, type.getElementType(), getSwizzledLayout(type)));
      (void)kSwizzle.set(alloc.getOperation(), chooseSwizzle(type));
    }
  }
}

void prepareFactors(BlockOp block) {
  std::optional<Distribution> threads = Distribution::ofMark(block);
  if (FailureOr<MatrixProduct> product = MatrixProduct::match(block); succeeded(product)) {
    for (Value factor : {product->left, product->right})
      if (auto load = factor.getDefiningOp<LoadOp>())
        prepareFactor(load, *threads, &*product);
  } else if (auto [left, right] = getFactors(block); threads && left) {
    for (LoadOp load : {left, right})
      prepareFactor(load, *threads, nullptr);
  }
}

bool reducesAcrossThreads(BlockOp block) {
  return llvm::any_of(Distribution::of(block)->digits, [&](Digit digit) {
    return digit.axis != Digit::kIdle && digit.count > 1 &&
           block.getAxes()[digit.axis].getReducing();
  });
}

bool suitsAsyncCopy(BlockOp block) {
  std::optional<PlainCopy> copy = fillsTile(block) ? PlainCopy::match(block) : std::nullopt;
  if (!copy || findRegisterLayout(block.getDestination().getDefiningOp<AllocOp>()))
    return false;
  Expr written = getInnermostIndex(block), read = getInnermostIndex(copy->load);
  return written && read && read.uses(written) &&
         gpu::findCoalescedWidth(block, /*isWhole=*/true) * getElementBytes(copy->load.getType()) >=
             PlainCopy::kLeastBytes;
}

LogicalResult chooseInstruction(BlockOp block, const GpuDescription &gpu) {
  if (asksFor(block, Instruction::Matrix) || asksFor(block, Instruction::Wgmma)) {
    std::string reason;
    FailureOr<MatrixProduct> product = MatrixProduct::match(block, &reason);
    if (succeeded(product))
      reason = product->findObstacle(gpu).value_or("");
    if (!reason.empty())
      return block.emitError("tensor cores cannot run ") << describe(block) << ": " << reason;
    // Exponentials that the product rounds to 16 bits need not be exact in all 24.
    if (product->left.getType() != product->type)
      getOnlyWriter(product->left.getDefiningOp<LoadOp>().getBuffer()).walk([](math::ExpOp exp) {
        exp.setFastmath(arith::FastMathFlags::afn);
      });
  } else if (gpu.hasShuffles && reducesAcrossThreads(block)) {
    return kInstruction.set(block, Instruction::Shuffle);
  } else if (gpu.hasAsyncCopies && suitsAsyncCopy(block)) {
    return kInstruction.set(block, Instruction::AsyncCopy);
  }
  return success();
}

/// Copies that TMA cannot make are left to the threads.
LogicalResult checkLoader(ForOp launch, const GpuDescription &gpu) {
  std::string reason;
  if (succeeded(LoaderLoop::find(launch, gpu, &reason)))
    return success();
  for (ForOp loop : collectOps<ForOp>(launch)) {
    if (!loop->removeDiscardableAttr(kLoader.getName()))
      continue;
    if (!gpu.hasWgmma)
      return loop.emitError() << describe(loop)
                              << " asks for a loader, but only 'cuda -arch=sm_90a' has TMA";
    remarkMissed(loop, "caches", "no loader: {0}", reason);
  }
  return success();
}

LogicalResult complete(ForOp launch, const GpuDescription &gpu) {
  auto blocks = llvm::filter_to_vector(collectOps<BlockOp>(launch),
                                       [](BlockOp x) { return !getThreadLoop(x); });
  for (BlockOp block : blocks)
    if (std::optional<std::string> fault = Distribution::findFaultOfMark(block))
      return block.emitError("annotation 'tir.threads' on ")
             << describe(block) << " is wrong: " << *fault;
  llvm::for_each(blocks, prepareFactors);
  distributeAll(launch, blocks);

  int64_t exchanged = llvm::any_of(blocks, reducesAcrossThreads)
                          ? kExchangedAtOnce * countThreads(launch) * sizeof(double)
                          : 0;
  if (failed(gpu::hoistLargeBuffers(launch, gpu.sharedBytes - exchanged)))
    return failure();
  for (AllocOp alloc : collectOps<AllocOp>(launch))
    if (asksFor(alloc, BufferScope::Registers) && !findRegisterLayout(alloc))
      return alloc.emitError()
             << describeBuffer(alloc) << " cannot be in registers: all blocks must give each "
             << "of its elements to the same thread, and a thread may have at most 256";
  for (ForOp loop : collectOps<ForOp>(launch))
    if (kStages.isOn(loop) && getPipelinedCopies(loop).empty())
      remarkMissed(loop, "caches",
                   "no pipeline: no block of the loop fills shared memory from buffers that "
                   "the loop leaves alone, with no check at run time");
  if (failed(checkLoader(launch, gpu)))
    return failure();
  return failure(
      llvm::any_of(blocks, [&](BlockOp block) { return failed(chooseInstruction(block, gpu)); }));
}

struct TirDistribute : impl::TirDistributeBase<TirDistribute> {
  void runOnOperation() override {
    FailureOr<TargetDescription> target = TargetDescription::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (!target->gpu)
      return markAllAnalysesPreserved();
    for (FuncOp function : getOperation().getOps<FuncOp>())
      for (ForOp loop : collectOps<ForOp>(function))
        if (getLaunch(loop) == loop && hasDistributedBlock(loop) &&
            failed(complete(loop, *target->gpu)))
          return signalPassFailure();
  }
};

} // namespace
} // namespace tir
