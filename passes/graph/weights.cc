// Follows constants and parameters through a graph.

#include "passes/graph/weights.h"

#include "ir/annotations/keys.h"
#include "ir/relax/dataflow.h"
#include "ir/relax/effect_order.h"
#include "ir/tir/parameters.h"
#include "ir/tir/scope.h"
#include "support/remarks.h"

using namespace mlir;

namespace tir {
namespace {

/// Enough for a widening cast, and for the padding that packing adds to a narrow matrix.
constexpr int64_t kMaxGrowthFactor = 16;
/// All the results that grow by more than that may together take this many times `maxGrowth`.
constexpr int64_t kGrownResults = 64;
/// The most that a few characters of text may grow to. Weights that are stored have no limit.
constexpr int64_t kMaxUnstoredBytes = int64_t{1} << 31;

std::optional<int64_t> getBytes(Value tensor) {
  return relax::getTensorType(tensor).getBufferType().getSizeInBytes().getConstant();
}

int64_t getSourceBytes(relax::ConstantOp constant) {
  auto dense = dyn_cast<DenseElementsAttr>(constant.getValue());
  int64_t bytes = *getBytes(constant);
  return dense && dense.isSplat() ? std::min(bytes, kMaxUnstoredBytes / kMaxGrowthFactor) : bytes;
}

bool usesSymbols(Operation *op) {
  SetVector<Expr> symbols;
  collectFreeSymbols(op, symbols);
  return !symbols.empty();
}

/// `sourceBytes` tells of each known value how many of its bytes are accounted for by what is
/// stored.
SetVector<Operation *> findKnownOps(relax::FuncOp graph, int64_t maxGrowth,
                                    DenseMap<Value, int64_t> sourceBytes,
                                    function_ref<bool(Operation *)> mayRunEarly) {
  constexpr int64_t kMaxSource = INT64_MAX / kMaxGrowthFactor;
  SetVector<Operation *> ops;
  maxGrowth = std::min(maxGrowth, kMaxUnstoredBytes);
  int64_t budget = maxGrowth * kGrownResults;
  graph.walk([&](Operation *op) {
    if (auto constant = dyn_cast<relax::ConstantOp>(op))
      sourceBytes[constant] = getSourceBytes(constant);
    if (!relax::isOperator(op) && !isa<relax::CallTirOp>(op))
      return;

    int64_t source = 0;
    llvm::SmallDenseSet<Value> seen;
    for (Value operand : op->getOperands()) {
      auto known = sourceBytes.find(relax::lookThroughDataflow(operand));
      if (known == sourceBytes.end())
        return;
      if (seen.insert(known->first).second)
        source = std::min(source + std::min(known->second, kMaxSource), kMaxSource);
    }
    int64_t justified = source * kMaxGrowthFactor;
    int64_t limit = std::max(std::min(maxGrowth, budget), justified);
    auto fits = [&](Value result) { return getBytes(result).value_or(INT64_MAX) <= limit; };
    if (!llvm::all_of(op->getResults(), fits) || usesSymbols(op) || !mayRunEarly(op))
      return;
    ops.insert(op);
    for (Value result : op->getResults()) {
      int64_t bytes = *getBytes(result);
      sourceBytes[result] = std::min(source, bytes);
      budget -= bytes > justified ? bytes : 0;
    }
  });
  return ops;
}

bool isOnlyEntry(relax::FuncOp graph) {
  return llvm::none_of(graph->getBlock()->getOps<FunctionOpInterface>(), [&](auto other) {
    return other != graph && other.isPublic() && !isSet(kPrepare, other.getOperation());
  });
}

} // namespace

bool isWeight(Value value) {
  constexpr int kMaxDepth = 8;
  for (int depth = 0; depth < kMaxDepth; ++depth) {
    value = relax::lookThroughDataflow(value);
    Operation *op = value.getDefiningOp();
    if (!op || !relax::isOperator(op) || op->getNumOperands() != 1)
      return isa_and_present<relax::ConstantOp>(op) || isParameter(value);
    value = op->getOperand(0);
  }
  return false;
}

void remarkHiddenWeights(ModuleOp module, StringLiteral topic) {
  module.walk([&](Operation *op) {
    StringRef pass = isa<relax::CallOp>(op)        ? "relax-inline"
                     : isa<relax::TupleOp>(op)     ? "relax-flatten-tuples"
                     : isa<relax::MatchCastOp>(op) ? "relax-refine-types"
                                                   : "";
    if (!pass.empty() && llvm::any_of(op->getOperands(), isWeight))
      remarkMissed(op, topic, "weights are not followed through '{0}'; run {1} first",
                   op->getName(), pass);
  });
}

SetVector<Operation *> findConstantOps(relax::FuncOp graph, int64_t maxGrowth) {
  // What fails when it is tried is left for run time, but what never ends cannot be tried.
  std::optional<EffectOrder> order;
  return findKnownOps(graph, maxGrowth, DenseMap<Value, int64_t>(), [&](Operation *op) {
    SideEffects effects = relax::isOperator(op) ? SideEffects() : SideEffects::of(op);
    return !effects.isObservable() && !effects.has(SideEffects::External) &&
           (!effects.has(SideEffects::Unbounded) ||
            (order ? *order : order.emplace(graph)).alwaysRuns(op));
  });
}

SetVector<Operation *> findWeightOps(relax::FuncOp graph) {
  DenseMap<Value, int64_t> parameters;
  for (Value argument : graph.getArguments())
    if (isParameter(argument) && isa<relax::TensorType>(argument.getType()) && getBytes(argument))
      parameters[argument] = *getBytes(argument);
  // A failure while parameters are set stops every function, so it must be one that no call
  // escapes.
  EffectOrder order(graph);
  bool isAlone = isOnlyEntry(graph);
  return findKnownOps(graph, kDefaultMaxGrowth, std::move(parameters), [&](Operation *op) {
    SideEffects effects = SideEffects::of(op);
    return !effects.mustRun() && !effects.has(SideEffects::External) &&
           ((isAlone && order.alwaysRuns(op)) || order.isHarmless(op));
  });
}

} // namespace tir
