// Linear quantisation, and the products and convolutions of quantised tensors.

#include "frontend/onnx/operators/operators.h"
#include "frontend/onnx/operators/window.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// Makes a scale or zero point broadcast against `x`: it is one number, or a vector along the axis.
Tensor alongAxis(Tensor parameter, Tensor x, int64_t axis, StringRef role) {
  if (parameter.count().is(1))
    return parameter.reshape({});
  return expectShape(parameter, x.size(axis), role).extend(x.rank() - axis);
}

/// Likewise by the node's `axis`, or with one number for each block of `block_size` along it.
Tensor readParameter(NodeReader &node, Tensor x, size_t i, StringRef role) {
  GraphBuilder &graph = x.graph();
  Tensor parameter(graph, node.input(i));
  int64_t axis = node.attribute<int64_t>("axis").value_or(1);
  int64_t block = node.opset >= 21 ? readCount(graph, node, "block_size", 0) : 0;
  if (!parameter || parameter.count().is(1))
    return parameter ? parameter.reshape({}) : parameter;
  axis = node.normalizeAxis(axis, x.rank());
  if (block == 0)
    return alongAxis(parameter, x, axis, role);
  Exprs shape = concat(x.sizes(0, axis), ceilDiv(x.size(axis), block), x.sizes(axis + 1));
  return expectShape(parameter, shape, role)
      .repeat(axis, block)
      .slice(axis, graph.size(0), x.size(axis));
}

/// The cast saturates.
Tensor quantize(Tensor scaled, Tensor zeroPoint, Type type) {
  Tensor rounded = round(scaled).widened();
  return (zeroPoint ? rounded + zeroPoint.to(rounded.type()) : rounded).to(type);
}

Value convertQuantizeLinear(GraphBuilder &graph, NodeReader &node) {
  Tensor x(graph, node.input(0));
  // It is about 8-bit floats alone.
  node.ignore("saturate");
  Tensor scale = readParameter(node, x, 1, "y_scale");
  Tensor zeroPoint = readParameter(node, x, 2, "y_zero_point");
  Type byte = graph.builder.getIntegerType(8, /*isSigned=*/false);
  Type type = readType(graph, node, "output_dtype", zeroPoint ? zeroPoint.type() : byte);
  if (!type.isInteger() || (zeroPoint && zeroPoint.type() != type))
    return graph.fail("its result must be of integers, of the zero point's type, but is {0}", type);
  Type precision = readType(graph, node, "precision", scale.type());
  node.roundsAsWritten = node.attribute<int64_t>("precision").value_or(0) != 0;
  if (precision.isInteger())
    precision = graph.builder.getF64Type();
  return quantize(x.to(precision) / scale.to(precision), zeroPoint, type);
}

Value convertDequantizeLinear(GraphBuilder &graph, NodeReader &node) {
  Tensor x(graph, node.input(0));
  Tensor scale = readParameter(node, x, 1, "x_scale");
  Tensor zeroPoint = readParameter(node, x, 2, "x_zero_point");
  Type i32 = graph.builder.getI32Type(), f32 = graph.builder.getF32Type();
  if (zeroPoint)
    x = x.to(i32) - zeroPoint.to(i32);
  return (x.to(f32) * scale.to(f32)).to(readType(graph, node, "output_dtype", scale.type()));
}

Value convertDynamicQuantizeLinear(GraphBuilder &graph, NodeReader &node) {
  Tensor x(graph, node.input(0));
  Tensor lowest = minimum(x.min(x.axesFrom(0)), 0);
  Tensor range = maximum(x.max(x.axesFrom(0)), 0) - lowest;
  Tensor scale = where(range.equals(0), 1, range / 255);
  Type byte = graph.builder.getIntegerType(8, /*isSigned=*/false);
  Tensor zeroPoint = round(-lowest / scale).to(byte);
  return node.setOutputs({quantize(x / scale, zeroPoint, byte), scale, zeroPoint});
}

