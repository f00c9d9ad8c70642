// Operators that keep every element and change the shape around them.

#include <algorithm>
#include <numeric>

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include "frontend/onnx/operators/operators.h"
#include "frontend/onnx/operators/slicing.h"
#include "ir/relax/shape_rule.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// Splits sizes such as `4 * n * m` and `2 * h + 2` into their symbolic factors, and returns the
/// product of the constant ones.
Expr factorize(GraphBuilder &graph, ArrayRef<Expr> sizes, Exprs &factors) {
  Expr constant = graph.size(1);
  for (Expr size : sizes) {
    SmallVector<Term> terms = size.getTerms();
    if (terms.empty()) {
      constant = constant * size;
    } else if (terms.size() == 1 && size.getOffset() == 0) {
      constant = constant * terms[0].coefficient;
      llvm::append_range(factors, terms[0].getFactors());
    } else {
      int64_t divisor = size.getOffset();
      for (const Term &term : terms)
        divisor = std::gcd(divisor, term.coefficient);
      constant = constant * divisor;
      factors.push_back(floorDiv(size, divisor));
    }
  }
  return constant;
}

/// The number of elements of one shape over that of another. Common factors are cancelled here,
/// since an expression keeps `n * 512 floordiv n` for the sake of n = 0.
std::pair<Expr, Expr> getRatio(GraphBuilder &graph, ArrayRef<Expr> a, ArrayRef<Expr> b) {
  Exprs above;
  Exprs below;
  Expr numerator = factorize(graph, a, above);
  Expr denominator = factorize(graph, b, below);
  for (Expr factor : below) {
    if (auto *same = llvm::find(above, factor); same != above.end())
      above.erase(same);
    else
      denominator = denominator * factor;
  }
  return {numerator * product(numerator.getContext(), above), denominator};
}

/// The size that -1 stands for at a position of the shape.
Expr inferSize(GraphBuilder &graph, ArrayRef<Expr> inputShape, Exprs shape, size_t position) {
  shape.erase(shape.begin() + position);
  auto [numerator, denominator] = getRatio(graph, inputShape, shape);
  return floorDiv(numerator, denominator);
}

/// That a -1 can stand beside the other sizes.
void requireDivisible(GraphBuilder &graph, ArrayRef<Expr> inputShape, ArrayRef<Expr> others) {
  auto [numerator, denominator] = getRatio(graph, inputShape, others);
  MLIRContext *context = numerator.getContext();
  requireNonNegative(graph, -mod(numerator, denominator),
                     say("no size fits its -1: {0} has {1} elements, which is no multiple of {2}",
                         inputShape, product(context, inputShape), product(context, others)));
}

/// Whether the input's size at a position is too large to stand there in the shape, as is the `h`
/// of `[h, w]` in `[h floordiv 2, 2, w]`.
bool isTooLargeToCopy(GraphBuilder &graph, ArrayRef<Expr> inputShape, Exprs shape, size_t position,
                      Analyzer analyzer) {
  shape[position] = inputShape[position];
  for (Expr &size : shape) {
    size = size.is(-1) ? graph.size(1) : size;
    analyzer.assumeNonNegative(size - 1);
  }
  auto [has, needs] = getRatio(graph, inputShape, shape);
  return analyzer.proveLess(has, needs);
}

void requireOneOpenSize(Tensor shape) {
  Tensor negative = minimum(shape, 0);
  shape.graph().require(negative.sum({0}) >= -1,
                        "its shape may hold one -1, and no other negative size");
}

/// Whether the shape has the input's symbolic sizes in another order, as `[m, n]` has for `[n, m]`.
bool reordersSizes(ArrayRef<Expr> inputShape, ArrayRef<Expr> shape) {
  auto isSymbolic = [](Expr size) { return !size.getConstant(); };
  auto from = llvm::filter_to_vector(inputShape, isSymbolic);
  auto to = llvm::filter_to_vector(shape, isSymbolic);
  return from != to && std::ranges::is_permutation(from, to);
}

