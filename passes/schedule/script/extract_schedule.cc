// Replaces a module by the schedule that the default rules choose for it.

#include "mlir/Dialect/Transform/IR/TransformOps.h"

#include "ir/tir/scope.h"
#include "passes/kernel/checks.h"
#include "passes/kernel/inline_blocks.h"
#include "passes/rules/rule.h"
#include "passes/schedule/script/ops.h"
#include "passes/schedule/script/passes.h"

namespace tir {
using namespace mlir;

#define GEN_PASS_DEF_TIREXTRACTSCHEDULE
#include "passes/schedule/script/passes.h.inc"

namespace {

using transform::NamedSequenceOp;
constexpr StringLiteral kEntry = transform::TransformDialect::kTransformEntryPointSymbolName;

/// Schedules a function as the pipeline would, and records which annotations that used up.
LogicalResult applyDefaults(Schedule &schedule, const TargetDescription &target) {
  FuncOp function = schedule.getFunction();
  if (failed(checkAccesses(function)))
    return failure();
  if (kKeepBlocks.isOn(function.getOperation()))
    inlineBlocks(schedule);

  DenseMap<Operation *, DictionaryAttr> before;
  function.walk([&](BlockOp block) { before[block] = block->getDiscardableAttrDictionary(); });
  if (failed(applyRules(schedule, target)))
    return failure();
  function.walk([&](BlockOp block) {
    if (DictionaryAttr annotations = before.lookup(block))
      for (NamedAttribute annotation : annotations)
        if (!block->hasAttr(annotation.getName()))
          schedule.removeAnnotation(block, annotation.getName());
  });
  return success();
}

void writeSteps(OpBuilder &builder, const Schedule &schedule) {
  FuncOp function = schedule.getFunction();
  SmallVector<Value> handles;
  for (const Step &step : schedule.getSteps()) {
    OperationState state(function.getLoc(), ("transform.tir." + step.name).str());
    for (unsigned operand : step.operands)
      state.addOperands(handles[operand]);
    state.types.assign(step.numResults, builder.getType<transform::AnyOpType>());
    for (NamedAttribute attribute : step.attributes) {
      if (auto layout = dyn_cast<LayoutAttr>(attribute.getValue()))
        state.addAttribute("dims", builder.getDenseI64ArrayAttr(steps::flatten(layout.getDims())));
      else
        state.attributes.push_back(attribute);
    }
    if (step.name.starts_with("find_"))
      state.addAttribute("function", FlatSymbolRefAttr::get(function));
    llvm::append_range(handles, builder.create(state)->getResults());
  }
}

/// Leaves the builder in the new sequence, before its end.
NamedSequenceOp addSequence(OpBuilder &builder, ModuleOp module, StringRef name, TypeRange inputs) {
  builder.setInsertionPointToEnd(module.getBody());
  auto sequence = NamedSequenceOp::create(builder, module.getLoc(), builder.getStringAttr(name),
                                          TypeAttr::get(builder.getFunctionType(inputs, {})),
                                          StringAttr(), ArrayAttr(), ArrayAttr());
  builder.setInsertionPointToEnd(sequence.addEntryBlock());
  builder.setInsertionPoint(transform::YieldOp::create(builder, module.getLoc()));
  return sequence;
}

/// Of several functions each gets a sequence, so that the names of its handles stay short.
void writeSchedules(ModuleOp module, ArrayRef<Schedule> schedules) {
  OpBuilder entry(module.getContext()), builder(module.getContext());
  addSequence(entry, module, kEntry, {entry.getType<transform::AnyOpType>()});
  if (schedules.size() == 1)
    return writeSteps(entry, schedules.front());
  NameScope names;
  names.reserve(kEntry);
  for (const Schedule &schedule : schedules) {
    NamedSequenceOp sequence =
        addSequence(builder, module, names.claim(schedule.getFunction().getName()), {});
    writeSteps(builder, schedule);
    OperationState include(module.getLoc(), transform::IncludeOp::getOperationName());
    include.addAttribute("target", FlatSymbolRefAttr::get(sequence));
    include.addAttribute("failure_propagation_mode",
                         entry.getAttr<transform::FailurePropagationModeAttr>(
                             transform::FailurePropagationMode::Propagate));
    entry.create(include);
  }
}

struct TirExtractSchedule : impl::TirExtractScheduleBase<TirExtractSchedule> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<TargetDescription> target = TargetDescription::of(module);
    if (failed(target))
      return signalPassFailure();
    if (!target->has(Capability::ScheduleSteps)) {
      emitError(module.getLoc(),
                "the rules of this target have no steps to print; --tir-pipeline shows what "
                "they write");
      return signalPassFailure();
    }
    std::vector<Schedule> schedules;
    for (FuncOp function : module.getOps<FuncOp>()) {
      if (failed(applyDefaults(schedules.emplace_back(function), *target)))
        return signalPassFailure();
      if (schedules.back().getSteps().empty())
        schedules.pop_back();
    }

    OwningOpRef<ModuleOp> written = ModuleOp::create(module.getLoc());
    writeSchedules(*written, schedules);
    module.getBodyRegion().takeBody(written->getBodyRegion());
    module->setDiscardableAttrs({NamedAttribute(
        transform::TransformDialect::kWithNamedSequenceAttrName, UnitAttr::get(&getContext()))});
  }
};

} // namespace
} // namespace tir
