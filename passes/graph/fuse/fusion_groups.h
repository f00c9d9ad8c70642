// Decides which calls of a graph are fused.

#ifndef TIR_PASSES_GRAPH_FUSE_FUSION_GROUPS_H_
#define TIR_PASSES_GRAPH_FUSE_FUSION_GROUPS_H_

#include "ir/relax/kernel_table.h"

namespace tir {

/// Calls of one region, in order. Only the result of the last is used outside the group.
using FusionGroup = llvm::SmallVector<relax::CallTirOp>;

/// `conv` for a call of `@conv_3`.
llvm::StringRef getCalleeStem(relax::CallTirOp call);

/// The groups of two or more calls. Remarks say why the others stay apart.
llvm::SmallVector<FusionGroup> findFusionGroups(relax::FuncOp graph, const KernelTable &kernels,
                                                unsigned maxBlocks, bool isForDevice);

} // namespace tir

#endif // TIR_PASSES_GRAPH_FUSE_FUSION_GROUPS_H_
