// Combines the partial results of threads: by shuffles within a warp, and else through shared
// memory.

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include "ir/gpu/tile_buffers.h"
#include "lowering/upstream/arithmetic.h"
#include "lowering/upstream/distributed.h"
#include "lowering/upstream/launch.h"
#include "lowering/upstream/manifest.h"

using namespace mlir;

namespace tir::upstream {
namespace {

class Combination {
public:
  Combination(Scope &scope, BlockOp block, const Slots &slots, int64_t numSlots)
      : scope(scope), emitter(scope.getEmitter()), kernel(*emitter.kernel), block(block),
        slots(slots), numSlots(numSlots) {}

  /// Over the `count` threads whose numbers lie `below` apart.
  void combineDigit(int64_t below, int64_t count) {
    static constexpr int64_t kMaxReads = 16;
    const GpuDescription &gpu = *emitter.target.gpu;
    Type type = getValueType(slots.elementType);
    if (gpu.hasShuffles && asksFor(block, Instruction::Shuffle) &&
        kernel.threads % gpu.warpSize == 0 && (type.isF32() || type.isInteger(32)) &&
        llvm::isPowerOf2_64(below))
      for (; count % 2 == 0 && below < gpu.warpSize; below *= 2, count /= 2)
        shuffle(below);
    while (count > 1) {
      int64_t reads =
          count > kMaxReads && std::gcd(count, kMaxReads) > 1 ? std::gcd(count, kMaxReads) : count;
      for (int64_t first = 0; first < numSlots; first += kExchangedAtOnce)
        exchange(first, below, reads);
      below *= reads;
      count /= reads;
    }
  }

private:
  Value join(Value a, Value b) {
    return combine(emitter, emitter.getLoc(), *block.getCombiner(), a, b, slots.elementType);
  }

  void shuffle(int64_t distance) {
    for (int64_t slot : llvm::seq(numSlots)) {
      Value own = slots.load(scope, kernel.thread.withValue(slot));
      Value other = gpu::ShuffleOp::create(emitter, own, distance, emitter.target.gpu->warpSize,
                                           gpu::ShuffleMode::XOR)
                        .getShuffleResult();
      slots.store(scope, kernel.thread.withValue(slot), join(own, other));
    }
  }

  /// All threads read in the same order, and so get the same bits.
  void exchange(int64_t firstSlot, int64_t below, int64_t count) {
    Type stored = getStorageType(slots.elementType);
    int64_t room = Distribution::of(block)->countThreads();
    int64_t batch = std::min(kExchangedAtOnce, numSlots);
    Value &memory = kernel.exchanges[MemRefType::get(batch * room, stored)];
    if (!memory)
      memory = allocateShared(emitter, batch * room, stored);
    auto some = llvm::seq(std::min(batch, numSlots - firstSlot));
    Expr thread = kernel.thread, first = thread - mod(floorDiv(thread, below), count) * below;

    emitBarrier(emitter);
    for (int64_t slot : some)
      memref::StoreOp::create(
          emitter, toStorage(emitter, slots.load(scope, thread.withValue(firstSlot + slot))),
          memory, scope.emit(thread + slot * room));
    emitBarrier(emitter);
    for (int64_t slot : some) {
      Value total;
      for (int64_t member : llvm::seq(count)) {
        Value index = scope.emit(scope.resolve(first) + (slot * room + member * below));
        Value part =
            fromStorage(emitter, memref::LoadOp::create(emitter, memory, index), slots.elementType);
        total = total ? join(total, part) : part;
      }
      slots.store(scope, thread.withValue(firstSlot + slot), total);
    }
  }

  Scope &scope;
  Emitter &emitter;
  Kernel &kernel;
  BlockOp block;
  const Slots &slots;
  int64_t numSlots;
};

} // namespace

void combineAcrossThreads(Scope &scope, BlockOp block, const Slots &slots, int64_t count) {
  Combination combination(scope, block, slots, count);
  int64_t below = 1;
  for (Distribution threads = *Distribution::of(block); Digit digit : threads.digits) {
    if (digit.axis != Digit::kIdle && block.getAxes()[digit.axis].getReducing())
      combination.combineDigit(below, digit.count);
    below *= digit.count;
  }
}

} // namespace tir::upstream
