// Operators that slide a window over the dimensions after the batch and the channels.

#include <cstdint>

#include "frontend/onnx/operators/operators.h"
#include "ir/symbolic/analyzer.h"

using namespace mlir;

namespace tir::onnx {
namespace {

struct Window {
  Ints strides;
  Ints dilations;
  Ints pads;
  /// For each dimension of the input, if `auto_pad` needs padding that depends on symbols. It takes
  /// an operator of its own, and `pads` is 0.
  Exprs before;
  Exprs after;
  /// Whether `auto_pad` has fixed the result's size, so that `ceil_mode` has no say.
  bool isSame = false;

  bool hasSymbolicPads() const { return !before.empty(); }

  Value pad(GraphBuilder &graph, Value tensor, TypedAttr value) const {
    return hasSymbolicPads() ? graph.create<relax::PadOp>(tensor, before, after, value) : tensor;
  }
};

/// Has `count` values from `lowest` on, whatever the node says.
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

/// Pads so that each size of the result is the input's divided by the stride, rounded up.
void padToSame(GraphBuilder &graph, Window &window, ArrayRef<Expr> inputSizes,
               ArrayRef<Expr> kernel, bool isUpper) {
  Exprs before(2, graph.size(0));
  Exprs after = before;
  bool isConstant = true;
  for (auto [i, size] : llvm::enumerate(inputSizes)) {
    int64_t stride = window.strides[i];
    Expr covered = (ceilDiv(size, stride) - 1) * stride + (kernel[i] - 1) * window.dilations[i] + 1;
    Expr total = Analyzer().simplify(max(covered - size, 0));
    before.push_back(isUpper ? floorDiv(total, 2) : ceilDiv(total, 2));
    // This cuts off what no window reaches, which keeps the result's size a simple expression.
    after.push_back(covered - size - before.back());
    isConstant &= total.getConstant().has_value();
    window.pads[i] = before.back().getConstant().value_or(0);
    window.pads[inputSizes.size() + i] = (total - before.back()).getConstant().value_or(0);
  }
  window.isSame = true;
  if (!isConstant) {
    llvm::fill(window.pads, 0);
    window.before = before;
    window.after = after;
  }
}

Window readWindow(GraphBuilder &graph, NodeReader &node, ArrayRef<Expr> kernel, bool hasDilations) {
  size_t count = kernel.size();
  Window window;
  window.strides = readList(graph, node, "strides", count, 1);
  window.dilations = hasDilations ? readList(graph, node, "dilations", count, 1) : Ints(count, 1);
  window.pads = readList(graph, node, "pads", 2 * count, 0);

  StringRef mode = node.attribute<StringRef>("auto_pad").value_or("");
  if (mode.empty() || mode == "NOTSET")
    return window;
  if (window.pads != Ints(2 * count, 0))
    graph.fail("has both 'pads' and 'auto_pad'; remove one");
  else if (mode == "SAME_UPPER" || mode == "SAME_LOWER")
    padToSame(graph, window, node.shape(0).drop_front(2), kernel, mode == "SAME_UPPER");
  else if (mode != "VALID")
    graph.fail("'auto_pad' must be NOTSET, SAME_UPPER, SAME_LOWER or VALID, but is {0}",
               quote(mode));
  return window;
}

bool checkInput(GraphBuilder &graph, NodeReader &node) {
  if (node.rank(0) < 3)
    graph.fail(
        "the input must have a batch, channels and a spatial dimension, but has the shape {0}",
        str(node.shape(0)));
  return !graph.hasFailed();
}

Value addBias(GraphBuilder &graph, NodeReader &node, Value result) {
  Expr channels = node.shape(1)[0];
  if (node.rank(2) != 1 || Analyzer().areEqual(node.shape(2)[0], channels) == false)
    return graph.fail("the bias must have the shape {0}, but has {1}", str(channels),
                      str(node.shape(2)));
  Exprs shape(node.rank(0) - 1, graph.size(1));
  shape[0] = channels;
  return graph.create<relax::AddOp>(result, graph.reshape(node.input(2), shape));
}

Value convertConv(GraphBuilder &graph, NodeReader &node) {
  if (!checkInput(graph, node))
    return {};
  if (node.rank(1) != node.rank(0))
    return graph.fail("the input {0} and the weight {1} must have the same rank",
                      str(node.shape(0)), str(node.shape(1)));
  ArrayRef<Expr> kernel = node.shape(1).drop_front(2);
  if (auto declared = node.attribute<ArrayRef<int64_t>>("kernel_shape")) {
    auto mayBe = [](Expr size, int64_t value) {
      return size.getConstant().value_or(value) == value;
    };
    if (!llvm::equal(kernel, *declared, mayBe))
      return graph.fail("'kernel_shape' is {0}, but the weight has the shape {1}",
                        str(graph.sizes(*declared)), str(node.shape(1)));
  }
  Window window = readWindow(graph, node, kernel, /*hasDilations=*/true);
  Value input = window.pad(graph, node.input(0), graph.builder.getZeroAttr(node.elementType(0)));
  Value result =
      graph.create<relax::ConvOp>(input, node.input(1), window.strides, window.pads,
                                  window.dilations, node.attribute<int64_t>("group").value_or(1));
  return node.input(2) ? addBias(graph, node, result) : result;
}

struct Pool : Window {
  Ints kernel;
  bool ceilMode;

