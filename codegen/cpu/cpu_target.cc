// The target `cpu`, and the steps from a lowered module to an artifact.

#include "codegen/cpu/cpu_target.h"

#include <memory>
#include <utility>

#include "mlir/IR/Diagnostics.h"

#include "codegen/cpu/link.h"
#include "codegen/cpu/object_code.h"
#include "support/output.h"

using namespace mlir;

namespace tir::cpu {

static LogicalResult addUnit(const HostedTarget &target, ModuleOp module, Provenance provenance,
                             const EmitOptions &options, TimingScope &timing,
                             std::vector<Unit> &units) {
  FailureOr<Manifest> manifest = Manifest::of(module);
  provenance.spec = target.getDescription().spec;
  TimingScope step = target.getDescription().gpu ? timing.nest("Generate kernels") : TimingScope();
  if (failed(manifest) ||
      failed(target.extractDeviceCode(module, *manifest, options, provenance.device)))
    return failure();
  step.stop();
  auto objects = compileObjects(module, *manifest, target.getHost(), provenance, {options}, timing);
  if (failed(objects))
    return failure();
  units.insert(units.begin(), {std::move(*objects), *manifest, provenance.exports});
  return success();
}

/// Takes `inner` out of the host's module, and tells `outer` what it offers.
static LogicalResult addOffloaded(ModuleOp inner, Provenance &outer, EmitOptions options,
                                  TimingScope &timing, std::vector<Unit> &units) {
  inner->remove();
  OwningOpRef<ModuleOp> owner(inner);
  FailureOr<TargetDescription> description = TargetDescription::of(inner);
  if (failed(description))
    return failure();
  llvm::Expected<std::unique_ptr<Target>> target = parseTarget(description->spec);
  if (!target)
    return emitError(inner.getLoc(), toString(target.takeError()));
  const auto *hosted = dynamic_cast<const HostedTarget *>(target->get());
  if (!hosted || !units.empty())
    return emitError(inner.getLoc(), "a module may hold one other, which must be for a device");

  // No archive's name has a dot in it.
  Exports exports{Exports::Form::Inner, outer.exports.descriptor + ".offloaded",
                  outer.exports.suffix + ".offloaded"};
  if (!options.dumpPrefix.empty())
    options.dumpPrefix += "-offloaded";
  if (failed(addUnit(*hosted, inner, {.exports = exports}, options, timing, units)))
    return failure();
  outer.offloadedDescriptor = exports.descriptor;
  for (const Manifest::Function &function : units.front().manifest.functions)
    outer.offloadedFunctions.push_back(function.name);
  return success();
}

LogicalResult HostedTarget::emit(ModuleOp module, const EmitOptions &options,
                                 TimingScope &timing) const {
  Provenance provenance{.exports = getExports(options.outputPath)};
  std::vector<Unit> units;
  for (ModuleOp inner : llvm::make_early_inc_range(module.getOps<ModuleOp>()))
    if (failed(addOffloaded(inner, provenance, options, timing, units)))
      return failure();
  if (failed(addUnit(*this, module, provenance, options, timing, units)))
    return failure();
  TimingScope linking = timing.nest("Link");
  return diagnose(module.getContext(),
                  linkArtifact(units, llvm::Triple(host.triple), options.outputPath));
}

static llvm::Expected<std::unique_ptr<Target>> create(const TargetOptions &options) {
  llvm::Expected<Processor> processor = Processor::parse(options);
  if (!processor)
    return processor.takeError();
  TargetDescription description = processor->describe();
  if (options.contains("libs")) {
    if (options.at("libs") != "cblas")
      return unknownInSpec("value of -libs", options.at("libs"), {"cblas"});
    description.spec += " -libs=cblas";
  }
  return std::make_unique<HostedTarget>(description, *processor);
}

} // namespace tir::cpu

void tir::registerCpuTarget() {
  std::vector<std::string> options = cpu::Processor::getOptionNames();
  options.emplace_back("libs");
  registerTarget({.name = "cpu", .aliases = {"llvm"}, .options = options, .create = cpu::create});
}
