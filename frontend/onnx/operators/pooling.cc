// Pooling over windows, and its inverse.

#include "frontend/onnx/operators/operators.h"
#include "frontend/onnx/operators/window.h"

using namespace mlir;

namespace tir::onnx {
namespace {

Ints readKernelShape(GraphBuilder &graph, NodeReader &node) {
  if (!checkLayout(graph, node, 0, "[batch, channels, length, ...]"))
    return {};
  if (!node.attribute<ArrayRef<int64_t>>("kernel_shape"))
    graph.fail("lacks the attribute 'kernel_shape'");
  return readList(graph, node, "kernel_shape", node.rank(0) - 2, 1);
}

class Pool {
public:
  Pool(NodeReader &node, Tensor input)
      : kernel(readKernelShape(input.graph(), node)),
        window(Window::read(node, input, input.graph().sizes(kernel))),
        ceilMode(node.flag("ceil_mode") && !window.isSame) {}

  Tensor max(Tensor x) const { return apply<relax::MaxPoolOp>(x, -kInfinity); }

  Tensor mean(Tensor x, bool countPadding) const {
    Tensor mean = apply<relax::AvgPoolOp>(x, 0, countPadding);
    if (countPadding || window.hasConstantPads())
      return mean;
    // The separate padding was counted, so divide by the share of each window that is input.
    Tensor ones = x.like(1).broadcast(concat(x.graph().sizes({1, 1}), x.sizes(2)));
    return mean / apply<relax::AvgPoolOp>(ones, 0, false);
  }

  /// `[leading..., positions..., window...]`, with `padding` wherever a window leaves the input.
  Tensor unfold(Tensor x, ArrayRef<Expr> positions, double padding) const {
    if (x.graph().hasFailed())
      return x;
    Exprs after;
    for (auto [i, size] : llvm::enumerate(x.shape().take_back(window.rank())))
      after.push_back((positions[i] - 1) * window.strides[i] + window.span(i) - size -
                      window.before[i]);
    return x.pad(window.before, after, padding)
        .apply<relax::WindowsOp>(window.kernel, window.strides, window.dilations);
  }

private:
  template <typename Op, typename... Args>
  Tensor apply(Tensor x, double padding, Args... args) const {
    return window.padSeparately(x, padding)
        .apply<Op>(kernel, window.strides, window.getPadsAttribute(), window.dilations, ceilMode,
                   args...);
  }

  Ints kernel;
  Window window;
  bool ceilMode;
};

/// Where in the flattened input each maximum first stands.
Tensor findMaxima(const Pool &pool, Tensor x, Tensor maxima, bool isColumnMajor) {
  Exprs spatial = x.sizes(2), positions = maxima.sizes(2);
  Expr plane = x.count(2);
  Tensor counter = x.with(x.graph().iota(plane));
  Tensor values = pool.unfold(x, positions, -kInfinity);
  Tensor places = pool.unfold(counter.reshape(spatial), positions, kInfinity);
  Tensor isMaximum = values.equals(maxima.extend(values.rank()));
  if (isa<FloatType>(x.type()))
    isMaximum = isMaximum | values.apply<relax::IsNanOp>();
  Tensor place = where(isMaximum, places, plane).min(values.axesFrom(x.rank()));
  // A window may hold nothing but padding.
  place = minimum(place, plane - 1);
  if (isColumnMajor) {
    Tensor order = counter.reshape(Exprs(llvm::reverse(spatial)));
    Ints axes = order.axesFrom(0);
    place = order.transpose(Ints(llvm::reverse(axes))).merge(0).take(place, 0);
  }
  return place + counter.iota(x.count(0, 2)).reshape(x.sizes(0, 2)).extend(x.rank()) * plane;
}

Value convertMaxPool(GraphBuilder &graph, NodeReader &node) {
  Tensor x(graph, node.input(0));
  Pool pool(node, x);
  bool isColumnMajor = node.flag("storage_order");
  Tensor maxima = pool.max(x);
  if (node.wantsOutput(1))
    node.setOutput(1, findMaxima(pool, x, maxima, isColumnMajor));
  return maxima;
}

Value convertAveragePool(GraphBuilder &graph, NodeReader &node) {
  Tensor x(graph, node.input(0));
  return Pool(node, x).mean(x, node.flag("count_include_pad"));
}

Value convertLpPool(GraphBuilder &graph, NodeReader &node) {
  Tensor x(graph, node.input(0));
  Pool pool(node, x);
  double p = readCount(graph, node, "p");
  Tensor powers = pool.unfold(pow(abs(x), p), pool.max(x).sizes(2), 0);
  return pow(powers.sum(powers.axesFrom(x.rank())), 1 / p);
}

Value convertMaxUnpool(GraphBuilder &graph, NodeReader &node) {
  auto [x, indices, outputShape] = readInputs<3>(graph, node);
  Window window = Window::read(graph, node, graph.sizes(readKernelShape(graph, node)));
  Exprs shape = x.sizes(0, 2);
  for (auto [i, stride] : llvm::enumerate(window.strides))
    shape.push_back((x.size(i + 2) - 1) * stride + window.span(i) - window.before[i] -
                    window.after[i]);
  if (outputShape) {
    // ONNX's test data counts the indices in the smaller shape, and ONNX Runtime in the given one.
    requireEqual(graph, node.sizesInput(2, "output_shape"), shape,
                 say("its 'output_shape' is not {0}, and runtimes disagree on what the indices "
                     "then mean; write a ScatterElements instead",
                     shape));
  }
  Tensor zeros = x.like(0).broadcast(product(graph.builder.getContext(), shape));
  return x
      .apply<relax::ScatterOp>(zeros, Values{expectShape(indices, x.shape(), "I")}, CombinerAttr())
      .reshape(shape);
}

constexpr Operator kOperators[] = {
    {"AveragePool", convertAveragePool},
    {"LpPool", convertLpPool},
    {"MaxPool", convertMaxPool},
    {"MaxUnpool", convertMaxUnpool},
};

} // namespace

ArrayRef<Operator> getPoolingOperators() { return kOperators; }

} // namespace tir::onnx
