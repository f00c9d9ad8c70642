// Emits the buffers that need no workspace: on a stack, in registers or in shared memory.

#include "lowering/upstream/frame_buffers.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include "ir/gpu/tile_buffers.h"
#include "lowering/upstream/launch.h"
#include "lowering/upstream/manifest.h"

using namespace mlir;

namespace tir::upstream {

/// Far below any thread's stack, and far above what a memory plan puts there.
constexpr int64_t kMaxStackBufferBytes = 256 << 10;

int64_t getStageSize(AllocOp alloc) {
  int64_t alignment = std::max(8 * getSwizzle(alloc), kDeviceAlignment);
  return llvm::alignTo(*alloc.getType().getSizeInBytes().getConstant(), alignment) /
         getElementBytes(alloc.getType().getElementType());
}

Buffer allocateInFrame(Emitter &emitter, AllocOp alloc) {
  Type elementType = getStorageType(alloc.getType().getElementType());
  BufferType bounding = getBoundingType(alloc);
  bool isHeld = emitter.kernel && bounding && alloc.getMemory() == Memory::Registers;
  std::optional<Distribution> layout = isHeld ? findRegisterLayout(alloc) : std::nullopt;
  bool isPerThread = isHeld && !layout;
  bool isShared = emitter.kernel && alloc.getMemory() == Memory::Shared;
  if (layout)
    bounding = getTypeInThread(alloc, *layout);
  else if (isPerThread)
    bounding = BufferType::get(bounding.getShape().drop_front(), bounding.getElementType());
  std::optional<int64_t> bytes = bounding ? bounding.getSizeInBytes().getConstant() : std::nullopt;
  if (!bytes || (*bytes > kMaxStackBufferBytes && !isShared)) {
    emitter.hasFailed = true;
    alloc.emitError() << "a buffer on the stack may have at most " << kMaxStackBufferBytes
                      << " bytes, but a " << alloc.getType().str()
                      << " may have more; remove 'in stack' and run --tir-plan-memory";
    bytes = 0;
  }
  // A CPU reads whole vectors, also at the end.
  int64_t alignment = emitter.kernel ? kDeviceAlignment : Manifest::kAlignment;
  int64_t room = emitter.kernel ? std::max(*bytes, getElementBytes(elementType))
                                : int64_t(llvm::alignTo(*bytes, alignment));
  int64_t capacity = room / getElementBytes(elementType);
  // Constant strides give constant offsets, but views and callees count on a dense buffer.
  bool isOnlyIndexed = llvm::all_of(alloc->getUsers(), llvm::IsaPred<LoadOp, LetOp, BlockOp>);
  BufferType type = bounding && (isOnlyIndexed || isPerThread) ? bounding : alloc.getType();
  if (isShared)
    return {.memory = allocateShared(
                emitter,
                countStages(alloc) > 1 ? countStages(alloc) * getStageSize(alloc) : capacity,
                elementType),
            .type = type,
            .swizzleBytes = getSwizzle(alloc)};

  OpBuilder::InsertionGuard guard(emitter);
  emitter.setInsertionPointToStart(emitter.frame);
  Value memory = memref::AllocaOp::create(emitter, MemRefType::get(capacity, elementType),
                                          emitter.getI64IntegerAttr(alignment));
  return {memory, type, capacity, emitter.frame, isPerThread, layout.has_value()};
}

} // namespace tir::upstream
