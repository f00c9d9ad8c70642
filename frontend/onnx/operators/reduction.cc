// Operators that combine the elements along some axes, among them the losses.

#include <optional>

#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

using Reduction = Tensor (*)(Tensor x, ArrayRef<int64_t> axes, bool keepDims);

template <typename Op>
Tensor reduce(Tensor x, ArrayRef<int64_t> axes, bool keepDims) {
  return axes.empty() ? x : x.apply<Op>(axes, keepDims);
}

/// Roots and logarithms of integers are taken in f64.
Tensor toReal(Tensor x) { return x.type().isInteger() ? x.to(x.graph().builder.getF64Type()) : x; }

Tensor normL1(Tensor x, ArrayRef<int64_t> axes, bool keepDims) {
  return abs(x).sum(axes, keepDims);
}

Tensor sumSquare(Tensor x, ArrayRef<int64_t> axes, bool keepDims) {
  return pow(x, 2).sum(axes, keepDims);
}

Tensor normL2(Tensor x, ArrayRef<int64_t> axes, bool keepDims) {
  return sqrt(sumSquare(toReal(x), axes, keepDims));
}

Tensor logSum(Tensor x, ArrayRef<int64_t> axes, bool keepDims) {
  return log(toReal(x).sum(axes, keepDims));
}

/// Subtracts the largest element first, unless that is infinite.
Tensor logSumExp(Tensor x, ArrayRef<int64_t> axes, bool keepDims) {
  x = toReal(x);
  Tensor largest = x.max(axes, /*keepDims=*/true);
  Tensor shift = where(abs(largest) < kInfinity, largest, 0);
  Tensor shifted = logSum(exp(x - shift), axes, keepDims);
  return shifted + shift.reshape(shifted.shape());
}

/// Whether the input holds axes that only running the graph will tell.
bool hasRunTimeAxes(GraphBuilder &graph, NodeReader &node) {
  return node.input(1) && node.rank(0) > 0 && node.listLength(1, "axes") > 0 &&
         !graph.known.lookupNumbers(node.input(1));
}

/// As a vector, counted from the first.
Tensor normalizeAxes(Tensor axes, int64_t rank) {
  axes = axes.merge(0).toIndex();
  Expr bound = axes.graph().size(rank);
  axes.graph().require(((axes >= -bound) & (axes < bound)).min(0),
                       "an axis is out of range for rank " + Twine(rank));
  return axes % bound;
}

/// Splits each dimension into one that stays and one that is reduced, of which one has the size 1.
Tensor reduceAtRunTime(Reduction reduction, Tensor x, Tensor axes, bool keepDims) {
  GraphBuilder &graph = x.graph();
  Expr rank = graph.size(x.rank());
  axes = normalizeAxes(axes, x.rank());
  Tensor isReduced = axes.iota(rank, 0, 2).equals(axes).max(1);
  graph.require(isReduced.toIndex().sum(0).equals(axes.size(0)), "names an axis twice");
  Tensor shape = x.with(graph.sizeVector(x.shape()));
  Exprs kept = graph.bindSizes(where(isReduced, 1, shape), "kept");
  Exprs reduced = graph.bindSizes(where(isReduced, shape, 1), "reduced");
  Exprs pairs;
  Ints seconds;
  for (int64_t i = 0; i < x.rank(); ++i) {
    pairs.append({kept[i], reduced[i]});
    seconds.push_back(2 * i + 1);
  }
  Tensor y = reduction(x.reshape(pairs), seconds, /*keepDims=*/false);
  if (keepDims)
    return y;
  Tensor remaining = isReduced.toIndex()
                         .apply<relax::ArgsortOp>(int64_t{0}, /*descending=*/false)
                         .slice(0, graph.size(0), rank - axes.size(0));
  return y.reshape(graph.bindSizes(shape.take(remaining, 0), "kept"));
}

template <Reduction reduction, int64_t axesInputSince = 18>
Value convertReduce(GraphBuilder &graph, NodeReader &node) {
  Tensor x(graph, node.input(0));
  bool keepDims = node.flag("keepdims", true);
  bool noneMeansAll = !node.flag("noop_with_empty_axes");
  if (hasRunTimeAxes(graph, node) && 2 * x.rank() <= kMaxRank)
    return reduceAtRunTime(reduction, x, x.with(node.input(1)), keepDims).to(x.type());
  Ints axes = node.normalizeAxes(node.axes(1, axesInputSince).value_or(Ints()), x.rank());
  if (axes.empty() && noneMeansAll)
    axes = x.axesFrom(0);
  llvm::sort(axes);
  return reduction(x, axes, keepDims).to(x.type());
}

template <Reduction reduction>
Value convertGlobalPool(GraphBuilder &graph, NodeReader &node) {
  checkLayout(graph, node, 0, "[batch, channels, ...]");
  Tensor x(graph, node.input(0));
  return reduction(x, x.axesFrom(2), /*keepDims=*/true);
}

Value convertGlobalLpPool(GraphBuilder &graph, NodeReader &node) {
  checkLayout(graph, node, 0, "[batch, channels, ...]");
  Tensor x(graph, node.input(0));
  double p = readCount(graph, node, "p");
  return pow(pow(abs(x), p).sum(x.axesFrom(2), /*keepDims=*/true), 1 / p);
}

template <typename Op>
Value convertArgExtremum(GraphBuilder &graph, NodeReader &node) {
  int64_t axis = node.axis(node.rank(0));
  return graph.create<Op>(node.input(0), axis, node.flag("keepdims", true),
                          node.flag("select_last_index"));
}

