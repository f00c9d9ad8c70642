// The stages of each pipeline, spelled as tir-opt takes them.

#include "driver/pipelines.h"

#include <memory>
#include <utility>
#include <variant>

#include "llvm/Support/ErrorHandling.h"
#include "mlir/Pass/PassRegistry.h"

#include "driver/passes.h"
#include "driver/plugins.h"

using namespace mlir;

namespace tir {
namespace {

/// A pass, or a place for those of plugins.
using Stage = std::variant<const char *, PipelinePoint>;

// clang-format off
constexpr Stage kGraphStages[] = {
    PipelinePoint::AfterImport,
    "canonicalize",
    "cse",
    "relax-fold-batch-norm",
    "relax-fold-constants",
    PipelinePoint::BeforeFusion,
    "relax-legalize",
    "relax-fuse-ops",
    "tir-inline-blocks",
};

constexpr Stage kScheduleStages[] = {
    "relax-block-layouts",
    "relax-pack-weights",
    "relax-fold-constants", // Runs the packing.
    "relax-deduplicate-kernels",
    "relax-bufferize",
    "tir-check-accesses",
    PipelinePoint::BeforeScheduling,
    "tir-apply-rules",
    PipelinePoint::AfterScheduling,
    "tir-warn-unused-annotations",
    "tir-plan-memory",
};

constexpr Stage kLoweringStages[] = {
    "tir-specialize-tails",
    "tir-to-upstream",
};

constexpr Stage kReferenceStages[] = {
    "relax-legalize",
    "relax-bufferize",
    "tir-check-accesses{all=true}",
    "tir-plan-memory",
    "tir-to-upstream{reference=true}",
};

constexpr Stage kEvaluateStages[] = {
    "relax-legalize",
    "relax-bufferize",
    "tir-check-accesses",
    "tir-plan-memory",
    "tir-to-upstream{reference=true}",
};
// clang-format on

void addStages(OpPassManager &manager, ArrayRef<Stage> stages) {
  for (const Stage &stage : stages) {
    if (const auto *point = std::get_if<PipelinePoint>(&stage))
      addPassesAt(*point, manager);
    else if (failed(parsePassPipeline(std::get<const char *>(stage), manager)))
      llvm::reportFatalInternalError("a stage of the pipeline is not registered");
  }
}

LogicalResult addTirPipeline(OpPassManager &manager, StringRef options,
                             function_ref<LogicalResult(const Twine &)> fail) {
  std::unique_ptr<Pass> setTarget = createTirSetTarget();
  if (failed(setTarget->initializeOptions(options, fail)))
    return failure();
  manager.addPass(std::move(setTarget));
  addPipeline(manager, Pipeline::Schedule);
  return success();
}

} // namespace

void addPipeline(OpPassManager &manager, Pipeline pipeline) {
  switch (pipeline) {
  case Pipeline::Graph:
    return addStages(manager, kGraphStages);
  case Pipeline::Schedule:
    addPipeline(manager, Pipeline::Graph);
    return addStages(manager, kScheduleStages);
  case Pipeline::Compile:
    addPipeline(manager, Pipeline::Schedule);
    return addStages(manager, kLoweringStages);
  case Pipeline::Reference:
    return addStages(manager, kReferenceStages);
  case Pipeline::Evaluate:
    return addStages(manager, kEvaluateStages);
  }
}

void registerPipelines() {
  PassPipelineRegistration<>("relax-to-tir",
                             "Runs the graph passes, and leaves kernels of unscheduled blocks",
                             [](OpPassManager &manager) { addPipeline(manager, Pipeline::Graph); });
  registerPassPipeline(
      "tir-pipeline", "Runs all that tir-compile runs before code generation; takes target=SPEC",
      addTirPipeline, [](function_ref<void(const mlir::detail::PassOptions &)> show) {
        PassPipelineOptions<EmptyPipelineOptions> options;
        show(options);
      });
}

} // namespace tir
