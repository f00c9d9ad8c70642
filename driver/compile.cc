// Reads the input, runs the pipeline that the options choose, and hands the result to the target.

#include "driver/compile.h"

#include <memory>

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/Diagnostics.h"

#include "codegen/cpu/kernel_cache.h"
#include "codegen/target.h"
#include "driver/dump_stages.h"
#include "driver/pass_filter.h"
#include "driver/passes.h"
#include "driver/pipelines.h"
#include "driver/read_ir.h"
#include "frontend/onnx/import.h"
#include "ir/target/description.h"
#include "lowering/upstream/manifest.h"
#include "passes/graph/constants/passes.h"
#include "passes/graph/normalize/passes.h"
#include "passes/schedule/script/passes.h"
#include "support/file_formats.h"
#include "support/input.h"
#include "support/output.h"

using namespace mlir;

namespace tir {
namespace {

/// A target that has a host takes that CPU's options as its own.
std::string getSpec(const CompileOptions &options) {
  return options.target + llvm::getToken(options.host).second.str();
}

LogicalResult checkTarget(const CompileOptions &options, Location loc) {
  auto isGpu = [&](StringRef spec) -> FailureOr<bool> {
    llvm::Expected<std::unique_ptr<Target>> target = parseTarget(spec);
    if (!target)
      return emitError(loc, toString(target.takeError()));
    return (*target)->getDescription().gpu.has_value();
  };
  FailureOr<bool> hasGpu = options.target.empty() ? false : isGpu(options.target);
  if (failed(hasGpu) || options.host.empty())
    return hasGpu;
  if (!*hasGpu)
    return emitError(loc, "--host names the CPU that drives a GPU, but --target names no GPU");
  FailureOr<bool> isHostGpu = isGpu(options.host);
  if (isHostGpu.value_or(false))
    return emitError(loc, "--host must name a CPU, such as 'cpu -mcpu=haswell'");
  return failure(failed(isHostGpu) || failed(isGpu(getSpec(options))));
}

/// Finds the slips that would otherwise show only when all the work is done.
LogicalResult checkOptions(const CompileOptions &options, Location loc) {
  StringRef output = options.outputPath, parameters = options.parametersPath;
  if (!output.ends_with(".so") && !output.ends_with(".a"))
    return emitError(loc) << "cannot write '" << output << "': its name must end in .so, for a "
                          << "shared library, or in .a, for a static archive";
  if (!parameters.empty() && !parameters.ends_with(".safetensors"))
    return emitError(loc) << "cannot write '" << parameters
                          << "': the name of a parameter file must end in .safetensors";
  for (StringRef path : {output, parameters})
    if (!path.empty() && failed(diagnose(loc.getContext(), getResults().claim({path.str()}))))
      return failure();
  return checkTarget(options, loc);
}

void addSpecialization(PassManager &manager, const CompileOptions &options) {
  if (!options.dims.empty())
    PassFilter::getCurrent().add(manager, createTirFixDims({options.dims}));
  if (!options.bindings.empty())
    PassFilter::getCurrent().add(manager, createTirBindInputs({options.bindings}));
}

struct Input {
  OwningOpRef<ModuleOp> module;
  bool isSpecialized = false;
};

/// A model is specialised while it is imported, since its ranks may depend on what is fixed.
Input read(const CompileOptions &options, MLIRContext &context, TimingScope &timing) {
  TimingScope reading = timing.nest("Read");
  // It is read once, since it may be a pipe.
  FileOrError file = readFile(options.inputPath);
  if (!file || !isMeantAsOnnx(**file))
    return {readModule(std::move(file), options.inputPath, &context)};
  auto specialize = [&](ModuleOp module) {
    PassManager manager(&context);
    addSpecialization(manager, options);
    return manager.run(module);
  };
  return {importOnnx(std::move(*file), context, specialize), /*isSpecialized=*/true};
}

void addPasses(PassManager &manager, const CompileOptions &options, ModuleOp module,
               bool isSpecialized, Pipeline pipeline, StringRef parametersPath) {
  PassFilter &filter = PassFilter::getCurrent();
  if (!options.schedulePath.empty() || !options.knobs.empty())
    filter.add(manager, createTirLoadSchedule({options.schedulePath, options.knobs}));
  if (!isSpecialized)
    addSpecialization(manager, options);
  if (!options.dimHints.empty())
    filter.add(manager, createTirHintDims({options.dimHints}));
  if (!parametersPath.empty()) {
    filter.add(manager, createRelaxInline());
    filter.add(manager, createRelaxExtractParameters({parametersPath.str()}));
  }
  filter.add(manager, createTirSetTarget({getSpec(options)}));
  // Upstream's own passes know nothing of the conventions that a lowered module keeps.
  if (!module->hasAttr(Manifest::kAttribute))
    addPipeline(manager, pipeline, {options.optLevel, options.precision, options.tuningPath});
}

LogicalResult checkHasFunctions(ModuleOp module) {
  FailureOr<Manifest> manifest = Manifest::of(module);
  if (failed(manifest) || !manifest->functions.empty())
    return manifest;
  return emitError(module.getLoc(), "there is nothing to compile: the module has no relax.func or "
                                    "tir.func that is not private");
}

} // namespace

LogicalResult emitArtifact(ModuleOp module, const EmitOptions &options, TimingScope &timing) {
  FailureOr<TargetDescription> description = TargetDescription::of(module);
  if (failed(description))
    return failure();
  llvm::Expected<std::unique_ptr<Target>> target = parseTarget(description->spec);
  if (!target)
    return emitError(module.getLoc(), toString(target.takeError()));
  return (*target)->emit(module, options, timing);
}

OwningOpRef<ModuleOp> compileUpTo(Pipeline pipeline, const CompileOptions &options,
                                  MLIRContext &context) {
  TimingScope untimed;
  if (failed(checkTarget(options, UnknownLoc::get(&context))))
    return nullptr;
  auto [module, isSpecialized] = read(options, context, untimed);
  if (!module)
    return nullptr;
  PassManager manager(&context, ModuleOp::getOperationName(), PassManager::Nesting::Implicit);
  addPasses(manager, options, *module, isSpecialized, pipeline, /*parametersPath=*/"");
  return succeeded(manager.run(*module)) ? std::move(module) : nullptr;
}

LogicalResult compile(const CompileOptions &options, MLIRContext &context, RunPasses runPasses,
                      TimingScope &timing) {
  llvm::scope_exit discard([] { getResults().discard(); });
  if (failed(checkOptions(options, UnknownLoc::get(&context))))
    return failure();
  if (options.usesCache)
    cpu::KernelCache::enable(context);
  auto [module, isSpecialized] = read(options, context, timing);
  if (!module)
    return failure();

  StageDumper dumper;
  PassManager manager(&context, ModuleOp::getOperationName(), PassManager::Nesting::Implicit);
  manager.enableTiming(timing);
  PassFilter filter(options.disabledPasses);
  auto build = [&] {
    addPasses(manager, options, *module, isSpecialized,
              options.reference ? Pipeline::Reference : Pipeline::Compile, options.parametersPath);
    return success();
  };
  if (failed(filter.addPasses(manager, build, context, /*generatesCode=*/true)))
    return failure();
  bool dumps = !options.dumpDir.empty();
  if ((dumps && failed(dumper.start(options.dumpDir, *module, manager))) ||
      failed(runPasses(manager, *module)) || failed(dumper.getStatus()) ||
      failed(checkHasFunctions(*module)) ||
      failed(diagnose(&context, checkSparesInputs(OutputFile{options.outputPath}))))
    return failure();
  filter.warnOfUnusedNames(context);
  if (failed(emitArtifact(
          *module, {options.outputPath, options.reference, dumps ? dumper.claimPrefix("code") : ""},
          timing)))
    return failure();
  // A plugin's target writes its artifact itself, and so has not committed the parameters with it.
  return diagnose(&context, commitResults());
}

} // namespace tir
