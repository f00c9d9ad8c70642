// Operators that rescale a tensor and keep its shape.

#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

struct Moments {
  Tensor mean;
  Tensor variance;
};

/// In two passes, since `E[x²] − E[x]²` cancels. Both keep the rank.
Moments getMoments(Tensor x, ArrayRef<int64_t> axes) {
  Tensor mean = x.mean(axes, /*keepDims=*/true);
  return {mean, pow(x - mean, 2).mean(axes, /*keepDims=*/true)};
}

/// The dimensions before `axis` are the rows, and the others the columns.
Tensor toMatrix(Tensor x, int64_t axis) { return x.reshape({x.count(0, axis), x.count(axis)}); }

Value convertBatchNormalization(GraphBuilder &graph, NodeReader &node) {
  if (node.opset < 14 &&
      llvm::any_of(
          llvm::drop_begin(node.node.outputs), [](StringRef output) { return !output.empty(); }))
    return graph.fail("training mode is not supported before opset 14; export the model for "
                      "inference, or with a later opset");
  if (!checkLayout(graph, node, 0, "[batch, ...]"))
    return {};
  node.ignore("is_test");
  double momentum = node.required<float>("momentum");
  double epsilon = node.required<float>("epsilon");
  auto [x, scale, bias, mean, variance] = readInputs<5>(graph, node);

  // Then each element of an example is a channel of its own.
  bool isPerElement = !node.flag("spatial", true) || x.rank() == 1;
  if (isPerElement)
    x = toMatrix(x, 1);
  if (x.type() != scale.type() || x.type() != mean.type())
    x = x.widened();
  for (Tensor *parameter : {&scale, &bias, &mean, &variance})
    *parameter = (isPerElement ? parameter->merge(0) : *parameter).to(x.type());

  if (node.flag("training_mode")) {
    Ints axes = x.axesFrom(2);
    axes.insert(axes.begin(), 0);
    Moments batch = getMoments(x.widened(), axes);
    auto update = [&](Tensor &statistic, Tensor current, size_t output, StringRef role) {
      current = current.merge(0);
      Tensor running = expectShape(statistic, x.size(1), role).widened();
      node.setOutput(output,
                     (running * momentum + current * (1 - momentum)).to(node.elementType(3)));
      statistic = current.to(x.type());
    };
    update(mean, batch.mean, 1, "input_mean");
    update(variance, batch.variance, 2, "input_var");
  } else if (node.wantsOutput(1) || node.wantsOutput(2)) {
    return graph.fail("has the running statistics as outputs, but 'training_mode' is 0");
  }
  Tensor y = x.apply<relax::BatchNormOp>(scale, bias, mean, variance, epsilon);
  return y.to(node.elementType(0)).reshape(node.shape(0));
}

Tensor layerNorm(NodeReader &node, Tensor x, ArrayRef<Value> affine, int64_t axis) {
  return x.apply<relax::LayerNormOp>(ValueRange(affine), axis,
                                     double{node.required<float>("epsilon")});
}

Value convertLayerNormalization(GraphBuilder &graph, NodeReader &node) {
  auto [x, scale, bias] = readInputs<3>(graph, node);
  int64_t axis = node.axis(x.rank());
  // Statistics are never computed in less than f32, so this only decides how they are given.
  Type stashType = readType(graph, node, "stash_type", graph.builder.getF32Type());
  if (node.wantsOutput(1) || node.wantsOutput(2)) {
    auto [mean, variance] = getMoments(x.widened(), x.axesFrom(axis));
    node.setOutput(1, mean.to(stashType));
    node.setOutput(2, (1 / sqrt(variance + node.required<float>("epsilon"))).to(stashType));
  }
  return layerNorm(node, x, bias ? Values{scale, bias} : Values{scale}, axis);
}

Value convertInstanceNormalization(GraphBuilder &graph, NodeReader &node) {
  checkLayout(graph, node, 0, "[batch, channels, length, ...]");
  auto [x, scale, bias] = readInputs<3>(graph, node);
  scale = expectShape(scale, x.size(1), "scale").extend(x.rank() - 1);
  bias = expectShape(bias, x.size(1), "B").extend(x.rank() - 1);
  return layerNorm(node, x, {scale, bias}, 2);
}

