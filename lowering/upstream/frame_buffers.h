// Emits the buffers that need no workspace: on a stack, in registers or in shared memory.

#ifndef TIR_LOWERING_UPSTREAM_FRAME_BUFFERS_H_
#define TIR_LOWERING_UPSTREAM_FRAME_BUFFERS_H_

#include "lowering/upstream/scope.h"

namespace tir::upstream {

Buffer allocateInFrame(Emitter &emitter, AllocOp alloc);
/// How many elements apart the stages of a pipelined buffer lie.
int64_t getStageSize(AllocOp alloc);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_FRAME_BUFFERS_H_
