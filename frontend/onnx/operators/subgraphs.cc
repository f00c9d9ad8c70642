// Checks the conditions, counts and outputs of branches and loops.

#include "frontend/onnx/operators/subgraphs.h"

#include "frontend/onnx/operators/sequence.h"

using namespace mlir;

namespace tir::onnx {

Value toScalar(GraphBuilder &graph, Value value, unsigned bits, StringRef what) {
  if (graph.hasFailed() || !expectTensor(graph, value, what))
    return {};
  relax::TensorType type = relax::getTensorType(value);
  if (!type.getElementType().isSignlessInteger(bits) ||
      type.getNumElements().getConstant().value_or(1) != 1)
    return graph.fail("{0} must be one {1}, but is {2}", what, bits == 1 ? "bool" : "int64",
                      type.str());
  return graph.reshape(value, {});
}

std::optional<int64_t> getNumber(GraphBuilder &graph, Value scalar) {
  std::optional<Exprs> element = graph.known.lookup(scalar);
  return element ? getInteger(element->front()) : std::nullopt;
}

bool haveOneRank(Value a, Value b) {
  return isa<relax::TensorType>(a.getType()) && isa<relax::TensorType>(b.getType()) &&
         relax::getShapeOf(a).size() == relax::getShapeOf(b).size();
}

void checkOutputCount(GraphBuilder &graph, NodeReader &node, const Subgraph &body, size_t extra) {
  if (!graph.hasFailed() && body->outputs.size() != node.outputs.size() + extra)
    graph.fail("its subgraph must have {0} outputs, but has {1}", node.outputs.size() + extra,
               body->outputs.size());
}

} // namespace tir::onnx
