// A check of sizes is a call of a kernel that holds one assertion.

#include "frontend/onnx/operators/size_checks.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/relax/symbols.h"
#include "ir/tir/assertion.h"

using namespace mlir;

namespace tir::onnx {

void requireNonNegative(GraphBuilder &graph, ArrayRef<Expr> exprs, const Message &otherwise) {
  auto &model = static_cast<ModelBuilder &>(graph);
  // The builder's facts are left out, since a proof that fails would try each of them.
  Analyzer analyzer;
  auto open = llvm::filter_to_vector(exprs, [&](Expr x) {
    return !x.isTooLarge() && !model.checked.contains(x) && !analyzer.proveNonNegative(x);
  });
  if (llvm::any_of(open, [&](Expr x) { return analyzer.proveNonNegative(-x - 1); }))
    graph.fail("{0}", otherwise.str());
  if (graph.hasFailed() || open.empty())
    return;

  Location location = graph.subject.location;
  OpBuilder builder(location.getContext());
  auto kernel = tir::FuncOp::create(builder, location, "check_sizes", TypeRange(), TypeRange());
  builder.setInsertionPointToEnd(kernel.getBody());
  createAssertion(builder, location, ConditionAttr::get(location.getContext(), open), otherwise);
  kernel.inferSizes();
  auto function = graph.builder.getBlock()->getParent()->getParentOfType<relax::FuncOp>();
  model.kernels.insert(kernel, function);
  relax::updateBinders(relax::CallTirOp::create(
      graph.builder, location, TypeRange(), kernel.getSymName(), ValueRange(), kernel.getSizes()));
  if (graph.builder.getBlock() == function.getBody())
    model.checked.insert_range(open);
}

void requireEqual(GraphBuilder &graph, ArrayRef<Expr> a, ArrayRef<Expr> b,
                  const Message &otherwise) {
  if (a.size() != b.size())
    graph.fail("{0}", otherwise.str());
  Exprs differences;
  for (auto [left, right] : llvm::zip(a, b))
    differences.append({left - right, right - left});
  requireNonNegative(graph, differences, otherwise);
}

Tensor expectShape(Tensor tensor, ArrayRef<Expr> shape, StringRef role) {
  requireEqual(tensor.graph(), tensor.shape(), shape,
               say("its '{0}' must have the shape {1}, but has {2}", role, shape, tensor.shape()));
  return tensor.reshape(shape);
}

} // namespace tir::onnx
