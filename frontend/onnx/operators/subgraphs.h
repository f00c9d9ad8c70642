// What branches and loops share.

#ifndef TIR_FRONTEND_ONNX_OPERATORS_SUBGRAPHS_H_
#define TIR_FRONTEND_ONNX_OPERATORS_SUBGRAPHS_H_

#include <memory>
#include <optional>

#include "frontend/onnx/node_reader.h"

namespace tir::onnx {

using Subgraph = std::shared_ptr<const Graph>;

/// One bool or int64, as a tensor of rank 0. `what` names it.
mlir::Value toScalar(GraphBuilder &graph, mlir::Value value, unsigned bits, llvm::StringRef what);
/// Its value, if that is a known number.
std::optional<int64_t> getNumber(GraphBuilder &graph, mlir::Value scalar);
/// The subgraph must have `extra` outputs more than the node.
void checkOutputCount(GraphBuilder &graph, NodeReader &node, const Subgraph &body, size_t extra);

/// Whether both are tensors, of the same rank.
bool haveOneRank(mlir::Value a, mlir::Value b);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_OPERATORS_SUBGRAPHS_H_