  template <typename Op, typename... Args>
  Value apply(GraphBuilder &graph, Value input, TypedAttr padding, Args... args) const {
    return graph.create<Op>(pad(graph, input, padding), kernel, strides, pads, dilations, ceilMode,
                            args...);
  }
};

Pool readPool(GraphBuilder &graph, NodeReader &node, int64_t dilationsSince) {
  if (!node.attribute<ArrayRef<int64_t>>("kernel_shape"))
    graph.fail("lacks the attribute 'kernel_shape'");
  Ints kernel = readList(graph, node, "kernel_shape", node.rank(0) - 2, 1);
  Window window = readWindow(graph, node, graph.sizes(kernel), node.opset >= dilationsSince);
  bool ceilMode = node.opset >= 10 && node.flag("ceil_mode") && !window.isSame;
  return {window, kernel, ceilMode};
}

TypedAttr getLowest(Type type) {
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat::getInf(real.getFloatSemantics(), /*Negative=*/true));
  return IntegerAttr::get(type, APInt::getSignedMinValue(type.getIntOrFloatBitWidth()));
}

Value convertMaxPool(GraphBuilder &graph, NodeReader &node) {
  if (!checkInput(graph, node))
    return {};
  // It orders the second output alone.
  if (node.opset >= 8)
    node.ignore("storage_order");
  return readPool(graph, node, /*dilationsSince=*/10)
      .apply<relax::MaxPoolOp>(graph, node.input(0), getLowest(node.elementType(0)));
}

Value convertAveragePool(GraphBuilder &graph, NodeReader &node) {
  if (!checkInput(graph, node))
    return {};
  Pool pool = readPool(graph, node, /*dilationsSince=*/19);
  bool countPadding = node.flag("count_include_pad");
  TypedAttr zero = graph.builder.getZeroAttr(node.elementType(0));
  Value mean = pool.apply<relax::AvgPoolOp>(graph, node.input(0), zero, countPadding);
  if (countPadding || !pool.hasSymbolicPads())
    return mean;

  // The separate padding was counted, so divide by the share of each window that is input.
  Exprs plane(node.shape(0));
  plane[0] = plane[1] = graph.size(1);
  Value ones = graph.broadcast(graph.scalar(1, node.elementType(0)), plane);
  return graph.create<relax::DivideOp>(mean,
                                       pool.apply<relax::AvgPoolOp>(graph, ones, zero, false));
}

constexpr Operator kOperators[] = {
    {"AveragePool", convertAveragePool},
    {"Conv", convertConv, 2, 3},
    {"MaxPool", convertMaxPool},
};

} // namespace

ArrayRef<Operator> getWindowOperators() { return kOperators; }

} // namespace tir::onnx
