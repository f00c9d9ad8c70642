// Gives the symbols of a graph or a kernel values, and keeps the function consistent.

#include "driver/specialize.h"

#include <string>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

#include "ir/relax/ops.h"
#include "ir/tir/ops.h"
#include "ir/tir/scope.h"
#include "lowering/upstream/manifest.h"

using namespace mlir;

namespace tir {
namespace {

/// Calls `action` with the function as its own kind of op.
template <typename Action>
auto visit(FunctionOpInterface function, Action action) {
  if (auto graph = dyn_cast<relax::FuncOp>(*function))
    return action(graph);
  return action(cast<FuncOp>(*function));
}

/// A shape rule may say more about constants than substituting into its general answer does.
LogicalResult inferTypesAgain(Operation *op) {
  SmallVector<Type> types;
  if (auto dataflow = dyn_cast<relax::DataflowOp>(op))
    llvm::append_range(types, dataflow.getOutput().getOperandTypes());
  if (auto inferring = dyn_cast<InferTypeOpInterface>(op);
      inferring && relax::isOperator(op) &&
      failed(inferring.inferReturnTypes(op->getContext(), op->getLoc(), op->getOperands(),
                                        op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
                                        op->getRegions(), types)))
    return failure();
  for (auto [result, type] : llvm::zip(op->getResults(), types))
    result.setType(type);
  return success();
}

LogicalResult checkAssertions(FunctionOpInterface function) {
  for (AssertOp assertion : function.front().getOps<AssertOp>())
    if (assertion.getCondition().isProvablyFalse(Analyzer()))
      return emitError(assertion.getLoc(), assertion.getMessage());
  return success();
}

template <typename Function>
LogicalResult substituteAndInfer(Function function, const Substitution &values) {
  SmallVector<Expr> sizes(function.getSizes());
  function.setSizes({});
  substituteIn(function, values);
  if (function.walk([](Operation *op) { return WalkResult(inferTypesAgain(op)); }).wasInterrupted())
    return failure();
  function.updateType();

  // With `m` fixed at 1, an input of size `m * n` binds `n`.
  SmallVector<Expr> bound = function.getSymbols();
  llvm::erase_if(
      sizes, [&](Expr size) { return values.contains(size) || llvm::is_contained(bound, size); });
  function.setSizes(sizes);
  return success();
}

} // namespace

SmallVector<FunctionOpInterface> getPublicFunctions(ModuleOp module) {
  SmallVector<FunctionOpInterface> functions;
  for (auto function : module.getOps<FunctionOpInterface>())
    if (isa<relax::FuncOp, FuncOp>(*function) && function.isPublic())
      functions.push_back(function);
  return functions;
}

SmallVector<Expr> getSymbolsOf(FunctionOpInterface function) {
  return visit(function, [](auto op) { return op.getSymbols(); });
}

LogicalResult fixSymbols(FunctionOpInterface function, const Substitution &values) {
  SmallVector<std::string> equations;
  for (Expr symbol : getSymbolsOf(function))
    if (Expr value = values.lookup(symbol))
      equations.push_back(symbol.str() + " = " + value.str());
  if (equations.empty())
    return success();

  ScopedDiagnosticHandler explain(function.getContext(), [&](Diagnostic &diagnostic) {
    diagnostic.attachNote(function.getLoc()) << "with " << llvm::join(equations, ", ");
    return failure(); // Passes it on.
  });
  return success(
      succeeded(visit(function, [&](auto op) { return substituteAndInfer(op, values); })) &&
      succeeded(verify(function)) && succeeded(checkAssertions(function)));
}

LogicalResult reportUnknownName(ModuleOp module, StringRef what, StringRef name,
                                ArrayRef<StringRef> known) {
  InFlightDiagnostic error = emitError(UnknownLoc::get(module.getContext()));
  if (module->hasAttr(Manifest::kAttribute))
    return error << "cannot change the " << what << " '" << name
                 << "' after --tir-to-upstream; start from an earlier stage";
  error << "there is no " << what << " '" << name << "'; ";
  if (known.empty())
    return error << "the module has none";
  return error << "the module has '" << llvm::join(known, "', '") << "'";
}

} // namespace tir
