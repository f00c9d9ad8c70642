// The shape rules of reductions.

#include "ir/relax/shape_rule.h"

using namespace mlir;

namespace tir::relax {

FailureOr<TensorType> inferReduction(ShapeRule &rule, Value input, ArrayRef<int64_t> axes,
                                     bool keepDims) {
  if (failed(rule.requireAxes(axes, input)))
    return failure();
  TensorType type = getTensorType(input);
  SmallVector<int64_t> reduced = getDimensions(axes, type.getRank());
  SmallVector<Expr> shape;
  for (auto [dim, size] : llvm::enumerate(type.getShape())) {
    if (!llvm::is_contained(reduced, int64_t(dim)))
      shape.push_back(size);
    else if (keepDims)
      shape.push_back(size.withValue(1));
  }
  return rule.getResult(shape, type.getElementType());
}

FailureOr<TensorType> inferNumberReduction(ShapeRule &rule, Value input, ArrayRef<int64_t> axes,
                                           bool keepDims) {
  rule.requireNumber(input);
  return inferReduction(rule, input, axes, keepDims);
}

FailureOr<TensorType> inferCumulative(ShapeRule &rule, Value input, int64_t axis) {
  if (failed(rule.requireAxes(axis, input)))
    return failure();
  return inferNumberUnary(rule, input);
}

} // namespace tir::relax
