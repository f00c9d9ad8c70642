// Moves the work that depends on parameters alone into the function that prepares them.

#include "passes/graph/constants/lift_parameters.h"

#include <optional>
#include <string>

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "mlir/IR/IRMapping.h"

#include "ir/annotations/keys.h"
#include "ir/annotations/signature_editor.h"
#include "ir/relax/dataflow.h"
#include "ir/relax/edit.h"
#include "ir/tir/effects.h"
#include "ir/tir/parameters.h"
#include "ir/tir/syntax.h"
#include "passes/graph/constants/passes.h"
#include "passes/graph/weights.h"
#include "support/statistics.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_RELAXLIFTPARAMETERS
#include "passes/graph/constants/passes.h.inc"

namespace {

StringRef getName(Value parameter) {
  auto argument = cast<BlockArgument>(parameter);
  return getArgumentName(cast<relax::FuncOp>(argument.getOwner()->getParentOp()),
                         argument.getArgNumber());
}

/// The module's `tir.prepare` function, which is made when it is first needed.
class Preparation {
public:
  explicit Preparation(ModuleOp module) : module(module) {
    for (relax::FuncOp graph : module.getOps<relax::FuncOp>()) {
      for (Value argument : graph.getArguments())
        takenNames.insert(getName(argument));
      if (graph.isPublic() && isSet(kPrepare, graph))
        function = graph;
    }
    if (!function)
      return;
    editor.emplace(function);
    for (Value argument : function.getArguments())
      byName[getName(argument)] = argument;
    for (auto [position, value] : llvm::enumerate(function.getReturn().getValues())) {
      byName[function.getResultName(position)] = value;
      takenNames.insert(function.getResultName(position));
    }
  }

  void liftFrom(relax::FuncOp graph) {
    if (graph == function)
      return;
    // For each value that can be lifted, a parameter that it depends on, or null.
    DenseMap<Value, Value> origins;
    for (Value argument : llvm::make_filter_range(graph.getArguments(), isParameter))
      origins[argument] = argument;
    if (origins.empty())
      return;
    relax::detachCallers(graph);
    eraseDeadOps(graph);
    graph.walk([&](relax::ConstantOp constant) { origins[constant] = nullptr; });
    SetVector<Operation *> ops = findWeightOps(graph);
    ops.remove_if([&](Operation *op) { return !findOrigin(op, origins); });

    if (llvm::none_of(ops, [&](Operation *op) { return origins.at(op->getResult(0)); }))
      return;

    IRMapping copies;
    for (Operation *op : ops)
      copy(op, copies);
    replaceResults(ops, origins, copies, graph);
    eraseDeadOps(graph);
    eraseLiftedArguments(graph);
  }

  /// The value inside the function of a graph's parameter.
  Value find(Value parameter) {
    Value &known = byName[getName(parameter)];
    if (!known)
      known = getEditor().addParameter(getName(parameter), parameter.getType(), parameter.getLoc());
    return known;
  }

  /// Drops the results that an earlier run made and that no graph reads any more.
  void finish() {
    if (!function)
      return;
    editor.reset();
    llvm::StringSet<> read = getReadParameters();
    BitVector unread(function.getNumResults());
    for (unsigned position : llvm::seq(function.getNumResults()))
      unread[position] = erased.contains(function.getResultName(position)) &&
                         !read.contains(function.getResultName(position));
    function.getReturn()->eraseOperands(unread);
    (void)function.eraseResults(unread);
    eraseDeadOps(function);
  }

private:
  /// Records the origin of the op's results, if all its operands can be lifted.
  static bool findOrigin(Operation *op, DenseMap<Value, Value> &origins) {
    Value origin;
    for (Value operand : op->getOperands()) {
      auto known = origins.find(relax::lookThroughDataflow(operand));
      if (known == origins.end())
        return false;
      origin = origin ? origin : known->second;
    }
    for (Value result : op->getResults())
      origins[result] = origin;
    return true;
  }

