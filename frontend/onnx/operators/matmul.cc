// Matrix products, Einstein sums and the determinant.

#include <algorithm>
#include <iterator>
#include <map>
#include <string>

#include "llvm/ADT/StringExtras.h"

#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

Value convertMatMul(GraphBuilder &graph, NodeReader &node) {
  auto [a, b] = readInputs<2>(graph, node);
  return matmul(a, b);
}

Tensor readMatrix(GraphBuilder &graph, NodeReader &node, size_t i, StringRef transposeFlag) {
  Tensor matrix(graph, node.input(i));
  if (matrix.rank() != 2)
    graph.fail("the input {0} must be a matrix, but has the shape {1}", quote(node.node.inputs[i]),
               str(matrix.shape()));
  return node.flag(transposeFlag) ? matrix.transpose({1, 0}) : matrix;
}

Value convertGemm(GraphBuilder &graph, NodeReader &node) {
  // Opset 6 had to be told that the bias broadcasts.
  node.ignore("broadcast");
  float alpha = node.required<float>("alpha");
  float beta = node.required<float>("beta");
  auto scale = [](Tensor x, float factor) { return factor == 1 ? x : x * factor; };
  Tensor a = readMatrix(graph, node, 0, "transA");
  Tensor b = readMatrix(graph, node, 1, "transB");
  Tensor product = scale(matmul(a, b), alpha);
  if (!node.input(2) || beta == 0)
    return product;

  Tensor bias = scale(Tensor(graph, node.input(2)), beta);
  Tensor sum = product + bias;
  // Only the bias may broadcast, never the product.
  return sum.shape() == product.shape() ? sum : product + bias.broadcast(product.shape());
}

/// A letter of an equation, or -1 for the last dimension of the ellipsis, -2 for the one before...
using Labels = Ints;

/// A tensor with a label for each dimension.
struct Labelled {
  bool has(int64_t label) const { return llvm::is_contained(labels, label); }
  int64_t axisOf(int64_t label) const { return llvm::find(labels, label) - labels.begin(); }
  Exprs sizesOf(ArrayRef<int64_t> some) const {
    return llvm::map_to_vector(some, [&](int64_t label) { return tensor.size(axisOf(label)); });
  }
  /// Transposed to the groups of labels, which together are all.
  Tensor arrange(ArrayRef<Labels> groups) const {
    Ints axes;
    for (const Labels &group : groups)
      for (int64_t label : group)
        axes.push_back(axisOf(label));
    return tensor.transpose(axes);
  }

  Tensor tensor;
  Labels labels;
};

/// `ellipsisRank` is the number of dimensions that `...` stands for.
Labels parseTerm(GraphBuilder &graph, StringRef term, int64_t ellipsisRank) {
  Labels labels;
  bool hasEllipsis = false;
  for (StringRef rest = term; !rest.empty();) {
    if (!hasEllipsis && rest.consume_front("...")) {
      hasEllipsis = true;
      for (int64_t label = -ellipsisRank; label < 0; ++label)
        labels.push_back(label);
      continue;
    }
    if (!llvm::isAlpha(rest.front()))
      graph.fail("the term {0} of its equation may have only letters and one '...'", quote(term));
    labels.push_back(rest.front());
    rest = rest.drop_front();
  }
  return labels;
}

/// Takes the diagonal wherever a label repeats.
Labelled dropRepeats(Labelled x) {
  for (int64_t second = x.labels.size() - 1; second > 0; --second) {
    int64_t first = x.axisOf(x.labels[second]);
    if (first == second)
      continue;
    Expr size = x.tensor.size(first);
    Tensor square = x.tensor.moveAxis(second, first + 1);
    square = expectShape(
        square, concat(square.sizes(0, first), {size, size}, square.sizes(first + 2)), "diagonal");
    Tensor diagonal = square.with(square.graph().iota(size)) * (size + 1);
    x.tensor = square.merge(first, first + 2).take(diagonal, first);
    x.labels.erase(x.labels.begin() + second);
  }
  return x;
}

Labelled sumUnless(const Labelled &x, function_ref<bool(int64_t)> isNeeded) {
  Ints axes;
  Labels kept;
  for (auto [axis, label] : llvm::enumerate(x.labels))
    if (isNeeded(label))
      kept.push_back(label);
    else
      axes.push_back(axis);
  return {x.tensor.sum(axes), kept};
}