/// Reshapes to `[what is before the axis, the axis, what is after it]`.
Tensor isolateAxis(Tensor x, Tensor axis) {
  GraphBuilder &graph = x.graph();
  axis = normalizeAxes(axis.reshape({}), x.rank());
  Tensor part = (axis.iota(graph.size(x.rank())) - axis).apply<relax::SignOp>() + 1;
  Tensor factors =
      where(axis.iota(graph.size(3), 0, 2).equals(part), graph.sizeVector(x.shape()), 1);
  return x.reshape(graph.bindSizes(reduce<relax::ProductOp>(factors, 1, false), "part"));
}

template <typename Op, int identity>
Value convertCumulative(GraphBuilder &graph, NodeReader &node) {
  Tensor x(graph, node.input(0));
  int64_t axis = 1;
  if (hasRunTimeAxes(graph, node))
    x = isolateAxis(x, x.with(node.input(1)));
  else
    axis = readAxis(graph, node, 1, x.rank());
  if (graph.hasFailed())
    return {};
  bool reverse = node.flag("reverse");
  if (reverse)
    x = x.with(graph.flip(x, axis));
  if (node.flag("exclusive")) {
    Exprs before(x.rank() - axis, graph.size(0));
    Exprs after = before;
    before.front() = graph.size(1);
    x = x.pad(before, after, identity).slice(axis, graph.size(0), x.size(axis));
  }
  Tensor y = x.apply<Op>(axis);
  return graph.reshape(reverse ? graph.flip(y, axis) : y, node.shape(0));
}

Tensor negativeLogLikelihood(GraphBuilder &graph, NodeReader &node, Tensor logProbabilities) {
  auto [input, target, weights] = readInputs<3>(graph, node);
  StringRef reduction = readChoice(graph, node, "reduction", {"mean", "sum", "none"});
  target = expectShape(target, concat(input.size(0), input.sizes(2)), "target").toIndex();

  // What is ignored need not be a class, so it looks up class 0.
  std::optional<int64_t> ignoreIndex = node.attribute<int64_t>("ignore_index");
  Tensor ignored(graph, {});
  if (ignoreIndex)
    ignored = target.equals(graph.constant<int64_t>({}, graph.builder.getI64Type(), *ignoreIndex));
  auto unlessIgnored = [&](Tensor x) { return ignoreIndex ? where(ignored, 0, x) : x; };
  target = unlessIgnored(target);

  Tensor loss = -logProbabilities.apply<relax::TakeAlongOp>(target.unsqueeze(1), int64_t{1})
                     .reshape(target.shape());
  Tensor weight = weights ? expectShape(weights, input.size(1), "weight").widened().take(target, 0)
                          : loss.like(1).broadcast(target.shape());
  loss = unlessIgnored(weights ? loss * weight : loss);
  if (reduction != "none")
    loss = loss.sum(loss.axesFrom(0));
  if (reduction == "mean")
    loss = loss / unlessIgnored(weight).sum(weight.axesFrom(0));
  return loss.to(input.type());
}

Value convertNegativeLogLikelihoodLoss(GraphBuilder &graph, NodeReader &node) {
  checkLayout(graph, node, 0, "[batch, classes, ...]");
  return negativeLogLikelihood(graph, node, Tensor(graph, node.input(0)).widened());
}

Value convertSoftmaxCrossEntropyLoss(GraphBuilder &graph, NodeReader &node) {
  checkLayout(graph, node, 0, "[batch, classes, ...]");
  Tensor logProbabilities = logSoftmax(Tensor(graph, node.input(0)).widened(), 1);
  node.setOutput(1, logProbabilities.to(node.elementType(0)));
  return negativeLogLikelihood(graph, node, logProbabilities);
}

constexpr Operator kOperators[] = {
    {"ArgMax", convertArgExtremum<relax::ArgmaxOp>},
    {"ArgMin", convertArgExtremum<relax::ArgminOp>},
    {"CumProd", convertCumulative<relax::CumprodOp, 1>},
    {"CumSum", convertCumulative<relax::CumsumOp, 0>},
    {"GlobalAveragePool", convertGlobalPool<reduce<relax::MeanOp>>},
    {"GlobalLpPool", convertGlobalLpPool},
    {"GlobalMaxPool", convertGlobalPool<reduce<relax::MaxOp>>},
    {"NegativeLogLikelihoodLoss", convertNegativeLogLikelihoodLoss},
    {"ReduceL1", convertReduce<normL1>},
    {"ReduceL2", convertReduce<normL2>},
    {"ReduceLogSum", convertReduce<logSum>},
    {"ReduceLogSumExp", convertReduce<logSumExp>},
    {"ReduceMax", convertReduce<reduce<relax::MaxOp>>},
    {"ReduceMean", convertReduce<reduce<relax::MeanOp>>},
    {"ReduceMin", convertReduce<reduce<relax::MinOp>>},
    {"ReduceProd", convertReduce<reduce<relax::ProductOp>>},
    {"ReduceSum", convertReduce<reduce<relax::SumOp>, 13>},
    {"ReduceSumSquare", convertReduce<sumSquare>},
    {"SoftmaxCrossEntropyLoss", convertSoftmaxCrossEntropyLoss},
};

} // namespace

ArrayRef<Operator> getReductionOperators() { return kOperators; }

} // namespace tir::onnx
