// Evaluates a function by the reference path, and calls it through the runtime.

#include "driver/evaluator.h"

#include <memory>
#include <sys/mman.h>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/Memory.h"

#include "driver/host_program.h"
#include "ir/relax/types.h"
#include "passes/graph/constants/evaluator.h"
#include "runtime/float_mode.h"
#include "runtime/module/context.h"
#include "runtime/module/symbols.h"
#include "runtime/signature.h"
#include "runtime/tensor.h"

using namespace mlir;

namespace tir {
namespace {

using Results = Evaluator::Results;

/// Zeros, straight from the system: in huge pages where it can, and returned to it when freed.
runtime::Result<Results> allocate(ArrayRef<int64_t> sizes) {
  using llvm::sys::Memory;
  size_t total = 1;
  for (int64_t size : sizes)
    total += llvm::alignTo(size, TIR_ALIGNMENT);
  std::error_code error;
  auto block = std::make_shared<llvm::sys::OwningMemoryBlock>(
      Memory::allocateMappedMemory(total, nullptr, Memory::MF_READ | Memory::MF_WRITE, error));
  if (error)
    return runtime::error(error.message());
  madvise(block->base(), total, MADV_HUGEPAGE);
  Results results{{}, block};
  const auto *next = static_cast<const char *>(block->base());
  for (int64_t size : sizes) {
    results.bytes.emplace_back(next, size);
    next += llvm::alignTo(size, TIR_ALIGNMENT);
  }
  return results;
}

runtime::Result<Results> call(const TirFunction &function, ArrayRef<ArrayRef<char>> data) {
  if (function.num_symbols > 0 || function.num_inputs != int64_t(data.size()))
    return runtime::error("it needs static shapes and one value for each input");

  runtime::Symbols noSymbols(function);
  std::vector<runtime::Shape> inputShapes(data.size());
  std::vector<DLTensor> inputs, outputs;
  SmallVector<std::vector<char>> alignedCopies;
  for (auto [param, shape, given] : llvm::zip(runtime::inputsOf(function), inputShapes, data)) {
    // A model's file may hold a tensor at any offset.
    ArrayRef<char> bytes = given;
    if (!llvm::isAddrAligned(llvm::Align(param.type_bits / 8), bytes.data()))
      bytes = alignedCopies.emplace_back(given.begin(), given.end());
    for (const TirSize &size : runtime::shapeOf(param))
      shape.push_back(noSymbols.evaluate(size).value_or(-1));
    if (runtime::byteSize(runtime::typeOf(param), shape) != int64_t(bytes.size()))
      return runtime::error("the value of '", param.name, "' has the wrong size");
    inputs.push_back(runtime::denseView(bytes.data(), runtime::typeOf(param), shape));
  }

  // A constant must not depend on the mode that a plugin or an embedding program has set.
  runtime::FloatModeScope usualMode{runtime::FloatMode()};
  runtime::Context context(/*threads=*/1);
  TIR_ASSIGN_OR_RETURN(std::vector<runtime::Shape> shapes, context.outputShapes(function, inputs));
  SmallVector<int64_t> sizes;
  for (auto [param, shape] : llvm::zip(runtime::outputsOf(function), shapes))
    sizes.push_back(runtime::byteSize(runtime::typeOf(param), shape).value_or(0));
  TIR_ASSIGN_OR_RETURN(Results results, allocate(sizes));
  for (auto [param, shape, bytes] : llvm::zip(runtime::outputsOf(function), shapes, results.bytes))
    outputs.push_back(runtime::denseView(bytes.data(), runtime::typeOf(param), shape));
  TIR_RETURN_IF_ERROR(context.call(function, inputs, outputs));
  if (llvm::none_of(runtime::outputsOf(function), runtime::hasDataDependentShape))
    return results;

  // Such results lie in the context, which ends here.
  for (auto [index, param] : llvm::enumerate(runtime::outputsOf(function))) {
    if (runtime::hasDataDependentShape(param))
      outputs[index] = context.dataDependentOutput(int64_t(index));
    sizes[index] = runtime::bytesOf(outputs[index]);
  }
  TIR_ASSIGN_OR_RETURN(Results copies, allocate(sizes));
  for (auto [output, copy] : llvm::zip(outputs, copies.bytes))
    std::copy_n(static_cast<const char *>(output.data), copy.size(),
                const_cast<char *>(copy.data()));
  return copies;
}

struct HostEvaluator : Evaluator {
  using Evaluator::Evaluator;

  Program compile(ModuleOp module) const override {
    std::shared_ptr<const runtime::Module> code = compileForHost(module, Pipeline::Evaluate);
    if (!code)
      return nullptr;
    return [code](StringRef name, ArrayRef<ArrayRef<char>> inputs) -> llvm::Expected<Results> {
      runtime::Result<const TirFunction *> function = code->function(name);
      runtime::Result<Results> results =
          function.ok() ? call(**function, inputs) : function.status();
      if (!results.ok())
        return llvm::createStringError("cannot evaluate at compile time: " +
                                       results.status().message());
      return std::move(*results);
    };
  }
};

} // namespace

void registerEvaluator(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, relax::RelaxDialect *dialect) {
    dialect->addInterfaces<HostEvaluator>();
  });
}

} // namespace tir
