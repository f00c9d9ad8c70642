// The target `cpu`, whose artifact is one shared library.

#include "codegen/cpu/cpu_target.h"

#include <memory>
#include <utility>

#include "mlir/IR/Diagnostics.h"

#include "codegen/cpu/link.h"
#include "codegen/cpu/object_code.h"
#include "codegen/cpu/processor.h"
#include "codegen/target.h"
#include "lowering/upstream/manifest.h"

using namespace mlir;

namespace tir {
namespace {

class CpuTarget : public Target {
public:
  explicit CpuTarget(const cpu::Processor &processor)
      : Target(processor.describe()), processor(processor) {}

  static llvm::Expected<std::unique_ptr<Target>> create(const TargetOptions &options) {
    llvm::Expected<cpu::Processor> processor = cpu::Processor::parse(options);
    if (!processor)
      return processor.takeError();
    return std::make_unique<CpuTarget>(*processor);
  }

  LogicalResult emit(ModuleOp module, const EmitOptions &options,
                     TimingScope &timing) const override {
    FailureOr<Manifest> manifest = Manifest::of(module);
    if (failed(manifest))
      return failure();
    return cpu::writeArtifact(module, *manifest, processor, {getDescription().spec}, options,
                              timing);
  }

private:
  cpu::Processor processor;
};

} // namespace

LogicalResult cpu::writeArtifact(ModuleOp module, const Manifest &manifest,
                                 const Processor &processor, const Provenance &provenance,
                                 const EmitOptions &options, TimingScope &timing) {
  auto object = compileObject(module, manifest, processor, provenance, options, timing);
  if (!object)
    return failure();
  TimingScope linking = timing.nest("Link");
  if (auto error = linkSharedLibrary(object->getBuffer(), manifest, options.outputPath))
    return emitError(UnknownLoc::get(module.getContext()))
           << "cannot write '" << options.outputPath << "': " << toString(std::move(error));
  return success();
}

void registerCpuTarget() {
  registerTarget({.name = "cpu",
                  .aliases = {"llvm"},
                  .options = cpu::Processor::getOptionNames(),
                  .create = CpuTarget::create});
}

} // namespace tir
