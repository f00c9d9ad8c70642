// A check of sizes is a call of a kernel that holds one assertion.

#include "frontend/onnx/operators/size_checks.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/relax/kernel_table.h"
#include "ir/relax/symbols.h"
#include "ir/tir/assertion.h"

using namespace mlir;

namespace tir::onnx {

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
  auto kernel = tir::FuncOp::create(builder, location, "check_sizes", TypeRange(), TypeRange());
  builder.setInsertionPointToEnd(kernel.getBody());
  createAssertion(builder, location, ConditionAttr::get(location.getContext(), open), otherwise);
  kernel.inferSizes();

  auto function = graph.builder.getBlock()->getParent()->getParentOfType<relax::FuncOp>();
  KernelTable(function->getParentOfType<ModuleOp>()).insert(kernel, function);
  relax::updateBinders(relax::CallTirOp::create(
      graph.builder, location, TypeRange(), kernel.getSymName(), ValueRange(), kernel.getSizes()));
}

} // namespace tir::onnx
