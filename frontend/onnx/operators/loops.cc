// Loop and Scan.

#include <functional>
#include <optional>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include "frontend/onnx/operators/operators.h"
#include "frontend/onnx/operators/sequence.h"
#include "frontend/onnx/operators/stacks.h"
#include "frontend/onnx/operators/subgraphs.h"
#include "frontend/onnx/order.h"
#include "ir/relax/symbols.h"

using namespace mlir;

namespace tir::onnx {
namespace {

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
      graph.fail("does more with a sequence or an optional than append one tensor to it, so its "
                 "number of iterations must be known at compile time, and at most {0}",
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

/// Where the sizes of what is stacked seem to change, those that the body declares are taken, and
/// checked at run time.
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

/// Whether the body appends one tensor to a value that it carries, and does nothing else with it.
bool onlyAppends(const Graph &body, size_t position) {
  StringRef name = body.inputs[position + 2].name;
  int64_t appended = 0;
  for (size_t step = 0; step <= body.nodes.size(); ++step) {
    auto readers = llvm::to_vector(llvm::make_pointer_range(llvm::make_filter_range(
        body.nodes, [&](const Node &node) { return llvm::is_contained(getReads(node), name); })));
    auto outputs = llvm::count_if(body.outputs, [&](const ValueInfo &x) { return x.name == name; });
    if (readers.size() + outputs != 1)
      return false;
    if (outputs == 1)
      return appended == 1 && body.outputs[position + 1].name == name;
    const Node &node = *readers.front();
    bool appends = getQualifiedName(node) == "SequenceInsert" && node.inputs.size() >= 2 &&
                   llvm::all_of(llvm::drop_begin(node.inputs, 2), std::mem_fn(&StringRef::empty));
    if ((!appends && getQualifiedName(node) != "Identity") || node.outputs.size() != 1)
      return false;
    appended += appends;
    name = node.outputs.front();
  }
  return false;
}

bool isTensor(Value value) { return isa<relax::TensorType>(value.getType()); }

/// Besides tensors it may carry sequences to which it only appends. The body gets those empty, and
/// what it has appended is stacked.
Values repeat(GraphBuilder &graph, NodeReader &node, const Graph &body, Value count,
              Value condition) {
  ArrayRef<Value> starts = node.inputs.drop_front(2);
  Values tensors = llvm::filter_to_vector(starts, isTensor);
  size_t numStacks = node.outputs.size() - starts.size(), numRuns = starts.size() - tensors.size();
  auto once = [&](Expr i, ArrayRef<Value> carried) {
    Values arguments;
    for (Value start : starts)
      arguments.push_back(isTensor(start) ? carried.consume_front() : makeSequence(graph, {}));
    Values all = iterate(graph, node, body, i, arguments), outputs, appended;
    for (auto [position, output] : llvm::enumerate(all)) {
      if (position == 0 || position > starts.size() || isTensor(starts[position - 1]))
        outputs.push_back(output);
      else
        appended.push_back(output.getDefiningOp<relax::TupleOp>().getFields().front());
    }
    prepareToYield(graph, body, outputs, numStacks);
    llvm::append_range(outputs, appended);
    return outputs;
  };
  Values all =
      loopAndStack(graph, getTripCount(graph, count), condition, tensors, numStacks, numRuns, once);
  if (graph.hasFailed())
    return {};
  ArrayRef<Value> rest = ArrayRef(all).drop_back(numRuns), runs = ArrayRef(all).take_back(numRuns);
  Values results;
  for (Value start : starts)
    results.push_back(isTensor(start) ? rest.consume_front()
                                      : appendToSequence(graph, start, runs.consume_front()));
  llvm::append_range(results, rest);
  return results;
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
  if (!llvm::all_of(starts, isTensor)) {
    Values results = unroll(graph, node, *body, count, condition);
    auto canRepeat = [&](size_t i) { return isTensor(starts[i]) || onlyAppends(*body, i); };
    if (!graph.hasFailed() || body->inputs.size() != starts.size() + 2 ||
        !llvm::all_of(llvm::seq(starts.size()), canRepeat))
      return node.setOutputs(results);
    graph.takeFailure();
  }
  return node.setOutputs(repeat(graph, node, *body, count, condition));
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
                       size_t numStacks, function_ref<Values(ArrayRef<Value>)> body) {
  auto isScalar = [](Value tensor) { return relax::getShapeOf(tensor).empty(); };
  if (graph.hasFailed() || llvm::any_of(scanned, isScalar)) {
    graph.fail("cannot scan a tensor of rank 0");
    return {};
  }
  Expr length = relax::getShapeOf(scanned.front()).front();
  for (Value tensor : scanned) {
    Expr own = relax::getShapeOf(tensor).front();
    requireEqual(graph, own, length,
                 say("the scanned inputs differ in length: {0} and {1}", length, own));
  }
  auto once = [&](Expr i, ArrayRef<Value> carried) {
    Values arguments(carried);
    for (Value tensor : scanned)
      arguments.push_back(graph.pick(tensor, 0, i));
    return graph.hasFailed() ? Values() : body(arguments);
  };
  return loopAndStack(graph, relax::createShape(graph.builder, graph.subject.location, length),
                      Value(), states, numStacks, /*numRuns=*/0, once);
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

  Values results = scanLeadingAxis(graph, inputs.take_front(numStates), scanned, numStacks,
                                   [&](ArrayRef<Value> arguments) {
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
  return node.setOutputs(
      isBatched ? scanLeadingAxis(graph, {}, Values(inputs), node.outputs.size(), scanOne)
                : scanOne(inputs));
}

constexpr Operator kOperators[] = {
    {.name = "Loop", .convert = convertLoop, .takesAnyValue = true},
    {"Scan", convertScan},
};

} // namespace

ArrayRef<Operator> getLoopOperators() { return kOperators; }

} // namespace tir::onnx
