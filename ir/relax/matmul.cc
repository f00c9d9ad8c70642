// The shape rule of the matrix product.

#include "ir/relax/ops.h"
#include "ir/relax/shape_rule.h"

using namespace mlir;
using llvm::formatv;

namespace tir::relax {

static ArrayRef<Expr> getBatch(ArrayRef<Expr> shape) {
  return shape.drop_back(std::min<size_t>(shape.size(), 2));
}

FailureOr<TensorType> MatmulOp::inferType(ShapeRule &rule, Adaptor op) {
  rule.requireSameElementType(op.getOperands());
  ArrayRef<Expr> left = getShapeOf(op.getLhs()), right = getShapeOf(op.getRhs());
  rule.setSubject(formatv("cannot multiply {0} by {1}", str(left), str(right)));
  if (left.empty() || right.empty())
    return rule.fail("each needs at least one dimension; use relax.multiply to scale");

  Expr columns = left.back(), rows = right[getBatch(right).size()];
  rule.requireEqual(columns, rows, formatv("the inner sizes {0} and {1} differ", columns, rows));
  SmallVector<Expr> shape = rule.broadcast(getBatch(left), getBatch(right));
  if (left.size() > 1)
    shape.push_back(left[left.size() - 2]);
  if (right.size() > 1)
    shape.push_back(right.back());
  return rule.getResult(shape, getTensorType(op.getLhs()).getElementType());
}

} // namespace tir::relax
