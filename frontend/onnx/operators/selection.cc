// Operators that choose elements by their values, so that sizes may depend on data.

#include "frontend/onnx/operators/selection.h"

#include <cstdint>
#include <optional>
#include <utility>

#include "frontend/onnx/operators/operators.h"
#include "frontend/onnx/operators/sequence.h"

using namespace mlir;

namespace tir::onnx {

static Value take(GraphBuilder &graph, Value tensor, Value indices, int64_t axis = 0) {
  return graph.create<relax::TakeOp>(tensor, indices, axis);
}

static Value flatten(GraphBuilder &graph, Value tensor) {
  return graph.hasFailed() ? Value()
                           : graph.reshape(tensor, relax::getTensorType(tensor).getNumElements());
}

/// A vector of `count` integers, which are 0 but for `values` at `indices`.
static Value place(GraphBuilder &graph, Value values, Value indices, Expr count,
                   CombinerAttr combiner = {}) {
  return graph.create<relax::ScatterOp>(values,
                                        graph.broadcast(graph.sizeScalar(graph.size(0)), count),
                                        ValueRange(indices), combiner);
}

// Each position moves to the slot that counts those up to it. The unwanted ones share slot 0.
Value findPositions(GraphBuilder &graph, Value mask) {
  Tensor wanted(graph, graph.cast(flatten(graph, mask), graph.builder.getI1Type()));
  wanted = wanted.toIndex();
  Value total = wanted.sum({0});
  if (graph.hasFailed())
    return {};
  Expr count = graph.bindSizes(total, "count").front();
  Tensor slots = wanted * wanted.apply<relax::CumsumOp>(int64_t{0});
  Value positions = graph.iota(wanted.size(0));
  return graph.slice(place(graph, positions, slots, count + 1), 0, graph.size(1), count);
}

Values toIndices(GraphBuilder &graph, Value positions, ArrayRef<Expr> shape) {
  Values indices(shape.size(), positions);
  for (size_t axis = shape.size(); axis-- > 1;) {
    Value size = graph.sizeScalar(max(shape[axis], 1));
    indices[axis - 1] = graph.create<relax::DivideOp>(indices[axis], size);
    indices[axis] = graph.create<relax::RemainderOp>(indices[axis], size);
  }
  return indices;
}

namespace {

Value convertNonZero(GraphBuilder &graph, NodeReader &node) {
  Value positions = findPositions(graph, node.input(0));
  if (node.rank(0) == 0)
    return graph.slice(graph.unsqueeze(positions, 0), 0, graph.size(0), graph.size(0));
  return stack(graph, toIndices(graph, positions, node.shape(0)), 0);
}

/// The input and the axis, which without the attribute are the flattened input and 0.
std::pair<Value, int64_t> readOptionalAxis(GraphBuilder &graph, NodeReader &node) {
  if (std::optional<int64_t> axis = node.attribute<int64_t>("axis"))
    return {node.input(0), node.normalizeAxis(*axis, node.rank(0))};
  return {flatten(graph, node.input(0)), 0};
}

Value convertCompress(GraphBuilder &graph, NodeReader &node) {
  auto [x, axis] = readOptionalAxis(graph, node);
  if (node.rank(1) != 1)
    graph.fail("the condition must be a vector, but has the shape {0}", str(node.shape(1)));
  if (graph.hasFailed())
    return {};
  Expr length = min(node.shape(1)[0], relax::getShapeOf(x)[axis]);
  Value condition = graph.slice(node.input(1), 0, graph.size(0), length);
  return take(graph, x, findPositions(graph, condition), axis);
}

Value argsort(GraphBuilder &graph, Value vector) {
  return graph.create<relax::ArgsortOp>(vector, int64_t{0}, /*descending=*/false);
}

/// The stable order of a matrix's rows, by one stable sort for each column from the last.
Value sortRows(GraphBuilder &graph, Value rows, Expr count, Expr columns) {
  if (columns.is(1))
    return argsort(graph, graph.reshape(rows, count));
  Values last = graph.loop(columns, graph.iota(count), [&](Expr i, ArrayRef<Value> order) {
    Value keys = take(graph, graph.pick(rows, 1, columns - i - 1), order.front());
    return Values{take(graph, order.front(), argsort(graph, keys))};
  });
  return last.empty() ? Value() : last.front();
}

Value convertUnique(GraphBuilder &graph, NodeReader &node) {
  auto [x, axis] = readOptionalAxis(graph, node);
  Value rows = graph.moveAxis(x, axis, 0);
  if (graph.hasFailed())
    return {};
  Expr count = relax::getShapeOf(rows).front();
  Expr columns = product(count.getContext(), relax::getShapeOf(rows).drop_front());
  rows = graph.reshape(rows, {count, columns});
  Value order = sortRows(graph, rows, count, columns);

  Tensor places(graph, graph.iota(count));
  Value previous = take(graph, rows, take(graph, order, maximum(places - 1, 0)));
  Tensor differs(graph, graph.create<relax::NotEqualOp>(take(graph, rows, order), previous));
  Tensor isNew = differs.max({1}) | places.equals(0);
  Value firsts = take(graph, order, findPositions(graph, isNew));
  Value inverse =
      place(graph, isNew.toIndex().apply<relax::CumsumOp>(int64_t{0}) - 1, order, count);
  if (!node.flag("sorted", true)) {
    Value byAppearance = argsort(graph, firsts);
    firsts = take(graph, firsts, byAppearance);
    inverse = take(graph, argsort(graph, byAppearance), inverse);
  }
  if (graph.hasFailed())
    return {};
  Value counts =
      place(graph, graph.sizeScalar(graph.size(1)), inverse, relax::getShapeOf(firsts).front(),
            CombinerAttr::get(count.getContext(), Combiner::Add));
  return node.setOutputs({take(graph, x, firsts, axis), firsts, inverse, counts});
}

Value convertTopK(GraphBuilder &graph, NodeReader &node) {
  int64_t axis = node.axis(node.rank(0));
  Exprs k = node.opset < 10 ? graph.sizes(node.required<int64_t>("k")) : node.sizesInput(1, "k");
  if (k.size() != 1)
    return graph.fail("its 'k' must be one number, but has {0}", k.size());
  if (graph.hasFailed())
    return {};
  requireNonNegative(
      graph, node.shape(0)[axis] - k.front(),
      say("its 'k' is {0}, which exceeds dimension {1} of {2}", k.front(), axis, node.shape(0)));
  node.ignore("sorted"); // Without it, any order will do.
  Value order = graph.create<relax::ArgsortOp>(node.input(0), axis, node.flag("largest", true));
  Value indices = graph.slice(order, axis, graph.size(0), k.front());
  node.setOutput(1, indices);
  return graph.create<relax::TakeAlongOp>(node.input(0), indices, axis);
}

constexpr Operator kOperators[] = {
    {"Compress", convertCompress},
    {"NonZero", convertNonZero},
    {"TopK", convertTopK},
    {"Unique", convertUnique},
};

} // namespace

ArrayRef<Operator> getSelectionOperators() { return kOperators; }

} // namespace tir::onnx
