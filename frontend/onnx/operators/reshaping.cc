// Operators that keep every element and change the shape around them.

#include <numeric>

#include "llvm/ADT/Sequence.h"

#include "frontend/onnx/operators/operators.h"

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

/// The size that -1 stands for beside the `given` ones. Common factors are cancelled here, since an
/// expression keeps `n * 512 floordiv n` for the sake of n = 0.
Expr inferSize(GraphBuilder &graph, ArrayRef<Expr> inputShape, ArrayRef<Expr> given) {
  Exprs above;
  Exprs below;
  Expr numerator = factorize(graph, inputShape, above);
  Expr denominator = factorize(graph, given, below);
  for (Expr factor : below) {
    if (auto *same = llvm::find(above, factor); same != above.end())
      above.erase(same);
    else
      denominator = denominator * factor;
  }
  return floorDiv(numerator * product(numerator.getContext(), above), denominator);
}

Value convertReshape(GraphBuilder &graph, NodeReader &node) {
  bool allowZero = node.opset >= 14 && node.flag("allowzero");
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
  if (inferred) {
    Exprs given = shape;
    given.erase(given.begin() + *inferred);
    if (llvm::is_contained(given, graph.size(0)))
      return graph.fail("the -1 in the shape {0} could be any size, since another is 0",
                        str(written));
    shape[*inferred] = inferSize(graph, node.shape(0), given);
  }
  return graph.reshape(node.input(0), shape);
}

Value convertFlatten(GraphBuilder &graph, NodeReader &node) {
  int64_t axis = node.attribute<int64_t>("axis").value_or(1);
  if (axis != node.rank(0))
    axis = node.normalizeAxis(axis, node.rank(0));
  MLIRContext *context = graph.builder.getContext();
  return graph.reshape(node.input(0), {product(context, node.shape(0).take_front(axis)),
                                       product(context, node.shape(0).drop_front(axis))});
}

Value convertSqueeze(GraphBuilder &graph, NodeReader &node) {
  Ints axes = node.normalizeAxes(node.axes(1, 13).value_or(Ints()), node.rank(0));
  Exprs shape;
  for (auto [axis, size] : llvm::enumerate(node.shape(0))) {
    if (axes.empty() && !size.getConstant())
      return graph.fail("has no 'axes', so the result's rank depends on whether {0} is 1 at run "
                        "time; name the axes to remove",
                        size.str());
    if (axes.empty() ? !size.is(1) : !llvm::is_contained(axes, static_cast<int64_t>(axis)))
      shape.push_back(size);
    else if (size.getConstant().value_or(1) != 1)
      return graph.fail("cannot remove dimension {0} of {1}, since its size is not 1", axis,
                        str(node.shape(0)));
  }
  return graph.reshape(node.input(0), shape);
}

Value convertUnsqueeze(GraphBuilder &graph, NodeReader &node) {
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
      Value ones = graph.broadcast(graph.scalar(1, node.elementType(0)), written);
      return graph.create<relax::MultiplyOp>(node.input(0), ones);
    }
  }
  return graph.broadcast(node.input(0), shape);
}

constexpr Operator kOperators[] = {
    {.name = "Expand", .convert = convertExpand, .minInputs = 2, .since = 8},
    {"Flatten", convertFlatten},
    {"Reshape", convertReshape, 2},
    {.name = "Squeeze", .convert = convertSqueeze, .maxInputs = 2, .inputsSince = 13},
    {"Transpose", convertTranspose},
    {.name = "Unsqueeze", .convert = convertUnsqueeze, .maxInputs = 2, .inputsSince = 13},
};

} // namespace

ArrayRef<Operator> getReshapingOperators() { return kOperators; }

} // namespace tir::onnx
