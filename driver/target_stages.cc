// Runs the passes that the module's target has for one point of the pipeline.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include "driver/pass_filter.h"
#include "driver/passes.h"
#include "ir/tir/ops.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_TIRTARGETSTAGES
#include "driver/passes.h.inc"

namespace {

struct TirTargetStages : impl::TirTargetStagesBase<TirTargetStages>, Stages {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TargetDescription> description = TargetDescription::ofOrDefault(getOperation());
    if (failed(description))
      return signalPassFailure();
    // A pipeline that was read from a reproducer has only the option.
    PassFilter ofOption(llvm::to_vector(disabled));
    passes.clear();
    (disabled.empty() || !filter->getDisabled().empty() ? *filter : ofOption).during([&] {
      // IR may have no target yet, or that of a plugin which is not loaded.
      if (std::optional target = llvm::expectedToOptional(parseTarget(description->spec)))
        (*target)->addStages(point, *this);
      else
        addDefaultStages(*description, point, *this);
    });
    // The passes verify their own results, and invalidate what they must.
    markAllAnalysesPreserved();
    if (!passes.empty() && failed(runPipeline(passes, getOperation())))
      signalPassFailure();
  }

  void add(std::unique_ptr<Pass> pass, int least) override {
    if (least <= level)
      PassFilter::getCurrent().add(passes, std::move(pass));
  }

  void addOffloading() override { add(createTirOffload({level}), 0); }

  PassFilter *filter = &PassFilter::getCurrent();
  /// Kept, since statistics tell the runs of a pass apart by their addresses.
  OpPassManager passes{ModuleOp::getOperationName(), OpPassManager::Nesting::Implicit};
};

} // namespace
} // namespace tir
