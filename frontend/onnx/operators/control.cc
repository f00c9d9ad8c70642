// Branches and loops.

#include <memory>
#include <optional>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

#include "frontend/onnx/operators/operators.h"
#include "frontend/onnx/operators/sequence.h"
#include "ir/relax/symbols.h"

using namespace mlir;

namespace tir::onnx {
namespace {

using Subgraph = std::shared_ptr<const Graph>;

/// As a tensor of rank 0.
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

void checkOutputCount(GraphBuilder &graph, NodeReader &node, const Subgraph &body, size_t extra) {
  if (!graph.hasFailed() && body->outputs.size() != node.outputs.size() + extra)
    graph.fail("its subgraph must have {0} outputs, but has {1}", node.outputs.size() + extra,
               body->outputs.size());
}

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
  Values tensors = graph.branch(condition, [&](bool isThen) {
    Values yielded;
    for (Value output : node.importSubgraph(*sides[isThen], {}))
      forms[isThen].push_back(flatten(output, yielded));
    if (!isThen && forms[0] != forms[1])
      graph.fail("the length of a sequence, or whether an optional is empty, depends on the "
                 "branch, but must be known at compile time; fix the condition with --bind");
    return yielded;
  });
  ArrayRef<Value> rest = tensors;
  for (size_t i = 0; i < forms[0].size() && !graph.hasFailed(); ++i)
    node.setOutput(i, unflatten(graph, forms[0][i], rest));
  return node.outputs.front();
}

/// One iteration of a Loop: the next condition, the next carried values and the tensors to stack.
Values iterate(GraphBuilder &graph, NodeReader &node, const Graph &body, Expr number,
               ArrayRef<Value> carried) {
  Values arguments = {graph.sizeScalar(number), graph.scalar(1, graph.builder.getI1Type())};
  for (auto [argument, declared] : llvm::zip(arguments, body.inputs))
    if (declared.shape && !declared.shape->empty())
      argument = graph.reshape(argument, graph.size(1));
  llvm::append_range(arguments, carried);
  Values outputs = node.importSubgraph(body, arguments);
  if (!outputs.empty())
    outputs[0] = toScalar(graph, outputs[0], 1, "the body's condition");
  return graph.hasFailed() ? Values() : outputs;
}

/// For a loop that carries sequences or optionals.
Values unroll(GraphBuilder &graph, NodeReader &node, const Graph &body, Value count,
              Value condition) {
  std::optional<int64_t> limit = count ? getNumber(graph, count) : INT64_MAX;
  if (!limit)
    node.intsInput(0, "M");
  if (!getNumber(graph, condition))
    node.intsInput(1, "cond");
  Values carried(node.inputs.drop_front(2));
  SmallVector<Values> stacked(node.outputs.size() - carried.size());
  for (int64_t i = 0; !graph.hasFailed() && i < limit && getNumber(graph, condition) != 0; ++i) {
    if (!getNumber(graph, condition) || i == kMaxSequenceLength) {
      graph.fail("carries a sequence or an optional, so its number of iterations must be known at "
                 "compile time, and at most {0}",
                 kMaxSequenceLength);
      return {};
    }
    Values outputs = iterate(graph, node, body, graph.size(i), carried);
    if (outputs.empty())
      return {};
    condition = outputs[0];
    llvm::copy(ArrayRef(outputs).slice(1, carried.size()), carried.begin());
    for (auto [tensors, next] : llvm::zip(stacked, ArrayRef(outputs).take_back(stacked.size())))
      tensors.push_back(expectTensor(graph, next, "a scan output"));
  }
  for (const Values &tensors : stacked)
    carried.push_back(tensors.empty()
                          ? graph.fail("never runs, so the shape of its scan outputs is unknown")
                          : stack(graph, tensors, 0));
  return carried;
}

/// A stack's shape must be known before the loop. Where the sizes of what is stacked seem to
/// change, they are taken from the body's declaration, and checked at run time.
void prepareToYield(GraphBuilder &graph, const Graph &body, Values &outputs, size_t numStacks) {
  for (Value output : outputs)
    expectTensor(graph, output, "each output of a body that is given only tensors");
  if (graph.hasFailed() || numStacks == 0)
    return;
  llvm::SetVector<Expr> local = relax::getLocalSymbols(graph.builder.getBlock()->getParentOp());
  for (size_t i = outputs.size() - numStacks; i < outputs.size() && !graph.hasFailed(); ++i) {
    Exprs shape(relax::getShapeOf(outputs[i]));
    const auto &declared = body.outputs[i].shape;
    if (!declared || declared->size() != shape.size())
      continue;
    for (auto [size, dimension] : llvm::zip(shape, *declared))
      if (dimension.size && llvm::any_of(local, [&](Expr symbol) { return size.uses(symbol); }))
        size = graph.size(*dimension.size);
    outputs[i] = graph.reshape(outputs[i], shape);
  }
}

/// An expression where that is known, so that the sizes of stacks are exact.
Value getTripCount(GraphBuilder &graph, Value count) {
  std::optional<Exprs> known = graph.known.lookup(count);
  if (!known || known->front().isTooLarge() || known->front().getConstant() > INT32_MAX)
    return count;
  return relax::createShape(graph.builder, graph.subject.location,
                            graph.known.analyzer.simplify(max(known->front(), 0)));
}

Value convertLoop(GraphBuilder &graph, NodeReader &node) {
  Subgraph body = node.required<Subgraph>("body");
  checkOutputCount(graph, node, body, 1);
  ArrayRef<Value> starts = node.inputs.drop_front(2);
  if (node.outputs.size() < starts.size())
    graph.fail("carries {0} values, but has only {1} outputs", starts.size(), node.outputs.size());
  Value count = toScalar(graph, node.input(0), 64, "the trip count");
  Value condition = node.input(1) ? toScalar(graph, node.input(1), 1, "the condition")
                                  : graph.scalar(1, graph.builder.getI1Type());
  if (graph.hasFailed())
    return {};
  if (!llvm::all_of(ValueRange(starts).getTypes(), llvm::IsaPred<relax::TensorType>))
    return node.setOutputs(unroll(graph, node, *body, count, condition));
  return node.setOutputs(graph.loop(
      getTripCount(graph, count), condition, starts, [&](Expr i, ArrayRef<Value> carried) {
        Values outputs = iterate(graph, node, *body, i, carried);
        prepareToYield(graph, *body, outputs, node.outputs.size() - starts.size());
        return outputs;
      }));
}

/// An attribute with an entry for each of `count` tensors, which is 0 by default.
Ints readEach(GraphBuilder &graph, NodeReader &node, StringRef name, size_t count) {
  Ints values(node.attribute<ArrayRef<int64_t>>(name).value_or(Ints(count, 0)));
  if (values.size() != count)
    graph.fail("the attribute '{0}' must have {1} entries, but has {2}", name, count,
               values.size());
  values.resize(count);
  return values;
}

/// Runs the body over the leading axis of the scanned tensors. Gives the states, then the stacks.
Values scanLeadingAxis(GraphBuilder &graph, ArrayRef<Value> states, Values scanned,
                       function_ref<Values(ArrayRef<Value>)> body) {
  auto isScalar = [](Value tensor) { return relax::getShapeOf(tensor).empty(); };
  if (graph.hasFailed() || llvm::any_of(scanned, isScalar)) {
    graph.fail("cannot scan a tensor of rank 0");
    return {};
  }
  Expr length = relax::getShapeOf(scanned.front()).front();
  for (Value tensor : scanned)
    graph.require(graph.create<relax::EqualOp>(graph.sizeScalar(length),
                                               graph.sizeScalar(relax::getShapeOf(tensor).front())),
                  "the scanned inputs differ in length");
  return graph.loop(length, states, [&](Expr i, ArrayRef<Value> carried) {
    Values arguments(carried);
    for (Value tensor : scanned)
      arguments.push_back(graph.pick(tensor, 0, i));
    return graph.hasFailed() ? Values() : body(arguments);
  });
}

/// `inputs` are the states and then the tensors to scan.
Values scan(GraphBuilder &graph, NodeReader &node, const Graph &body, ArrayRef<Value> inputs,
            size_t numScanned) {
  size_t numStates = inputs.size() - numScanned;
  size_t numStacks = node.outputs.size() - numStates;
  Values scanned(inputs.take_back(numScanned));
  Ints axes = readEach(graph, node, "scan_input_axes", numScanned);
  Ints directions =
      readEach(graph, node, node.opset < 9 ? "directions" : "scan_input_directions", numScanned);
  for (auto [tensor, axis, isReversed] : llvm::zip(scanned, axes, directions)) {
    axis = node.normalizeAxis(axis, relax::getTensorType(tensor).getRank());
    tensor = graph.moveAxis(isReversed ? graph.flip(tensor, axis) : tensor, axis, 0);
  }

  Values results =
      scanLeadingAxis(graph, inputs.take_front(numStates), scanned, [&](ArrayRef<Value> arguments) {
        Values outputs = node.importSubgraph(body, arguments);
        prepareToYield(graph, body, outputs, numStacks);
        return outputs;
      });
  axes = readEach(graph, node, "scan_output_axes", numStacks);
  directions = readEach(graph, node, "scan_output_directions", numStacks);
  if (graph.hasFailed())
    return {};
  for (auto [tensor, axis, isReversed] :
       llvm::zip(llvm::drop_begin(results, numStates), axes, directions)) {
    axis = node.normalizeAxis(axis, relax::getTensorType(tensor).getRank());
    tensor = graph.moveAxis(isReversed ? graph.flip(tensor, 0) : tensor, 0, axis);
  }
  return results;
}

Value convertScan(GraphBuilder &graph, NodeReader &node) {
  Subgraph body = node.required<Subgraph>("body");
  checkOutputCount(graph, node, body, 0);
  bool isBatched = node.opset < 9;
  ArrayRef<Value> inputs = node.inputs.drop_front(isBatched ? 1 : 0);
  auto numScanned = static_cast<size_t>(node.required<int64_t>("num_scan_inputs"));
  if (numScanned == 0 || numScanned > inputs.size() ||
      node.outputs.size() < inputs.size() - numScanned)
    graph.fail("'num_scan_inputs' must be from 1 to its {0} inputs, and each other input needs an "
               "output",
               inputs.size());
  if (isBatched && node.input(0))
    graph.fail("'sequence_lens' is not supported; export the model for opset 9 or later");
  if (graph.hasFailed())
    return {};
  auto scanOne = [&](ArrayRef<Value> one) { return scan(graph, node, *body, one, numScanned); };
  return node.setOutputs(isBatched ? scanLeadingAxis(graph, {}, Values(inputs), scanOne)
                                   : scanOne(inputs));
}

constexpr Operator kOperators[] = {
    {"If", convertIf},
    {.name = "Loop", .convert = convertLoop, .takesAnyValue = true},
    {"Scan", convertScan},
};

} // namespace

ArrayRef<Operator> getControlOperators() { return kOperators; }

} // namespace tir::onnx
