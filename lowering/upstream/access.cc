// Emits loads and stores, each in the cheapest form that its offsets across the lanes allow.

#include "lowering/upstream/access.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include "ir/tir/size_hints.h"
#include "ir/tir/syntax.h"
#include "lowering/upstream/arithmetic.h"
#include "lowering/upstream/checks.h"
#include "lowering/upstream/manifest.h"

using namespace mlir;

namespace tir::upstream {
namespace {

constexpr int64_t kPieceBytes = 16;
/// In place of the width in a Scope::Key.
constexpr int64_t kIsPrefetch = -1, kIsSwizzled = -2;

SmallVector<Expr> subtractOrigin(Value buffer, ArrayRef<Expr> indices) {
  SmallVector<Expr> relative;
  for (auto [index, origin] : llvm::zip(indices, getOrigin(buffer)))
    relative.push_back(index - origin);
  return relative;
}

/// Expressions that are all at least 0 if the indices lie in the buffer.
SmallVector<Expr> getBoundsCondition(Value buffer, ArrayRef<Expr> indices) {
  ArrayRef<Expr> shape = cast<BufferType>(buffer.getType()).getShape();
  SmallVector<Expr> parts;
  for (auto [index, size] : llvm::zip(subtractOrigin(buffer, indices), shape))
    parts.append({index, size - index - 1});
  return parts;
}

std::string describeBuffer(TypedValue<BufferType> buffer) {
  std::string type = buffer.getType().str();
  if (auto argument = dyn_cast<BlockArgument>(getUnderlyingBuffer(buffer))) {
    auto function = cast<FuncOp>(argument.getOwner()->getParentOp());
    if (StringRef name = getArgumentName(function, argument.getArgNumber()); !name.empty())
      return llvm::formatv("'{0}', a {1}", name, type);
  }
  auto alloc = buffer.getDefiningOp<AllocOp>();
  if (alloc && alloc.getOrigin())
    return llvm::formatv("a {0} with the origin {1}", type, str(*alloc.getOrigin()));
  return "a " + type;
}

} // namespace

Elements::Elements(Scope &scope, Value source, ArrayRef<Expr> indices, const Lanes &lanes)
    : scope(scope), emitter(scope.getEmitter()), source(source), indices(indices),
      buffer(emitter.buffers.lookup(source)),
      storageType(getStorageType(buffer.type.getElementType())), lanes(lanes) {
  SmallVector<Expr> relative = subtractOrigin(source, indices);
  if (buffer.isDistributed)
    for (auto [own, index] : llvm::zip(relative, indices))
      own = emitter.ownIndices.lookup_or(index, own);
  offset = scope.resolve(buffer.type.getOffsetOf(ArrayRef(relative).drop_front(buffer.isPerThread)),
                         lanes.count);
}

/// The number of each 16-byte piece within its line is XORed with the low bits of the number of the
/// 128 bytes that hold it. This is the pattern that `wgmma` reads.
Value Elements::swizzle(Value offsets) {
  if (buffer.swizzleBytes == 0)
    return offsets;
  auto number = [&](int64_t value) {
    Type type = getElementTypeOrSelf(offsets);
    return broadcast(emitter,
                     arith::ConstantOp::create(emitter, emitter.getIntegerAttr(type, value)),
                     getWidth(offsets));
  };
  Value pieces = number((buffer.swizzleBytes - kPieceBytes) / getElementBytes(storageType));
  Value row = arith::ShRUIOp::create(emitter, offsets, number(3));
  return arith::XOrIOp::create(emitter, offsets, arith::AndIOp::create(emitter, row, pieces));
}

Value Elements::emitOffset(int64_t lane) {
  if (buffer.swizzleBytes == 0)
    return emitUnswizzledOffset(lane);
  Expr own = getInLane(scope, offset, lane);
  // Whole periods of the pattern are added last, so that the accesses of a tile share the rest.
  int64_t period = 8 * buffer.swizzleBytes / getElementBytes(storageType);
  Expr periods = own.withValue(own.getOffset() - llvm::mod(own.getOffset(), period));
  Scope::Key key{own - periods, buffer.memory, kIsSwizzled, 0, {}};
  Value place = scope.lookup(key);
  if (!place)
    place = scope.remember(key, swizzle(scope.emit(own - periods)));
  for (Expr part : {buffer.stageOffset, periods})
    if (part && !part.is(0))
      place =
          arith::AddIOp::create(emitter, place, scope.emit(part), arith::IntegerOverflowFlags::nsw);
  return place;
}

bool Elements::isContiguous() const {
  if (buffer.swizzleBytes == 0)
    return getLaneStride(scope, offset) == 1;
  return lanes.areAllActive() && lanes.width * getElementBytes(storageType) <= kPieceBytes &&
         isAlignedVector();
}

bool Elements::isAlignedVector() const {
  return lanes.width <= 1 || (getLaneStride(scope, offset) == 1 &&
                              scope.resolve(mod(getInLane(scope, offset, 0), lanes.width)).is(0));
}

llvm::MaybeAlign Elements::getAlignment() const {
  if (!emitter.kernel || !isAlignedVector())
    return {};
  return llvm::Align(std::min(lanes.width * getElementBytes(storageType), kDeviceAlignment));
}

VectorType Elements::getVectorType(int64_t width) const {
  return VectorType::get(width, storageType);
}

bool Elements::isInBoundsInAllLanes() const {
  auto open = scope.resolveCondition(getBoundsCondition(source, indices), lanes.count);
  return open && open->empty();
}

/// Constants never change and no other thread sees this one's stack, so inactive lanes may be read
/// there, and written back. On the stack that lets LLVM keep the buffer in registers, provided that
/// no two vectors overlap.
bool Elements::mayUseWholeVector() const {
  Expr first = getInLane(scope, offset, 0);
  if (buffer.capacity == 0 ||
      !scope.getAnalyzer().proveContains(Range::upTo(first.withValue(buffer.capacity)),
                                         {first, first + lanes.width}))
    return false;
  return !buffer.frame ||
         (buffer.frame == emitter.frame && scope.resolve(mod(first, lanes.width)).is(0));
}

/// Machines with 64-byte vectors have mask registers. Those with 32-byte vectors mask only wide
/// elements, and are slow to store them. A GPU masks each lane by itself.
bool Elements::hasFastMasks(bool forStores) const {
  int64_t vectorBytes = emitter.target.vectorBytes;
  return emitter.kernel || vectorBytes >= 64 ||
         (vectorBytes >= 32 && !forStores && getElementBytes(buffer.type.getElementType()) >= 4);
}

Value Elements::loadOnce() {
  Scope::Key unmasked{offset, buffer.memory, 0, 0, {}};
  Scope::Key masked{offset, buffer.memory, lanes.width, lanes.count, lanes.mask};
  for (const Scope::Key &key : {unmasked, masked})
    if (Value value = scope.lookup(key))
      return value;
  return scope.remember(isUniform() && !lanes.mayAllBeInactive ? unmasked : masked, load());
}

Value Elements::load() { return fromStorage(emitter, loadStored(), buffer.type.getElementType()); }

void Elements::remember(Value value) {
  scope.remember({offset, buffer.memory, lanes.width, lanes.count, lanes.mask}, value);
}

Elements Elements::getRunFrom(int64_t lane, const Lanes &run) const {
  Elements result = *this;
  result.offset = getInLane(scope, offset, lane) + emitter.lane;
  result.lanes = run;
  return result;
}

Value Elements::loadStored() {
  if (isUniform())
    return loadUniform();
  int64_t stride = getLaneStride(scope, offset).value_or(0);
  if (isContiguous())
    return loadContiguous();
  if (lanes.areAllActive() && !emitter.kernel && (stride == -1 || stride == 2 || stride == -2))
    return loadInterleaved(stride);
  if (Value clamped = emitter.kernel ? Value() : loadClamped())
    return clamped;
  if (!lanes.mask)
    return loadEachLane();
  VectorType type = getVectorType(lanes.width);
  auto [base, offsets] = emitScatteredOffsets();
  return vector::GatherOp::create(emitter, type, buffer.memory, base, offsets, lanes.mask,
                                  emitZero(emitter, type));
}

Elements::Elements(const Elements &other, Scope &scope, Expr offset, const Lanes &lanes)
    : scope(scope), emitter(other.emitter), source(other.source), indices(other.indices),
      buffer(other.buffer), storageType(other.storageType), lanes(lanes), offset(offset) {}

/// An operand that may turn out to be broadcast is read at `min(i, size - 1)`. That is a plain load
/// if the sizes are equal, and one element for all lanes if its own is 1. Null for other offsets.
Value Elements::loadClamped() {
  auto usesLane = [&](Expr x) { return x.uses(emitter.lane); };
  SmallVector<Term, 6> terms = offset.getTerms();
  llvm::erase_if(terms, [&](const Term &term) { return !usesLane(term.monomial); });
  Expr clamp = terms.front().monomial;
  if (terms.size() != 1 || terms.front().coefficient != 1 || clamp.getKind() != Expr::Kind::Min ||
      clamp.getOperands().size() != 2)
    return {};
  Expr index = clamp.getOperands()[0], last = clamp.getOperands()[1], rest = offset - clamp;
  if (usesLane(last))
    std::swap(index, last);
  if (usesLane(last) || getLaneStride(scope, index) != 1)
    return {};

  auto branch = [&](Value condition, function_ref<Value(Scope &)> then,
                    function_ref<Value(Scope &)> otherwise) -> Value {
    auto side = [&](function_ref<Value(Scope &)> read) {
      return [&, read](OpBuilder &, Location) {
        Scope inner = scope.nest();
        scf::YieldOp::create(emitter, read(inner));
      };
    };
    return scf::IfOp::create(emitter, condition, side(then), side(otherwise)).getResult(0);
  };
  auto readPlainly = [&](Scope &inner) {
    return Elements(*this, inner, rest + index, lanes).loadContiguous();
  };
  auto readClamped = [&](Scope &inner) {
    Value element = memref::LoadOp::create(emitter, buffer.memory, inner.emit(rest + last));
    Value repeated = broadcast(emitter, element, lanes.width);
    return branch(
        inner.emitCondition(getInLane(inner, index, 0) - last), [&](Scope &) { return repeated; },
        [&](Scope &mixed) -> Value {
          Lanes below =
              restrictLanes(mixed, lanes, emitLaneCondition(mixed, last - index, lanes.width));
          Value part = Elements(*this, mixed, rest + index, below).loadContiguous();
          return arith::SelectOp::create(emitter, below.mask, part, repeated);
        });
  };
  if (!lanes.mask)
    return branch(scope.emitCondition(getInLane(scope, index, lanes.count - 1) - last - 1),
                  readClamped, readPlainly);
  Lanes beyond =
      restrictLanes(scope, lanes, emitLaneCondition(scope, index - last - 1, lanes.width));
  return branch(vector::ReductionOp::create(emitter, vector::CombiningKind::OR, beyond.mask),
                readClamped, readPlainly);
}

Value Elements::loadUniform() {
  Value index = emitOffset(0);
  auto read = [&]() -> Value { return memref::LoadOp::create(emitter, buffer.memory, index); };
  if (!lanes.mayAllBeInactive || isInBoundsInAllLanes())
    return read();
  Value isNeeded = vector::ReductionOp::create(emitter, vector::CombiningKind::OR, lanes.mask);
  Value zero = emitZero(emitter, storageType);
  return scf::IfOp::create(
             emitter, isNeeded,
             [&](OpBuilder &, Location) { scf::YieldOp::create(emitter, read()); },
             [&](OpBuilder &, Location) { scf::YieldOp::create(emitter, zero); })
      .getResult(0);
}

Value Elements::loadContiguous() {
  VectorType type = getVectorType(lanes.width);
  Value first = emitOffset(0);
  if (lanes.areAllActive() || mayUseWholeVector()) {
    Value whole = vector::LoadOp::create(emitter, type, buffer.memory, first, /*nontemporal=*/false,
                                         getAlignment());
    if (lanes.areAllActive() || !buffer.frame)
      return whole;
    // What is left on the stack may be subnormal, which would slow all arithmetic on it.
    Value mask = emitMask(scope, lanes);
    return arith::SelectOp::create(emitter, mask, whole, emitZero(emitter, type));
  }
  if (lanes.mask || hasFastMasks(/*forStores=*/false)) {
    Value mask = emitMask(scope, lanes);
    return vector::MaskedLoadOp::create(emitter, type, buffer.memory, first, mask,
                                        emitZero(emitter, type));
  }
  // LLVM splits a vector of any length into pieces that the machine has.
  Value part = vector::LoadOp::create(emitter, getVectorType(lanes.count), buffer.memory, first);
  SmallVector<int64_t> positions = llvm::to_vector(llvm::seq(lanes.count));
  positions.resize(lanes.width, lanes.count);
  return vector::ShuffleOp::create(emitter, part, emitZero(emitter, part.getType()), positions);
}

/// Two vectors cover the lanes, one from the lowest element up and one from the highest down.
Value Elements::loadInterleaved(int64_t stride) {
  int64_t width = lanes.width;
  int64_t lowestLane = stride > 0 ? 0 : width - 1;
  int64_t highStart = (std::abs(stride) - 1) * (width - 1);
  Expr lowest = getInLane(scope, offset, lowestLane);
  auto read = [&](Expr first) -> Value {
    return vector::LoadOp::create(emitter, getVectorType(width), buffer.memory, scope.emit(first));
  };
  Value low = read(lowest);
  Value high = highStart == 0 ? low : read(lowest + highStart);
  SmallVector<int64_t> positions;
  for (int64_t lane : llvm::seq(width)) {
    int64_t position = (lane - lowestLane) * stride;
    positions.push_back(position < width ? position : position - highStart + width);
  }
  return vector::ShuffleOp::create(emitter, low, high, positions);
}

Value Elements::loadEachLane() {
  Values elements;
  for (int64_t lane : llvm::seq(lanes.count))
    elements.push_back(memref::LoadOp::create(emitter, buffer.memory, emitOffset(lane)));
  if (lanes.count < lanes.width)
    elements.resize(lanes.width, emitZero(emitter, storageType));
  return vector::FromElementsOp::create(emitter, getVectorType(lanes.width), elements);
}

std::pair<Value, Value> Elements::emitScatteredOffsets() {
  std::optional<int64_t> stride = getLaneStride(scope, offset);
  if (Value steps =
          stride && !buffer.swizzleBytes ? emitSmallSteps(emitter, *stride, lanes.width) : Value())
    return {emitOffset(0), steps};
  return {buffer.stageOffset ? scope.emit(buffer.stageOffset) : scope.emit(0),
          swizzle(broadcast(emitter, emitPerLane(scope, offset, lanes.width), lanes.width))};
}

void Elements::store(Value value, bool streaming) {
  value = toStorage(emitter, value);
  if (lanes.width == 0) {
    memref::StoreOp::create(emitter, value, buffer.memory, emitOffset(0));
    return;
  }
  value = broadcast(emitter, value, lanes.width);
  if (isContiguous()) {
    bool isWhole = lanes.areAllActive() && !emitter.kernel &&
                   lanes.width * getElementBytes(storageType) == emitter.target.vectorBytes;
    return streaming && isWhole ? storeStreaming(value) : storeContiguous(value);
  }
  if (lanes.mask) {
    auto [base, offsets] = emitScatteredOffsets();
    vector::ScatterOp::create(emitter, TypeRange(), buffer.memory, ValueRange(base), offsets,
                              lanes.mask, value, IntegerAttr());
    return;
  }
  for (int64_t lane : llvm::seq(lanes.count)) {
    Value element = vector::ExtractOp::create(emitter, value, lane);
    memref::StoreOp::create(emitter, element, buffer.memory, emitOffset(lane));
  }
}

void Elements::storeContiguous(Value value) {
  Value first = emitOffset(0);
  if (lanes.areAllActive()) {
    vector::StoreOp::create(emitter, value, buffer.memory, first, /*nontemporal=*/false,
                            getAlignment());
  } else if (mayUseWholeVector()) {
    Value old = vector::LoadOp::create(emitter, getVectorType(lanes.width), buffer.memory, first);
    Value merged = arith::SelectOp::create(emitter, emitMask(scope, lanes), value, old);
    vector::StoreOp::create(emitter, merged, buffer.memory, first);
  } else if (lanes.mask || hasFastMasks(/*forStores=*/true)) {
    vector::MaskedStoreOp::create(emitter, buffer.memory, first, emitMask(scope, lanes), value);
  } else {
    Value part =
        vector::ShuffleOp::create(emitter, value, value, llvm::to_vector(llvm::seq(lanes.count)));
    vector::StoreOp::create(emitter, part, buffer.memory, first);
  }
}

/// Such a store must be aligned, which the caller's memory need not be.
void Elements::storeStreaming(Value value) {
  int64_t bytes = emitter.target.vectorBytes;
  Value first = emitOffset(0);
  Value address = arith::AddIOp::create(
      emitter, memref::ExtractAlignedPointerAsIndexOp::create(emitter, buffer.memory),
      arith::MulIOp::create(emitter, first, scope.emit(getElementBytes(storageType))));
  Value excess = arith::AndIOp::create(emitter, address, scope.emit(bytes - 1));
  auto storing = [&](bool isAligned) {
    return [&, isAligned](OpBuilder &, Location) {
      vector::StoreOp::create(emitter, value, buffer.memory, first, /*nontemporal=*/isAligned,
                              isAligned ? llvm::Align(bytes) : llvm::MaybeAlign());
      scf::YieldOp::create(emitter);
    };
  };
  Value streams = arith::CmpIOp::create(emitter, arith::CmpIPredicate::eq, excess, scope.emit(0));
  if (Expr size = scope.resolve(buffer.type.getSizeInBytes()); !size.getConstant())
    streams =
        arith::AndIOp::create(emitter, scope.emitCondition(size - kBytesBeyondCaches), streams);
  scf::IfOp::create(emitter, streams, storing(true), storing(false));
}

void emitPrefetches(Scope &scope, Value source, ArrayRef<Expr> offsets) {
  static constexpr int64_t kSecondLevel = 2;
  Emitter &emitter = scope.getEmitter();
  Value memory = emitter.buffers.lookup(source).memory;
  for (Expr offset : offsets) {
    Scope::Key key{offset, memory, kIsPrefetch, 0, {}};
    if (emitter.kernel || scope.lookup(key))
      continue;
    Value index = scope.remember(key, scope.emit(getInLane(scope, scope.resolve(offset), 0)));
    memref::PrefetchOp::create(emitter, memory, index, /*isWrite=*/false, kSecondLevel,
                               /*isDataCache=*/true);
  }
}

bool proveInBounds(const Analyzer &analyzer, Value buffer, ArrayRef<Expr> indices) {
  return llvm::all_of(getBoundsCondition(buffer, indices),
                      [&](Expr part) { return analyzer.proveNonNegative(part); });
}

void emitBoundsCheck(Scope &scope, const Access &access) {
  SmallVector<Expr> parts = getBoundsCondition(access.buffer, access.indices);
  for (Expr &part : parts)
    part = scope.resolve(part);
  auto block = access.isWrite ? cast<BlockOp>(access.op) : access.op->getParentOfType<BlockOp>();
  std::string subject = block ? "block \"" + block.getName().str() + "\"" : "tir.let";
  std::string message =
      llvm::formatv("{0} {1} at {2}, outside {3}", subject, access.isWrite ? "writes" : "reads",
                    str(access.indices), describeBuffer(access.buffer));
  cf::AssertOp::create(scope.getEmitter(), scope.emitCondition(parts),
                       describeFailure(scope.getEmitter(), access.op, message));
}

} // namespace tir::upstream
