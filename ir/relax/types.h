// The relax dialect with its types.

#ifndef TIR_IR_RELAX_TYPES_H_
#define TIR_IR_RELAX_TYPES_H_

#include "ir/tir/types.h"

#include "ir/relax/dialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "ir/relax/types.h.inc"

namespace tir::relax {

/// How deep branches and loops may nest, and how deep tuples may.
constexpr int64_t kMaxNesting = 64;

/// Whether this is one of the dialect's types, a scalar, or a tuple of such.
bool isGraphType(mlir::Type type);
/// Whether this is the signless integer of that width, or a tensor of exactly one.
bool holdsOneInteger(mlir::Type type, unsigned width);
bool isCountType(mlir::Type type);

/// Of a value that is known to be a tensor of exact shape.
inline TensorType getTensorType(mlir::Value tensor) {
  return llvm::cast<TensorType>(tensor.getType());
}
inline llvm::ArrayRef<Expr> getShapeOf(mlir::Value tensor) {
  return getTensorType(tensor).getShape();
}

/// What a kernel takes for a value of this type: a tensor's row-major buffer, or the scalar itself.
mlir::Type getKernelType(mlir::Type type);

} // namespace tir::relax

#endif // TIR_IR_RELAX_TYPES_H_
