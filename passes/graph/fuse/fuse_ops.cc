// Replaces each group of calls that fuse with one call of a kernel that holds all their blocks.
// Layers that are alike then have equal kernels, which a second pass merges.

#include "llvm/ADT/StringExtras.h"

#include "ir/relax/edit.h"
#include "ir/target/description.h"
#include "ir/tir/effects.h"
#include "lowering/operators/legalize.h"
#include "passes/graph/deduplicate_kernels.h"
#include "passes/graph/fuse/fusion_groups.h"
#include "passes/graph/fuse/merge_kernels.h"
#include "passes/graph/fuse/passes.h"
#include "support/statistics.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_RELAXDEDUPLICATEKERNELS
#define GEN_PASS_DEF_RELAXFUSEOPS
#include "passes/graph/fuse/passes.h.inc"

namespace {

constexpr size_t kMaxNamedMembers = 6;

/// `conv_add_relu` for `conv_3`, `add_12` and `relu`.
std::string joinNames(ArrayRef<relax::CallTirOp> group) {
  SmallVector<StringRef> parts;
  for (relax::CallTirOp call : group.take_front(kMaxNamedMembers))
    parts.push_back(getCalleeStem(call));
  if (group.size() > kMaxNamedMembers)
    parts.push_back("etc");
  return llvm::join(parts, "_");
}

struct FuseOps : impl::RelaxFuseOpsBase<FuseOps> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto graphs = llvm::to_vector(module.getOps<relax::FuncOp>());
    if (graphs.empty())
      return markAllAnalysesPreserved();
    llvm::for_each(graphs, relax::eraseDeadOps);
    FailureOr<TargetDescription> target = TargetDescription::ofOrDefault(module);
    if (failed(target) || failed(legalizeOperators(module)))
      return signalPassFailure();

    deriveEffects(module);
    KernelTable kernels(module);
    for (relax::FuncOp graph : graphs) {
      for (const FusionGroup &group :
           findFusionGroups(graph, kernels, maxBlocks, target->gpu.has_value())) {
        if (failed(mergeKernels(group, joinNames(group), kernels)))
          return signalPassFailure();
        countStatistic("groups fused");
      }
    }
    eraseDeadKernels(module);
  }
};

struct DeduplicateKernels : impl::RelaxDeduplicateKernelsBase<DeduplicateKernels> {
  void runOnOperation() override { deduplicateKernels(getOperation()); }
};

} // namespace
} // namespace tir
