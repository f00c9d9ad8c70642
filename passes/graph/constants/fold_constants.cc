// Replaces what depends on constants alone with its value, by compiling and running it.

#include "ir/annotations/survival.h"
#include "ir/relax/edit.h"
#include "ir/relax/kernel_table.h"
#include "ir/tir/effects.h"
#include "ir/tir/kernel_traits.h"
#include "passes/graph/constants/folder.h"
#include "passes/graph/constants/passes.h"
#include "passes/graph/weights.h"
#include "support/statistics.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_RELAXFOLDCONSTANTS
#include "passes/graph/constants/passes.h.inc"

namespace {

bool isReshape(Operation *op, const KernelTable &kernels) {
  auto call = dyn_cast<relax::CallTirOp>(op);
  if (!call)
    return isa<relax::ReshapeOp>(op);
  FuncOp kernel = kernels.getCallee(call);
  return kernel.getOps<AssertOp>().empty() && isContiguousCopy(kernel);
}

/// Weights have no shape of their own, so the result shares them.
bool tryToFoldReshape(Operation *op, const KernelTable &kernels) {
  relax::ConstantOp input = op->getNumOperands() == 1 ? getConstant(op->getOperand(0)) : nullptr;
  if (!input || !isReshape(op, kernels))
    return false;
  Attribute value = input.getValue();
  if (auto dense = dyn_cast<DenseElementsAttr>(value))
    value = dense.reshape(
        dense.getType().clone(*relax::getTensorType(op->getResult(0)).getStaticShape()));
  replaceWithConstant(op->getResult(0), value);
  warnUnusedAnnotations(op);
  countStatistic("ops folded");
  return true;
}

struct FoldConstants : impl::RelaxFoldConstantsBase<FoldConstants> {
  using Base::Base;

  void runOnOperation() override {
    remarkHiddenWeights(getOperation(), "folding");
    ModuleOp module = getOperation();
    auto graphs = llvm::to_vector(module.getOps<relax::FuncOp>());
    if (graphs.empty())
      return markAllAnalysesPreserved();

    auto *evaluator = graphs.front()->getDialect()->getRegisteredInterface<Evaluator>();
    if (!evaluator) {
      module.emitError("constants cannot be folded, since this program has attached no "
                       "tir::Evaluator to the relax dialect; call tir::registerDialects");
      return signalPassFailure();
    }

    deriveEffects(module);
    KernelTable kernels(module);
    SmallVector<Operation *> ops;
    for (relax::FuncOp graph : graphs) {
      eraseDeadOps(graph);
      for (Operation *op : findConstantOps(graph, maxGrowth))
        if (!tryToFoldReshape(op, kernels))
          ops.push_back(op);
    }
    foldOps(ops, kernels, *evaluator);
    llvm::for_each(graphs, relax::eraseDeadOps);
    eraseDeadKernels(module);
  }
};

} // namespace
} // namespace tir
