// Searches the table that dump_schemas.py writes when tir is built.

#include "frontend/onnx/schemas.h"

#include <algorithm>
#include <utility>

#include "llvm/ADT/STLExtras.h"

namespace tir::onnx {

/// Sorted by domain, name and version.
constexpr Schema kSchemas[] = {
#include "frontend/onnx/schemas.inc"
};

llvm::ArrayRef<Schema> getVersions(const Node &node) {
  using Key = std::pair<std::string_view, std::string_view>;
  auto versions = std::ranges::equal_range(
      kSchemas, Key(node.domain, node.opType), {},
      [](const Schema &schema) { return Key(schema.domain, schema.name); });
  return {versions.begin(), versions.end()};
}

const Schema *findVersion(llvm::ArrayRef<Schema> versions, int64_t opset) {
  for (const Schema &schema : llvm::reverse(versions))
    if (schema.since <= opset)
      return &schema;
  return nullptr;
}

const Function &SchemaFunctions::get(const Schema &schema) {
  Parsed &entry = parsed[&schema];
  if (!entry.storage)
    entry.function = readFunction(schema.function, entry.storage);
  return entry.function;
}

} // namespace tir::onnx
