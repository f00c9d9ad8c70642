// The points of a distributed block that the running thread has, and a walk through them.

#include "lowering/upstream/share.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include "ir/gpu/matrix_product.h"
#include "ir/gpu/tile_buffers.h"
#include "ir/tir/memory_order.h"
#include "ir/tir/products.h"
#include "ir/tir/queries.h"
#include "lowering/upstream/arithmetic.h"
#include "lowering/upstream/blocks.h"
#include "lowering/upstream/launch.h"
#include "lowering/upstream/manifest.h"

using namespace mlir;

namespace tir::upstream {

/// The most vectors that a block is unrolled into. A product's body is one instruction.
constexpr int64_t kMaxVectors = 32, kMaxVectorsOfProduct = 256, kMaxVectorsInRegisters = 1024;
constexpr int64_t kMaxWidth = 8;

Slots::Slots(Emitter &emitter, int64_t count, Type elementType) : elementType(elementType) {
  OpBuilder::InsertionGuard guard(emitter);
  emitter.setInsertionPointToStart(emitter.frame);
  memory = memref::AllocaOp::create(
      emitter, MemRefType::get(std::max<int64_t>(count, 1), getStorageType(elementType)),
      emitter.getI64IntegerAttr(kDeviceAlignment));
}

Value Slots::load(Scope &scope, Expr index, int64_t width) const {
  Emitter &emitter = scope.getEmitter();
  Value at = scope.emit(index), stored;
  if (width > 1)
    stored = vector::LoadOp::create(emitter, VectorType::get(width, getStorageType(elementType)),
                                    memory, at);
  else
    stored = memref::LoadOp::create(emitter, memory, at);
  return fromStorage(emitter, stored, elementType);
}

void Slots::store(Scope &scope, Expr index, Value value) const {
  Emitter &emitter = scope.getEmitter();
  Value at = scope.emit(index), stored = toStorage(emitter, value);
  if (getWidth(value) > 0)
    vector::StoreOp::create(emitter, stored, memory, at);
  else
    memref::StoreOp::create(emitter, stored, memory, at);
}

void emitIf(Scope &scope, ArrayRef<Expr> nonNegative, Share::Visit visit) {
  scope.branch(nonNegative, [&](Scope &inner) {
    visit(inner);
    return Values();
  });
}

Expr bindDigit(Scope &scope, int64_t below, int64_t count) {
  Expr thread = scope.getEmitter().kernel->thread;
  if (count == 1)
    return thread.withValue(0);
  return scope.bindCounter(thread.withValue(count),
                           scope.emit(scope.resolve(mod(floorDiv(thread, below), count))));
}

Share::Share(Scope &scope, BlockOp block)
    : block(block), threads(*Distribution::of(block)), emitter(scope.getEmitter()) {
  auto isHeld = [&](Value buffer) { return emitter.buffers.lookup(buffer).isDistributed; };
  writesRegisters = llvm::all_of(block.getDestinations(), isHeld);
  emitter.ownIndices.clear();
  std::optional<SmallVector<int64_t>> filled = getZeroFill(block);
  for (auto [position, given] : llvm::enumerate(block.getAxes())) {
    Axis &axis = axes.emplace_back(Axis{
        int64_t(position), given.getVar(), given.getReducing(), scope.resolve(given.getBegin()),
        scope.resolveExtent(given.getRange()), emitter.lane.withValue(0)});
    std::optional<int64_t> bound = getExtentBound(block, position);
    if (filled)
      axis.filled = axis.first.withValue(*(bound = (*filled)[position]));
    axis.count = threads.countOwn(position, bound ? axis.first.withValue(*bound) : axis.extent);
    axis.needsMask = !bound || !mayRunBeyond(axis);
  }
  int64_t below = 1;
  for (Digit digit : threads.digits) {
    Expr value = bindDigit(scope, std::exchange(below, below * digit.count), digit.count);
    if (digit.axis == Digit::kIdle)
      isNotIdle.push_back(-value);
    else
      axes[digit.axis].first = axes[digit.axis].first + value * digit.stride;
    if (digit.axis == Digit::kIdle || axes[digit.axis].isReducing)
      isFirstOfPoint.push_back(-value);
  }

  chooseVectorAxis();
  for (AxisAttr axis : getSpatialAxesInMemoryOrder(block))
    spatial.push_back(&axes[getAxisPosition(block, axis.getVar())]);
  for (Axis &axis : axes)
    if (axis.isReducing)
      reducing.push_back(&axis);
  for (SmallVector<Axis *> *some : {&spatial, &reducing})
    if (auto *found = llvm::find(*some, vectorAxis); found != some->end())
      std::rotate(found, std::next(found), some->end());
  chooseUnrolling();
}

/// Beyond the end of a spatial axis, a block may compute nonsense that nothing reads. Beyond that
/// of a reducing axis, a product of zeros changes nothing.
bool Share::mayRunBeyond(const Axis &axis) const {
  BlockOp own = block;
  if (axis.filled || mayFail(own) ||
      !(axis.isReducing ? bool(getFactors(own).first) : mayWriteBeyond(own, axis.position)))
    return false;
  int64_t covered =
      llvm::alignTo(*getExtentBound(own, axis.position), threads.getSpan(axis.position));
  return llvm::all_of(own.getLoads(), [&](LoadOp load) {
    return mayReadBeyond(load, axis.position, covered, /*needsZeros=*/axis.isReducing);
  });
}

/// It is an axis along which the distribution leaves runs, or failing that, that of memory.
void Share::chooseVectorAxis() {
  SmallVector<Expr> candidates = {getInnermostIndex(block)};
  for (LoadOp load : block.getLoads())
    candidates.push_back(getInnermostIndex(load));
  auto rate = [&](const Axis &axis) {
    if (threads.getRun(axis.position) == 1 || axis.count.is(1))
      return 0;
    bool isInnermost = candidates.front() && candidates.front().uses(axis.variable);
    if (threads.countThreadsAlong(axis.position) > 1)
      return isInnermost ? 3 : 2;
    return int(!block.getCombiner() && llvm::is_contained(candidates, axis.variable));
  };
  Axis *best =
      llvm::max_element(axes, [&](const Axis &a, const Axis &b) { return rate(a) < rate(b); });
  if (best == axes.end() || rate(*best) == 0 || !hasVectorBody(block, best->variable))
    return;
  maxWidth = kMaxWidth;
  for (const Access &access : block.getAccesses())
    if (!emitter.buffers.lookup(access.buffer).isDistributed &&
        anyUses(access.indices, best->variable))
      maxWidth = std::min(maxWidth, kDeviceAlignment /
                                        getElementBytes(access.buffer.getType().getElementType()));
  int64_t run = threads.getRun(best->position);
  while (maxWidth > 1 &&
         ((run != INT64_MAX && run % maxWidth != 0) || !isMultipleOf(best->count, maxWidth) ||
          (best->filled && !isMultipleOf(best->filled, maxWidth))))
    maxWidth /= 2;
  if (maxWidth > 1)
    vectorAxis = best;
}

/// Registers need constant indices, so their axes come first. Then inner axes go before outer ones.
void Share::chooseUnrolling() {
  int64_t vectors = 1;
  auto claim = [&](Axis &axis, int64_t budget) {
    int64_t count =
        axis.count.getConstant().value_or(INT32_MAX) / (&axis == vectorAxis ? maxWidth : 1);
    if (!axis.isUnrolled && (axis.isUnrolled = count <= 1 || count <= budget / vectors))
      vectors *= std::max<int64_t>(count, 1);
  };
  for (const Access &access : block.getAccesses())
    if (emitter.buffers.lookup(access.buffer).isDistributed)
      for (Axis &axis : axes)
        if (llvm::is_contained(access.indices, axis.variable))
          claim(axis, kMaxVectorsInRegisters);
  bool isPlainProduct =
      getFactors(block).first && writesRegisters &&
      llvm::none_of(axes, [](const Axis &x) { return x.needsMask && !x.extent.getConstant(); });
  for (ArrayRef<Axis *> some : {ArrayRef(spatial), ArrayRef(reducing)})
    for (Axis *axis : llvm::reverse(some))
      claim(*axis, isPlainProduct ? kMaxVectorsOfProduct : kMaxVectors);
  // A loop that has the axis to itself needs no mask.
  for (Axis &axis : axes)
    if (!axis.isUnrolled && !axis.filled && &axis != vectorAxis &&
        threads.getSpan(axis.position) == 1 && !axis.extent.getConstant() && axis.isReducing)
      axis.count = axis.extent;
}

int64_t Share::getWidth(bool isFull) const {
  int64_t width = maxWidth;
  // A mask is all or nothing for a vector.
  while (width > 1 && vectorAxis->needsMask && !isFull && !isMultipleOf(vectorAxis->extent, width))
    width /= 2;
  return width;
}

SmallVector<Expr> Share::getFullness() const {
  SmallVector<Expr> parts;
  for (const Axis &axis : axes) {
    if (!axis.needsMask)
      continue;
    if (axis.count.getConstant() && (axis.isReducing || &axis == vectorAxis))
      parts.push_back(axis.extent - axis.count * threads.countThreadsAlong(axis.position));
    else if (&axis == vectorAxis)
      parts.push_back(-mod(axis.extent, maxWidth));
  }
  return parts;
}

void Share::moveTo(Axis &axis, Expr own, int64_t width) {
  Expr lane = width > 1 ? emitter.lane : own.withValue(0);
  axis.own = own;
  emitter.ownIndices[axis.variable] = own + lane;
  emitter.define(axis.variable,
                 axis.begin + axis.first + threads.getDistance(axis.position, own) + lane);
}

void Share::walk(Scope &scope, ArrayRef<Axis *> some, int64_t width, Visit visit) {
  if (some.empty())
    return visit(scope);
  Axis &axis = *some.front();
  int64_t step = &axis == vectorAxis ? width : 1;
  scope.loop(floorDiv(axis.count, step), axis.isUnrolled, {},
             [&](Scope &inner, Expr number, const Values &) {
               moveTo(axis, number * step, step);
               walk(inner, some.drop_front(), width, visit);
               return Values();
             });
}

SmallVector<Expr> Share::getMask(ArrayRef<Axis *> some, int64_t width, bool withZeros) const {
  SmallVector<Expr> parts;
  for (Axis *axis : some)
    if (axis->needsMask)
      parts.push_back((withZeros && axis->filled ? axis->filled : axis->extent) - axis->first -
                      threads.getDistance(axis->position, axis->own) -
                      (axis == vectorAxis ? width : 1));
  return parts;
}

Expr Share::getSlot(ArrayRef<Axis *> some) const {
  Expr slot = emitter.lane.withValue(0);
  for (Axis *axis : some)
    slot = slot * axis->count + axis->own;
  return slot;
}

int64_t Share::countSlots(ArrayRef<Axis *> some) const {
  int64_t count = 1;
  for (Axis *axis : some)
    count *= *axis->count.getConstant();
  return count;
}

} // namespace tir::upstream
