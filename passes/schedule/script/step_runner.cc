// Runs one step: turns its handles and knobs into ops and integers, and its refusal into an error.

#include "passes/schedule/script/step_runner.h"

#include <map>

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/IR/Verifier.h"

#include "ir/annotations/site.h"
#include "ir/tir/queries.h"
#include "passes/kernel/checks.h"
#include "passes/schedule/script/excerpt.h"

namespace tir::steps {
using namespace mlir;

/// Whether an op of the schedule is no step, and yet may change the input by itself.
static bool isForeignChange(Operation *op) {
  auto transform = dyn_cast<transform::TransformOpInterface>(op);
  return transform && !op->getName().getStringRef().starts_with("transform.tir.") &&
         !isa<transform::NamedSequenceOp, transform::SequenceOp, transform::IncludeOp,
              transform::ForeachOp>(op) &&
         transform::doesModifyPayload(transform);
}

namespace {

/// What one step leaves for the next.
struct Progress : transform::TransformState::Extension {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Progress)
  Progress(transform::TransformState &state, Operation *step) : Extension(state) {
    while (step->getParentOp())
      step = step->getParentOp();
    hasForeignChanges = findOp(step, isForeignChange) != nullptr;
  }

  DenseSet<Operation *> checked;
  std::map<Operation *, Kernel> kernels;
  bool hasForeignChanges;
  Operation *lastStep = nullptr;
};

} // namespace

StepRunner::StepRunner(Operation *step, transform::TransformRewriter &rewriter,
                       transform::TransformResults &results, transform::TransformState &state)
    : step(step), listener(cast<RewriterBase::Listener>(rewriter.getListener())), results(results),
      state(state) {
  for (Value operand : llvm::reverse(step->getOperands()))
    if (isa<transform::AnyParamType>(operand.getType()))
      unusedKnobs.push_back(operand);

  auto *progress = state.getExtension<Progress>();
  if (!progress)
    progress = &state.addExtension<Progress>(step);
  // Nothing has run between two steps that stand next to each other.
  if (std::exchange(progress->lastStep, step) != step->getPrevNode() && progress->hasForeignChanges)
    progress->kernels.clear();
}

Kernel &StepRunner::getKernel(FuncOp target) {
  return state.getExtension<Progress>()->kernels.try_emplace(target, target).first->second;
}

void StepRunner::forgetKernel(FuncOp target) {
  state.getExtension<Progress>()->kernels.erase(target);
}

Diagnostic &StepRunner::refuse(const Twine &reason, LocationAttr obstacle) {
  if (error)
    return *error;
  error.emplace(step->getLoc(), DiagnosticSeverity::Error);
  *error << step->getName().getStringRef().rsplit('.').second.str()
         << " is refused: " << reason.str();
  if (obstacle)
    error->attachNote(obstacle) << "the obstacle is here";
  return *error;
}

bool StepRunner::capture(function_ref<LogicalResult()> code) {
  ScopedDiagnosticHandler handler(step->getContext(), [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error || error)
      return failure();
    Location loc = diagnostic.getLocation();
    refuse(diagnostic.str(), loc == step->getLoc() ? LocationAttr() : LocationAttr(loc));
    for (Diagnostic &note : diagnostic.getNotes())
      error->attachNote(note.getLocation()) << note.str();
    return success();
  });
  return !hasFailed() && succeeded(code());
}

Operation *StepRunner::getOp(Value handle) {
  if (!handle || hasFailed())
    return nullptr;
  auto ops = llvm::to_vector(state.getPayloadOps(handle));
  if (ops.size() == 1)
    return ops.front();
  refuse(ops.empty() ? "a handle is empty: its op was erased by an earlier step, or never found"
                     : "a handle holds " + std::to_string(ops.size()) +
                           " ops; take them one by one with transform.foreach")
          .attachNote(handle.getLoc())
      << "the handle is made here";
  return nullptr;
}

template <typename Op>
Op StepRunner::getStatement(Value handle, StringRef kind) {
  Operation *op = getOp(handle);
  if (!op)
    return {};
  auto owner = op->getParentOfType<FuncOp>();
  if (!isa<Op>(op))
    refuse("it needs a " + kind + ", but is given " + Site(op).describe(), op->getLoc());
  else if (function && function != owner)
    refuse("its handles are in different functions, @" + function.getName() + " and @" +
               owner.getName(),
           op->getLoc());
  function = owner;
  statements.push_back(op);
  return dyn_cast<Op>(op);
}

BlockOp StepRunner::getBlock(Value handle) { return getStatement<BlockOp>(handle, "block"); }
ForOp StepRunner::getLoop(Value handle) { return getStatement<ForOp>(handle, "loop"); }

