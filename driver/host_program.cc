// Makes the same object files as for an artifact, and lets ORC link them into this process.

#include "driver/host_program.h"

#include <optional>
#include <utility>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "mlir/IR/Diagnostics.h"

#include "codegen/cpu/object_code.h"
#include "codegen/cpu/processor.h"
#include "ir/tir/constants.h"
#include "lowering/upstream/manifest.h"
#include "runtime/abi.h"
#include "runtime/tensor.h"

using namespace mlir;
namespace orc = llvm::orc;

namespace tir {
namespace {

struct Program {
  runtime::Tensor weights;
  std::unique_ptr<orc::LLJIT> linker;
  std::optional<runtime::Module> module;
};

llvm::Expected<std::shared_ptr<Program>>
load(ArrayRef<std::string> objects, const Manifest &manifest, const runtime::Externals &externals) {
  auto weights = runtime::Tensor::allocate({kDLInt, 8, 1}, {manifest.getWeightsBytes()});
  if (!weights.ok())
    return llvm::createStringError(weights.status().message());
  for (const Manifest::Constant &constant : manifest.constants)
    llvm::copy(getConstantBytes(constant.value),
               reinterpret_cast<char *>(weights->data()) + constant.offset);

  auto linker = orc::LLJITBuilder().setPlatformSetUp(orc::setUpInactivePlatform).create();
  if (!linker)
    return linker.takeError();
  auto program = std::make_shared<Program>(Program{std::move(*weights), std::move(*linker)});
  orc::LLJIT &jit = *program->linker;
  orc::ExecutorSymbolDef address(orc::ExecutorAddr::fromPtr(program->weights.data()), {});
  if (llvm::Error error = jit.getMainJITDylib().define(
          orc::absoluteSymbols({{jit.mangleAndIntern(kWeightsGlobal), address}})))
    return error;
  for (const std::string &object : objects)
    if (llvm::Error error = jit.addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)))
      return error;
  llvm::Expected<orc::ExecutorAddr> descriptor = jit.lookup(TIR_DESCRIPTOR_SYMBOL);
  if (!descriptor)
    return descriptor.takeError();

  auto module =
      runtime::Module::fromDescriptor(descriptor->toPtr<const TirDescriptor *>(), externals);
  if (!module.ok())
    return llvm::createStringError(module.status().message());
  program->module = *module;
  return program;
}

} // namespace

std::shared_ptr<const runtime::Module> compileForHost(ModuleOp module, Pipeline pipeline,
                                                      const runtime::Externals &externals) {
  auto fail = [&](llvm::Error error) {
    emitError(module.getLoc(), "cannot run code on this machine: ") << toString(std::move(error));
    return nullptr;
  };
  llvm::Expected<cpu::Processor> host = cpu::Processor::parse({});
  if (!host)
    return fail(host.takeError());
  host->describe().attachTo(module);

  PassManager passes(module.getContext());
  addPipeline(passes, pipeline);
  if (failed(passes.run(module)))
    return nullptr;
  FailureOr<Manifest> manifest = Manifest::of(module);
  if (failed(manifest))
    return nullptr;
  TimingScope untimed;
  auto objects = cpu::compileObjects(
      module, *manifest, *host, {host->describe().spec},
      {{.reference = pipeline != Pipeline::Compile}, /*runsOnce=*/pipeline == Pipeline::Evaluate},
      untimed);
  if (failed(objects))
    return nullptr;
  llvm::Expected<std::shared_ptr<Program>> program = load(*objects, *manifest, externals);
  if (!program)
    return fail(program.takeError());
  return {*program, &*(*program)->module};
}

} // namespace tir
