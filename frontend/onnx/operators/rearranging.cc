// Operators that join, repeat or reorder elements.

#include <cstdint>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

Value convertConcat(GraphBuilder &graph, NodeReader &node) {
  return graph.concat(node.inputs, node.axis(node.rank(0)));
}

Value convertTile(GraphBuilder &graph, NodeReader &node) {
  Exprs repeats = node.sizesInput(1, "repeats");
  if (std::ssize(repeats) != node.rank(0))
    return graph.fail("needs one of its 'repeats' for each dimension of {0}, but has {1}",
                      str(node.shape(0)), repeats.size());
  Value result = node.input(0);
  Exprs shape(node.shape(0));
  for (int64_t axis : llvm::seq(node.rank(0))) {
    if (repeats[axis].is(1))
      continue;
    Exprs repeated = shape;
    repeated.insert(repeated.begin() + axis, repeats[axis]);
    shape[axis] = shape[axis] * repeats[axis];
    result = graph.reshape(graph.broadcast(graph.unsqueeze(result, axis), repeated), shape);
  }
  return result;
}

int64_t readBlockSize(GraphBuilder &graph, NodeReader &node) {
  checkLayout(graph, node, 0, "[batch, channels, height, width]");
  return readCount(graph, node, "blocksize");
}

Value convertDepthToSpace(GraphBuilder &graph, NodeReader &node) {
  int64_t block = readBlockSize(graph, node);
  StringRef mode = readChoice(graph, node, "mode", {"DCR", "CRD"});
  if (graph.hasFailed())
    return {};
  ArrayRef<Expr> in = node.shape(0);
  Expr n = in[0], c = floorDiv(in[1], block * block), h = in[2], w = in[3], b = graph.size(block);
  requireEqual(
      graph, mod(in[1], b * b), graph.size(0),
      say("the channels of {0} are no multiple of {1}, the square of its 'blocksize'", in, b * b));
  Value x = node.input(0);
  x = mode == "DCR" ? graph.transpose(graph.reshape(x, {n, b, b, c, h, w}), {0, 3, 4, 1, 5, 2})
                    : graph.transpose(graph.reshape(x, {n, c, b, b, h, w}), {0, 1, 4, 2, 5, 3});
  return graph.reshape(x, {n, c, h * b, w * b});
}

Value convertSpaceToDepth(GraphBuilder &graph, NodeReader &node) {
  Expr b = graph.size(readBlockSize(graph, node));
  if (graph.hasFailed())
    return {};
  ArrayRef<Expr> in = node.shape(0);
  Expr n = in[0], c = in[1], h = floorDiv(in[2], b), w = floorDiv(in[3], b);
  requireEqual(graph, {mod(in[2], b), mod(in[3], b)}, graph.sizes({0, 0}),
               say("the height and width of {0} must be multiples of its 'blocksize', {1}", in, b));
  Value x = graph.transpose(graph.reshape(node.input(0), {n, c, h, b, w, b}), {0, 3, 5, 1, 2, 4});
  return graph.reshape(x, {n, c * b * b, h, w});
}

Value convertReverseSequence(GraphBuilder &graph, NodeReader &node) {
  auto batch = node.required<int64_t>("batch_axis");
  auto time = node.required<int64_t>("time_axis");
  if (node.rank(0) < 2 || (batch != 0 && batch != 1) || time != 1 - batch)
    return graph.fail("'batch_axis' and 'time_axis' must be the first two dimensions of the input");
  Exprs shape(node.rank(0), graph.size(1));
  shape[batch] = node.shape(0)[batch];
  Tensor lengths(graph, graph.reshape(node.input(1), shape));
  Tensor steps(graph, graph.iota(node.shape(0)[time], time, node.rank(0)));
  Value sources =
      graph.broadcast(where(steps < lengths, lengths - steps - 1, steps), node.shape(0));
  return graph.create<relax::TakeAlongOp>(node.input(0), sources, time);
}

constexpr Operator kOperators[] = {
    {"Concat", convertConcat},
    {"DepthToSpace", convertDepthToSpace},
    {"ReverseSequence", convertReverseSequence},
    {"SpaceToDepth", convertSpaceToDepth},
    {"Tile", convertTile},
};

} // namespace

ArrayRef<Operator> getRearrangingOperators() { return kOperators; }

} // namespace tir::onnx
