// Reads the input, runs the pipeline that the options choose, and hands the result to the target.

#include "driver/compile.h"

#include <climits>
#include <memory>
#include <system_error>

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "mlir/IR/Diagnostics.h"

#include "codegen/target.h"
#include "driver/dump_stages.h"
#include "driver/ir_files.h"
#include "driver/passes.h"
#include "driver/pipelines.h"
#include "frontend/onnx/import.h"
#include "ir/target/description.h"
#include "lowering/upstream/manifest.h"
#include "passes/graph/passes.h"
#include "passes/transform/passes.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

namespace tir {
namespace {

LogicalResult checkWritable(StringRef path, Location loc) {
  StringRef folder = llvm::sys::path::parent_path(path);
  if (fs::exists(path) && !fs::is_regular_file(path))
    return emitError(loc) << "cannot write '" << path << "': it exists, and is not a file";
  if (std::error_code error = fs::access(folder.empty() ? "." : folder, fs::AccessMode::Write))
    return emitError(loc) << "cannot write '" << path << "': " << error.message();
  return success();
}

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
  if (output.ends_with(".a") && failed(checkWritable((output.drop_back() + "h").str(), loc)))
    return failure();
  if (llvm::sys::path::filename(output).size() > NAME_MAX)
    return emitError(loc) << "cannot write '" << output << "': its name is too long";
  if (!parameters.empty() && !parameters.ends_with(".safetensors"))
    return emitError(loc) << "cannot write '" << parameters
                          << "': the name of a parameter file must end in .safetensors";
  if (failed(checkWritable(output, loc)) ||
      (!parameters.empty() && failed(checkWritable(parameters, loc))))
    return failure();
  return checkTarget(options, loc);
}

bool isOnnx(StringRef path) { return path.ends_with_insensitive(".onnx"); }

void addSpecialization(PassManager &manager, const CompileOptions &options) {
  if (!options.dims.empty())
    manager.addPass(createTirFixDims({options.dims}));
  if (!options.bindings.empty())
    manager.addPass(createTirBindInputs({options.bindings}));
}

/// A model is specialised while it is imported, since its ranks may depend on what is fixed.
OwningOpRef<ModuleOp> read(const CompileOptions &options, MLIRContext &context,
                           TimingScope &timing) {
  TimingScope reading = timing.nest("Read");
  if (!isOnnx(options.inputPath))
    return readModule(options.inputPath, &context);
  return importOnnx(options.inputPath, context, [&](ModuleOp module) {
    PassManager manager(&context);
    addSpecialization(manager, options);
    return manager.run(module);
  });
}

void addPasses(PassManager &manager, const CompileOptions &options, ModuleOp module,
               Pipeline pipeline, StringRef parametersPath) {
  if (!options.schedulePath.empty() || !options.knobs.empty())
    manager.addPass(createTirLoadSchedule({options.schedulePath, options.knobs}));
  if (!isOnnx(options.inputPath))
    addSpecialization(manager, options);
  if (!parametersPath.empty()) {
    manager.addPass(createRelaxInline());
    manager.addPass(createRelaxExtractParameters({parametersPath.str()}));
  }
  manager.addPass(createTirSetTarget({getSpec(options)}));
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
  OwningOpRef<ModuleOp> module = read(options, context, untimed);
  if (!module)
    return nullptr;
  PassManager manager(&context, ModuleOp::getOperationName(), PassManager::Nesting::Implicit);
  addPasses(manager, options, *module, pipeline, /*parametersPath=*/"");
  return succeeded(manager.run(*module)) ? std::move(module) : nullptr;
}

LogicalResult compile(const CompileOptions &options, MLIRContext &context, RunPasses runPasses,
                      TimingScope &timing) {
  if (failed(checkOptions(options, UnknownLoc::get(&context))))
    return failure();
  OwningOpRef<ModuleOp> module = read(options, context, timing);
  if (!module)
    return failure();

  // The parameters get their name only once the artifact that goes with them is there.
  SmallString<128> parameters;
  if (!options.parametersPath.empty())
    parameters = options.parametersPath + "." + std::to_string(llvm::sys::Process::getProcessId());
  llvm::FileRemover remover(parameters, /*deleteIt=*/!parameters.empty());

  StageDumper dumper;
  PassManager manager(&context, ModuleOp::getOperationName(), PassManager::Nesting::Implicit);
  manager.enableTiming(timing);
  addPasses(manager, options, *module, options.reference ? Pipeline::Reference : Pipeline::Compile,
            parameters);
  bool dumps = !options.dumpDir.empty();
  if ((dumps && failed(dumper.start(options.dumpDir, *module, manager))) ||
      failed(runPasses(manager, *module)) || failed(dumper.getStatus()) ||
      failed(checkHasFunctions(*module)))
    return failure();
  if (failed(emitArtifact(
          *module, {options.outputPath, options.reference, dumps ? dumper.claimPrefix("code") : ""},
          timing)))
    return failure();
  if (std::error_code error =
          parameters.empty() ? std::error_code() : fs::rename(parameters, options.parametersPath))
    return emitError(UnknownLoc::get(&context))
           << "cannot write '" << options.parametersPath << "': " << error.message();
  return success();
}

} // namespace tir
