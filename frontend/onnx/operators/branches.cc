// If.

#include <optional>

#include "llvm/ADT/STLExtras.h"

#include "frontend/onnx/operators/operators.h"
#include "frontend/onnx/operators/sequence.h"
#include "frontend/onnx/operators/subgraphs.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// What a value is made of: so many tensors for a sequence, or one of these.
constexpr int64_t kTensor = -1;
constexpr int64_t kEmptyOptional = -2;

/// Appends the tensors in the value, and says how they make it up.
int64_t flatten(Value value, Values &tensors) {
  if (auto sequence = value.getDefiningOp<relax::TupleOp>()) {
    llvm::append_range(tensors, sequence.getFields());
    return std::ssize(sequence.getFields());
  }
  if (!isa<relax::TensorType>(value.getType()))
    return kEmptyOptional;
  tensors.push_back(value);
  return kTensor;
}

Value unflatten(GraphBuilder &graph, int64_t form, ArrayRef<Value> &tensors) {
  if (form == kEmptyOptional)
    return makeEmptyOptional(graph);
  ArrayRef<Value> own = tensors.take_front(form == kTensor ? 1 : form);
  tensors = tensors.drop_front(own.size());
  return form == kTensor ? own.front() : makeSequence(graph, own);
}

Value convertIf(GraphBuilder &graph, NodeReader &node) {
  Subgraph sides[] = {node.required<Subgraph>("else_branch"),
                      node.required<Subgraph>("then_branch")};
  for (const Subgraph &side : sides)
    checkOutputCount(graph, node, side, 0);
  Value condition = toScalar(graph, node.input(0), 1, "the condition");
  if (!condition)
    return {};
  if (std::optional<int64_t> taken = getNumber(graph, condition))
    return node.setOutputs(node.importSubgraph(*sides[*taken], {}));

  Ints forms[2];
  Values yielded[2];
  Values tensors = graph.branch(condition, [&](bool isThen) {
    for (Value output : node.importSubgraph(*sides[isThen], {}))
      forms[isThen].push_back(flatten(output, yielded[isThen]));
    if (!isThen && !graph.hasFailed() &&
        (forms[0] != forms[1] || !llvm::equal(yielded[0], yielded[1], haveOneRank))) {
      node.undecided = condition;
      graph.fail("its sides differ");
    }
    return yielded[isThen];
  });
  if (node.undecided) {
    graph.takeFailure();
    return {};
  }
  ArrayRef<Value> rest = tensors;
  for (size_t i = 0; i < forms[0].size() && !graph.hasFailed(); ++i)
    node.setOutput(i, unflatten(graph, forms[0][i], rest));
  return node.outputs.front();
}

constexpr Operator kOperators[] = {{"If", convertIf}};

} // namespace

ArrayRef<Operator> getBranchOperators() { return kOperators; }

} // namespace tir::onnx
