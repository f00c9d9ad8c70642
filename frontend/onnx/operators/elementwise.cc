// Operators that compute each element from the elements at the same place.

#include <limits>
#include <numbers>

#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

template <typename Op>
Value convertUnary(GraphBuilder &graph, NodeReader &node) {
  return graph.create<Op>(node.input(0));
}

/// Combines two inputs, or any number from the left.
template <typename Op>
Value convertBinary(GraphBuilder &graph, NodeReader &node) {
  Value result = node.input(0);
  for (Value input : node.inputs.drop_front())
    result = graph.create<Op>(result, input);
  return result;
}

bool isConstantTwo(Value tensor) {
  TypedAttr value = getConstantScalar(tensor);
  if (auto real = dyn_cast_if_present<FloatAttr>(value))
    return real.getValueAsDouble() == 2;
  return value && cast<IntegerAttr>(value).getInt() == 2;
}

Value convertPow(GraphBuilder &graph, NodeReader &node) {
  Value base = node.input(0);
  Value exponent = node.input(1);
  if (isConstantTwo(exponent) && node.rank(1) <= node.rank(0))
    return graph.create<relax::MultiplyOp>(base, base);

  // The exponent may have any type, and the result has the base's.
  Type common = node.elementType(0);
  if (common != node.elementType(1)) {
    bool areIntegers = common.isInteger() && node.elementType(1).isInteger();
    common = areIntegers ? Type(graph.builder.getI64Type()) : graph.builder.getF64Type();
  }
  base = graph.cast(base, common);
  exponent = graph.cast(exponent, common);
  return graph.cast(graph.create<relax::PowerOp>(base, exponent), node.elementType(0));
}

Value convertLeakyRelu(GraphBuilder &graph, NodeReader &node) {
  Value x = node.input(0);
  Type type = node.elementType(0);
  Value alpha = graph.scalar(node.attribute<float>("alpha").value_or(0.01F), type);
  Value negative = graph.create<relax::MinimumOp>(x, graph.scalar(0, type));
  Value leaked = graph.create<relax::MultiplyOp>(negative, alpha);
  return graph.create<relax::AddOp>(graph.create<relax::ReluOp>(x), leaked);
}

/// An omitted bound is the largest finite number, so infinities are clipped even then.
Value readClipBound(GraphBuilder &graph, NodeReader &node, size_t i, StringRef name, float sign) {
  Type type = node.elementType(0);
  constexpr float kLargestFloat = std::numeric_limits<float>::max();
  if (node.opset < 11)
    return graph.scalar(node.attribute<float>(name).value_or(sign * kLargestFloat), type);
  if (node.input(i))
    return graph.reshape(node.input(i), {});
  if (type.isInteger())
    return {};
  return graph.scalar(sign * (type.isF32() ? kLargestFloat : std::numeric_limits<double>::max()),
                      type);
}

Value convertClip(GraphBuilder &graph, NodeReader &node) {
  Value result = node.input(0);
  if (Value lowest = readClipBound(graph, node, 1, "min", -1))
    result = graph.create<relax::MaximumOp>(result, lowest);
  if (Value highest = readClipBound(graph, node, 2, "max", 1))
    result = graph.create<relax::MinimumOp>(result, highest);
  return result;
}

Value convertGelu(GraphBuilder &graph, NodeReader &node) {
  Value x = node.input(0);
  auto times = [&](Value tensor, double factor) {
    return graph.create<relax::MultiplyOp>(tensor, graph.scalar(factor, node.elementType(0)));
  };
  StringRef approximate = node.attribute<StringRef>("approximate").value_or("none");
  Value gate;
  if (approximate == "none") {
    gate = graph.create<relax::ErfOp>(times(x, 1 / std::numbers::sqrt2));
  } else if (approximate == "tanh") {
    Value cube = graph.create<relax::MultiplyOp>(graph.create<relax::MultiplyOp>(x, x), x);
    Value inner = graph.create<relax::AddOp>(x, times(cube, 0.044715));
    gate =
        graph.create<relax::TanhOp>(times(inner, std::numbers::sqrt2 * std::numbers::inv_sqrtpi));
  } else {
    return graph.fail("'approximate' must be 'none' or 'tanh', but is {0}", quote(approximate));
  }
  gate = graph.create<relax::AddOp>(gate, graph.scalar(1, node.elementType(0)));
  return graph.create<relax::MultiplyOp>(times(x, 0.5), gate);
}

Value convertCast(GraphBuilder &graph, NodeReader &node) {
  // These two are about 8-bit floats alone.
  if (node.opset >= 19)
    node.ignore("saturate");
  if (node.opset >= 24)
    node.ignore("round_mode");
  Type type = graph.getElementType(DataType{node.required<int64_t>("to")}, "the result");
  return graph.cast(node.input(0), type);
}

Value convertIdentity(GraphBuilder &, NodeReader &node) { return node.input(0); }

Value convertDropout(GraphBuilder &graph, NodeReader &node) {
  node.ignore(node.opset < 12 ? "ratio" : "seed");
  if (node.input(2) && node.intsInput(2, "training_mode") != Ints{0})
    return graph.fail("training mode is not supported; export the model for inference");
  return node.input(0);
}

constexpr Operator kOperators[] = {
    {"Abs", convertUnary<relax::AbsOp>},
    {"Add", convertBinary<relax::AddOp>, 2},
    {"Cast", convertCast},
    {.name = "Clip", .convert = convertClip, .maxInputs = 3, .inputsSince = 11},
    {"Div", convertBinary<relax::DivideOp>, 2},
    {.name = "Dropout",
     .convert = convertDropout,
     .maxInputs = 3,
     .inputsSince = 12,
     .booleanInput = 2},
    {.name = "Erf", .convert = convertUnary<relax::ErfOp>, .since = 9},
    {"Exp", convertUnary<relax::ExpOp>},
    {.name = "Gelu", .convert = convertGelu, .since = 20},
    {"Identity", convertIdentity},
    {"LeakyRelu", convertLeakyRelu},
    {"Log", convertUnary<relax::LogOp>},
    {"Max", convertBinary<relax::MaximumOp>, 1, Operator::kVariadic},
    {"Min", convertBinary<relax::MinimumOp>, 1, Operator::kVariadic},
    {"Mul", convertBinary<relax::MultiplyOp>, 2},
    {"Neg", convertUnary<relax::NegativeOp>},
    {"Pow", convertPow, 2},
    {"Relu", convertUnary<relax::ReluOp>},
    {"Sigmoid", convertUnary<relax::SigmoidOp>},
    {"Sqrt", convertUnary<relax::SqrtOp>},
    {"Sub", convertBinary<relax::SubtractOp>, 2},
    {"Sum", convertBinary<relax::AddOp>, 1, Operator::kVariadic},
    {"Tanh", convertUnary<relax::TanhOp>},
};

} // namespace

ArrayRef<Operator> getElementwiseOperators() { return kOperators; }

} // namespace tir::onnx
