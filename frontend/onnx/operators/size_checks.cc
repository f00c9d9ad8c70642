// A check of sizes is a call of a kernel that holds one assertion.

#include "frontend/onnx/operators/size_checks.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/relax/symbols.h"
#include "ir/tir/assertion.h"

using namespace mlir;

namespace tir::onnx {

/// Checks stand before the graph in the order of their numbers, so no table of symbols is needed.
static std::string getNextName(relax::FuncOp graph) {
  constexpr StringLiteral kStem = "check_sizes_";
  for (Operation *op = graph->getPrevNode(); op; op = op->getPrevNode()) {
    StringRef name = SymbolTable::getSymbolName(op);
    if (int64_t last = 0; name.consume_front(kStem) && !name.getAsInteger(10, last))
      return (kStem + Twine(last + 1)).str();
  }
  return (kStem + "0").str();
}

void requireNonNegative(GraphBuilder &graph, ArrayRef<Expr> exprs, const Message &otherwise) {
  const Analyzer &known = graph.known.analyzer;
  if (llvm::any_of(exprs, [&](Expr x) { return x.getConstant().value_or(0) < 0; }))
    graph.fail("{0}", otherwise.str());
  auto open = llvm::filter_to_vector(
      exprs, [&](Expr x) { return !x.isTooLarge() && !known.proveNonNegative(x); });
  if (graph.hasFailed() || open.empty())
    return;

  Location location = graph.subject.location;
  OpBuilder builder(location.getContext());
  auto function = graph.builder.getBlock()->getParent()->getParentOfType<relax::FuncOp>();
  auto kernel =
      tir::FuncOp::create(builder, location, getNextName(function), TypeRange(), TypeRange());
  builder.setInsertionPointToEnd(kernel.getBody());
  createAssertion(builder, location, ConditionAttr::get(location.getContext(), open), otherwise);
  kernel.inferSizes();
  kernel.setPrivate();
  builder.setInsertionPoint(function);
  builder.insert(kernel);
  relax::updateBinders(relax::CallTirOp::create(
      graph.builder, location, TypeRange(), kernel.getSymName(), ValueRange(), kernel.getSizes()));
}

} // namespace tir::onnx
