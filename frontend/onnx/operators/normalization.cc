// Operators that rescale a tensor and keep its shape.

#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// The dimensions before `axis` are the rows, and the others the columns.
Value toMatrix(GraphBuilder &graph, Value tensor, int64_t axis) {
  ArrayRef<Expr> shape = relax::getShapeOf(tensor);
  return graph.reshape(tensor, {product(tensor.getContext(), shape.take_front(axis)),
                                product(tensor.getContext(), shape.drop_front(axis))});
}

bool isTraining(NodeReader &node) {
  if (node.opset >= 14)
    return node.flag("training_mode");
  return llvm::any_of(llvm::drop_begin(node.node.outputs),
                      [](StringRef output) { return !output.empty(); });
}

Value convertBatchNormalization(GraphBuilder &graph, NodeReader &node) {
  if (isTraining(node))
    return graph.fail("training mode is not supported; export the model for inference");
  if (node.rank(0) == 0)
    return graph.fail("the input must have a batch dimension, but is a scalar");
  node.ignore("momentum");
  double epsilon = node.attribute<float>("epsilon").value_or(1e-5F);

  // Then each element of an example is a channel of its own.
  bool isPerElement = (node.opset < 9 && !node.flag("spatial", true)) || node.rank(0) == 1;
  Value x = isPerElement ? toMatrix(graph, node.input(0), 1) : node.input(0);
  auto parameters = llvm::map_to_vector(node.inputs.drop_front(), [&](Value parameter) {
    if (isPerElement)
      parameter = graph.reshape(parameter, relax::getTensorType(parameter).getNumElements());
    return node.opset >= 14 ? graph.cast(parameter, node.elementType(0)) : parameter;
  });
  Value y = graph.create<relax::BatchNormOp>(x, parameters[0], parameters[1], parameters[2],
                                             parameters[3], epsilon);
  return graph.reshape(y, node.shape(0));
}

Value softmax(GraphBuilder &graph, Value x, int64_t axis) {
  return graph.create<relax::SoftmaxOp>(x, axis);
}

/// Never takes the logarithm of a probability, which may have rounded to 0.
Value logSoftmax(GraphBuilder &graph, Value x, int64_t axis) {
  Value largest = graph.create<relax::MaxOp>(x, Ints{axis}, /*keepDims=*/true);
  Value shifted = graph.create<relax::SubtractOp>(x, largest);
  Value total = graph.create<relax::SumOp>(graph.create<relax::ExpOp>(shifted), Ints{axis},
                                           /*keepDims=*/true);
  return graph.create<relax::SubtractOp>(shifted, graph.create<relax::LogOp>(total));
}

/// Before opset 13 these work on all dimensions from the axis on, taken as one.
template <Value (*normalize)(GraphBuilder &, Value, int64_t)>
Value convertSoftmax(GraphBuilder &graph, NodeReader &node) {
  int64_t axis = node.normalizeAxis(
      node.attribute<int64_t>("axis").value_or(node.opset < 13 ? 1 : -1), node.rank(0));
  if (node.opset >= 13 || axis == node.rank(0) - 1)
    return normalize(graph, node.input(0), axis);
  return graph.reshape(normalize(graph, toMatrix(graph, node.input(0), axis), 1), node.shape(0));
}

constexpr Operator kOperators[] = {
    {"BatchNormalization", convertBatchNormalization, 5},
    {"LogSoftmax", convertSoftmax<logSoftmax>},
    {"Softmax", convertSoftmax<softmax>},
};

} // namespace

ArrayRef<Operator> getNormalizationOperators() { return kOperators; }

} // namespace tir::onnx
