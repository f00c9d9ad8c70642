// How a kernel's call is checked against a declaration of another dialect.

#ifndef TIR_IR_TIR_EXTERNS_H_
#define TIR_IR_TIR_EXTERNS_H_

#include "mlir/IR/DialectInterface.h"

#include "ir/tir/ops.h"

namespace tir {

struct DeclaresExterns : mlir::DialectInterface::Base<DeclaresExterns> {
  explicit DeclaresExterns(mlir::Dialect *dialect) : Base(dialect) {}

  virtual bool isDeclaration(mlir::Operation *op) const = 0;
  virtual mlir::LogicalResult verifyCall(mlir::Operation *declaration, CallExternOp call) const = 0;
};

} // namespace tir

#endif // TIR_IR_TIR_EXTERNS_H_
