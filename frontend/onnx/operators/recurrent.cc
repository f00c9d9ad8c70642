// Recurrent layers: one product of the whole input, and then a loop over time for each direction.

#include <optional>
#include <vector>

#include "frontend/onnx/operators/activation.h"
#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// What one direction of a layer computes with, besides its input.
struct Cell {
  /// The columns of one gate, or of several in a row.
  Tensor gate(Tensor all, int64_t first, int64_t count = 1) const {
    return all.slice(-1, hidden * first, hidden * count);
  }
  Tensor activate(size_t function, Tensor x) const {
    return activations[function](clip ? clamp(x, -*clip, *clip) : x);
  }

  Expr hidden;
  /// `[hidden, gates * hidden]`
  Tensor recurrence;
  Tensor recurrenceBias;
  /// Null if there are none.
  Tensor peepholes;
  ArrayRef<Activation> activations;
  std::optional<float> clip;
  /// The layer's own flag.
  bool isVariant;
};

/// From the input's share of each gate and the states to the next states, the output first.
using Step = SmallVector<Tensor, 2> (*)(const Cell &cell, Tensor x, ArrayRef<Value> states);

SmallVector<Tensor, 2> stepRNN(const Cell &cell, Tensor x, ArrayRef<Value> states) {
  return {cell.activate(0, matmul(x.with(states[0]), cell.recurrence) + cell.recurrenceBias + x)};
}

SmallVector<Tensor, 2> stepGRU(const Cell &cell, Tensor x, ArrayRef<Value> states) {
  Tensor h = x.with(states[0]);
  auto project = [&](Tensor state, int64_t first, int64_t count) {
    return matmul(state, cell.gate(cell.recurrence, first, count)) +
           cell.gate(cell.recurrenceBias, first, count);
  };
  bool isLinearBeforeReset = cell.isVariant;
  Tensor projected = project(h, 0, isLinearBeforeReset ? 3 : 2);
  Tensor update = cell.activate(0, cell.gate(x, 0) + cell.gate(projected, 0));
  Tensor reset = cell.activate(0, cell.gate(x, 1) + cell.gate(projected, 1));
  Tensor kept = isLinearBeforeReset ? reset * cell.gate(projected, 2) : project(reset * h, 2, 1);
  return {(1 - update) * cell.activate(1, cell.gate(x, 2) + kept) + update * h};
}

SmallVector<Tensor, 2> stepLSTM(const Cell &cell, Tensor x, ArrayRef<Value> states) {
  Tensor all = matmul(x.with(states[0]), cell.recurrence) + cell.recurrenceBias + x;
  auto gate = [&](int64_t i, Tensor memory) {
    Tensor sum = cell.gate(all, i);
    return cell.activate(0, cell.peepholes ? sum + cell.gate(cell.peepholes, i) * memory : sum);
  };
  Tensor memory = x.with(states[1]);
  Tensor input = gate(0, memory);
  bool isCoupled = cell.isVariant;
  Tensor forget = isCoupled ? 1 - input : gate(2, memory);
  memory = forget * memory + input * cell.activate(1, cell.gate(all, 3));
  return {gate(1, memory) * cell.activations[2](memory), memory};
}

struct Layer {
  Step step;
  int64_t gates;
  size_t states;
  SmallVector<StringRef> activations;
  /// The attribute that gives Cell::isVariant.
  StringRef variant;
};

/// Those of each direction in turn. Each takes its parameters from the front of their lists.
std::vector<Activation> readActivations(GraphBuilder &graph, NodeReader &node, const Layer &layer,
                                        size_t directions) {
  size_t each = layer.activations.size();
  std::vector<StringRef> names;
  for (size_t i = 0; i < directions; ++i)
    llvm::append_range(names, layer.activations);
  names = node.attribute<std::vector<StringRef>>("activations").value_or(names);
  if (names.size() != each * directions && names.size() != each * 2)
    graph.fail("needs {0} 'activations', but has {1}", each * directions, names.size());

  auto alphas = node.attribute<ArrayRef<float>>("activation_alpha").value_or(ArrayRef<float>());
  auto betas = node.attribute<ArrayRef<float>>("activation_beta").value_or(ArrayRef<float>());
  std::vector<Activation> activations;
  for (StringRef name : names) {
    std::optional<Activation> activation = findActivation(name);
    if (!activation) {
      graph.fail("the activation {0} is unknown", quote(name));
      break;
    }
    if (activation->alpha && !alphas.empty())
      activation->alpha = alphas.consume_front();
    if (activation->beta && !betas.empty())
      activation->beta = betas.consume_front();
    activations.push_back(*activation);
  }
  return activations;
}

/// Gives the last states and then the outputs. A sequence rests at the times past its length.
Values runDirection(const Layer &layer, const Cell &cell, Tensor x, Tensor lengths,
                    ArrayRef<Value> starts, bool isReverse) {
  GraphBuilder &graph = x.graph();
  Expr steps = x.size(0);
  Values results = graph.loop(steps, starts, [&](Expr i, ArrayRef<Value> states) {
    Expr time = isReverse ? steps - 1 - i : i;
    SmallVector<Tensor, 2> next = layer.step(cell, x.pick(0, time), states);
    Values yielded;
    for (auto [state, previous] : llvm::zip(next, states))
      yielded.push_back(lengths ? where(lengths > time, state, previous) : state);
    yielded.push_back(lengths ? where(lengths > time, next[0], 0) : next[0]);
    return yielded;
  });
  if (results.empty())
    return Values(starts.size() + 1);
  if (isReverse)
    results.back() = graph.flip(results.back(), 0);
  if (lengths)
    for (Value &state : MutableArrayRef(results).drop_back())
      state = where(lengths > 0, state, 0);
  return results;
}

