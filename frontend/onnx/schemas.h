// What the specification says of each version of each operator, as the onnx package has it.

#ifndef TIR_FRONTEND_ONNX_SCHEMAS_H_
#define TIR_FRONTEND_ONNX_SCHEMAS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include "frontend/onnx/model.h"

namespace tir::onnx {

struct Schema {
  std::string_view domain;
  std::string_view name;
  int64_t since;
  /// A letter for each input: `s` if it is single, `o` if optional, and `v` if variadic.
  std::string_view inputs;
  size_t minInputs;
  size_t maxInputs;
  size_t maxOutputs;
  /// A serialised FunctionProto; see SchemaFunctions.
  std::string_view function;
};

/// The versions of the node's operator, oldest first. Empty if ONNX does not define it.
llvm::ArrayRef<Schema> getVersions(const Node &node);
/// The one of `versions` that is in force at an opset, or null.
const Schema *findVersion(llvm::ArrayRef<Schema> versions, int64_t opset);

/// Parses schemas as they are needed.
class SchemaFunctions {
public:
  /// The operator's inputs and attributes. The body has nodes if other operators define this one,
  /// in a way that does not depend on the types of its inputs.
  const Function &get(const Schema &schema);

private:
  struct Parsed {
    Function function;
    std::shared_ptr<const void> storage;
  };
  std::map<const Schema *, Parsed> parsed;
};

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_SCHEMAS_H_
