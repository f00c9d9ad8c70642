// The table of supported operators. Each family's file holds its part.

#ifndef TIR_FRONTEND_ONNX_OPERATORS_OPERATORS_H_
#define TIR_FRONTEND_ONNX_OPERATORS_OPERATORS_H_

#include <cstdint>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include "frontend/onnx/graph_builder.h"
#include "frontend/onnx/node_reader.h"

namespace tir::onnx {

struct Operator {
  /// As `maxInputs`: any number, of which none may be omitted.
  static constexpr size_t kVariadic = SIZE_MAX;

  llvm::StringLiteral name;
  /// Makes the first output. No other may be used.
  mlir::Value (*convert)(GraphBuilder &graph, NodeReader &node);
  size_t minInputs = 1;
  size_t maxInputs = minInputs;
  /// Before this opset, the inputs after the first were attributes.
  int64_t inputsSince = 0;
  /// The opset that added the operator.
  int64_t since = 0;
  /// The position of an input that may be a boolean constant.
  size_t booleanInput = SIZE_MAX;
};

llvm::ArrayRef<Operator> getConstantOperators();
llvm::ArrayRef<Operator> getElementwiseOperators();
llvm::ArrayRef<Operator> getIndexingOperators();
llvm::ArrayRef<Operator> getMatmulOperators();
llvm::ArrayRef<Operator> getNormalizationOperators();
llvm::ArrayRef<Operator> getReductionOperators();
llvm::ArrayRef<Operator> getReshapingOperators();
llvm::ArrayRef<Operator> getWindowOperators();

/// Null if the node's operator is not supported.
const Operator *findOperator(const Node &node);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_OPERATORS_OPERATORS_H_
