// Operators whose elements come from attributes or from shapes.

#include <algorithm>

#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

Value convertConstant(GraphBuilder &graph, NodeReader &node) {
  if (node.node.attributes.size() != 1)
    return graph.fail("must have one attribute, its value, but has {0}",
                      node.node.attributes.size());
  if (auto tensor = node.attribute<StoredTensor>("value"))
    return graph.constant(*tensor, "the value");
  if (node.opset >= 12) {
    Type f32 = graph.builder.getF32Type();
    Type i64 = graph.builder.getI64Type();
    if (auto value = node.attribute<float>("value_float"))
      return graph.constant<float>({}, f32, *value);
    if (auto values = node.attribute<ArrayRef<float>>("value_floats"))
      return graph.constant(std::ssize(*values), f32, *values);
    if (auto value = node.attribute<int64_t>("value_int"))
      return graph.constant<int64_t>({}, i64, *value);
    if (auto values = node.attribute<ArrayRef<int64_t>>("value_ints"))
      return graph.constant(std::ssize(*values), i64, *values);
  }
  node.checkAllAttributesWereRead();
  return {};
}

Value convertConstantOfShape(GraphBuilder &graph, NodeReader &node) {
  Exprs shape = node.sizesInput(0, "shape");
  std::optional<StoredTensor> value = node.attribute<StoredTensor>("value");
  if (!value)
    return graph.broadcast(graph.scalar(0, graph.builder.getF32Type()), shape);
  if (!llvm::all_of(value->dims, [](int64_t size) { return size == 1; }))
    return graph.fail("the value must have one element, but has the shape {0}",
                      str(graph.sizes(value->dims)));
  if (!graph.getElementType(value->type, "the value"))
    return {};
  value->dims = {};
  return graph.broadcast(graph.constant(*value, "the value"), shape);
}

Value convertShape(GraphBuilder &graph, NodeReader &node) {
  int64_t rank = node.rank(0);
  auto readBound = [&](StringRef name, int64_t byDefault) {
    int64_t bound =
        node.opset >= 15 ? node.attribute<int64_t>(name).value_or(byDefault) : byDefault;
    return std::clamp<int64_t>(bound < 0 ? bound + rank : bound, 0, rank);
  };
  int64_t start = readBound("start", 0);
  int64_t end = std::max(start, readBound("end", rank));
  return graph.sizeVector(node.shape(0).slice(start, end - start));
}

constexpr Operator kOperators[] = {
    {"Constant", convertConstant, 0},
    {.name = "ConstantOfShape", .convert = convertConstantOfShape, .since = 9},
    {"Shape", convertShape},
};

} // namespace

ArrayRef<Operator> getConstantOperators() { return kOperators; }

} // namespace tir::onnx
