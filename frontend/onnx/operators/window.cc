// Windows, and the convolutions.

#include "frontend/onnx/operators/window.h"

#include <cstdint>
#include <optional>

#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {

Ints readList(GraphBuilder &graph, NodeReader &node, StringRef name, size_t count, int64_t lowest) {
  std::optional<ArrayRef<int64_t>> values = node.attribute<ArrayRef<int64_t>>(name);
  auto isInRange = [&](int64_t value) { return lowest <= value && value <= INT32_MAX; };
  if (values && values->size() != count)
    graph.fail("'{0}' needs {1} values for an input of shape {2}, but is {3}", name, count,
               str(node.shape(0)), str(graph.sizes(*values)));
  else if (values && !llvm::all_of(*values, isInRange))
    graph.fail("the values of '{0}' must be from {1} to {2}, but are {3}", name, lowest, INT32_MAX,
               str(graph.sizes(*values)));
  return values && !graph.hasFailed() ? Ints(*values) : Ints(count, lowest);
}

Window Window::read(GraphBuilder &graph, NodeReader &node, ArrayRef<Expr> kernel) {
  size_t count = kernel.size();
  Exprs pads = graph.sizes(readList(graph, node, "pads", 2 * count, 0));
  return {Exprs(kernel), readList(graph, node, "strides", count, 1),
          readList(graph, node, "dilations", count, 1), Exprs(ArrayRef(pads).take_front(count)),
          Exprs(ArrayRef(pads).take_back(count))};
}

