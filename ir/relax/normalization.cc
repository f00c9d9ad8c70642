// The shape rules of batch norm and softmax.

#include <cmath>

#include "ir/relax/ops.h"
#include "ir/relax/shape_rule.h"

using namespace mlir;
using llvm::formatv;

namespace tir::relax {

FailureOr<TensorType> BatchNormOp::inferType(ShapeRule &rule, Adaptor op) {
  rule.requireFloat(op.getInput());
  rule.requireSameElementType(op.getOperands());
  if (!std::isfinite(op.getEpsilon()) || op.getEpsilon() < 0)
    return rule.fail("needs an epsilon that is finite and not negative");
  ArrayRef<Expr> shape = getShapeOf(op.getInput());
  rule.setSubject("cannot normalise " + str(shape));
  if (shape.size() < 2)
    return rule.fail("it must be [batch, channels, ...]");

  const char *roles[] = {"scale", "bias", "mean", "variance"};
  for (auto [role, operand] : llvm::zip(roles, op.getOperands().drop_front())) {
    ArrayRef<Expr> given = getShapeOf(operand);
    std::string reason = formatv("its {0} must be [{1}], one for each channel, but is {2}", role,
                                 shape[1], str(given));
    if (given.size() != 1)
      return rule.fail(reason);
    rule.requireEqual(given.front(), shape[1], reason);
  }
  return inferUnary(rule, op.getInput());
}

FailureOr<TensorType> SoftmaxOp::inferType(ShapeRule &rule, Adaptor op) {
  if (failed(rule.requireAxes(op.getAxis(), op.getInput())))
    return failure();
  return inferFloatUnary(rule, op.getInput());
}

} // namespace tir::relax
