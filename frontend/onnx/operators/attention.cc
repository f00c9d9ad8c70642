// Attention and the rotary embedding of positions.

#include <cmath>
#include <optional>
#include <utility>

#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

constexpr StringLiteral kPacked = "[batch, length, heads * depth]";
constexpr StringLiteral kUnpacked = "[batch, heads, length, depth]";

Tensor unpackHeads(Tensor x, int64_t heads) {
  return x.split(2, x.graph().size(heads)).transpose({0, 2, 1, 3});
}

Tensor packHeads(Tensor x) { return x.transpose({0, 2, 1, 3}).merge(2); }

/// An input that is packed if the first is, as `[batch, heads, length, depth]`.
Tensor readHeads(GraphBuilder &graph, NodeReader &node, size_t i, StringRef headsName) {
  Tensor x(graph, node.input(i));
  bool isPacked = node.rank(0) == 3;
  checkLayout(graph, node, i, isPacked ? kPacked : kUnpacked);
  if (isPacked)
    return unpackHeads(x, readCount(graph, node, headsName));
  int64_t heads = node.attribute<int64_t>(headsName).value_or(0);
  if (heads != 0 && x.size(1).getConstant().value_or(heads) != heads)
    graph.fail("'{0}' is {1}, but the input {2} has the shape {3}", headsName, heads,
               quote(node.node.inputs[i]), str(x.shape()));
  return x;
}

/// What is added to the scores, as `[batch, heads, queries, keys]` with some sizes 1, or null.
Tensor readMask(NodeReader &node, Tensor query, Expr keys) {
  GraphBuilder &graph = query.graph();
  Tensor mask(graph, node.input(3)), lengths(graph, node.input(6));
  auto exclude = [&](Tensor isAllowed) {
    mask = where(isAllowed, mask ? mask : query.like(0), -kInfinity);
  };
  if (mask) {
    mask =
        mask.type().isInteger(1) ? where(mask, query.like(0), -kInfinity) : mask.to(query.type());
    if (node.opset >= 24 && mask.rank() > 0) {
      requireNonNegative(
          graph, keys - mask.size(-1),
          say("its 'attn_mask' is longer than the keys: {0} and {1}", mask.size(-1), keys));
      mask = mask.fit(-1, keys, -kInfinity);
    }
  }
  Tensor key(graph, graph.iota(keys));
  if (node.flag("is_causal")) {
    Expr past = node.input(4) ? Tensor(graph, node.input(4)).size(2) : graph.size(0);
    exclude(key <= key.iota(query.size(2), 0, 2) + past);
  }
  if (lengths)
    exclude(key < expectShape(lengths, query.size(0), "nonpad_kv_seqlen").extend(4));
  while (mask && mask.rank() < 4)
    mask = mask.unsqueeze(0);
  return mask;
}

Value convertAttention(GraphBuilder &graph, NodeReader &node) {
  Tensor query = readHeads(graph, node, 0, "q_num_heads");
  Tensor key = readHeads(graph, node, 1, "kv_num_heads");
  Tensor value = readHeads(graph, node, 2, "kv_num_heads");
  if (!node.input(4) != !node.input(5))
    return graph.fail("needs both 'past_key' and 'past_value', or neither");
  if (node.input(4) && checkLayout(graph, node, 4, kUnpacked)) {
    key = key.with(node.input(4)).append(key, 2);
    value = value.with(node.input(5)).append(value, 2);
  }
  node.setOutput(1, key);
  node.setOutput(2, value);

  Type resultType = query.type();
  float softcap = node.required<float>("softcap");
  int64_t scoresMode = node.required<int64_t>("qk_matmul_output_mode");
  if (scoresMode < 0 || scoresMode > 3)
    return graph.fail("'qk_matmul_output_mode' must be from 0 to 3, but is {0}", scoresMode);
  // Nothing is computed in less than f32, so only a wish for f64 changes anything.
  bool isDouble = readType(graph, node, "softmax_precision", resultType).isF64();
  query = isDouble ? query.to(graph.builder.getF64Type()) : query.widened();
  key = key.to(query.type());
  value = value.to(query.type());

  Expr keys = key.size(2);
  Exprs scoresShape = concat(query.sizes(0, 3), keys);
  Tensor mask = readMask(node, query, keys);
  std::optional<double> scale = node.attribute<float>("scale");
  if (std::optional<int64_t> depth = query.size(3).getConstant(); !scale && depth > 0)
    scale = 1 / std::sqrt(*depth);
  if (!scale)
    query = query / sqrt(query.like(query.size(3)));
  // ONNX scales before the product, which may overflow otherwise. One of f16 cannot.
  if (scale && std::abs(*scale) < 1 && !resultType.isF16())
    query = query * *std::exchange(scale, std::nullopt);

  // The queries' heads that share keys become a dimension along which the keys broadcast.
  if (Expr groups = key.size(1); groups != query.size(1)) {
    if (mask && !mask.size(1).is(1))
      mask = mask.broadcast(concat({mask.size(0), query.size(1)}, mask.sizes(2))).split(1, groups);
    else if (mask)
      mask = mask.unsqueeze(1);
    query = query.split(1, groups);
    key = key.unsqueeze(2);
    value = value.unsqueeze(2);
  }

  Tensor y(graph, {});
  if (softcap <= 0 && !node.wantsOutput(3)) {
    y = query.apply<relax::AttentionOp>(key, value, mask, scale.value_or(1));
  } else {
    Tensor scores = matmul(query, key.moveAxis(-1, -2)) * scale.value_or(1);
    Tensor capped = softcap > 0 ? tanh(scores / softcap) * softcap : scores;
    Tensor masked = mask ? capped + mask.broadcast(capped.shape()) : capped;
    Tensor weights = masked.apply<relax::SoftmaxOp>(int64_t{-1});
    Tensor stages[] = {scores, capped, masked, weights};
    node.setOutput(3, stages[scoresMode].reshape(scoresShape).to(resultType));
    y = matmul(weights, value);
  }
  scoresShape.back() = value.size(-1);
  y = y.reshape(scoresShape).to(resultType);
  return node.rank(0) == 3 ? packHeads(y) : y;
}

