// The rules of the GPU family, and the steps that they have in common.

#ifndef TIR_PASSES_RULES_GPU_RULES_H_
#define TIR_PASSES_RULES_GPU_RULES_H_

#include "ir/annotations/annotation.h"
#include "ir/gpu/distribution.h"
#include "passes/rules/rule.h"

namespace tir {

void registerGpuRules();

} // namespace tir

namespace tir::gpu {

inline const Annotation<annotation::List<annotation::Int>> kGroupTile{{
    .name = "tir.group_tile",
    .type = annotation::Int(1, 128),
    .carriers = {"tir.block", "relax.*"},
    .doc =
        "For a product on a GPU: the rows and the columns that a group computes, each 16, 32, 64 "
        "or 128, and the number of parts of the reduction.",
}};

MatchFailure scheduleAttention(Schedule &schedule, BlockOp block, const TargetDescription &target);
MatchFailure scheduleContraction(Schedule &schedule, BlockOp block,
                                 const TargetDescription &target);
MatchFailure scheduleRows(Schedule &schedule, BlockOp block, const TargetDescription &target);
MatchFailure scheduleTranspose(Schedule &schedule, BlockOp block, const TargetDescription &target);
/// Takes any block.
MatchFailure schedulePoints(Schedule &schedule, BlockOp block, const TargetDescription &target);

/// Substitutes the blocks that only pad a buffer into the block that alone reads it.
void inlinePadding(Schedule &schedule, BlockOp block);
/// Schedules the block that combines the partial results of a split reduction.
void scheduleCombination(Schedule &schedule, BlockOp block, const TargetDescription &target);

/// Whether `reindex` can merge these spatial axes so that the block's stores can be proved apart.
bool mayMerge(BlockOp block, llvm::ArrayRef<Expr> axes);
void distribute(Schedule &schedule, BlockOp block, const Distribution &threads);
/// Binds a perfect nest of loops to the groups, as far as each is parallel.
void bindGroups(Schedule &schedule, llvm::ArrayRef<ForOp> loops);

/// How many threads a group should have, if `wanted` in all have something to do.
int64_t chooseThreads(int64_t wanted, const GpuDescription &gpu);

} // namespace tir::gpu

#endif // TIR_PASSES_RULES_GPU_RULES_H_