/// Fails the call if a size that was left as it is turns out to be a 0 that copies another size.
void requireNoCopy(GraphBuilder &graph, ArrayRef<Expr> inputShape, ArrayRef<Expr> shape,
                   size_t position) {
  Expr size = shape[position], copied = inputShape[position];
  Analyzer differs;
  differs.assumeNonNegative(copied - 1);
  if (size == copied || differs.proveNonNegative(size - 1))
    return;
  Expr isNotZero = differs.proveNonNegative(size) ? size - 1 : max(size - 1, -size - 1);
  requireNonNegative(graph, max(isNotZero, -copied),
                     say("cannot reshape {0} to {1}: the computed 0 in dimension {2} would copy "
                         "the size {3}; set 'allowzero' if 0 is meant",
                         inputShape, shape, position, copied));
}

/// Applies the rules for 0 and -1 to the symbolic sizes of a shape. Exporters split and merge
/// dimensions, so nearly all sizes are positive whenever the input has an element. Those stay as
/// they are, since a formula would reach every later kernel. The others become formulas.
void decideComputedSizes(GraphBuilder &graph, ArrayRef<Expr> inputShape, Exprs &shape,
                         bool allowZero) {
  Analyzer nonEmpty = graph.known.analyzer;
  for (Expr size : inputShape)
    nonEmpty.assumeNonNegative(size - 1);
  auto isBelow = [](Expr size, int64_t limit) { return min(max(-size + limit, 0), 1); };

  const Exprs written = shape;
  bool reorders = reordersSizes(inputShape, written);
  SmallVector<std::pair<size_t, Expr>> open;
  for (auto [i, size] : llvm::enumerate(written)) {
    if (size.getConstant())
      continue;
    bool isPositive = llvm::is_contained(inputShape, size) || nonEmpty.proveNonNegative(size - 1);
    Expr isOpen = isPositive || nonEmpty.proveNonNegative(size) ? graph.size(0) : isBelow(size, 0);
    if (!allowZero && i < inputShape.size() && size != inputShape[i]) {
      if (reorders || (!isPositive && !isTooLargeToCopy(graph, inputShape, written, i, nonEmpty)))
        shape[i] = shape[i] + inputShape[i] * (isBelow(size, 1) - isOpen);
      else
        requireNoCopy(graph, inputShape, written, i);
    }
    // Until its size is inferred, a -1 counts as 1.
    if (!isOpen.is(0) && !llvm::is_contained(written, graph.size(-1))) {
      shape[i] = shape[i] + isOpen * 2;
      open.emplace_back(i, isOpen);
    }
  }
  if (!open.empty())
    requireOneOpenSize({graph, graph.sizeVector(written)});
  const Exprs given = shape;
  for (auto [i, isOpen] : open)
    shape[i] = given[i] + isOpen * (inferSize(graph, inputShape, given, i) - 1);
}

/// The rules for 0 and -1, applied to a shape that arrives at run time.
Value reshapeAtRunTime(GraphBuilder &graph, NodeReader &node, int64_t rank, bool allowZero) {
  auto [x, written] = readInputs<2>(graph, node);
  Tensor shape = written.reshape(graph.size(rank)).toIndex();
  requireOneOpenSize(shape);
  if (!allowZero) {
    Exprs copied(node.shape(0));
    copied.resize(rank, graph.size(0));
    shape = where(shape.equals(0), graph.sizeVector(copied), shape);
  }
  Tensor isOpen = shape.equals(-1);
  Tensor given =
      where(isOpen, 1, shape).apply<relax::ProductOp>(ArrayRef<int64_t>{0}, /*keepDims=*/false);
  Tensor divisor = where(isOpen.max({0}), maximum(given, 1), 1);
  requireDivisible(graph, node.shape(0), graph.bindSizes(divisor, "others").front());
  shape = where(isOpen, shape.like(x.count()) / maximum(given, 1), shape);
  return graph.reshape(x, graph.bindSizes(shape, "size"));
}

