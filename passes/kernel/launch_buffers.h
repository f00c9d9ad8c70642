// Moves out of launches the buffers that fit neither in a thread nor in a group's shared memory.

#ifndef TIR_PASSES_KERNEL_LAUNCH_BUFFERS_H_
#define TIR_PASSES_KERNEL_LAUNCH_BUFFERS_H_

#include "ir/target/description.h"
#include "ir/tir/ops.h"

namespace tir::gpu {

/// Each becomes a buffer before the launch, with a part for each group or thread. A group's buffer
/// of a bounded size moves only if `sharedBytes` is given and used up, and no step has placed it.
/// Constants move out as they are.
mlir::LogicalResult hoistLargeBuffers(ForOp launch, std::optional<int64_t> sharedBytes);
/// Moves one buffer out of its launch, with a part for each group or thread.
mlir::LogicalResult hoistBuffer(AllocOp alloc);

} // namespace tir::gpu

#endif // TIR_PASSES_KERNEL_LAUNCH_BUFFERS_H_
