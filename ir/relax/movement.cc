// The shape rules and folds of the operators that move elements.

#include "ir/relax/ops.h"
#include "ir/relax/shape_rule.h"

using namespace mlir;

namespace tir::relax {

static bool areAllZero(ArrayRef<Expr> exprs) {
  return llvm::all_of(exprs, [](Expr expr) { return expr.is(0); });
}

static void requireSizes(ShapeRule &rule, ArrayRef<Expr> shape) {
  for (Expr size : shape)
    rule.requireNonNegative(size, say("the size {0} is negative", size));
}

FailureOr<TensorType> ReshapeOp::inferType(ShapeRule &rule, Adaptor op) {
  TensorType input = getTensorType(op.getInput());
  rule.setSubject(say("cannot reshape {0} to {1}", input.getShape(), op.getShape()));
  requireSizes(rule, op.getShape());
  Expr before = input.getNumElements(), after = product(input.getContext(), op.getShape());
  rule.requireEqual(before, after, say("they have {0} and {1} elements", before, after));
  return rule.getResult(op.getShape(), input.getElementType());
}

OpFoldResult ReshapeOp::fold(FoldAdaptor) {
  if (isAnnotated(*this))
    return {};
  if (getInput().getType() == getType())
    return getInput();
  // An earlier reshape stays if it checks something at run time.
  auto earlier = getInput().getDefiningOp<ReshapeOp>();
  if (!earlier || isAnnotated(earlier) ||
      earlier.getInput().getType().getNumElements() != earlier.getType().getNumElements())
    return {};
  getInputMutable().assign(earlier.getInput());
  return getResult();
}

FailureOr<TensorType> TransposeOp::inferType(ShapeRule &rule, Adaptor op) {
  ArrayRef<Expr> input = getShapeOf(op.getInput());
  if (op.getAxes().size() != input.size())
    return rule.fail(say("needs each of the {0} axes of {1} once, but is given {2}", input.size(),
                         input, spell(op.getAxes())));
  if (failed(rule.requireAxes(op.getAxes(), op.getInput())))
    return failure();
  SmallVector<Expr> shape;
  for (int64_t dim : getDimensions(op.getAxes(), input.size()))
    shape.push_back(input[dim]);
  return rule.getResult(shape, getElementTypeOf(op.getInput()));
}

OpFoldResult TransposeOp::fold(FoldAdaptor) {
  if (isAnnotated(*this))
    return {};
  SmallVector<int64_t> dims = getDimensions(getAxes(), getType().getRank());
  if (llvm::is_sorted(dims))
    return getInput();
  auto earlier = getInput().getDefiningOp<TransposeOp>();
  if (!earlier || isAnnotated(earlier))
    return {};
  for (int64_t &dim : dims)
    dim = earlier.getAxes()[dim];
  setAxes(dims);
  getInputMutable().assign(earlier.getInput());
  return getResult();
}

FailureOr<TensorType> BroadcastToOp::inferType(ShapeRule &rule, Adaptor op) {
  ArrayRef<Expr> input = getShapeOf(op.getInput()), shape = op.getShape();
  rule.setSubject(say("cannot broadcast {0} to {1}", input, shape));
  if (input.size() > shape.size())
    return rule.fail("the result has fewer dimensions; use relax.reshape to drop some");
  requireSizes(rule, shape);
  for (auto [from, to] : llvm::zip(input, shape.take_back(input.size())))
    rule.requireBroadcastsTo(from, to, say("the size {0} is neither {1} nor 1", from, to));
  return rule.getResult(shape, getElementTypeOf(op.getInput()));
}

OpFoldResult BroadcastToOp::fold(FoldAdaptor) {
  if (isAnnotated(*this))
    return {};
  return getInput().getType() == getType() ? getInput() : OpFoldResult();
}

FailureOr<TensorType> ConcatOp::inferType(ShapeRule &rule, Adaptor op) {
  if (op.getInputs().empty())
    return rule.fail("needs at least one operand");
  Value first = op.getInputs().front();
  rule.requireSameElementType(op.getInputs());
  if (failed(rule.requireAxes(op.getAxis(), first)))
    return failure();

  SmallVector<Expr> shape(getShapeOf(first));
  size_t axis = getDimension(op.getAxis(), shape.size());
  for (Value input : op.getInputs().drop_front()) {
    ArrayRef<Expr> next = getShapeOf(input);
    rule.setSubject(
        say("cannot join {0} and {1} along axis {2}", getShapeOf(first), next, op.getAxis()));
    if (next.size() != shape.size())
      return rule.fail("their ranks differ");
    for (auto [dim, size, other] : llvm::enumerate(shape, next))
      size = dim == axis ? size + other
                         : rule.requireEqual(size, other,
                                             say("the sizes {0} and {1} of dimension {2} differ",
                                                 size, other, dim));
  }
  return rule.getResult(shape, getElementTypeOf(first));
}

OpFoldResult ConcatOp::fold(FoldAdaptor) {
  if (isAnnotated(*this))
    return {};
  return getInputs().size() == 1 ? getInputs().front() : OpFoldResult();
}

FailureOr<TensorType> SliceOp::inferType(ShapeRule &rule, Adaptor op) {
  ArrayRef<Expr> input = getShapeOf(op.getInput());
  rule.setSubject(say("cannot slice {0}", input));
  if (!llvm::all_equal(
          {input.size(), op.getBegins().size(), op.getSizes().size(), op.getSteps().size()}))
    return rule.fail(say("'begins', 'sizes' and 'steps' must each be a list of {0}", input.size()));
  if (llvm::is_contained(op.getSteps(), 0))
    return rule.fail("a step is 0");

  requireSizes(rule, op.getSizes());
  for (auto [dim, size, first, count, step] :
       llvm::enumerate(input, op.getBegins(), op.getSizes(), op.getSteps())) {
    Expr last = first + (count - 1) * step;
    Message taken = count.is(1) ? say("index {0}", first) : say("indices {0} to {1}", first, last);
    Message reason = say("it takes the {0} of dimension {1}, whose size is {2}", taken, dim, size);
    rule.requireNonNegativeUnlessEmpty(count, step > 0 ? first : last, reason);
    rule.requireNonNegativeUnlessEmpty(count, size - 1 - (step > 0 ? last : first), reason);
  }
  return rule.getResult(op.getSizes(), getElementTypeOf(op.getInput()));
}

OpFoldResult SliceOp::fold(FoldAdaptor) {
  if (isAnnotated(*this))
    return {};
  bool takesAll = getInput().getType() == getType() && areAllZero(getBegins()) &&
                  llvm::all_of(getSteps(), [](int64_t step) { return step == 1; });
  return takesAll ? getInput() : OpFoldResult();
}

static bool canHold(Type elementType, TypedAttr value) {
  if (isa<FloatAttr>(value))
    return isa<FloatType>(elementType);
  auto integer = dyn_cast<IntegerAttr>(value);
  if (!integer || !isElementType(integer.getType()))
    return false;
  if (isa<FloatType>(elementType))
    return true;
  llvm::APSInt given = getInteger(integer);
  APInt bits = given.extOrTrunc(elementType.getIntOrFloatBitWidth());
  return llvm::APSInt::isSameValue(given, getInteger(IntegerAttr::get(elementType, bits)));
}

static FailureOr<TensorType> inferPadded(ShapeRule &rule, Value tensor, ArrayRef<Expr> before,
                                         ArrayRef<Expr> after) {
  ArrayRef<Expr> input = getShapeOf(tensor);
  rule.setSubject(say("cannot pad {0}", input));
  if (before.size() != input.size() || after.size() != input.size())
    return rule.fail(say("'before' and 'after' must each be a list of {0}", input.size()));
  SmallVector<Expr> shape;
  for (auto [size, first, last] : llvm::zip(input, before, after))
    shape.push_back(first + size + last);
  requireSizes(rule, shape);
  return rule.getResult(shape, getElementTypeOf(tensor));
}

FailureOr<TensorType> PadOp::inferType(ShapeRule &rule, Adaptor op) {
  FailureOr<TensorType> result = inferPadded(rule, op.getInput(), op.getBefore(), op.getAfter());
  Type type = getElementTypeOf(op.getInput());
  if (!canHold(type, op.getValue()))
    return rule.fail(say("the value is not a number that {0} can hold", spell(type)));
  return result;
}

FailureOr<TensorType> inferPadFromInput(ShapeRule &rule, Value input, ArrayRef<Expr> before,
                                        ArrayRef<Expr> after) {
  FailureOr<TensorType> result = inferPadded(rule, input, before, after);
  if (failed(result))
    return failure();
  for (auto [dim, size, padded] : llvm::enumerate(getShapeOf(input), result->getShape()))
    if (size != padded)
      rule.requireNonNegativeUnlessEmpty(padded, size - 1,
                                         say("dimension {0} has no element to repeat", dim));
  return rule.getResult(result->getShape(), result->getElementType());
}

OpFoldResult PadOp::fold(FoldAdaptor) {
  if (isAnnotated(*this))
    return {};
  return areAllZero(getBefore()) && areAllZero(getAfter()) ? getInput() : OpFoldResult();
}

} // namespace tir::relax