Value convertGroupNormalization(GraphBuilder &graph, NodeReader &node) {
  checkLayout(graph, node, 0, "[batch, channels, ...]");
  auto [x, scale, bias] = readInputs<3>(graph, node);
  node.ignore("stash_type");
  Expr groups = graph.size(readCount(graph, node, "num_groups"));
  // Before opset 21 there was one scale and one bias for each group.
  Expr count = node.opset < 21 ? groups : x.size(1);
  scale = expectShape(scale, count, "scale").split(0, groups).extend(x.rank());
  bias = expectShape(bias, count, "bias").split(0, groups).extend(x.rank());
  return layerNorm(node, x.split(1, groups), {scale, bias}, 2).reshape(x.shape());
}

Value convertRMSNormalization(GraphBuilder &graph, NodeReader &node) {
  auto [input, scale] = readInputs<2>(graph, node);
  int64_t axis = node.axis(input.rank());
  bool isDouble = readType(graph, node, "stash_type", input.type()).isF64();
  Tensor x = isDouble ? input.to(graph.builder.getF64Type()) : input.widened();
  Tensor meanSquare = (x * x).mean(x.axesFrom(axis), /*keepDims=*/true);
  Tensor y = x * (1 / sqrt(meanSquare + node.required<float>("epsilon")));
  return (y * scale.to(x.type()).broadcast(x.shape())).to(scale.type());
}

Value convertMeanVarianceNormalization(GraphBuilder &graph, NodeReader &node) {
  Tensor x(graph, node.input(0));
  Ints axes = node.normalizeAxes(node.required<ArrayRef<int64_t>>("axes"), x.rank());
  auto [mean, variance] = getMoments(x, axes.empty() ? x.axesFrom(0) : axes);
  return (x - mean) / (sqrt(variance) + 1e-9);
}

Value convertLpNormalization(GraphBuilder &graph, NodeReader &node) {
  Tensor x(graph, node.input(0));
  int64_t axis = node.axis(x.rank());
  double p = readCount(graph, node, "p");
  Tensor norm = pow(pow(abs(x), p).sum(axis, /*keepDims=*/true), 1 / p);
  return where(norm.equals(0), 0, x / norm);
}

/// The mean over neighbouring channels is a pooling, once the channels are a spatial dimension.
Value convertLRN(GraphBuilder &graph, NodeReader &node) {
  checkLayout(graph, node, 0, "[batch, channels, ...]");
  Tensor x(graph, node.input(0));
  int64_t size = readCount(graph, node, "size");
  Ints ones = {1, 1};
  Tensor squares = (x * x).reshape({x.size(0), graph.size(1), x.size(1), x.count(2)});
  Tensor mean = squares.apply<relax::AvgPoolOp>(Ints{size, 1}, ones,
                                                Ints{(size - 1) / 2, 0, size / 2, 0}, ones,
                                                /*ceilMode=*/false, /*countIncludePad=*/true);
  Tensor base = mean.reshape(x.shape()) * node.required<float>("alpha");
  return x / pow(base + node.required<float>("bias"), node.required<float>("beta"));
}

Tensor softmax(Tensor x, int64_t axis) { return x.apply<relax::SoftmaxOp>(axis); }

Tensor hardmax(Tensor x, int64_t axis) {
  Tensor first = x.apply<relax::ArgmaxOp>(axis, /*keepDims=*/true, /*last=*/false);
  return first.iota(x.size(axis), axis, x.rank()).equals(first).to(x.type());
}

/// Before opset 13 these work on all dimensions from the axis on, taken as one.
template <Tensor (*normalize)(Tensor, int64_t)>
Value convertSoftmax(GraphBuilder &graph, NodeReader &node) {
  Tensor x(graph, node.input(0));
  int64_t axis = node.axis(x.rank());
  if (node.opset >= 13 || axis == x.rank() - 1)
    return normalize(x, axis);
  return normalize(toMatrix(x, axis), 1).reshape(x.shape());
}

constexpr Operator kOperators[] = {
    {"BatchNormalization", convertBatchNormalization},
    {"GroupNormalization", convertGroupNormalization},
    {"Hardmax", convertSoftmax<hardmax>},
    {"InstanceNormalization", convertInstanceNormalization},
    {"LRN", convertLRN},
    {"LayerNormalization", convertLayerNormalization},
    {"LogSoftmax", convertSoftmax<relax::logSoftmax>},
    {"LpNormalization", convertLpNormalization},
    {"MeanVarianceNormalization", convertMeanVarianceNormalization},
    {"RMSNormalization", convertRMSNormalization},
    {"Softmax", convertSoftmax<softmax>},
};

} // namespace

ArrayRef<Operator> getNormalizationOperators() { return kOperators; }

} // namespace tir::onnx
