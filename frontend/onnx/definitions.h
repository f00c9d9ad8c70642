// Finds what a node's operator means: a converter, a function of the model, or one of ONNX's.

#ifndef TIR_FRONTEND_ONNX_DEFINITIONS_H_
#define TIR_FRONTEND_ONNX_DEFINITIONS_H_

#include <cstdint>
#include <map>
#include <tuple>

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include "frontend/onnx/model.h"
#include "frontend/onnx/operators/operators.h"
#include "frontend/onnx/schemas.h"

namespace tir::onnx {

struct Definition {
  /// The operator's inputs and attributes, and its body where there is no converter.
  const Function *function = nullptr;
  const Operator *converter = nullptr;
  /// Null for a function of the model.
  const Schema *schema = nullptr;
  int64_t opset = 0;
};

class Definitions {
public:
  explicit Definitions(const Model &model);

  /// Lists all unsupported operators, so that one attempt shows how far a model is from working.
  llvm::Error checkAllAreSupported();
  /// Of a supported operator. Checks that it exists at the opset, and that the node has no more
  /// inputs, outputs or attributes than it allows there.
  llvm::Expected<Definition> find(const Node &node, const Opsets &opsets);

private:
  const Function *findFunction(const Node &node) const;
  bool isBuiltIn(const Node &node);

  const Model &model;
  std::map<std::tuple<llvm::StringRef, llvm::StringRef, llvm::StringRef>, const Function *>
      functions;
  SchemaFunctions schemas;
};

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_DEFINITIONS_H_
