// Emits a block that fills a tile: by asynchronous copies, or through the thread's registers.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include "ir/gpu/tile_buffers.h"
#include "lowering/upstream/access.h"
#include "lowering/upstream/arithmetic.h"
#include "lowering/upstream/distributed.h"
#include "lowering/upstream/launch.h"
#include "lowering/upstream/manifest.h"
#include "lowering/upstream/point.h"

using namespace mlir;

namespace tir::upstream {
namespace {

/// Visits the vectors that the thread stores, those of zeros too.
void forEachVector(Scope &outer, BlockOp block,
                   function_ref<void(Scope &, Share &, int64_t width)> visit) {
  Scope scope = outer.nest();
  Share share(scope, block);
  int64_t width = share.getWidth(/*isFull=*/false);
  emitIf(scope, share.writesRegisters ? ArrayRef<Expr>() : share.isNotIdle, [&](Scope &active) {
    share.walk(active, share.spatial, width, [&](Scope &point) {
      emitIf(point, share.getMask(share.spatial, width, /*withZeros=*/true),
             [&](Scope &inside) { visit(inside, share, width); });
    });
  });
}

Value evaluateOrZero(Scope &scope, Share &share, int64_t width) {
  Emitter &emitter = scope.getEmitter();
  Lanes lanes = getLanes(width);
  auto evaluate = [&](Scope &inner) {
    return Values{
        broadcast(emitter, evaluateBlock(inner, share.block, lanes).front(), lanes.width)};
  };
  auto zero = [&](Scope &) {
    return Values{broadcast(emitter, emitZero(emitter, share.block.getYielded().front().getType()),
                            lanes.width)};
  };
  return scope.branch(share.getMask(share.spatial, width), evaluate, zero).front();
}

/// False if this vector is not aligned, or is only partly padding.
bool emitAsyncCopy(Scope &scope, Share &share, int64_t width) {
  Emitter &emitter = scope.getEmitter();
  PlainCopy copy = *PlainCopy::match(share.block);
  SmallVector<Expr> reads = share.getMask(share.spatial, width);
  reads.append(copy.nonNegative);
  std::optional<SmallVector<Expr>> open = scope.resolveCondition(reads, width);
  if (!open || width * getElementBytes(copy.load.getType()) < PlainCopy::kLeastBytes ||
      llvm::any_of(*open, [&](Expr part) { return part.uses(emitter.lane); }))
    return false;
  Elements from(scope, copy.load.getBuffer(), copy.load.getIndices(), {width, width});
  Elements to(scope, share.block.getDestination(), share.block.getIndices(), {width, width});
  if (!from.isAlignedVector() || !to.isAlignedVector())
    return false;
  Values operands = {to.getMemory(), to.emitOffset(0), from.getMemory(), from.emitOffset(0)};
  if (!open->empty())
    operands.push_back(scope.emitCondition(*open));
  operands.push_back(scope.emit(width));
  func::CallOp::create(emitter, kCopyAsyncFunction, TypeRange(), operands);
  return true;
}

} // namespace

TileCopy::TileCopy(Emitter &emitter, BlockOp block)
    : block(block),
      async(emitter.target.gpu->hasAsyncCopies && asksFor(block, Instruction::AsyncCopy) &&
            block.getDestination().getDefiningOp<AllocOp>().getMemory() == Memory::Shared &&
            PlainCopy::match(block)) {}

void TileCopy::start(Scope &scope) {
  forEachVector(scope, block, [&](Scope &point, Share &share, int64_t width) {
    if (async && emitAsyncCopy(point, share, width))
      return;
    Value value = evaluateOrZero(point, share, width);
    if (async)
      return storeDestinations(point, block, getLanes(width), value);
    if (!held)
      held.emplace(scope.getEmitter(), share.countSlots(share.spatial),
                   block.getDestination().getType().getElementType());
    held->store(point, share.getSlot(share.spatial), value);
  });
}

void TileCopy::finish(Scope &scope) {
  if (held)
    forEachVector(scope, block, [&](Scope &point, Share &share, int64_t width) {
      storeDestinations(point, block, getLanes(width),
                        held->load(point, share.getSlot(share.spatial), width));
    });
}

} // namespace tir::upstream