Value convertRotaryEmbedding(GraphBuilder &graph, NodeReader &node) {
  auto [input, cosines, sines, positions] = readInputs<4>(graph, node);
  Tensor x = readHeads(graph, node, 0, "num_heads").widened();
  int64_t given = readCount(graph, node, "rotary_embedding_dim", 0);
  Expr rotated = given ? graph.size(given) : x.size(3);
  Expr half = floorDiv(rotated, 2);
  requireNonNegative(graph, half * 2 - rotated,
                     say("the number of rotated elements must be even, but is {0}", rotated));
  checkLayout(graph, node, 3, "[batch, length]");
  auto readTable = [&](Tensor table, StringRef role) {
    table = positions ? table.take(positions, 0) : table;
    table = expectShape(table, {table.size(0), x.size(2), half}, role).widened();
    return table.unsqueeze(1).broadcast(concat(x.sizes(0, 3), half));
  };
  cosines = readTable(cosines, "cos_cache");
  sines = readTable(sines, "sin_cache");

  bool isInterleaved = node.flag("interleaved");
  int64_t step = isInterleaved ? 2 : 1;
  Tensor real = x.slice(3, graph.size(0), half, step);
  Tensor imaginary = x.slice(3, isInterleaved ? graph.size(1) : half, half, step);
  int64_t pairAxis = isInterleaved ? 4 : 3;
  Tensor y = (cosines * real - sines * imaginary)
                 .unsqueeze(pairAxis)
                 .append((sines * real + cosines * imaginary).unsqueeze(pairAxis), pairAxis)
                 .merge(3);
  if (rotated != x.size(3))
    y = y.append(x.slice(3, rotated, x.size(3) - rotated), 3);
  return (input.rank() == 3 ? packHeads(y) : y).reshape(input.shape()).to(input.type());
}

/// Runs the recurrence token by token, on a state of `[batch, heads, key depth, value depth]`.
Value convertLinearAttention(GraphBuilder &graph, NodeReader &node) {
  if (!checkLayout(graph, node, 0, kPacked))
    return {};
  node.ignore("chunk_size");
  auto [query, key, value, state, decay, rate] = readInputs<6>(graph, node);
  StringRef rule =
      readChoice(graph, node, "update_rule", {"gated_delta", "gated", "delta", "linear"});
  if (rule.contains("gated") != bool(decay) || rule.contains("delta") != bool(rate))
    return graph.fail("needs 'decay' just if 'update_rule' is gated, and 'beta' just if it is a "
                      "delta rule, but it is {0}",
                      quote(rule));
  Type stateType = state ? state.type() : query.type();
  key = readHeads(graph, node, 1, "kv_num_heads").widened();
  value = readHeads(graph, node, 2, "kv_num_heads").widened();
  query = readHeads(graph, node, 0, "q_num_heads").widened();
  Expr batch = query.size(0), heads = key.size(1), length = query.size(2), depth = query.size(3);
  key = expectShape(key, {batch, heads, length, depth}, "key");
  value = expectShape(value, {batch, heads, length, value.size(3)}, "value");
  query = query.split(1, heads);
  if (decay)
    decay = exp(readHeads(graph, node, 4, "kv_num_heads").widened()).broadcast(key.shape());
  if (rate)
    rate = rate.widened().broadcast({batch, length, heads});
  Exprs stateShape = {batch, heads, depth, value.size(3)};
  state = state ? expectShape(state, stateShape, "past_state").to(query.type())
                : query.like(0).broadcast(stateShape);

  Values results = graph.loop(length, {state}, [&](Expr t, ArrayRef<Value> carried) {
    Tensor memory = state.with(carried[0]);
    Tensor k = key.pick(2, t), v = value.pick(2, t).unsqueeze(2);
    if (decay)
      memory = memory * decay.pick(2, t).unsqueeze(3);
    if (rate)
      v = (v - matmul(k.unsqueeze(2), memory)) * rate.pick(1, t).extend(4);
    memory = memory + k.unsqueeze(3) * v;
    return Values{memory, matmul(query.pick(3, t), memory)};
  });
  if (results.empty())
    return {};
  node.setOutput(1, graph.cast(results[0], stateType));
  Tensor y = state.with(results[1]).moveAxis(0, 1).merge(2);
  float scale = node.required<float>("scale");
  return (scale == 0 ? y / sqrt(y.like(depth)) : y * scale).to(node.elementType(0));
}

constexpr Operator kOperators[] = {
    {"Attention", convertAttention},
    {"LinearAttention", convertLinearAttention},
    {"RotaryEmbedding", convertRotaryEmbedding},
};

} // namespace

ArrayRef<Operator> getAttentionOperators() { return kOperators; }

} // namespace tir::onnx
