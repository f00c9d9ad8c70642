// The distribution under which neighbouring threads touch neighbouring memory.

#ifndef TIR_PASSES_RULES_GPU_COALESCING_H_
#define TIR_PASSES_RULES_GPU_COALESCING_H_

#include "ir/gpu/distribution.h"

namespace tir::gpu {

/// The widest aligned vectors in which the block can move along its memory. `isWhole` asks that no
/// edge of its box cut one.
int64_t findCoalescedWidth(BlockOp block, bool isWhole);
/// Shares the spatial axes, from that of memory outwards, with runs of `width` along the first.
Distribution chooseCoalesced(BlockOp block, int64_t threads, int64_t width);

} // namespace tir::gpu

#endif // TIR_PASSES_RULES_GPU_COALESCING_H_