Value convertReshape(GraphBuilder &graph, NodeReader &node) {
  bool allowZero = node.flag("allowzero");
  int64_t rank = node.listLength(1, "shape");
  if (rank > 0 && !graph.known.lookup(node.input(1)))
    return reshapeAtRunTime(graph, node, rank, allowZero);
  const Exprs written = node.sizesInput(1, "shape");
  Exprs shape = written;
  std::optional<size_t> inferred;
  for (auto [i, size] : llvm::enumerate(shape)) {
    if (size.is(0) && !allowZero) {
      if (i >= node.shape(0).size())
        return graph.fail("the shape {0} copies dimension {1} of {2}, which has none", str(written),
                          i, str(node.shape(0)));
      size = node.shape(0)[i];
    } else if (size.is(-1) && !inferred) {
      inferred = i;
    } else if (size.getConstant().value_or(0) < 0) {
      return graph.fail("the shape {0} may hold one -1, and no other negative size", str(written));
    }
  }
  if (inferred && llvm::is_contained(shape, graph.size(0)))
    return graph.fail("the -1 in the shape {0} could be any size, since another is 0",
                      str(written));
  decideComputedSizes(graph, node.shape(0), shape, allowZero);
  if (inferred) {
    shape[*inferred] = graph.size(1);
    requireDivisible(graph, node.shape(0), shape);
    shape[*inferred] = inferSize(graph, node.shape(0), shape, *inferred);
  }
  return graph.reshape(node.input(0), shape);
}

Value convertFlatten(GraphBuilder &graph, NodeReader &node) {
  int64_t axis = node.attribute<int64_t>("axis").value_or(1);
  if (axis != node.rank(0))
    axis = node.normalizeAxis(axis, node.rank(0));
  Tensor x(graph, node.input(0));
  return x.reshape({x.count(0, axis), x.count(axis)});
}

/// The number of axes if they arrive at run time, and otherwise 0.
int64_t countUnknownAxes(GraphBuilder &graph, NodeReader &node) {
  return node.input(1) && !graph.known.lookup(node.input(1)) ? node.listLength(1, "axes") : 0;
}

/// 0 at the axes, and 1 elsewhere.
Value markOtherAxes(GraphBuilder &graph, NodeReader &node, int64_t rank) {
  return spreadOverAxes(graph, graph.sizeScalar(graph.size(0)), node.input(1), rank, 1);
}

Value reshapeToPicked(GraphBuilder &graph, Value tensor, ArrayRef<Expr> sizes, Value picks) {
  Value shape = graph.create<relax::TakeOp>(graph.sizeVector(sizes), picks, int64_t{0});
  return graph.reshape(tensor, graph.bindSizes(shape, "size"));
}

Value convertSqueeze(GraphBuilder &graph, NodeReader &node) {
  if (int64_t count = countUnknownAxes(graph, node)) {
    if (count > node.rank(0))
      return graph.fail("cannot remove {0} dimensions of {1}", count, str(node.shape(0)));
    Value order = graph.create<relax::ArgsortOp>(markOtherAxes(graph, node, node.rank(0)),
                                                 int64_t{0}, /*descending=*/true);
    return reshapeToPicked(graph, node.input(0), node.shape(0),
                           graph.slice(order, 0, graph.size(0), graph.size(node.rank(0) - count)));
  }
  Ints axes = node.normalizeAxes(node.axes(1, 13).value_or(Ints()), node.rank(0));
  Exprs shape;
  for (auto [axis, size] : llvm::enumerate(node.shape(0))) {
    if (axes.empty() && !size.getConstant())
      return graph.fail("has no 'axes', so the result's rank depends on whether {0} is 1 at run "
                        "time; name the axes to remove, or fix that size with --dim",
                        size.str());
    if (axes.empty() ? !size.is(1) : !llvm::is_contained(axes, static_cast<int64_t>(axis)))
      shape.push_back(size);
    else
      requireEqual(
          graph, size, graph.size(1),
          say("cannot remove dimension {0} of {1}, since its size is not 1", axis, node.shape(0)));
  }
  return graph.reshape(node.input(0), shape);
}