/// Multiplies, and sums over the labels that nothing later needs.
Labelled contract(Labelled a, Labelled b, function_ref<bool(int64_t)> isNeeded) {
  a = sumUnless(a, [&](int64_t label) { return isNeeded(label) || b.has(label); });
  b = sumUnless(b, [&](int64_t label) { return isNeeded(label) || a.has(label); });
  Labels batch, rows, inner, columns;
  for (int64_t label : a.labels)
    (!b.has(label) ? rows : isNeeded(label) ? batch : inner).push_back(label);
  llvm::copy_if(b.labels, std::back_inserter(columns),
                [&](int64_t label) { return !a.has(label); });

  // The batch broadcasts in the product itself.
  Exprs innerSizes = a.sizesOf(inner);
  for (auto [size, other] : llvm::zip(innerSizes, b.sizesOf(inner)))
    size = size.is(1) || (other.getConstant() && !other.is(1)) ? other : size;
  auto toMatrices = [&](Tensor x, ArrayRef<Expr> first, ArrayRef<Expr> second) {
    Exprs leading = x.sizes(0, batch.size());
    MLIRContext *context = x.graph().builder.getContext();
    return x.broadcast(concat(leading, first, second))
        .reshape(concat(leading, {product(context, first), product(context, second)}));
  };
  Tensor left = toMatrices(a.arrange({batch, rows, inner}), a.sizesOf(rows), innerSizes);
  Tensor right = toMatrices(b.arrange({batch, inner, columns}), innerSizes, b.sizesOf(columns));
  Tensor result = inner.empty() ? left * right : matmul(left, right);
  return {result.reshape(concat(result.sizes(0, -2), a.sizesOf(rows), b.sizesOf(columns))),
          llvm::to_vector(llvm::concat<int64_t>(batch, rows, columns))};
}

/// Contracts the inputs from the left.
Value convertEinsum(GraphBuilder &graph, NodeReader &node) {
  std::string equation = node.required<StringRef>("equation").str();
  llvm::erase(equation, ' ');
  auto [left, right] = StringRef(equation).split("->");
  SmallVector<StringRef> terms;
  left.split(terms, ',');
  if (terms.size() != node.inputs.size())
    return graph.fail("the equation {0} has {1} terms, but there are {2} inputs", quote(equation),
                      terms.size(), node.inputs.size());

  SmallVector<Labelled> operands;
  std::map<int64_t, int64_t> uses;
  std::map<int64_t, size_t> lastOperand;
  int64_t ellipsisRank = 0;
  for (auto [i, term] : llvm::enumerate(terms)) {
    int64_t rank = node.rank(i);
    int64_t unnamed = rank - llvm::count_if(term, llvm::isAlpha);
    Labels labels = parseTerm(graph, term, unnamed);
    if (std::ssize(labels) != rank)
      return graph.fail("the term {0} of its equation does not fit the input {1} of shape {2}",
                        quote(term), quote(node.node.inputs[i]), str(node.shape(i)));
    ellipsisRank = std::max(ellipsisRank, unnamed);
    for (int64_t label : labels) {
      ++uses[label];
      lastOperand[label] = i;
    }
    operands.push_back(dropRepeats({Tensor(graph, node.input(i)), labels}));
  }

  Labels output = parseTerm(graph, right, ellipsisRank);
  if (left.size() == equation.size())
    for (auto [label, count] : uses)
      if (label < 0 || count == 1)
        output.push_back(label);
  for (int64_t label : output)
    if (!uses.contains(label) || llvm::count(output, label) > 1)
      return graph.fail("each letter of the result in {0} must stand in an input, and may not "
                        "repeat",
                        quote(equation));

  auto isOutput = [&](int64_t label) { return llvm::is_contained(output, label); };
  Labelled result = operands.front();
  for (size_t i = 1; i < operands.size(); ++i)
    result = contract(result, operands[i],
                      [&](int64_t label) { return isOutput(label) || lastOperand[label] > i; });
  return sumUnless(result, isOutput).arrange(output);
}

/// Gaussian elimination with partial pivoting, on all matrices at once.
Value convertDet(GraphBuilder &graph, NodeReader &node) {
  if (!checkLayout(graph, node, 0, "[..., rows, rows]"))
    return {};
  Tensor x(graph, node.input(0));
  Expr n = x.size(-1);
  Exprs batch = x.sizes(0, -2);
  Tensor matrices = expectShape(x, concat(batch, {n, n}), "X").widened().merge(0, -2);
  Tensor ones = matrices.like(1).broadcast(matrices.size(0));
  Values results = graph.loop(n, {matrices, ones}, [&](Expr k, ArrayRef<Value> carried) {
    Tensor a = x.with(carried[0]);
    Tensor row = x.with(graph.iota(n));
    Tensor best = where(row >= k, abs(a.pick(2, k)), -1)
                      .apply<relax::ArgmaxOp>(int64_t{1}, /*keepDims=*/true, /*last=*/false);
    Tensor source = where(row.equals(k), best, where(row.equals(best), k, row));
    a = a.apply<relax::TakeAlongOp>(source.unsqueeze(2).broadcast(a.shape()), int64_t{1});
    Tensor column = a.pick(2, k);
    Tensor pivot = column.slice(1, k, graph.size(1));
    Tensor factors = where((row <= k) | pivot.equals(0), 0, column / pivot);
    return Values{a - factors.unsqueeze(2) * a.slice(1, k, graph.size(1)),
                  where(best.equals(k), pivot, -pivot).merge(0) * carried[1]};
  });
  return results.empty() ? Value() : x.with(results[1]).reshape(batch).to(x.type());
}

constexpr Operator kOperators[] = {
    {"Det", convertDet},
    {"Einsum", convertEinsum},
    {"Gemm", convertGemm},
    {"MatMul", convertMatMul},
};

} // namespace

ArrayRef<Operator> getMatmulOperators() { return kOperators; }

} // namespace tir::onnx
