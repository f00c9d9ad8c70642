// The buffers that a group has to itself: which can stay in registers, what lies beyond a partial
// tile, and which have several stages.

#ifndef TIR_IR_GPU_TILE_BUFFERS_H_
#define TIR_IR_GPU_TILE_BUFFERS_H_

#include "ir/gpu/distribution.h"

namespace tir {

enum class BufferScope { Shared, Registers };

inline const Annotation<annotation::Enum<BufferScope>> kScope{{
    .name = "tir.scope",
    .type = {"shared", "registers"},
    .carriers = {"tir.alloc"},
    .survival = Survival::Stays,
    .doc = "Where a GPU's group must keep the buffer.",
}};

inline const Annotation<annotation::List<annotation::Int>> kZeroFill{{
    .name = "tir.zero_fill",
    .type = annotation::Int(0, Distribution::kMaxSpan),
    .carriers = {"tir.block"},
    .survival = Survival::Stays,
    .doc = "Beyond a partial tile, the block stores zeros up to these sizes of its buffer.",
}};

inline const Annotation<annotation::Int> kSwizzle{{
    .name = "tir.swizzle",
    .type = {32, 128},
    .carriers = {"tir.alloc"},
    .survival = Survival::Stays,
    .doc = "In shared memory, the 16-byte pieces of each line of so many bytes are permuted, so "
           "that those of a column lie in different banks.",
}};

constexpr int64_t kMaxStages = 8;

inline const Annotation<annotation::Int> kStages{{
    .name = "tir.stages",
    .type = {2, kMaxStages},
    .carriers = {"tir.for"},
    .survival = Survival::Stays,
    .doc = "The loop's copies to shared memory run ahead of it, with room for so many iterations.",
}};

bool asksFor(AllocOp alloc, BufferScope scope);
BlockOp getBlockOf(const Access &access);
/// The accesses of blocks to a buffer. Nothing if anything else uses it, or one is checked.
std::optional<llvm::SmallVector<Access>> getPlainAccesses(mlir::Value buffer);
/// For each axis of the access's block, the dimension that it alone indexes from the buffer's
/// origin, or Digit::kIdle.
llvm::SmallVector<int64_t> getIndexedDims(const Access &access);

/// How the elements must be spread over the threads, by the buffer's dimensions, for each thread to
/// find those of this access in its own registers. Nothing if there is no such way.
std::optional<Distribution> getOwnElements(const Access &access);
/// The same for all accesses, if they agree and the buffer is not too large.
std::optional<Distribution> findRegisterLayout(AllocOp alloc);
/// The part that each thread holds.
BufferType getTypeInThread(AllocOp alloc, const Distribution &layout);
/// Whether the block may write anything beyond the end of this axis: to registers that nothing else
/// gives a value.
bool mayWriteBeyond(BlockOp block, int64_t axis);

/// The block beside an allocation that alone writes it, from its origin, or null.
BlockOp getOnlyWriter(mlir::Value buffer);
/// Whether the block is such a writer and distributed, and the buffer has a constant size.
bool fillsTile(BlockOp block);
/// What kZeroFill says, for each axis, if the block fills a tile and the sizes fit.
std::optional<llvm::SmallVector<int64_t>> getZeroFill(BlockOp block);
/// Whether the block has a check at run time, or reads a size that may need one.
bool mayFail(BlockOp block);

/// Whether the load stays in its buffer if the axis runs through `extent` values. With
/// `needsZeros`, it must then read zeros beyond the axis's end.
bool mayReadBeyond(LoadOp load, int64_t axis, int64_t extent, bool needsZeros);

/// A block that yields an element from outside the launch, where a condition holds, and else 0.
struct PlainCopy {
  /// The least that an asynchronous copy moves.
  static constexpr int64_t kLeastBytes = 4;
  static std::optional<PlainCopy> match(BlockOp block);

  LoadOp load;
  llvm::SmallVector<Expr> nonNegative;
};

/// How many of its results a thread passes through shared memory at a time, in a reduction.
constexpr int64_t kExchangedAtOnce = 4;

/// In bytes, or 0 if the buffer is not swizzled.
int64_t getSwizzle(AllocOp alloc);

/// The blocks of a loop with kStages that can run ahead of it.
llvm::SmallVector<BlockOp> getPipelinedCopies(ForOp loop);
/// 1 unless such a block writes the buffer.
int64_t countStages(AllocOp alloc);

} // namespace tir

#endif // TIR_IR_GPU_TILE_BUFFERS_H_
