// Matrix products.

#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

Value convertMatMul(GraphBuilder &graph, NodeReader &node) {
  return graph.create<relax::MatmulOp>(node.input(0), node.input(1));
}

Value readMatrix(GraphBuilder &graph, NodeReader &node, size_t i, StringRef transposeFlag) {
  if (node.rank(i) != 2)
    return graph.fail("the input {0} must be a matrix, but has the shape {1}",
                      quote(node.node.inputs[i]), str(node.shape(i)));
  if (!node.flag(transposeFlag))
    return node.input(i);
  return graph.create<relax::TransposeOp>(node.input(i), Ints{1, 0});
}

Value convertGemm(GraphBuilder &graph, NodeReader &node) {
  float alpha = node.attribute<float>("alpha").value_or(1);
  float beta = node.attribute<float>("beta").value_or(1);
  auto scale = [&](Value tensor, float factor) {
    if (factor == 1)
      return tensor;
    return graph.create<relax::MultiplyOp>(tensor, graph.scalar(factor, node.elementType(0)));
  };
  Value a = readMatrix(graph, node, 0, "transA");
  Value b = readMatrix(graph, node, 1, "transB");
  Value product = scale(graph.create<relax::MatmulOp>(a, b), alpha);
  if (!node.input(2) || beta == 0)
    return product;

  Value bias = scale(node.input(2), beta);
  Value sum = graph.create<relax::AddOp>(product, bias);
  if (!sum || sum.getType() == product.getType())
    return sum;
  // Only the bias may broadcast, never the product.
  return graph.create<relax::AddOp>(product, graph.broadcast(bias, relax::getShapeOf(product)));
}

constexpr Operator kOperators[] = {
    {"Gemm", convertGemm, 2, 3},
    {"MatMul", convertMatMul, 2},
};

} // namespace

ArrayRef<Operator> getMatmulOperators() { return kOperators; }

} // namespace tir::onnx
