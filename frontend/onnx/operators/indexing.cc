// Operators that pick, join or add elements along axes.

#include <algorithm>
#include <cstdint>

#include "llvm/ADT/Sequence.h"

#include "frontend/onnx/operators/operators.h"
#include "ir/symbolic/analyzer.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// Beyond every size, and far from overflow.
constexpr int64_t kFar = int64_t{1} << 48;

/// The attributes of a relax.slice, which at first takes everything.
struct Box {
  Box(GraphBuilder &graph, ArrayRef<Expr> shape)
      : begins(shape.size(), graph.size(0)), sizes(shape), steps(shape.size(), 1) {}

  Value takeFrom(GraphBuilder &graph, Value tensor) const {
    return graph.create<relax::SliceOp>(tensor, begins, sizes, steps);
  }

  Exprs begins;
  Exprs sizes;
  Ints steps;
};

/// A negative index counts from the end.
Expr fromStart(Expr index, Expr size) {
  Analyzer analyzer;
  if (analyzer.proveNonNegative(index))
    return index;
  if (analyzer.proveLess(index, index.withValue(0)))
    return index + size;
  return index + size * min(max(-index, 0), 1);
}

/// A slice's start or end, counted from the start. It may lie outside the dimension.
Expr locateBound(Expr bound, Expr size) {
  // Exporters write the extremes of 64 or of 32 bits for "all the way".
  int64_t far = size.getConstant() ? kFar : INT32_MAX;
  int64_t value = getInteger(bound).value_or(0);
  if (value >= kFar || value == far)
    return size;
  if (value <= -kFar || value == -far || value == -far - 1)
    return size.withValue(-1);
  return fromStart(bound, size);
}

/// A bound is not clamped on the side where the slice is empty anyway, which keeps sizes short.
void narrow(Box &box, int64_t axis, Expr start, Expr end, int64_t step) {
  Analyzer analyzer;
  Expr size = box.sizes[axis];
  step = std::clamp(step, -kFar, kFar);
  start = max(locateBound(start, size), 0);
  end = locateBound(end, size);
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

Value convertSlice(GraphBuilder &graph, NodeReader &node) {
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

  Box box(graph, node.shape(0));
  for (auto [axis, start, end, step] : llvm::zip(axes, starts, ends, steps))
    narrow(box, axis, start, end, step);
  return box.takeFrom(graph, node.input(0));
}

/// Joins a slice for each index, so it serves for picking sizes out of a shape or a token out of a
/// sequence, and not for tables.
Value convertGather(GraphBuilder &graph, NodeReader &node) {
  int64_t axis = node.normalizeAxis(node.attribute<int64_t>("axis").value_or(0), node.rank(0));
  std::optional<Exprs> indices = graph.known.lookup(node.input(1));
  if (!indices)
    return graph.fail("is supported only for up to {0} integer indices that are known at compile "
                      "time, and {1} is not such a tensor",
                      KnownValues::kMaxElements, quote(node.node.inputs[1]));
  if (graph.hasFailed())
    return {};

  Expr size = node.shape(0)[axis];
  Box box(graph, node.shape(0));
  box.sizes[axis] = graph.size(indices->empty() ? 0 : 1);
  SmallVector<Value> picked;
  for (Expr index : *indices) {
    if (Analyzer().proveLessEqual(size, index) || Analyzer().proveLess(index, -size))
      return graph.fail("the index {0} is out of range for dimension {1} of {2}", index.str(), axis,
                        str(node.shape(0)));
    box.begins[axis] = fromStart(index, size);
    picked.push_back(box.takeFrom(graph, node.input(0)));
  }
  if (picked.empty())
    picked.push_back(box.takeFrom(graph, node.input(0)));

  Exprs shape(node.shape(0).take_front(axis));
  llvm::append_range(shape, node.shape(1));
  llvm::append_range(shape, node.shape(0).drop_front(axis + 1));
  Value joined = picked.size() == 1 ? picked[0] : graph.create<relax::ConcatOp>(picked, axis);
  return graph.reshape(joined, shape);
}

Value convertConcat(GraphBuilder &graph, NodeReader &node) {
  int64_t axis = node.normalizeAxis(node.required<int64_t>("axis"), node.rank(0));
  return graph.create<relax::ConcatOp>(node.inputs, axis);
}

TypedAttr readPadValue(GraphBuilder &graph, NodeReader &node) {
  Type type = node.elementType(0);
  if (node.opset < 11) {
    float value = node.attribute<float>("value").value_or(0);
    if (!type.isInteger())
      return graph.builder.getFloatAttr(type, value);
    graph.fail("pads only floats before opset 11, but the input is {0}", type);
    return {};
  }
  if (!node.input(2))
    return graph.builder.getZeroAttr(type);
  Value scalar = graph.reshape(node.input(2), {});
  TypedAttr value = scalar ? getConstantScalar(scalar) : TypedAttr();
  if (!value)
    node.failUnknown(2, "constant_value");
  return value;
}

Value convertPad(GraphBuilder &graph, NodeReader &node) {
  StringRef mode = node.attribute<StringRef>("mode").value_or("constant");
  if (mode != "constant")
    return graph.fail("the mode {0} is not supported, only 'constant'", quote(mode));
  if (node.input(3) && node.opset < 18)
    return graph.fail("takes 'axes' only from opset 18 on, but the model has opset {0}",
                      node.opset);
  Exprs pads = node.opset < 11 ? graph.sizes(node.required<ArrayRef<int64_t>>("pads"))
                               : node.sizesInput(1, "pads");
  Ints axes = node.input(3) ? node.normalizeAxes(node.intsInput(3, "axes"), node.rank(0))
                            : llvm::to_vector(llvm::seq(node.rank(0)));
  if (pads.size() != 2 * axes.size())
    return graph.fail("needs {0} pads, two for each axis, but has {1}", 2 * axes.size(), str(pads));

  Exprs before(node.rank(0), graph.size(0));
  Exprs after = before;
  for (auto [i, axis] : llvm::enumerate(axes)) {
    before[axis] = pads[i];
    after[axis] = pads[axes.size() + i];
  }
  return graph.create<relax::PadOp>(node.input(0), before, after, readPadValue(graph, node));
}

constexpr Operator kOperators[] = {
    {"Concat", convertConcat, 1, Operator::kVariadic},
    {"Gather", convertGather, 2},
    {.name = "Pad", .convert = convertPad, .maxInputs = 4, .inputsSince = 11},
    {.name = "Slice", .convert = convertSlice, .maxInputs = 5, .inputsSince = 10},
};

} // namespace

ArrayRef<Operator> getIndexingOperators() { return kOperators; }

} // namespace tir::onnx
