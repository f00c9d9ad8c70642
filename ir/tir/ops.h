// The ops of the tir dialect.

#ifndef TIR_IR_TIR_OPS_H_
#define TIR_IR_TIR_OPS_H_

#include "ir/tir/types.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tir {

/// A load, or one of a block's stores.
struct Access {
  mlir::Operation *op; ///< The load, or the block.
  mlir::TypedValue<BufferType> buffer;
  llvm::ArrayRef<Expr> indices;
  bool isWrite;
};

} // namespace tir

#define GET_OP_CLASSES
#include "ir/tir/ops.h.inc"

namespace tir {

/// The value that leaves any other unchanged under the combiner.
mlir::TypedAttr getIdentity(Combiner combiner, mlir::Type elementType);
/// Combines scalars or vectors. A maximum or minimum with NaN is NaN.
mlir::Value combine(mlir::OpBuilder &builder, mlir::Location loc, Combiner combiner, mlir::Value a,
                    mlir::Value b);

/// The argument, allocation or constant that a buffer is, or is a view of.
mlir::Value getUnderlyingBuffer(mlir::Value buffer);
/// The indices of a buffer's first element.
llvm::SmallVector<Expr> getOrigin(mlir::Value buffer);
/// Where the element at `indices` lies in the buffer's memory, counted in elements.
Expr getElementOffset(mlir::Value buffer, llvm::ArrayRef<Expr> indices);

} // namespace tir

#endif // TIR_IR_TIR_OPS_H_
