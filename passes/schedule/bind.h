// The annotation by which a parallel loop names the blocks or threads of a GPU that run it.

#ifndef TIR_PASSES_SCHEDULE_BIND_H_
#define TIR_PASSES_SCHEDULE_BIND_H_

#include "ir/annotations/annotation.h"

namespace tir {

enum class GpuId { BlockX, BlockY, BlockZ, ThreadX, ThreadY, ThreadZ };

inline const Annotation<annotation::Enum<GpuId>> kBind{{
    .name = "tir.bind",
    .type = {"block.x", "block.y", "block.z", "thread.x", "thread.y", "thread.z"},
    .carriers = {"tir.for"},
    .doc = "The GPU id that runs through the iterations of a parallel loop.",
}};

} // namespace tir

#endif // TIR_PASSES_SCHEDULE_BIND_H_
