// Non-maximum suppression. One loop serves all images and classes: each turn chooses the best box
// that is left of each, and drops the boxes that overlap it.

#include <cstdint>
#include <limits>

#include "frontend/onnx/operators/operators.h"
#include "frontend/onnx/operators/selection.h"
#include "frontend/onnx/operators/sequence.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// Where boxes begin and end along one of the two directions.
struct Extent {
  Tensor low;
  Tensor high;
};

/// The last dimension of `boxes` holds their four numbers.
Extent getExtent(GraphBuilder &graph, Value boxes, int64_t direction, bool isCentered) {
  constexpr int64_t kLastAxis = 3;
  Tensor a(graph, graph.pick(boxes, kLastAxis, graph.size(direction)));
  Tensor b(graph, graph.pick(boxes, kLastAxis, graph.size(direction + 2)));
  return isCentered ? Extent{a - b / 2, a + b / 2} : Extent{minimum(a, b), maximum(a, b)};
}

/// Whether the intersection over the union exceeds the threshold.
Tensor overlap(GraphBuilder &graph, Value first, Value second, bool isCentered, Tensor threshold) {
  Extent ay = getExtent(graph, first, 0, isCentered), ax = getExtent(graph, first, 1, isCentered);
  Extent by = getExtent(graph, second, 0, isCentered), bx = getExtent(graph, second, 1, isCentered);
  auto area = [](Extent y, Extent x) { return (y.high - y.low) * (x.high - x.low); };
  auto shared = [](Extent a, Extent b) {
    return maximum(minimum(a.high, b.high) - maximum(a.low, b.low), 0);
  };
  Tensor both = shared(ay, by) * shared(ax, bx);
  return threshold < both / (area(ay, ax) + area(by, bx) - both);
}

Value convertNonMaxSuppression(GraphBuilder &graph, NodeReader &node) {
  if (!checkLayout(graph, node, 0, "[images, boxes, 4]") ||
      !checkLayout(graph, node, 1, "[images, classes, boxes]"))
    return {};
  bool isCentered = node.flag("center_point_box");
  Expr images = node.shape(1)[0], classes = node.shape(1)[1], count = node.shape(1)[2];
  Value boxes = expectShape({graph, node.input(0)}, {images, count, graph.size(4)}, "boxes");
  auto readScalar = [&](size_t i, Type type) {
    return Tensor(graph, node.input(i) ? graph.reshape(node.input(i), {}) : graph.scalar(0, type));
  };
  Tensor limit = minimum(readScalar(2, graph.builder.getI64Type()), count);
  Tensor threshold = readScalar(3, node.elementType(0));

  // A box that is out of the running has the score -infinity.
  Tensor out(graph, graph.scalar(-kInfinity, node.elementType(1)));
  Tensor scores(graph, node.input(1));
  Tensor finite = maximum(scores, std::numeric_limits<float>::lowest());
  scores = where(node.input(4) ? readScalar(4, {}) < scores : scores.equals(scores), finite, out);
  auto anyLeft = [&](Tensor left, ArrayRef<int64_t> axes) { return out < left.max(axes); };

  auto turn = [&](Expr, ArrayRef<Value> carried) {
    Tensor left(graph, carried.front());
    Value chosen =
        graph.create<relax::ArgmaxOp>(left, int64_t{2}, /*keepDims=*/true, /*last=*/false);
    Values indices = {graph.iota(images, 0, 3), chosen};
    Value box = graph.create<relax::GatherOp>(boxes, ValueRange(indices));
    Tensor drops = overlap(graph, box, graph.unsqueeze(boxes, 1), isCentered, threshold) |
                   left.with(chosen).equals(graph.iota(count));
    Tensor next = where(drops, out, left);
    return Values{anyLeft(next, {0, 1, 2}), next, graph.reshape(chosen, {images, classes}),
                  anyLeft(left, {2})};
  };
  Values results = graph.loop(limit, anyLeft(scores, {0, 1, 2}), Values{scores}, turn);
  Value isChosen = results.empty() ? Value() : graph.moveAxis(results[2], 0, 2);
  if (graph.hasFailed())
    return {};

  Values indices = toIndices(graph, findPositions(graph, isChosen), relax::getShapeOf(isChosen));
  indices[2] = graph.create<relax::GatherOp>(graph.moveAxis(results[1], 0, 2), ValueRange(indices));
  return stack(graph, indices, 1);
}

constexpr Operator kOperators[] = {
    {"NonMaxSuppression", convertNonMaxSuppression},
};

} // namespace

ArrayRef<Operator> getSuppressionOperators() { return kOperators; }

} // namespace tir::onnx
