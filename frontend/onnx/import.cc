// Reads a model, refuses it early if it can, imports its graph and reports what went wrong.

#include "frontend/onnx/import.h"

#include <utility>

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"

#include "frontend/onnx/definitions.h"
#include "frontend/onnx/graph_importer.h"
#include "frontend/onnx/model.h"
#include "frontend/onnx/operators/size_checks.h"
#include "frontend/onnx/order.h"
#include "frontend/onnx/signature.h"
#include "frontend/onnx/tensor_reader.h"
#include "ir/relax/ops.h"
#include "ir/tir/weight_store.h"
#include "runtime/output/output_set.h"

using namespace mlir;

namespace tir {

OwningOpRef<ModuleOp> importOnnx(StringRef path, MLIRContext &context,
                                 function_ref<LogicalResult(ModuleOp)> specialize) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                                 /*RequiresNullTerminator=*/false);
  if (file)
    return importOnnx(std::move(*file), context, specialize);
  emitError(FileLineColLoc::get(&context, path, /*line=*/0, /*column=*/0))
      << "cannot read the file: " << file.getError().message();
  return nullptr;
}

OwningOpRef<ModuleOp> importOnnx(std::unique_ptr<llvm::MemoryBuffer> file, MLIRContext &context,
                                 function_ref<LogicalResult(ModuleOp)> specialize) {
  std::string path = file->getBufferIdentifier().str();
  runtime::noteInput(path == "<stdin>" ? "-" : path);
  context.loadDialect<relax::RelaxDialect>();
  OwningOpRef<ModuleOp> module =
      ModuleOp::create(FileLineColLoc::get(&context, path, /*line=*/0, /*column=*/0));
  auto reported = [&](llvm::Error error) {
    if (!error)
      return false;
    emitError(module->getLoc()) << llvm::toString(std::move(error));
    return true;
  };

  std::shared_ptr<const llvm::MemoryBuffer> contents = std::move(file);
  onnx::Model model;
  if (reported(onnx::readModel(contents).moveInto(model)))
    return nullptr;
  WeightStore &store = WeightStore::get(&context);
  store.noteFile(contents);
  runtime::noteMapped(path);
  onnx::noteExternalFiles(model, path);
  onnx::Definitions definitions(model);
  if (reported(definitions.checkAllAreSupported()) ||
      reported(onnx::sortNodes(model.graph, /*isSubgraph=*/false).takeError()))
    return nullptr;

  // A builder takes all errors while it lives, so each step has its own.
  auto build = [&](function_ref<void(onnx::GraphBuilder &)> step) {
    OpBuilder ops(&context);
    onnx::ModelBuilder builder(ops, *module);
    step(builder);
    return builder.getError();
  };
  auto declare = [&](onnx::GraphBuilder &builder) { createMain(model.graph, builder, *module); };
  auto define = [&](onnx::GraphBuilder &builder) {
    importGraph(model, definitions,
                std::make_shared<onnx::TensorReader>(path, model.storage, store), builder,
                *module->getOps<relax::FuncOp>().begin());
  };
  if (reported(build(declare)) || (specialize && failed(specialize(*module))) ||
      reported(build(define)) || failed(verify(*module)))
    return nullptr;
  return module;
}

} // namespace tir