static StringRef readAutoPad(GraphBuilder &graph, NodeReader &node, const Window &window) {
  if (node.attribute<StringRef>("auto_pad") == "")
    return "NOTSET";
  StringRef mode =
      readChoice(graph, node, "auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
  if (mode != "NOTSET" && window.getPadsAttribute() != Ints(2 * window.rank(), 0))
    graph.fail("has both 'pads' and 'auto_pad'; remove one");
  return mode;
}

Window Window::read(NodeReader &node, Tensor input, ArrayRef<Expr> kernel) {
  Window window = read(input.graph(), node, kernel);
  StringRef mode = readAutoPad(input.graph(), node, window);
  window.isSame = mode.starts_with("SAME");
  if (!window.isSame)
    return window;

  // Each size of the result is the input's divided by the stride, rounded up.
  Exprs exactAfter;
  for (auto [i, stride] : llvm::enumerate(window.strides)) {
    Expr size = input.size(i + 2);
    Expr missing = (ceilDiv(size, stride) - 1) * stride + window.span(i) - size;
    Expr total = Analyzer().simplify(max(missing, 0));
    window.before[i] = mode == "SAME_UPPER" ? floorDiv(total, 2) : ceilDiv(total, 2);
    window.after[i] = total - window.before[i];
    exactAfter.push_back(missing - window.before[i]);
  }
  // This cuts off what no window reaches, which keeps the result's size a simple expression.
  if (!window.hasConstantPads())
    window.after = exactAfter;
  return window;
}

bool Window::hasConstantPads() const {
  return llvm::all_of(concat(before, after), [](Expr pad) { return pad.getConstant() >= 0; });
}

Ints Window::getPadsAttribute() const {
  if (!hasConstantPads())
    return Ints(2 * rank(), 0);
  return llvm::map_to_vector(concat(before, after), [](Expr pad) { return *pad.getConstant(); });
}

Tensor Window::padSeparately(Tensor input, double value) const {
  return hasConstantPads() ? input : input.pad(before, after, value);
}

Exprs readKernel(NodeReader &node, Tensor input, Tensor weight) {
  GraphBuilder &graph = input.graph();
  if (checkLayout(graph, node, 0, "[batch, channels, length, ...]") &&
      weight.rank() != input.rank())
    graph.fail("the input {0} and the weight {1} must have the same rank", str(input.shape()),
               str(weight.shape()));
  Exprs kernel = weight.sizes(2);
  auto declared = node.attribute<ArrayRef<int64_t>>("kernel_shape");
  auto mayBe = [](Expr size, int64_t value) { return size.getConstant().value_or(value) == value; };
  if (declared && !llvm::equal(kernel, *declared, mayBe))
    graph.fail("'kernel_shape' is {0}, but the weight has the shape {1}",
               str(graph.sizes(*declared)), str(weight.shape()));
  return kernel;
}

Tensor convolve(NodeReader &node, Tensor input, Tensor weight, Type widerType) {
  Window window = Window::read(node, input, readKernel(node, input, weight));
  return window.padSeparately(input, 0).apply<relax::ConvOp>(
      weight, window.strides, window.getPadsAttribute(), window.dilations,
      node.required<int64_t>("group"), widerType);
}

Tensor addBias(Tensor x, Tensor bias) {
  return bias ? x + expectShape(bias, x.size(1), "B").extend(x.rank() - 1) : x;
}

namespace {

Value convertConv(GraphBuilder &graph, NodeReader &node) {
  auto [x, weight, bias] = readInputs<3>(graph, node);
  return addBias(convolve(node, x, weight), bias);
}

/// Removes the window's padding.
Tensor crop(Tensor x, const Window &window) {
  auto negate = [](Expr pad) { return -pad; };
  return x.pad(llvm::map_to_vector(window.before, negate),
               llvm::map_to_vector(window.after, negate));
}

/// The spatial sizes that `output_shape` or `auto_pad` demand, if any.
Exprs readOutputSizes(NodeReader &node, Tensor x, const Window &window, bool isSame) {
  Exprs sizes;
  if (auto given = node.attribute<ArrayRef<int64_t>>("output_shape")) {
    // Some exporters write the batch and the channels too.
    size_t count = given->size() == window.rank() + 2 ? given->size() : window.rank();
    Ints all = readList(x.graph(), node, "output_shape", count, 0);
    sizes = x.graph().sizes(ArrayRef(all).take_back(window.rank()));
  } else if (isSame) {
    for (auto [i, stride] : llvm::enumerate(window.strides))
      sizes.push_back(x.size(i + 2) * stride);
  }
  return sizes;
}

Value convertConvTranspose(GraphBuilder &graph, NodeReader &node) {
  auto [x, weight, bias] = readInputs<3>(graph, node);
  Window window = Window::read(graph, node, readKernel(node, x, weight));
  Ints outputPadding = readList(graph, node, "output_padding", window.rank(), 0);
  StringRef mode = readAutoPad(graph, node, window);
  Exprs sizes = readOutputSizes(node, x, window, mode.starts_with("SAME"));
  // Here padding is what is removed. A size that is too large gets its zeros at the end.
  for (auto [i, size] : llvm::enumerate(sizes)) {
    Expr excess =
        (x.size(i + 2) - 1) * window.strides[i] + window.span(i) + outputPadding[i] - size;
    Expr total = max(excess, 0);
    window.before[i] = mode == "SAME_UPPER" ? floorDiv(total, 2) : ceilDiv(total, 2);
    window.after[i] = excess - window.before[i];
  }
  Tensor y = x.apply<relax::ConvTransposeOp>(weight, window.strides, window.getPadsAttribute(),
                                             window.dilations, node.required<int64_t>("group"),
                                             outputPadding);
  return addBias(window.hasConstantPads() ? y : crop(y, window), bias);
}

Value convertCausalConvWithState(GraphBuilder &graph, NodeReader &node) {
  if (!checkLayout(graph, node, 0, "[batch, channels, length]") ||
      !checkLayout(graph, node, 1, "[channels, 1, window]"))
    return {};
  auto [x, weight, bias, state] = readInputs<4>(graph, node);
  std::optional<int64_t> channels = weight.size(0).getConstant();
  if (!channels)
    return graph.fail("needs a fixed number of channels, but the weight has the shape {0}",
                      str(weight.shape()));
  Expr past = weight.size(2) - 1;
  Tensor history = state
                       ? expectShape(state, {x.size(0), x.size(1), past}, "past_state").append(x, 2)
                       : x.pad(past, graph.size(0));
  node.setOutput(1, history.slice(2, x.size(2), past));
  Tensor y = history.apply<relax::ConvOp>(weight, Ints{1}, Ints{0, 0}, Ints{1}, *channels, Type());
  y = addBias(y, bias);
  if (readChoice(graph, node, "activation", {"none", "silu", "swish"}) != "none")
    y = y * sigmoid(y);
  return y;
}

/// Adds each element where the window that it belongs to came from.
Value convertCol2Im(GraphBuilder &graph, NodeReader &node) {
  checkLayout(graph, node, 0, "[batch, channels * block, positions]");
  Tensor x(graph, node.input(0));
  Exprs image = node.sizesInput(1, "image_shape");
  Window window = Window::read(graph, node, node.sizesInput(2, "block_shape"));
  if (image.size() != window.rank())
    return graph.fail("'image_shape' is {0} and 'block_shape' {1}, but they must be equally long",
                      str(image), str(window.kernel));
  Exprs padded = image;
  for (auto [size, before, after] : llvm::zip(padded, window.before, window.after))
    size = before + size + after;
  Expr pixels = product(graph.builder.getContext(), padded);
  Tensor places = x.with(graph.iota(pixels))
                      .reshape(padded)
                      .apply<relax::WindowsOp>(window.kernel, window.strides, window.dilations);
  Expr positions = places.count(0, window.rank()), block = places.count(window.rank());
  Expr batch = x.size(0), channels = floorDiv(x.size(1), block);
  Tensor updates = expectShape(x, {batch, channels * block, positions}, "input")
                       .reshape({batch, channels, block, positions})
                       .transpose({3, 2, 0, 1});
  Tensor sums = updates.apply<relax::ScatterOp>(
      x.like(0).broadcast({pixels, batch, channels}), Values{places.reshape({positions, block})},
      CombinerAttr::get(graph.builder.getContext(), Combiner::Add));
  return crop(sums.moveAxis(0, 2).reshape(concat({batch, channels}, padded)), window);
}

constexpr Operator kOperators[] = {
    {"CausalConvWithState", convertCausalConvWithState},
    {"Col2Im", convertCol2Im},
    {"Conv", convertConv},
    {"ConvTranspose", convertConvTranspose},
};

} // namespace

ArrayRef<Operator> getWindowOperators() { return kOperators; }

} // namespace tir::onnx
