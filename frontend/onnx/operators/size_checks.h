// Checks of sizes whose errors show those sizes, which a relax.assert cannot.

#ifndef TIR_FRONTEND_ONNX_OPERATORS_SIZE_CHECKS_H_
#define TIR_FRONTEND_ONNX_OPERATORS_SIZE_CHECKS_H_

#include "llvm/ADT/DenseSet.h"

#include "frontend/onnx/tensors.h"
#include "ir/relax/kernel_table.h"
#include "ir/symbolic/message.h"

namespace tir::onnx {

/// The importer's builder, which the functions below must be given.
struct ModelBuilder : GraphBuilder {
  ModelBuilder(mlir::OpBuilder &builder, mlir::ModuleOp module)
      : GraphBuilder(builder, builder.getUnknownLoc(), Mode::Import), kernels(module) {}

  KernelTable kernels;
  /// What has been checked not to be negative, outside all branches and loops.
  llvm::DenseSet<Expr> checked;
};

/// Fails now if one of the expressions is known to be negative, and otherwise checks at run time.
void requireNonNegative(GraphBuilder &graph, llvm::ArrayRef<Expr> exprs, const Message &otherwise);
/// Likewise for two sizes, or two shapes.
void requireEqual(GraphBuilder &graph, llvm::ArrayRef<Expr> a, llvm::ArrayRef<Expr> b,
                  const Message &otherwise);
/// The tensor, checked to have this shape. `role` is ONNX's name for it.
Tensor expectShape(Tensor tensor, llvm::ArrayRef<Expr> shape, llvm::StringRef role);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_OPERATORS_SIZE_CHECKS_H_
