// The relax dialect with its types.

#ifndef TIR_IR_RELAX_TYPES_H_
#define TIR_IR_RELAX_TYPES_H_

#include "ir/tir/types.h"

#include "ir/relax/dialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "ir/relax/types.h.inc"

namespace tir::relax {

/// Of a value that is known to be a tensor.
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
