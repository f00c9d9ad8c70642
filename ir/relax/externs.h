// What the declarations of external functions mean beyond graphs.

#ifndef TIR_IR_RELAX_EXTERNS_H_
#define TIR_IR_RELAX_EXTERNS_H_

#include "ir/tir/externs.h"

namespace tir::relax {

/// Checks a kernel's call against a `relax.extern`.
struct KernelExterns final : DeclaresExterns {
  using DeclaresExterns::DeclaresExterns;

  bool isDeclaration(mlir::Operation *op) const override;
  mlir::LogicalResult verifyCall(mlir::Operation *declaration,
                                 tir::CallExternOp call) const override;
};

} // namespace tir::relax

#endif // TIR_IR_RELAX_EXTERNS_H_
