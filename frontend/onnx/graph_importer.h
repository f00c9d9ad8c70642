// Turns a model's graph into a relax function.

#ifndef TIR_FRONTEND_ONNX_GRAPH_IMPORTER_H_
#define TIR_FRONTEND_ONNX_GRAPH_IMPORTER_H_

#include "llvm/ADT/ArrayRef.h"
#include "mlir/IR/BuiltinOps.h"

#include "frontend/onnx/graph_builder.h"
#include "frontend/onnx/model.h"

namespace tir::onnx {

/// Adds @main to the module, whose location is the model's file. The nodes are those of sortNodes,
/// and all their operators are supported. If `graph` fails, the module is left half built.
void importGraph(const Model &model, llvm::ArrayRef<const Node *> nodes, GraphBuilder &graph,
                 mlir::ModuleOp module);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_GRAPH_IMPORTER_H_