int64_t StepRunner::resolve(int64_t value) {
  if (value != kFromKnob || unusedKnobs.empty())
    return value;
  Value knob = unusedKnobs.pop_back_val();
  ArrayRef<Attribute> params = state.getParams(knob);
  auto integer = params.size() == 1 ? dyn_cast<IntegerAttr>(params.front()) : IntegerAttr();
  if (integer && integer.getValue().isSignedIntN(64))
    return integer.getValue().getSExtValue();
  refuse("a parameter does not hold one integer", knob.getLoc());
  return 0;
}

SmallVector<int64_t> StepRunner::resolve(ArrayRef<int64_t> values) {
  return llvm::map_to_vector(values, [&](int64_t value) { return resolve(value); });
}

SmallVector<FuncOp> StepRunner::getFunctions(FlatSymbolRefAttr name) {
  SmallVector<FuncOp> found;
  SmallVector<StringRef> others;
  state.getTopLevel()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto candidate = dyn_cast<FuncOp>(op);
    if (candidate && (!name || candidate.getName() == name.getValue()))
      found.push_back(candidate);
    else if (candidate)
      others.push_back(candidate.getName());
    // A module inside the input holds a schedule, whose functions are intrinsics.
    return op == state.getTopLevel() ? WalkResult::advance() : WalkResult::skip();
  });
  if (found.empty() && others.empty())
    refuse("the input has no tir.func; run --relax-to-tir first");
  else if (found.empty())
    refuse("there is no tir.func @" + name.getValue() + "; there are @" +
           llvm::join(others, ", @"));
  return found;
}

bool StepRunner::checkOnce(FuncOp target) {
  DenseSet<Operation *> &checked = state.getExtension<Progress>()->checked;
  if (checked.contains(target))
    return true;
  // The checks may add assertions.
  forgetKernel(target);
  if (!capture([&] { return checkAccesses(target); }))
    return false;
  checked.insert(target);
  return true;
}

/// The module's verifier would match the calls with their callees.
static LogicalResult verifyWithCalls(FuncOp function) {
  SymbolTableCollection symbols;
  auto verifyCall = [&](SymbolUserOpInterface call) -> WalkResult {
    return call.verifySymbolUses(symbols);
  };
  return failure(failed(verify(function)) ||
                 function.getRegion().walk(verifyCall).wasInterrupted());
}

bool StepRunner::rehearse(FuncOp target, Take take) {
  if (isLocal || statements.empty())
    return rehearseOn(target, statements, take);
  SmallVector<Operation *> ops = statements;
  for (Operation *block : llvm::make_filter_range(statements, llvm::IsaPred<BlockOp>)) {
    ops.append(getSharers(cast<BlockOp>(block)));
    Operation *earlier = block;
    for (size_t count = 0; count < numBefore && earlier->getPrevNode(); ++count)
      ops.push_back(earlier = earlier->getPrevNode());
  }
  if (rehearseOn(target, ops, take))
    return true;
  // The first obstacle may be a statement that the excerpt lacks.
  error.reset();
  return rehearseOn(target, {}, take);
}

bool StepRunner::rehearseOn(FuncOp target, ArrayRef<Operation *> ops, Take take) {
  // It stands in the module, which has its callees and its target.
  IRMapping copies;
  OwningOpRef<FuncOp> copy = copyExcerpt(target, ops, copies);
  if (Block *module = target->getBlock())
    module->getOperations().insertAfter(target->getIterator(), *copy);
  copy->setSymName((target.getSymName() + " (rehearsal)").str());

  // The step itself will give any warnings.
  ScopedDiagnosticHandler quiet(step->getContext(), [](Diagnostic &) {});
  Schedule schedule(*copy);
  if (!capture([&] { return take(schedule, copies); })) {
    refuse(schedule.getRefusal().reason, schedule.getRefusal().loc);
    return false;
  }
  if (capture([&] { return verifyWithCalls(*copy); }))
    return true;
  error->attachNote() << "this is what would be wrong with @" << target.getSymName()
                      << " after the step";
  return false;
}

DiagnosedSilenceableFailure StepRunner::finish() {
  if (error) {
    results.setRemainingToEmpty(cast<transform::TransformOpInterface>(step));
    return DiagnosedSilenceableFailure::silenceableFailure(std::move(*error));
  }
  for (auto [result, op] : llvm::zip(step->getResults(), yielded))
    results.set(result, {op});
  return DiagnosedSilenceableFailure::success();
}

} // namespace tir::steps