Value convertUnsqueeze(GraphBuilder &graph, NodeReader &node) {
  if (int64_t count = countUnknownAxes(graph, node)) {
    Tensor isOld(graph, markOtherAxes(graph, node, node.rank(0) + count));
    return reshapeToPicked(graph, node.input(0), concat(graph.size(1), node.shape(0)),
                           isOld * isOld.apply<relax::CumsumOp>(int64_t{0}));
  }
  std::optional<Ints> written = node.axes(1, 13);
  if (!written)
    return graph.fail("lacks its 'axes'");
  Ints axes = node.normalizeAxes(*written, node.rank(0) + std::ssize(*written));
  llvm::sort(axes);
  Exprs shape(node.shape(0));
  for (int64_t axis : axes)
    shape.insert(shape.begin() + axis, graph.size(1));
  return graph.reshape(node.input(0), shape);
}

Value convertTranspose(GraphBuilder &graph, NodeReader &node) {
  Ints reversed = llvm::to_vector(llvm::reverse(llvm::seq(node.rank(0))));
  ArrayRef<int64_t> axes = node.attribute<ArrayRef<int64_t>>("perm").value_or(ArrayRef(reversed));
  return graph.create<relax::TransposeOp>(node.input(0), axes);
}

/// The input and the shape broadcast against each other, like the operands of a product.
Value convertExpand(GraphBuilder &graph, NodeReader &node) {
  const Exprs written = node.sizesInput(1, "shape");
  Exprs shape = written;
  if (node.rank(0) > std::ssize(shape))
    shape.insert(shape.begin(), node.rank(0) - shape.size(), graph.size(1));
  for (auto [size, inputSize] : llvm::zip(llvm::reverse(shape), llvm::reverse(node.shape(0)))) {
    if (size.is(1)) {
      size = inputSize;
    } else if (!size.getConstant() && !inputSize.is(1) && size != inputSize) {
      // Which of the two sizes is the result's shows only at run time.
      relax::ShapeRule rule("", std::nullopt, node.input(0));
      rule.broadcast(written, node.shape(0));
      for (const relax::RuntimeCheck &check : rule.getRuntimeChecks())
        requireNonNegative(graph, check.condition.getNonNegative(),
                           say("cannot expand {0} to {1}: two sizes differ, and neither is 1",
                               node.shape(0), written));
      Value always = graph.broadcast(graph.scalar(1, graph.builder.getI1Type()), written);
      return graph.create<relax::SelectOp>(always, node.input(0), node.input(0));
    }
  }
  return graph.broadcast(node.input(0), shape);
}

Value convertIdentity(GraphBuilder &, NodeReader &node) { return node.input(0); }

Value convertDropout(GraphBuilder &graph, NodeReader &node) {
  constexpr char kOnlyInference[] =
      "training mode is not supported; export the model for inference";
  Type boolean = graph.builder.getI1Type();
  node.ignore("seed");
  float ratio = node.attribute<float>("ratio").value_or(0.5F);
  if (node.opset < 7 && !node.flag("is_test") && ratio != 0)
    return graph.fail(kOnlyInference);
  if (node.input(2)) {
    Value drops = graph.reshape(node.input(2), {});
    if (node.input(1) && graph.known.lookup(drops) != Exprs{graph.size(0)})
      drops =
          graph.create<relax::AndOp>(drops, graph.cast(graph.reshape(node.input(1), {}), boolean));
    graph.require(graph.create<relax::NotOp>(drops), kOnlyInference);
  }
  Value kept = graph.scalar(1, node.opset < 10 ? node.elementType(0) : boolean);
  node.setOutput(1, graph.broadcast(kept, node.shape(0)));
  return node.input(0);
}

constexpr Operator kOperators[] = {
    {"Dropout", convertDropout},
    {"Expand", convertExpand},
    {"Flatten", convertFlatten},
    {.name = "Identity", .convert = convertIdentity, .takesAnyValue = true},
    {"Reshape", convertReshape},
    {"Squeeze", convertSqueeze},
    {"Transpose", convertTranspose},
    {"Unsqueeze", convertUnsqueeze},
};

} // namespace

ArrayRef<Operator> getReshapingOperators() { return kOperators; }

} // namespace tir::onnx
