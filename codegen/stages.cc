// The passes that CPUs and devices have in the pipeline.

#include "codegen/target.h"
#include "passes/graph/layout/passes.h"
#include "passes/graph/rewrite/passes.h"
#include "passes/kernel/memory/passes.h"
#include "passes/kernel/passes.h"
#include "passes/rules/gpu/passes.h"

namespace tir {

static void addCapabilityStages(const TargetDescription &target, TargetPoint point,
                                Stages &stages) {
  if (point == TargetPoint::Operators && target.has(Capability::Winograd))
    stages.add(createRelaxWinograd(), 2);
  if (point == TargetPoint::Kernels && target.has(Capability::Bands))
    stages.add(createRelaxChainLayers(), 2);
  if (point == TargetPoint::Layouts && target.has(Capability::Layouts)) {
    stages.add(createRelaxBlockLayouts(), 2);
    stages.add(createRelaxPackWeights(), 2);
  }
  if (point == TargetPoint::Buffers && target.has(Capability::InPlaceConcatenation))
    stages.add(createTirConcatenateInPlace(), 2);
  // Slicing a fixed batch changes kernels, so the user's schedule takes its own first.
  if ((point == TargetPoint::Buffers || point == TargetPoint::AfterUsersSchedule) &&
      target.has(Capability::BatchSlices))
    stages.add(createTirSliceBatches({.keepKernels = point == TargetPoint::Buffers}), 2);
  if (point == TargetPoint::AfterUsersSchedule && target.has(Capability::Layouts))
    stages.add(createTirMergeRows(), 2);
}

static void addLaunchStages(TargetPoint point, Stages &stages) {
  if (point == TargetPoint::Offload)
    stages.addOffloading();
  if (point == TargetPoint::BeforeRules)
    stages.add(createTirSumInLevels({.unmapped = true}), 0);
  if (point == TargetPoint::AfterRules) {
    stages.add(createTirMapToGpu(), 0);
    // These two add blocks, which need a distribution too.
    stages.add(createTirHoistGuards(), 0);
    stages.add(createTirSumInLevels(), 0);
    stages.add(createTirDistribute(), 0);
  }
  if (point == TargetPoint::BeforeLowering)
    stages.add(createTirInsertBarriers(), 0);
}

void addDefaultStages(const TargetDescription &target, TargetPoint point, Stages &stages) {
  addCapabilityStages(target, point, stages);
  if (target.gpu)
    addLaunchStages(point, stages);
}

} // namespace tir
