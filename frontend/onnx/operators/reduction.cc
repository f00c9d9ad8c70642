// Operators that combine the elements along some axes.

#include "llvm/ADT/Sequence.h"

#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

template <typename Op, int64_t inputsSince>
Value convertReduce(GraphBuilder &graph, NodeReader &node) {
  bool keepDims = node.flag("keepdims", true);
  bool noneMeansAll = node.opset < inputsSince || !node.flag("noop_with_empty_axes");
  Ints axes = node.normalizeAxes(node.axes(1, inputsSince).value_or(Ints()), node.rank(0));
  if (axes.empty() && noneMeansAll)
    axes = llvm::to_vector(llvm::seq(node.rank(0)));
  llvm::sort(axes);
  return axes.empty() ? node.input(0) : graph.create<Op>(node.input(0), axes, keepDims);
}

template <typename Op, int64_t inputsSince>
constexpr Operator reduction(StringLiteral name) {
  return {name, convertReduce<Op, inputsSince>, 1, 2, inputsSince};
}

template <typename Op>
Value convertGlobalPool(GraphBuilder &graph, NodeReader &node) {
  if (node.rank(0) < 2)
    return graph.fail("the input must have a batch and channels, but has the shape {0}",
                      str(node.shape(0)));
  Ints axes = llvm::to_vector(llvm::seq<int64_t>(2, node.rank(0)));
  return graph.create<Op>(node.input(0), axes, /*keepDims=*/true);
}

constexpr Operator kOperators[] = {
    {"GlobalAveragePool", convertGlobalPool<relax::MeanOp>},
    {"GlobalMaxPool", convertGlobalPool<relax::MaxOp>},
    reduction<relax::MaxOp, 18>("ReduceMax"),
    reduction<relax::MeanOp, 18>("ReduceMean"),
    reduction<relax::MinOp, 18>("ReduceMin"),
    reduction<relax::SumOp, 13>("ReduceSum"),
};

} // namespace

ArrayRef<Operator> getReductionOperators() { return kOperators; }

} // namespace tir::onnx