Value convertLayer(GraphBuilder &graph, NodeReader &node, const Layer &layer) {
  auto [x, weights, recurrence, bias, lengths, firstH, firstC, peepholes] =
      readInputs<8>(graph, node);
  bool isBatchFirst = node.flag("layout");
  StringRef direction =
      readChoice(graph, node, "direction", {"forward", "reverse", "bidirectional"});
  int64_t count = direction == "bidirectional" ? 2 : 1;
  std::vector<Activation> activations = readActivations(graph, node, layer, count);
  std::optional<float> clip = node.attribute<float>("clip");
  bool isVariant = !layer.variant.empty() && node.attribute<int64_t>(layer.variant).value_or(0);
  node.ignore("output_sequence");
  if (!checkLayout(graph, node, 0, isBatchFirst ? "[batch, time, size]" : "[time, batch, size]"))
    return {};

  auto swapIfBatchFirst = [&](Tensor t) { return isBatchFirst ? t.moveAxis(0, 1) : t; };
  x = swapIfBatchFirst(x).widened();
  Expr directions = graph.size(count), batch = x.size(1), hidden = recurrence.size(2);
  if (node.attribute<int64_t>("hidden_size"))
    hidden = graph.size(readCount(graph, node, "hidden_size"));
  Expr width = hidden * layer.gates;
  auto readOrZeros = [&](Tensor t, ArrayRef<Expr> shape, StringRef role) {
    return t ? expectShape(t, shape, role).widened() : x.like(0).broadcast(shape);
  };
  weights = readOrZeros(weights, {directions, width, x.size(2)}, "W");
  recurrence = readOrZeros(recurrence, {directions, width, hidden}, "R");
  bias = readOrZeros(bias, {directions, width * 2}, "B").split(1, graph.size(2));
  if (peepholes)
    peepholes = readOrZeros(peepholes, {directions, hidden * 3}, "P");
  Exprs stateShape =
      isBatchFirst ? Exprs{batch, directions, hidden} : Exprs{directions, batch, hidden};
  Tensor firsts[] = {swapIfBatchFirst(readOrZeros(firstH, stateShape, "initial_h")),
                     swapIfBatchFirst(readOrZeros(firstC, stateShape, "initial_c"))};
  if (lengths) {
    lengths = expectShape(lengths, batch, "sequence_lens").toIndex().unsqueeze(1);
    graph.require(((lengths >= 0) & (lengths <= x.size(0))).min({0, 1}),
                  "each of its 'sequence_lens' must be from 0 to the number of time steps");
  }

  // For Y and then each state, the part of each direction.
  SmallVector<Values> parts(layer.states + 1);
  size_t each = layer.activations.size();
  for (int64_t d = 0; d < count && !graph.hasFailed(); ++d) {
    Cell cell = {hidden,
                 recurrence.pick(0, d).transpose({1, 0}),
                 bias.pick(0, d).pick(0, 1),
                 peepholes ? peepholes.pick(0, d) : peepholes,
                 ArrayRef(activations).slice(d * each, each),
                 clip,
                 isVariant};
    Tensor projected = matmul(x, weights.pick(0, d).transpose({1, 0})) + bias.pick(0, d).pick(0, 0);
    Values starts;
    for (Tensor first : ArrayRef(firsts).take_front(layer.states))
      starts.push_back(first.pick(0, d));
    Values results =
        runDirection(layer, cell, projected, lengths, starts, d == 1 || direction == "reverse");
    parts[0].push_back(x.with(results.pop_back_val()).unsqueeze(1));
    for (auto [i, state] : llvm::enumerate(results))
      parts[i + 1].push_back(x.with(state).unsqueeze(0));
  }
  Values outputs;
  for (auto [i, part] : llvm::enumerate(parts)) {
    Tensor all = x.with(graph.concat(part, i == 0 ? 1 : 0)).to(node.elementType(0));
    outputs.push_back(isBatchFirst ? all.moveAxis(-2, 0) : all);
  }
  return node.setOutputs(outputs);
}

Value convertRNN(GraphBuilder &graph, NodeReader &node) {
  return convertLayer(graph, node, {stepRNN, 1, 1, {"Tanh"}});
}

Value convertGRU(GraphBuilder &graph, NodeReader &node) {
  return convertLayer(graph, node, {stepGRU, 3, 1, {"Sigmoid", "Tanh"}, "linear_before_reset"});
}

Value convertLSTM(GraphBuilder &graph, NodeReader &node) {
  return convertLayer(graph, node, {stepLSTM, 4, 2, {"Sigmoid", "Tanh", "Tanh"}, "input_forget"});
}

constexpr Operator kOperators[] = {
    {"GRU", convertGRU},
    {"LSTM", convertLSTM},
    {"RNN", convertRNN},
};

} // namespace

ArrayRef<Operator> getRecurrentOperators() { return kOperators; }

} // namespace tir::onnx
