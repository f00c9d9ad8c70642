// Operators that cut boxes out of tensors.

#include "frontend/onnx/operators/slicing.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include "frontend/onnx/operators/operators.h"
#include "ir/symbolic/analyzer.h"

using namespace mlir;

namespace tir::onnx {

Values split(GraphBuilder &graph, Value tensor, int64_t axis, ArrayRef<Expr> sizes) {
  if (graph.hasFailed())
    return {};
  Expr whole = relax::getShapeOf(tensor)[axis];
  Expr total = graph.size(0);
  for (Expr size : sizes)
    total = total + size;
  requireEqual(graph, total, whole, say("cannot split a size of {0} into {1}", whole, sizes));
  Values parts;
  Expr begin = graph.size(0);
  for (Expr size : sizes) {
    parts.push_back(graph.slice(tensor, axis, begin, size));
    begin = begin + size;
  }
  return parts;
}

Expr fromStart(Expr index, Expr size, const Analyzer &analyzer) {
  if (analyzer.proveNonNegative(index))
    return index;
  if (analyzer.proveLess(index, index.withValue(0)))
    return index + size;
  return index + size * min(max(-index, 0), 1);
}

Value spreadOverAxes(GraphBuilder &graph, Value values, Value axes, int64_t rank, int64_t others) {
  return graph.create<relax::ScatterOp>(graph.cast(values, graph.builder.getI64Type()),
                                        graph.sizeVector(Exprs(rank, graph.size(others))),
                                        ValueRange(axes), CombinerAttr());
}

namespace {

/// Beyond every size, and far from overflow.
constexpr int64_t kFar = int64_t{1} << 48;

/// The attributes of a relax.slice.
struct Box {
  Exprs begins;
  Exprs sizes;
  Ints steps;
};

/// A slice's start or end, counted from the start. It may lie outside the dimension.
Expr locateBound(Expr bound, Expr size, const Analyzer &analyzer) {
  // Exporters write the extremes of 64 or of 32 bits for "all the way".
  int64_t far = size.getConstant() ? kFar : INT32_MAX;
  int64_t value = getInteger(bound).value_or(0);
  if (value >= kFar || value == far)
    return size;
  if (value <= -kFar || value == -far || value == -far - 1)
    return size.withValue(-1);
  return fromStart(bound, size, analyzer);
}

/// A bound is not clamped on the side where the slice is empty anyway, which keeps sizes short.
void narrow(Box &box, int64_t axis, Expr start, Expr end, int64_t step, const Analyzer &analyzer) {
  Expr size = box.sizes[axis];
  step = std::clamp(step, -kFar, kFar);
  start = max(locateBound(start, size, analyzer), 0);
  end = locateBound(end, size, analyzer);
  if (step < 0)
    start = min(start, size - 1);
  start = analyzer.simplify(start);
  Expr count = step > 0 ? ceilDiv(analyzer.simplify(min(end, size)) - start, step)
                        : ceilDiv(start - analyzer.simplify(max(end, -1)), -step);
  count = analyzer.simplify(max(count, 0));
  box.begins[axis] = count.is(0) ? count : start;
  box.sizes[axis] = count;
  box.steps[axis] = count.is(0) || count.is(1) ? 1 : step;
}

/// Where each slice begins and how many elements it has, from vectors that are known only at run
/// time.
std::pair<Tensor, Tensor> clampSlices(Tensor sizes, Tensor starts, Tensor ends, Tensor steps) {
  Tensor lowest = clamp(steps, -1, 0);
  auto locate = [&](Tensor bound) { return where(bound < 0, bound + sizes, bound); };
  starts = clamp(locate(starts), 0, sizes + lowest);
  ends = clamp(locate(ends), lowest, sizes + lowest);
  Tensor distance = maximum(where(steps < 0, starts - ends, ends - starts), 0);
  Tensor stride = abs(steps);
  return {maximum(starts, 0), (distance + stride - 1) / stride};
}

/// The lists of a Slice are equally long, so one of a constant length gives that of all.
Expr countSlices(GraphBuilder &graph, NodeReader &node) {
  auto getLength = [&](size_t i) { return relax::getTensorType(node.input(i)).getNumElements(); };
  std::optional<int64_t> count;
  for (auto [i, role] : {std::pair(1, "starts"), std::pair(2, "ends"), std::pair(3, "axes"),
                         std::pair(4, "steps")}) {
    if (node.input(i) ? !getLength(i).getConstant() : i > 2)
      continue;
    int64_t length = node.listLength(i, role);
    if (count.value_or(length) != length)
      graph.fail("has {0} starts, but another number of {1}", *count, role);
    count = length;
  }
  return count ? graph.size(*count) : getLength(1);
}

Value sliceAtRunTime(GraphBuilder &graph, NodeReader &node) {
  Expr count = countSlices(graph, node);
  if (graph.hasFailed())
    return {};
  auto readList = [&](size_t i) {
    return Tensor(graph,
                  graph.cast(graph.reshape(node.input(i), count), graph.builder.getI64Type()));
  };
  // Axes that are not known make it a slice of all.
  bool spreads = node.input(3) ? !graph.known.lookup(node.input(3)) : !count.getConstant();
  Ints leading = llvm::to_vector(llvm::seq(spreads ? node.rank(0) : *count.getConstant()));
  Ints axes =
      node.normalizeAxes(spreads ? leading : node.axes(3, 10).value_or(leading), node.rank(0));
  auto read = [&](size_t i, int64_t byDefault) {
    if (!node.input(i))
      return Tensor(graph, graph.sizeVector(Exprs(axes.size(), graph.size(byDefault))));
    Tensor list = readList(i);
    if (!spreads)
      return list;
    Tensor places = node.input(3) ? readList(3) : list.iota(count);
    return Tensor(graph, spreadOverAxes(graph, list, places, node.rank(0), byDefault));
  };
  Exprs sizes;
  for (int64_t axis : axes)
    sizes.push_back(node.shape(0)[axis]);
  Tensor starts = read(1, 0), ends = read(2, kFar);
  Tensor steps = clamp(read(4, 1), graph.size(-kFar), graph.size(kFar));
  if (graph.hasFailed())
    return {};
  Exprs knownSteps = graph.known.lookupSome(steps);
  graph.require(steps.combine<relax::NotEqualOp>(0).min({0}), "a step must not be 0");
  auto [begins, lengths] = clampSlices({graph, graph.sizeVector(sizes)}, starts, ends, steps);

  Tensor result(graph, node.input(0));
  Exprs counts = graph.bindSizes(lengths, "length");
  for (auto [i, axis, step, length] :
       llvm::zip(llvm::seq(std::ssize(axes)), axes, knownSteps, counts)) {
    Tensor begin = begins.pick(0, i);
    if (step && step.getConstant())
      result =
          result.slice(axis, graph.bindSizes(begin, "begin").front(), length, *step.getConstant());
    else
      result = result.take(begin + begin.iota(length) * steps.pick(0, i), axis);
  }
  return result;
}

Value convertSlice(GraphBuilder &graph, NodeReader &node) {
  auto isUnknown = [&](Value list) { return list && !graph.known.lookup(list); };
  if (llvm::any_of(node.inputs.drop_front(), isUnknown))
    return sliceAtRunTime(graph, node);
  auto readBounds = [&](size_t i, StringRef name) {
    return node.opset < 10 ? graph.sizes(node.required<ArrayRef<int64_t>>(name))
                           : node.sizesInput(i, name);
  };
  Exprs starts = readBounds(1, "starts");
  Exprs ends = readBounds(2, "ends");
  Ints leading = llvm::to_vector(llvm::seq<int64_t>(std::ssize(starts)));
  Ints axes = node.normalizeAxes(node.axes(3, 10).value_or(leading), node.rank(0));
  Ints steps = node.input(4) ? node.intsInput(4, "steps") : Ints(starts.size(), 1);
  if (!llvm::all_equal({starts.size(), ends.size(), axes.size(), steps.size()}))
    return graph.fail("has {0} starts, {1} ends, {2} axes and {3} steps, but needs as many of each",
                      starts.size(), ends.size(), axes.size(), steps.size());
  if (llvm::is_contained(steps, 0))
    return graph.fail("a step must not be 0");

  Box box{Exprs(node.rank(0), graph.size(0)), Exprs(node.shape(0)), Ints(node.rank(0), 1)};
  for (auto [axis, start, end, step] : llvm::zip(axes, starts, ends, steps))
    narrow(box, axis, start, end, step, graph.known.analyzer);
  return graph.create<relax::SliceOp>(node.input(0), box.begins, box.sizes, box.steps);
}

Value convertSplit(GraphBuilder &graph, NodeReader &node) {
  int64_t axis = node.normalizeAxis(node.attribute<int64_t>("axis").value_or(0), node.rank(0));
  int64_t count = std::ssize(node.outputs);
  std::optional<int64_t> declared = node.attribute<int64_t>("num_outputs");
  if (declared && (declared != count || node.input(1)))
    return graph.fail("'num_outputs' must be its number of outputs, {0}, and excludes 'split'",
                      count);
  if (graph.hasFailed())
    return {};

  Expr whole = node.shape(0)[axis];
  Exprs sizes(count, declared ? ceilDiv(whole, count) : floorDiv(whole, count));
  if (auto written = node.attribute<ArrayRef<int64_t>>("split"))
    sizes = graph.sizes(*written);
  else if (node.input(1) && node.listLength(1, "split") > 0)
    sizes = node.sizesInput(1, "split");
  else if (declared)
    sizes.back() = graph.known.analyzer.simplify(max(whole - sizes.front() * (count - 1), 0));
  if (std::ssize(sizes) != count)
    return graph.fail("has {0} outputs, but {1} sizes in 'split'", count, sizes.size());
  return node.setOutputs(split(graph, node.input(0), axis, sizes));
}

constexpr Operator kOperators[] = {
    {"Slice", convertSlice},
    {"Split", convertSplit},
};

} // namespace

ArrayRef<Operator> getSlicingOperators() { return kOperators; }

} // namespace tir::onnx
