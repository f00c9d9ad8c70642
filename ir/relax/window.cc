// The shape rules of convolution and pooling.

#include <algorithm>

#include "ir/relax/ops.h"
#include "ir/relax/shape_rule.h"

using namespace mlir;
using llvm::formatv;

namespace tir::relax {

/// Keeps sums and products of two attributes far from overflow.
constexpr int64_t kMaxAttribute = int64_t(1) << 30;

static LogicalResult requireList(ShapeRule &rule, StringRef name, ArrayRef<int64_t> values,
                                 size_t length, int64_t lowest) {
  if (values.size() != length)
    return rule.fail(
        formatv("'{0}' must be a list of {1}, but is {2}", name, length, spell(values)));
  if (llvm::any_of(values, [&](int64_t value) { return value < lowest || value > kMaxAttribute; }))
    return rule.fail(formatv("each of '{0}' must be from {1} to {2}, but they are {3}", name,
                             lowest, kMaxAttribute, spell(values)));
  return success();
}

/// The result of sliding `window` over the input of a convolution or a pooling.
template <typename Adaptor>
static FailureOr<TensorType> inferWindowed(ShapeRule &rule, Adaptor op, Expr channels,
                                           ArrayRef<Expr> window, bool ceilMode) {
  size_t count = window.size();
  if (failed(requireList(rule, "strides", op.getStrides(), count, 1)) ||
      failed(requireList(rule, "pads", op.getPads(), 2 * count, 0)) ||
      failed(requireList(rule, "dilations", op.getDilations(), count, 1)))
    return failure();

  TensorType input = getTensorType(op.getInput());
  SmallVector<Expr> shape = {input.getSize(0), channels};
  for (size_t axis : llvm::seq(count)) {
    int64_t stride = op.getStrides()[axis];
    Expr span = (window[axis] - 1) * op.getDilations()[axis] + 1;
    Expr end = input.getSize(axis + 2) + op.getPads()[axis];
    Expr padded = end + op.getPads()[count + axis];
    Expr lastStart = padded - span;
    // Rounding up is undone if the last window would then start after the input.
    if (ceilMode)
      lastStart = end + max(min(lastStart - end + (stride - 1), -1), lastStart - end - 1);
    rule.requireNonNegative(window[axis] - 1, "the window is empty");
    rule.requireNonNegative(lastStart,
                            formatv("the window spans {0} in dimension {1}, but the padded input "
                                    "only {2}",
                                    span, axis + 2, padded));
    shape.push_back(floorDiv(lastStart, stride) + 1);
  }
  return rule.getResult(shape, input.getElementType());
}

FailureOr<TensorType> ConvOp::inferType(ShapeRule &rule, Adaptor op) {
  rule.requireSameElementType(op.getOperands());
  ArrayRef<Expr> input = getShapeOf(op.getInput()), weight = getShapeOf(op.getWeight());
  rule.setSubject(formatv("cannot convolve {0} with {1}", str(input), str(weight)));
  if (input.size() < 3 || weight.size() != input.size())
    return rule.fail("they must be [batch, channels, spatial...] and [output channels, channels / "
                     "groups, window...], of one rank");
  int64_t groups = op.getGroups();
  if (groups < 1 || groups > kMaxAttribute)
    return rule.fail(formatv("'groups' must be from 1 to {0}, but is {1}", kMaxAttribute, groups));

  std::string perGroup = groups == 1 ? "" : formatv(" in each of {0} groups", groups).str();
  rule.requireEqual(input[1], weight[1] * groups,
                    formatv("the input has {0} channels, but the weight expects {1}{2}", input[1],
                            weight[1], perGroup));
  rule.requireEqual(
      mod(weight[0], groups), weight[0].withValue(0),
      formatv("{0} output channels do not divide into {1} groups", weight[0], groups));
  return inferWindowed(rule, op, weight[0], weight.drop_front(2), /*ceilMode=*/false);
}

template <typename Adaptor>
static FailureOr<TensorType> inferPool(ShapeRule &rule, Adaptor op) {
  ArrayRef<Expr> input = getShapeOf(op.getInput());
  rule.setSubject("cannot pool " + str(input));
  if (input.size() < 3)
    return rule.fail("it must be [batch, channels, spatial...]");
  if (failed(requireList(rule, "window", op.getWindow(), input.size() - 2, 1)))
    return failure();
  auto toExpr = [&](int64_t size) { return input[0].withValue(size); };
  return inferWindowed(rule, op, input[1], llvm::map_to_vector(op.getWindow(), toExpr),
                       op.getCeilMode());
}

FailureOr<TensorType> MaxPoolOp::inferType(ShapeRule &rule, Adaptor op) {
  return inferPool(rule, op);
}

FailureOr<TensorType> AvgPoolOp::inferType(ShapeRule &rule, Adaptor op) {
  rule.requireFloat(op.getInput());
  return inferPool(rule, op);
}

} // namespace tir::relax