  relax::FuncOp getFunction() {
    if (function)
      return function;
    OpBuilder builder(module.getContext());
    function = relax::FuncOp::create(builder, module.getLoc(), "prepare", TypeRange(), TypeRange());
    (void)kPrepare.set(function, true);
    builder.setInsertionPointToEnd(function.getBody());
    relax::ReturnOp::create(builder, module.getLoc(), ValueRange());
    SymbolTable(module).insert(function);
    editor.emplace(function);
    return function;
  }

  SignatureEditor &getEditor() {
    getFunction();
    return *editor;
  }

  void copy(Operation *op, IRMapping &copies) {
    OpBuilder builder(getFunction().getReturn());
    for (Value operand : op->getOperands()) {
      Value source = relax::lookThroughDataflow(operand);
      if (isParameter(source)) {
        copies.map(source, find(source));
      } else if (!copies.contains(source)) {
        builder.clone(*source.getDefiningOp(), copies);
      }
      copies.map(operand, copies.lookup(source));
    }
    builder.clone(*op, copies);
  }

  /// Has the graph take as parameters those results of `ops` which its other ops read.
  void replaceResults(const SetVector<Operation *> &ops, const DenseMap<Value, Value> &origins,
                      const IRMapping &copies, relax::FuncOp graph) {
    SignatureEditor graphEditor(graph);
    auto stays = [&](Operation *user) { return !ops.contains(user); };
    for (Operation *op : ops) {
      for (Value result : op->getResults()) {
        Value origin = origins.at(result);
        if (!origin || llvm::none_of(result.getUsers(), stays))
          continue;
        std::string name = addResult(copies.lookup(result), getName(origin));
        result.replaceAllUsesWith(
            graphEditor.addParameter(name, result.getType(), result.getLoc()));
      }
    }
  }

  /// Makes `prepared` a result of the function, and returns its name.
  std::string addResult(Value prepared, StringRef origin) {
    std::string stem = (origin.take_front(origin.rfind(kSuffix)) + kSuffix).str(), name = stem;
    for (int &number = lastNumbers.try_emplace(stem, 1).first->second;
         !takenNames.insert(name).second;)
      name = stem + std::to_string(++number);
    function.getReturn().getValuesMutable().append(prepared);
    editor->addResult(name, prepared.getType());
    byName[name] = prepared;
    countStatistic("values prepared");
    return name;
  }

  void eraseLiftedArguments(relax::FuncOp graph) {
    BitVector lifted(graph.getNumArguments());
    for (BlockArgument argument : graph.getArguments())
      if (isParameter(argument) && argument.use_empty() && byName.contains(getName(argument))) {
        lifted.set(argument.getArgNumber());
        erased.insert(getName(argument));
      }
    (void)graph.eraseArguments(lifted);
  }

  llvm::StringSet<> getReadParameters() {
    llvm::StringSet<> names;
    for (FunctionOpInterface other : module.getOps<FunctionOpInterface>())
      for (BlockArgument argument : other.getArguments())
        if (other != function && isParameter(argument))
          names.insert(getArgumentName(other, argument.getArgNumber()));
    return names;
  }

  static constexpr StringLiteral kSuffix = ".prepared";

  ModuleOp module;
  relax::FuncOp function;
  std::optional<SignatureEditor> editor;
  /// The value inside the function of each parameter that it takes or makes.
  llvm::StringMap<Value> byName;
  llvm::StringSet<> takenNames, erased;
  llvm::StringMap<int> lastNumbers;
};

struct LiftParameters : impl::RelaxLiftParametersBase<LiftParameters> {
  void runOnOperation() override {
    remarkHiddenWeights(getOperation(), "folding");
    deriveEffects(getOperation());
    Preparation preparation(getOperation());
    for (relax::FuncOp graph : llvm::to_vector(getOperation().getOps<relax::FuncOp>()))
      preparation.liftFrom(graph);
    preparation.finish();
  }
};

} // namespace

SmallVector<Value> findInPreparation(ModuleOp module, ArrayRef<Value> parameters) {
  Preparation preparation(module);
  return llvm::map_to_vector(parameters, [&](Value x) { return preparation.find(x); });
}

} // namespace tir
