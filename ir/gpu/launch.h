// What a statement means to a GPU.
//
// A launch is a loop with `tir.bind`. The perfectly nested loops over blocks at its top number its
// groups. The statements inside them are run by a group as a whole: a block with a distribution
// (distribution.h) by all its threads, perfectly nested loops over threads by as many of them, any
// other block by its first, and all else by all in step. Any further parallel loop runs in series.
// Run in order on one thread, a launch gives the same result.

#ifndef TIR_IR_GPU_LAUNCH_H_
#define TIR_IR_GPU_LAUNCH_H_

#include "ir/annotations/annotation.h"
#include "ir/target/description.h"
#include "ir/tir/ops.h"

namespace tir {

enum class GpuId { BlockX, BlockY, BlockZ, ThreadX, ThreadY, ThreadZ };

inline const Annotation<annotation::Enum<GpuId>> kBind{{
    .name = "tir.bind",
    .type = {"block.x", "block.y", "block.z", "thread.x", "thread.y", "thread.z"},
    .carriers = {"tir.for"},
    .survival = Survival::Stays,
    .doc = "The GPU id that runs through the iterations of a parallel loop.",
}};

inline const Annotation<annotation::Bool> kProved{{
    .name = "tir.proved",
    .carriers = {"tir.for"},
    .survival = Survival::Stays,
    .doc = "Has no effect. IR that version 0.1.0 has scheduled for a GPU carries it.",
}};

enum class Instruction { Shuffle, AsyncCopy, Matrix, Wgmma };

inline const Annotation<annotation::Enum<Instruction>> kInstruction{{
    .name = "tir.instruction",
    .type = {"shuffle", "async_copy", "matrix", "wgmma"},
    .carriers = {"tir.block"},
    .survival = Survival::Stays,
    .doc = "The instructions with which a GPU runs a block that has `tir.threads`.",
}};

bool asksFor(BlockOp block, Instruction instruction);

/// Whether this is a statement that cannot stand in a parallel loop.
bool needsCallingThread(mlir::Operation *op);

/// Nothing unless `op` is a parallel loop with `tir.bind`. One over threads has a bounded extent.
std::optional<GpuId> getGpuId(mlir::Operation *op);
bool isThreadLoop(mlir::Operation *op);

/// The most iterations of a loop over threads.
int64_t getThreadCount(ForOp loop);

/// The launch that is or holds `op`, or null.
ForOp getLaunch(mlir::Operation *op);
/// The loops that number the groups of a launch, outermost first. None if it has one group.
llvm::SmallVector<ForOp> getGroupLoops(ForOp launch);
/// The loops over threads that start at this one, outermost first.
llvm::SmallVector<ForOp> getThreadLoops(ForOp outermost);
/// The outermost loop over threads that holds `op`, or null.
ForOp getThreadLoop(mlir::Operation *op);
/// The variable that is the running thread's number at `op`, or null.
Expr getThreadNumber(mlir::Operation *op);
/// How many threads each group of the launch has.
int64_t countThreads(ForOp launch);

/// The largest type that the buffer has in any iteration, or null if there is no bound.
BufferType getBoundingType(AllocOp alloc);
/// Whether each thread uses only that part of a group's buffer whose first index is its own number.
bool isUsedPerThread(AllocOp alloc);

} // namespace tir

#endif // TIR_IR_GPU_LAUNCH_H_
