// Looks operators up, and holds nodes against the specification of their opset.

#include "frontend/onnx/definitions.h"

#include <algorithm>
#include <string>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace tir::onnx {
namespace {

constexpr size_t kMaxNodesListed = 8;

llvm::Error
listUnsupported(const std::map<std::string, std::vector<std::string>> &nodesByOperator) {
  std::string message = llvm::formatv("the model uses {0} unsupported {1}:", nodesByOperator.size(),
                                      nodesByOperator.size() == 1 ? "operator" : "operators");
  for (const auto &[op, nodes] : nodesByOperator) {
    message += llvm::formatv("\n  {0} in {1} {2}", escape(op), nodes.size() == 1 ? "node" : "nodes",
                             llvm::join(llvm::ArrayRef(nodes).take_front(kMaxNodesListed), ", "));
    if (nodes.size() > kMaxNodesListed)
      message += llvm::formatv(" and {0} more", nodes.size() - kMaxNodesListed);
  }
  return llvm::createStringError(
      message + "\nexport the model without them; docs/onnx-support.md lists the supported ones");
}

llvm::Expected<const Schema *> findSchema(const Node &node, int64_t opset) {
  llvm::ArrayRef<Schema> versions = getVersions(node);
  const Schema *schema = findVersion(versions, opset);
  if (!schema)
    return makeError("the operator exists from opset {0} on, but the model has opset {1}",
                     versions.front().since, opset);
  if (node.domain.empty() &&
      (opset > Model::kNewestOpset ||
       schema != findVersion(versions, std::max(opset, Model::kOldestOpset))))
    return makeError("the model has opset {0}, but only opsets {1} to {2} are supported; export it "
                     "for one of those, or use onnx.version_converter",
                     opset, Model::kOldestOpset, Model::kNewestOpset);
  return schema;
}

llvm::Error checkNode(const Node &node, const Definition &definition) {
  const Schema *schema = definition.schema;
  const Function &function = *definition.function;
  std::string allower = schema ? "opset " + std::to_string(definition.opset) : "its function";
  size_t maxInputs = schema ? schema->maxInputs : function.body.inputs.size();
  size_t maxOutputs = schema ? schema->maxOutputs : function.body.outputs.size();
  if (schema && node.inputs.size() < schema->minInputs)
    return makeError("has too few inputs: {0}, where it needs {1}", node.inputs.size(),
                     schema->minInputs);
  if (node.inputs.size() > maxInputs)
    return makeError("has too many inputs: {0}, where {1} allows {2}", node.inputs.size(), allower,
                     maxInputs);
  if (node.outputs.empty())
    return makeError("has no output");
  if (node.outputs.size() > maxOutputs)
    return makeError("has too many outputs: {0}, where {1} allows {2}", node.outputs.size(),
                     allower, maxOutputs);

  for (const Attribute &attribute : node.attributes) {
    auto isSame = [&](const Attribute &other) { return other.name == attribute.name; };
    if (llvm::is_contained(function.attributes, attribute.name) ||
        llvm::any_of(function.defaults, isSame))
      continue;
    if (!schema)
      return makeError("its function has no attribute {0}", quote(attribute.name));
    return makeError("the attribute {0} is unknown or unsupported for this operator at opset {1}",
                     quote(attribute.name), definition.opset);
  }
  return llvm::Error::success();
}

} // namespace

Definitions::Definitions(const Model &model) : model(model) {
  for (const Function &function : model.functions)
    functions[{function.domain, function.name, function.overload}] = &function;
}

const Function *Definitions::findFunction(const Node &node) const {
  auto found = functions.find({node.domain, node.opType, node.overload});
  return found == functions.end() ? nullptr : found->second;
}

bool Definitions::isBuiltIn(const Node &node) {
  llvm::ArrayRef<Schema> versions = getVersions(node);
  if (versions.empty())
    return false;
  if (findOperator(node))
    return true;
  const std::vector<Node> &body = schemas.get(versions.back()).body.nodes;
  return !body.empty() && llvm::all_of(body, [&](const Node &inner) { return isBuiltIn(inner); });
}

llvm::Error Definitions::checkAllAreSupported() {
  std::map<std::string, std::vector<std::string>> nodesByOperator;
  llvm::SetVector<const Graph *> graphs;
  graphs.insert(&model.graph);
  for (size_t i = 0; i < graphs.size(); ++i) {
    for (const Node &node : graphs[i]->nodes) {
      forEachSubgraph(node, [&](const Graph &subgraph) { graphs.insert(&subgraph); });
      if (const Function *function = findFunction(node))
        graphs.insert(&function->body);
      else if (!isBuiltIn(node))
        nodesByOperator[getQualifiedName(node)].push_back(quote(node.name));
    }
  }
  return nodesByOperator.empty() ? llvm::Error::success() : listUnsupported(nodesByOperator);
}

llvm::Expected<Definition> Definitions::find(const Node &node, const Opsets &opsets) {
  Definition definition{.function = findFunction(node)};
  if (!definition.function) {
    // A function may leave its opsets to the model.
    definition.opset = (opsets.contains(node.domain) ? opsets : model.opsets).lookup(node.domain);
    if (definition.opset == 0)
      return makeError("the model's 'opset_import' names no version of its domain");
    if (getVersions(node).empty())
      return makeError("the operator is not supported");
    if (llvm::Error error = findSchema(node, definition.opset).moveInto(definition.schema))
      return error;
    definition.function = &schemas.get(*definition.schema);
    definition.converter = findOperator(node);
    if (!definition.converter && definition.function->body.nodes.empty())
      return makeError("the operator is not supported at opset {0}; use onnx.version_converter to "
                       "move the model to a newer one",
                       definition.opset);
  }
  if (llvm::Error error = checkNode(node, definition))
    return error;
  return definition;
}

} // namespace tir::onnx
