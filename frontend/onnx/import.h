// Imports an ONNX model as a graph of relax operators.

#ifndef TIR_FRONTEND_ONNX_IMPORT_H_
#define TIR_FRONTEND_ONNX_IMPORT_H_

#include "llvm/ADT/StringRef.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/IR/OwningOpRef.h"

namespace tir {

/// Returns a verified module whose one function, @main, is the model at `path`.
/// On failure, returns null after reporting the cause to the context's
/// diagnostic handlers. Loads the dialects that it needs.
mlir::OwningOpRef<mlir::ModuleOp> importOnnx(llvm::StringRef path, mlir::MLIRContext &context);

} // namespace tir

#endif // TIR_FRONTEND_ONNX_IMPORT_H_
