// The table of supported operators. Each family's file holds its part.

#ifndef TIR_FRONTEND_ONNX_OPERATORS_OPERATORS_H_
#define TIR_FRONTEND_ONNX_OPERATORS_OPERATORS_H_

#include <cstdint>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include "frontend/onnx/node_reader.h"
#include "frontend/onnx/operators/size_checks.h"

namespace tir::onnx {

struct Operator {
  llvm::StringLiteral name;
  /// Returns the first output; see NodeReader::setOutput. The node already has the inputs that the
  /// specification demands, and no attribute that its opset lacks.
  mlir::Value (*convert)(GraphBuilder &graph, NodeReader &node);
  /// Whether inputs may be sequences and empty optionals.
  bool takesAnyValue = false;
};

llvm::ArrayRef<Operator> getAttentionOperators();
llvm::ArrayRef<Operator> getBranchOperators();
llvm::ArrayRef<Operator> getConstantOperators();
llvm::ArrayRef<Operator> getElementwiseOperators();
llvm::ArrayRef<Operator> getIndexingOperators();
llvm::ArrayRef<Operator> getLoopOperators();
llvm::ArrayRef<Operator> getMatmulOperators();
llvm::ArrayRef<Operator> getNormalizationOperators();
llvm::ArrayRef<Operator> getPaddingOperators();
llvm::ArrayRef<Operator> getPoolingOperators();
llvm::ArrayRef<Operator> getQuantizationOperators();
llvm::ArrayRef<Operator> getRearrangingOperators();
llvm::ArrayRef<Operator> getRecurrentOperators();
llvm::ArrayRef<Operator> getReductionOperators();
llvm::ArrayRef<Operator> getReshapingOperators();
llvm::ArrayRef<Operator> getResizeOperators();
llvm::ArrayRef<Operator> getSamplingOperators();
llvm::ArrayRef<Operator> getSelectionOperators();
llvm::ArrayRef<Operator> getSequenceOperators();
llvm::ArrayRef<Operator> getSignalOperators();
llvm::ArrayRef<Operator> getSlicingOperators();
llvm::ArrayRef<Operator> getSuppressionOperators();
llvm::ArrayRef<Operator> getWindowOperators();

/// Null if the node's operator is not supported.
const Operator *findOperator(const Node &node);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_OPERATORS_OPERATORS_H_
