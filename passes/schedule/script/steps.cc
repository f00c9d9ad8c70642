// What each step does: most hand their operands to the primitive of their name.

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

#include "ir/annotations/annotation.h"
#include "ir/annotations/site.h"
#include "ir/tir/queries.h"
#include "ir/tir/scope.h"
#include "ir/tir/syntax.h"
#include "passes/kernel/checks.h"
#include "passes/rules/rule.h"
#include "passes/schedule/script/step_runner.h"

namespace tir::steps {
using namespace mlir;

/// Defines `OP::apply` by a body that sees the op as `step` and its runner as `run`.
#define TIR_STEP(OP)                                                                               \
  static DiagnosedSilenceableFailure applyStep(OP, StepRunner &);                                  \
  DiagnosedSilenceableFailure OP::apply(transform::TransformRewriter &rewriter,                    \
                                        transform::TransformResults &results,                      \
                                        transform::TransformState &state) {                        \
    StepRunner run(*this, rewriter, results, state);                                               \
    return applyStep(*this, run);                                                                  \
  }                                                                                                \
  static DiagnosedSilenceableFailure applyStep(OP step, StepRunner &run)

static StringRef getName(BlockOp block) { return block.getName(); }
static StringRef getName(ForOp loop) { return loop.getVar(); }

template <typename Statement, typename Find>
static DiagnosedSilenceableFailure findByName(Find step, StepRunner &run, StringRef kind) {
  constexpr auto kKind =
      std::is_same_v<Statement, BlockOp> ? NameIndex::Blocks : NameIndex::Symbols;
  Operation *scope = run.getOp(step.getScope());
  auto isCandidate = [&](Operation *op) {
    return isa<Statement>(op) && (!scope || scope->isProperAncestor(op));
  };
  SmallVector<FuncOp> functions = run.getFunctions(step.getFunctionAttr());
  SmallVector<Operation *> found;
  for (FuncOp function : functions)
    llvm::copy_if(run.getKernel(function).schedule.getNames().find(kKind, step.getName()),
                  std::back_inserter(found), isCandidate);
  if (found.size() == 1)
    run.yield(found.front());
  if (found.size() == 1 || run.hasFailed())
    return run.finish();

  // The error lists statements in the order in which they stand.
  SmallVector<Statement> all;
  for (FuncOp function : functions)
    function.walk<WalkOrder::PreOrder>([&](Statement statement) {
      if (isCandidate(statement))
        all.push_back(statement);
    });
  if (found.empty()) {
    llvm::SetVector<StringRef> names;
    for (Statement statement : all)
      names.insert(getName(statement));
    run.refuse("no " + kind + " is named \"" + step.getName() + "\"; there are " +
               (names.empty() ? "none" : "\"" + llvm::join(names, "\", \"") + "\""));
  } else {
    Diagnostic &error =
        run.refuse(Twine(found.size()) + " " + kind + "s are named \"" + step.getName() +
                   "\"; say which with 'in @FUNCTION' or 'inside %LOOP'");
    for (Statement statement : all)
      if (getName(statement) == step.getName())
        error.attachNote(statement.getLoc())
            << "one is in @" << statement->template getParentOfType<FuncOp>().getName();
  }
  return run.finish();
}

TIR_STEP(FindBlockOp) { return findByName<BlockOp>(step, run, "block"); }
TIR_STEP(FindLoopOp) { return findByName<ForOp>(step, run, "loop"); }

TIR_STEP(LoopsAroundOp) {
  Operation *statement = run.getOp(step.getStatement());
  if (!statement)
    return run.finish();
  SmallVector<Expr> vars;
  for (ForOp loop : getEnclosingLoops(statement)) {
    vars.push_back(loop.getSymbol());
    run.yield(loop.getOperation());
  }
  if (vars.size() != step.getNumResults())
    run.refuse("it names " + Twine(step.getNumResults()) + " results, but the loops around " +
                   Site(statement).describe() + " are " + str(vars),
               statement->getLoc());
  return run.finish();
}

DiagnosedSilenceableFailure KnobOp::apply(transform::TransformRewriter &,
                                          transform::TransformResults &results,
                                          transform::TransformState &) {
  results.setParams(getOperation()->getResult(0), {getValueAttr()});
  return DiagnosedSilenceableFailure::success();
}

TIR_STEP(TileOp) {
  SmallVector<TileLoop> loops;
  for (auto [axis, size] : llvm::zip(step.getAxes(), step.getSizes()))
    loops.push_back({axis, run.resolve(size)});
  return run.staysInNest().apply(&Schedule::tile, run.getBlock(step.getBlock()), loops);
}

TIR_STEP(VectorizeOp) {
  return run.staysInNest().apply(&Schedule::vectorize, run.getBlock(step.getBlock()),
                                 step.getAxis(), run.resolve(step.getLanesAttr().getInt()));
}

TIR_STEP(SplitOp) {
  return run.staysInNest().apply(&Schedule::split, run.getLoop(step.getLoop()),
                                 run.resolve(step.getFactorAttr().getInt()));
}

TIR_STEP(FuseOp) {
  return run.staysInNest().apply(&Schedule::fuse, run.getLoop(step.getOuter()),
                                 run.getLoop(step.getInner()));
}

TIR_STEP(ReorderOp) {
  if (step.getLoops().empty())
    run.refuse("no loops are given");
  SmallVector<ForOp> loops;
  for (Value handle : step.getLoops())
    loops.push_back(run.getLoop(handle));
  return run.staysInNest().apply(&Schedule::reorder, loops);
}

TIR_STEP(ParallelOp) {
  return run.staysInNest().apply(&Schedule::parallel, run.getLoop(step.getLoop()));
}
TIR_STEP(UnrollOp) {
  return run.staysInNest().apply(&Schedule::unroll, run.getLoop(step.getLoop()));
}
TIR_STEP(BindOp) {
  return run.staysInNest().apply(&Schedule::bind, run.getLoop(step.getLoop()), step.getId());
}

TIR_STEP(ComputeAtOp) {
  return run.apply(&Schedule::computeAt, run.getBlock(step.getBlock()),
                   run.getLoop(step.getLoop()));
}

TIR_STEP(ReverseComputeAtOp) {
  return run.apply(&Schedule::reverseComputeAt, run.getBlock(step.getBlock()),
                   run.getLoop(step.getLoop()));
}

TIR_STEP(InlineOp) { return run.apply(&Schedule::inlineBlock, run.getBlock(step.getBlock())); }

TIR_STEP(ReverseInlineOp) {
  return run.apply(&Schedule::reverseInline, run.getBlock(step.getBlock()));
}

static unsigned findLoadOf(StringRef name, BlockOp block, StepRunner &run) {
  llvm::SetVector<StringRef> names;
  for (auto [position, load] : llvm::enumerate(block.getLoads())) {
    auto argument = dyn_cast<BlockArgument>(load.getBuffer());
    if (!argument)
      continue;
    StringRef own = getArgumentName(block->getParentOfType<FuncOp>(), argument.getArgNumber());
    if (own == name)
      return position;
    names.insert(own);
  }
  run.refuse(Site(block).describe() + " reads no argument \"" + name + "\"; it reads " +
                 (names.empty() ? "none" : "\"" + llvm::join(names, "\", \"") + "\""),
             block.getLoc());
  return 0;
}

TIR_STEP(CacheReadOp) {
  BlockOp block = run.getBlock(step.getBlock());
  auto load = static_cast<unsigned>(std::min<uint64_t>(step.getLoad().value_or(0), UINT_MAX));
  if (block && step.getArgument())
    load = findLoadOf(*step.getArgument(), block, run);
  return run.staysInNest().apply(&Schedule::cacheRead, block, load, run.getLoop(step.getLoop()));
}

TIR_STEP(CacheWriteOp) {
  return run.apply(&Schedule::cacheWrite, run.getBlock(step.getBlock()),
                   run.getLoop(step.getLoop()));
}

TIR_STEP(ChangeLayoutOp) {
  SmallVector<LayoutDim> dims = unflatten(step.getDims());
  for (LayoutDim &dim : dims)
    dim.block = run.resolve(dim.block);
  LayoutAttr layout;
  run.capture([&] {
    layout = LayoutAttr::getChecked([&] { return emitError(step.getLoc()); }, step.getContext(),
                                    ArrayRef<LayoutDim>(dims));
    return success(layout != nullptr);
  });
  return run.apply(&Schedule::changeLayout, run.getBlock(step.getBlock()), layout);
}

TIR_STEP(PadOp) {
  return run.apply(&Schedule::pad, run.getBlock(step.getBlock()), run.resolve(step.getAmounts()));
}

TIR_STEP(PrefetchOp) {
  return run.staysInNest().apply(
      &Schedule::prefetch, run.getBlock(step.getBlock()),
      static_cast<unsigned>(std::min<uint64_t>(step.getLoad(), UINT_MAX)),
      run.getLoop(step.getLoop()));
}

TIR_STEP(PadInPlaceOp) { return run.apply(&Schedule::padInPlace, run.getBlock(step.getBlock())); }

TIR_STEP(StreamOp) {
  return run.staysInNest().apply(&Schedule::stream, run.getBlock(step.getBlock()));
}

TIR_STEP(FactorReductionOp) {
  return run.apply(&Schedule::factorReduction, run.getBlock(step.getBlock()), step.getAxis(),
                   run.resolve(step.getFactorAttr().getInt()));
}

TIR_STEP(SplitReductionOp) {
  return run.apply(&Schedule::splitReduction, run.getBlock(step.getBlock()), step.getAxis(),
                   run.resolve(step.getSizeAttr().getInt()));
}

TIR_STEP(ReindexOp) {
  return run.apply(&Schedule::reindex, run.getBlock(step.getBlock()), step.getAxes());
}

TIR_STEP(CacheFactorOp) {
  return run.apply(&Schedule::cacheFactor, run.getBlock(step.getBlock()),
                   step.getFactorAttr().getInt());
}

TIR_STEP(SetScopeOp) {
  return run.apply(&Schedule::setScope, run.getBlock(step.getBlock()), step.getScope());
}

TIR_STEP(DistributeOp) {
  SmallVector<int64_t> numbers = run.resolve(step.getNumbers());
  SmallVector<ThreadDigit> digits;
  for (auto [position, axis] : llvm::enumerate(step.getAxes()))
    digits.push_back(
        {axis.isSymbol() ? axis : Expr(), numbers[2 * position], numbers[2 * position + 1]});
  return run.apply(&Schedule::distribute, run.getBlock(step.getBlock()), digits,
                   step.getInstruction().value_or(""));
}

TIR_STEP(PipelineOp) {
  return run.staysInNest().apply(&Schedule::pipeline, run.getLoop(step.getLoop()),
                                 run.resolve(step.getStagesAttr().getInt()), step.getWithLoader());
}

TIR_STEP(OnlineSoftmaxOp) {
  return run.apply(&Schedule::onlineSoftmax, run.getBlock(step.getBlock()),
                   run.resolve(step.getSizeAttr().getInt()));
}

/// A copy of the function beside the schedule or else beside the kernel, with its bounds checked.
static OwningOpRef<FuncOp> copyIntrinsic(FlatSymbolRefAttr name, Operation *step, BlockOp block,
                                         StepRunner &run) {
  for (Operation *neighbour : {step, block.getOperation()}) {
    if (auto found = SymbolTable::lookupNearestSymbolFrom<FuncOp>(neighbour, name)) {
      OwningOpRef<FuncOp> copy = cast<FuncOp>(found->clone());
      run.capture([&] { return checkBounds(*copy); });
      return copy;
    }
  }
  run.refuse("there is no tir.func @" + name.getValue() + " beside the schedule or in the input");
  return {};
}

TIR_STEP(TensorizeOp) {
  BlockOp block = run.getBlock(step.getBlock());
  if (!block)
    return run.finish();
  FlatSymbolRefAttr name = step.getDescriptionAttr(), other = step.getImplementationAttr();
  OwningOpRef<FuncOp> description = copyIntrinsic(name, step, block, run);
  OwningOpRef<FuncOp> implementation = copyIntrinsic(other ? other : name, step, block, run);
  if (description)
    run.looksBack(llvm::range_size(description->getOps<BlockOp>()));
  return run.apply(&Schedule::tensorize, block, *description, *implementation);
}

TIR_STEP(AnnotateOp) {
  Builder builder(step.getContext());
  auto resolve = [&](Attribute element) -> Attribute {
    bool isKnob = element == builder.getI64IntegerAttr(kFromKnob);
    return isKnob ? builder.getI64IntegerAttr(run.resolve(kFromKnob)) : element;
  };
  auto list = dyn_cast<ArrayAttr>(step.getValue());
  Attribute value =
      list ? builder.getArrayAttr(llvm::map_to_vector(list, resolve)) : resolve(step.getValue());
  Operation *target = run.getOp(step.getTarget());
  run.capture([&] {
    return Schedule(target->getParentOfType<FuncOp>()).annotate(target, step.getKey(), value);
  });
  return run.finish();
}

TIR_STEP(RemoveAnnotationOp) {
  Operation *target = run.getOp(step.getTarget());
  if (target &&
      !(AnnotationKey::find(step.getKey()) && target->removeDiscardableAttr(step.getKeyAttr())))
    run.refuse(Site(target).describe() + " has no annotation '" + step.getKey() + "'",
               target->getLoc());
  return run.finish();
}

static bool hasAnnotatedBlock(FuncOp function) {
  return findOp(function, [](BlockOp block) { return !block->getDiscardableAttrs().empty(); });
}

TIR_STEP(ApplyRulesOp) {
  auto apply = [](Schedule &schedule, const IRMapping & = {}) {
    FailureOr<TargetDescription> target = TargetDescription::of(schedule.getFunction());
    return failed(target) ? failure() : applyRules(schedule, *target);
  };
  // The rules fail only at an annotation, when they may have scheduled other blocks already.
  SmallVector<FuncOp> functions = run.getFunctions(step.getFunctionAttr());
  for (FuncOp function : functions)
    if (!run.checkOnce(function) || (hasAnnotatedBlock(function) && !run.rehearse(function, apply)))
      return run.finish();
  for (FuncOp function : functions) {
    run.forgetKernel(function);
    Schedule schedule(function, run.getListener());
    run.capture([&] { return apply(schedule); });
  }
  return run.finish();
}

} // namespace tir::steps
