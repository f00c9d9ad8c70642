// Turns named constants into parameters, and writes their values as safetensors.

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

#include "ir/annotations/signature_editor.h"
#include "ir/relax/edit.h"
#include "ir/relax/ops.h"
#include "ir/tir/constants.h"
#include "ir/tir/syntax.h"
#include "lowering/upstream/manifest.h"
#include "passes/graph/constants/passes.h"
#include "runtime/formats/parameter_format.h"
#include "runtime/tensor.h"
#include "support/output.h"

using namespace mlir;
namespace json = llvm::json;

namespace tir {

#define GEN_PASS_DEF_RELAXEXTRACTPARAMETERS
#include "passes/graph/constants/passes.h.inc"

namespace {

/// The first constant of each name.
using Weights = llvm::MapVector<StringRef, relax::ConstantOp>;

ArrayRef<char> getBytes(relax::ConstantOp weight) { return getConstantBytes(weight.getValue()); }

DLDataType getElementType(relax::ConstantOp weight) {
  return getDataType(relax::getTensorType(weight).getElementType());
}

/// The names of each graph's arguments.
using Inputs = DenseSet<std::pair<Operation *, StringRef>>;

LogicalResult addWeight(relax::ConstantOp weight, const Inputs &inputs, Weights &weights) {
  StringRef name = *weight.getName();
  auto refuse = [&] { return emitError(weight.getLoc()) << "the weight '" << name << "' "; };
  auto graph = weight->getParentOfType<relax::FuncOp>();
  if (!graph || graph.isPrivate())
    return refuse() << "is in a function that is called; run relax-inline first";
  if (name.empty() || name == runtime::kMetadataKey || name.contains('\0') || !json::isUTF8(name))
    return refuse() << "has a name that a safetensors file cannot hold; rename it";
  if (inputs.contains({graph, name}))
    return refuse() << "has the name of an input; rename one of them";

  relax::ConstantOp first = weights.try_emplace(name, weight).first->second;
  if (first == weight ||
      (first.getType() == weight.getType() && getBytes(first) == getBytes(weight)))
    return success();
  InFlightDiagnostic error = refuse() << "differs from another of that name";
  error.attachNote(first.getLoc()) << "that one is here; rename one of them";
  return error;
}

void writeSafetensors(const Weights &weights, raw_ostream &stream) {
  // With the widest elements first, and the header padded, every tensor is aligned.
  auto sorted = llvm::to_vector(weights);
  std::ranges::sort(sorted, {}, [](const auto &entry) {
    return std::pair(-getElementType(entry.second).bits, entry.first);
  });
  json::Object entries{{runtime::kMetadataKey, json::Object{{runtime::kParametersVersionKey,
                                                             runtime::kParametersVersion}}}};
  size_t end = 0;
  for (auto [name, weight] : sorted) {
    size_t begin = std::exchange(end, end + getBytes(weight).size());
    entries[name] =
        json::Object{{"dtype", runtime::safetensorsName(getElementType(weight))},
                     {"shape", json::Array(*relax::getTensorType(weight).getStaticShape())},
                     {"data_offsets", {begin, end}}};
  }
  std::string header;
  llvm::raw_string_ostream(header) << json::Value(std::move(entries));
  header.append(-header.size() % sizeof(uint64_t), ' ');
  llvm::support::endian::write<uint64_t>(stream, header.size(), llvm::endianness::little);
  stream << header;
  for (auto [name, weight] : sorted) {
    ArrayRef<char> bytes = getBytes(weight);
    stream.write(bytes.data(), bytes.size());
  }
}

void makeParameters(relax::FuncOp graph) {
  llvm::StringMap<Value> parameters;
  SignatureEditor editor(graph);
  graph.walk([&](relax::ConstantOp weight) {
    if (!weight.getName())
      return;
    Value &parameter = parameters[*weight.getName()];
    if (!parameter)
      parameter = editor.addParameter(*weight.getName(), weight.getType(), weight.getLoc());
    weight.replaceAllUsesWith(parameter);
    weight.erase();
  });
}

struct ExtractParameters : impl::RelaxExtractParametersBase<ExtractParameters> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (relax::FuncOp graph : llvm::to_vector(module.getOps<relax::FuncOp>()))
      if (graph.isPublic())
        relax::detachCallers(graph);
    Inputs inputs;
    for (relax::FuncOp graph : module.getOps<relax::FuncOp>())
      for (unsigned position : llvm::seq(graph.getNumArguments()))
        inputs.insert({graph, tir::getArgumentName(graph, position)});
    Weights weights;
    WalkResult found = module.walk([&](relax::ConstantOp constant) -> WalkResult {
      return constant.getName() ? addWeight(constant, inputs, weights) : success();
    });
    if (found.wasInterrupted() || (!file.empty() && failed(save(weights))))
      return signalPassFailure();
    if (weights.empty())
      emitWarning(module.getLoc()) << "there are no weights to move to a file; give a constant a "
                                      "name, as in relax.constant \"w\"";
    llvm::for_each(module.getOps<relax::FuncOp>(), makeParameters);
  }

  LogicalResult save(const Weights &weights) {
    auto write = [&](raw_ostream &stream) { writeSafetensors(weights, stream); };
    return diagnose(&getContext(), getResults().write({file}, streamed(write)));
  }
};

} // namespace
} // namespace tir
