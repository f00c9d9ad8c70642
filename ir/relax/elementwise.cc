// The shape rules of element-wise operators.

#include "ir/relax/ops.h"
#include "ir/relax/shape_rule.h"

using namespace mlir;
using llvm::formatv;

namespace tir::relax {

FailureOr<TensorType> inferUnary(ShapeRule &rule, Value input) {
  return rule.getResult(getShapeOf(input), getTensorType(input).getElementType());
}

FailureOr<TensorType> inferFloatUnary(ShapeRule &rule, Value input) {
  rule.requireFloat(input);
  return inferUnary(rule, input);
}

FailureOr<TensorType> inferBinary(ShapeRule &rule, Value lhs, Value rhs) {
  rule.requireSameElementType({lhs, rhs});
  ArrayRef<Expr> left = getShapeOf(lhs), right = getShapeOf(rhs);
  rule.setSubject(formatv("cannot broadcast {0} with {1}", str(left), str(right)));
  return rule.getResult(rule.broadcast(left, right), getTensorType(lhs).getElementType());
}

FailureOr<TensorType> CastOp::inferType(ShapeRule &rule, Adaptor op) {
  return rule.getResult(getShapeOf(op.getInput()), op.getElementType());
}

OpFoldResult CastOp::fold(FoldAdaptor) {
  return getInput().getType() == getType() ? getInput() : OpFoldResult();
}

} // namespace tir::relax