/// The difference of two bytes fits 16 bits.
Tensor subtractZeroPoint(Tensor x, Tensor zeroPoint) {
  GraphBuilder &graph = x.graph();
  if (x.type().getIntOrFloatBitWidth() != 8)
    return x.with(graph.fail("takes int8 or uint8, but is given {0}", x.type()));
  if (!zeroPoint)
    return x;
  auto known = graph.known.lookupNumbers(zeroPoint);
  if (known && llvm::all_of(*known, [](double number) { return number == 0; }))
    return x;
  Type i16 = graph.builder.getI16Type();
  return x.to(i16) - zeroPoint.to(i16).broadcast(x.shape());
}

/// A vector that belongs to the left matrix has one number for each row.
Tensor perRow(Tensor parameter) {
  if (parameter && parameter.count().is(1))
    return parameter.reshape({});
  return parameter.rank() == 1 ? parameter.extend(2) : parameter;
}

Tensor multiplyIntegers(Tensor a, Tensor aZero, Tensor b, Tensor bZero) {
  return matmul(subtractZeroPoint(a, perRow(aZero)), subtractZeroPoint(b, bZero),
                a.graph().builder.getI32Type());
}

Tensor convolveIntegers(NodeReader &node, Tensor x, Tensor xZero, Tensor w, Tensor wZero) {
  x = subtractZeroPoint(x, xZero ? xZero.reshape({}) : xZero);
  w = subtractZeroPoint(w, wZero ? alongAxis(wZero, w, 0, "w_zero_point") : wZero);
  return convolve(node, x, w, x.graph().builder.getI32Type());
}

Tensor requantize(Tensor sums, Tensor inputScale, Tensor scale, Tensor zeroPoint) {
  Tensor factor = inputScale / scale.widened();
  return quantize(sums.to(factor.type()) * factor.broadcast(sums.shape()),
                  zeroPoint.broadcast(sums.shape()), zeroPoint.type());
}

Value convertMatMulInteger(GraphBuilder &graph, NodeReader &node) {
  auto [a, b, aZero, bZero] = readInputs<4>(graph, node);
  return multiplyIntegers(a, aZero, b, bZero);
}

Value convertConvInteger(GraphBuilder &graph, NodeReader &node) {
  auto [x, w, xZero, wZero] = readInputs<4>(graph, node);
  return convolveIntegers(node, x, xZero, w, wZero);
}

Value convertQLinearMatMul(GraphBuilder &graph, NodeReader &node) {
  auto [a, aScale, aZero, b, bScale, bZero, scale, zeroPoint] = readInputs<8>(graph, node);
  return requantize(multiplyIntegers(a, aZero, b, bZero),
                    perRow(aScale).widened() * bScale.widened(), perRow(scale), perRow(zeroPoint));
}

Value convertQLinearConv(GraphBuilder &graph, NodeReader &node) {
  auto [x, xScale, xZero, w, wScale, wZero, scale, zeroPoint, bias] = readInputs<9>(graph, node);
  Tensor sums = addBias(convolveIntegers(node, x, xZero, w, wZero), bias);
  return requantize(sums, xScale.reshape({}) * alongAxis(wScale, sums, 1, "w_scale"),
                    scale.reshape({}), zeroPoint.reshape({}));
}

constexpr Operator kOperators[] = {
    {"ConvInteger", convertConvInteger},
    {"DequantizeLinear", convertDequantizeLinear},
    {"DynamicQuantizeLinear", convertDynamicQuantizeLinear},
    {"MatMulInteger", convertMatMulInteger},
    {"QLinearConv", convertQLinearConv},
    {"QLinearMatMul", convertQLinearMatMul},
    {"QuantizeLinear", convertQuantizeLinear},
};

} // namespace

ArrayRef<Operator> getQuantizationOperators() { return kOperators; }

} // namespace tir::onnx
