// Reads a model, refuses it early if it can, imports its graph and reports what went wrong.

#include "frontend/onnx/import.h"

#include <map>
#include <string>
#include <vector>

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"

#include "frontend/onnx/graph_builder.h"
#include "frontend/onnx/graph_importer.h"
#include "frontend/onnx/model.h"
#include "frontend/onnx/operators/operators.h"
#include "frontend/onnx/order.h"
#include "ir/relax/types.h"

using namespace mlir;

namespace tir {
namespace {

constexpr size_t kMaxNodesListed = 8;

/// Lists them all, so that one attempt shows how far a model is from working.
llvm::Error checkOperatorsAreSupported(const onnx::Model &model) {
  std::map<std::string, std::vector<std::string>> nodesByOperator;
  for (const onnx::Node &node : model.nodes)
    if (!onnx::findOperator(node))
      nodesByOperator[(node.domain + (node.domain.empty() ? "" : ".") + node.opType).str()]
          .push_back(onnx::quote(node.name));
  if (nodesByOperator.empty())
    return llvm::Error::success();

  std::string message = llvm::formatv("the model uses {0} unsupported {1}:", nodesByOperator.size(),
                                      nodesByOperator.size() == 1 ? "operator" : "operators");
  for (const auto &[op, nodes] : nodesByOperator) {
    message +=
        llvm::formatv("\n  {0} in {1} {2}", onnx::escape(op), nodes.size() == 1 ? "node" : "nodes",
                      llvm::join(ArrayRef(nodes).take_front(kMaxNodesListed), ", "));
    if (nodes.size() > kMaxNodesListed)
      message += llvm::formatv(" and {0} more", nodes.size() - kMaxNodesListed);
  }
  message += model.hasFunctions
                 ? "\nthe model defines functions; expand them with onnx.inliner first"
                 : "\nexport the model without them; docs/onnx.md lists the supported ones";
  return llvm::createStringError(message);
}

/// The error is returned and not reported, since the builder takes all errors while it lives.
llvm::Error importInto(ModuleOp module, StringRef path) {
  llvm::Expected<onnx::Model> model = onnx::readModel(path);
  if (!model)
    return model.takeError();
  if (llvm::Error error = checkOperatorsAreSupported(*model))
    return error;
  llvm::Expected<std::vector<const onnx::Node *>> nodes = onnx::sortNodes(*model);
  if (!nodes)
    return nodes.takeError();
  onnx::GraphBuilder graph(module.getContext(), path);
  onnx::importGraph(*model, *nodes, graph, module);
  return graph.getError();
}

} // namespace

OwningOpRef<ModuleOp> importOnnx(StringRef path, MLIRContext &context) {
  context.loadDialect<relax::RelaxDialect>();
  OwningOpRef<ModuleOp> module =
      ModuleOp::create(FileLineColLoc::get(&context, path, /*line=*/0, /*column=*/0));
  if (llvm::Error error = importInto(*module, path)) {
    emitError(module->getLoc()) << llvm::toString(std::move(error));
    return nullptr;
  }
  return succeeded(verify(*module)) ? std::move(module) : nullptr;
}

} // namespace tir
