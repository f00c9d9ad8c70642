// Emits a distributed block: each thread's points, and the combination of partial results.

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

using Axes = SmallVector<Share::Axis *>;

class BlockEmitter {
public:
  BlockEmitter(Scope &scope, BlockOp block)
      : emitter(scope.getEmitter()), block(block), share(scope, block) {}

  void emit(Scope &scope) {
    auto isShared = [&](Share::Axis *axis) {
      return axis == share.vectorAxis || share.threads.countThreadsAlong(axis->position) > 1;
    };
    bool updatesInPlace = block.getNumOperands() == 1 && llvm::none_of(share.reducing, isShared) &&
                          (share.writesRegisters || share.reducing.empty());
    if (!block.getCombiner() || updatesInPlace)
      return emitInPlace(scope);
    auto isNotEmpty =
        llvm::map_to_vector(share.reducing, [](Share::Axis *x) { return x->extent - 1; });
    emitIf(scope, isNotEmpty, [&](Scope &inner) { emitWithPartials(inner); });
  }

private:
  /// Full tiles get code of their own where that has wider vectors, or no mask in each step of a
  /// reduction.
  void forFullAndPartial(Scope &scope, function_ref<void(Scope &, int64_t width)> body) {
    auto side = [&](bool isFull) {
      return [&, isFull](Scope &inner) {
        body(inner, share.getWidth(isFull));
        return Values();
      };
    };
    auto isRagged = [](Share::Axis *x) {
      return x->needsMask && x->isUnrolled && !x->extent.getConstant();
    };
    if (share.getWidth(true) == share.getWidth(false) && llvm::none_of(share.reducing, isRagged))
      side(false)(scope);
    else
      scope.branch(share.getFullness(), side(true), side(false));
  }

  void checkStores(Scope &scope) {
    if (block.getChecked())
      for (const Access &access : block.getAccesses())
        if (access.isWrite)
          emitBoundsCheck(scope, access);
  }

  void emitInPlace(Scope &scope) {
    Axes all = share.reducing;
    all.append(share.spatial);
    auto update = [&](Scope &point, const Lanes &lanes) {
      checkStores(point);
      Values values = block.getCombiner() ? accumulateBlock(point, block, lanes,
                                                            loadDestinations(point, block, lanes))
                                          : evaluateBlock(point, block, lanes);
      storeDestinations(point, block, lanes, values);
    };
    emitIf(scope, share.writesRegisters ? ArrayRef<Expr>() : share.isNotIdle, [&](Scope &active) {
      forFullAndPartial(active, [&](Scope &tile, int64_t width) {
        share.walk(tile, all, width, [&](Scope &point) {
          emitIf(point, share.getMask(all, width),
                 [&](Scope &inside) { update(inside, getLanes(width)); });
        });
      });
    });
  }

  /// Each thread reduces its own points first. Its unrolled spatial points go side by side.
  void emitWithPartials(Scope &scope) {
    auto inner =
        llvm::filter_to_vector(share.spatial, [](Share::Axis *x) { return x->isUnrolled; });
    auto outer =
        llvm::filter_to_vector(share.spatial, [](Share::Axis *x) { return !x->isUnrolled; });
    if (llvm::is_contained(outer, share.vectorAxis))
      share.makeScalar();
    // A vector along a reducing axis has a partial result in each lane.
    int64_t parts = llvm::is_contained(share.reducing, share.vectorAxis) ? share.getWidth(true) : 1;
    int64_t count = share.countSlots(inner);
    SmallVector<Slots> partials;
    for (unsigned position : llvm::seq(block.getNumOperands()))
      partials.emplace_back(emitter, count * parts,
                            block.getDestination(position).getType().getElementType());

    share.walk(scope, outer, 1, [&](Scope &round) {
      for (const Slots &slots : partials)
        for (int64_t slot : llvm::seq(count * parts))
          slots.store(round, emitter.lane.withValue(slot),
                      arith::ConstantOp::create(
                          emitter, getIdentity(*block.getCombiner(), slots.elementType)));
      // A thread whose check fails must still meet the others.
      isolateFailures(round, block, [&](Scope &safe) { accumulate(safe, inner, partials, parts); });
      for (const Slots &slots : partials) {
        joinLanes(round, slots, count, parts);
        combineAcrossThreads(round, block, slots, count);
      }
      isolateFailures(round, block, [&](Scope &safe) { addToDestinations(safe, inner, partials); });
    });
  }

  void accumulate(Scope &scope, const Axes &inner, ArrayRef<Slots> partials, int64_t parts) {
    Axes walked = share.reducing, all = share.reducing;
    walked.append(inner);
    all.append(share.spatial);
    forFullAndPartial(scope, [&](Scope &tile, int64_t width) {
      share.walk(tile, walked, width, [&](Scope &point) {
        emitIf(point, share.getMask(all, width), [&](Scope &inside) {
          Expr slot = share.getSlot(inner) * parts;
          auto sums = llvm::map_to_vector(
              partials, [&](const Slots &x) { return x.load(inside, slot, width); });
          for (auto [slots, sum] :
               llvm::zip(partials, accumulateBlock(inside, block, getLanes(width), sums)))
            slots.store(inside, slot, sum);
        });
      });
    });
  }

  void joinLanes(Scope &scope, const Slots &slots, int64_t count, int64_t parts) {
    for (int64_t slot = 0; parts > 1 && slot < count; ++slot)
      slots.store(scope, emitter.lane.withValue(slot),
                  reduceLanes(emitter, *block.getCombiner(),
                              slots.load(scope, emitter.lane.withValue(slot * parts), parts),
                              slots.elementType));
  }

  void addToDestinations(Scope &scope, const Axes &inner, ArrayRef<Slots> partials) {
    int64_t width = llvm::is_contained(inner, share.vectorAxis) ? share.getWidth(false) : 1;
    emitIf(scope, share.writesRegisters ? ArrayRef<Expr>() : share.isFirstOfPoint,
           [&](Scope &active) {
             share.walk(active, inner, width, [&](Scope &point) {
               emitIf(point, share.getMask(share.spatial, width), [&](Scope &inside) {
                 checkStores(inside);
                 for (auto [position, slots] : llvm::enumerate(partials)) {
                   Elements total(inside, block.getDestination(position),
                                  block.getIndices(position), getLanes(width));
                   Value before = broadcast(emitter, total.load(), getLanes(width).width);
                   total.store(combine(emitter, emitter.getLoc(), *block.getCombiner(), before,
                                       slots.load(inside, share.getSlot(inner), width),
                                       slots.elementType));
                 }
               });
             });
           });
  }

  Emitter &emitter;
  BlockOp block;
  Share share;
};

} // namespace

void emitDistributedBlock(Scope &scope, BlockOp block) {
  Scope inner = scope.nest();
  if (emitMatrixProduct(inner, block))
    return;
  if (!getZeroFill(block) && !(asksFor(block, Instruction::AsyncCopy) && fillsTile(block)))
    return BlockEmitter(inner, block).emit(inner);
  TileCopy copy(scope.getEmitter(), block);
  copy.start(inner);
  copy.finish(inner);
  if (copy.isAsync())
    func::CallOp::create(scope.getEmitter(), kAwaitCopiesFunction, TypeRange());
}

} // namespace tir::upstream
