// Checks of sizes whose errors show those sizes, which a relax.assert cannot.

#ifndef TIR_FRONTEND_ONNX_OPERATORS_SIZE_CHECKS_H_
#define TIR_FRONTEND_ONNX_OPERATORS_SIZE_CHECKS_H_

#include "frontend/onnx/node_reader.h"
#include "ir/symbolic/message.h"

namespace tir::onnx {

/// Fails now if one of the expressions is known to be negative, and otherwise checks at run time.
void requireNonNegative(GraphBuilder &graph, llvm::ArrayRef<Expr> exprs, const Message &otherwise);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_OPERATORS_SIZE_CHECKS_H_
