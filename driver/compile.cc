// Reads the input, runs the pipeline that the options choose, and hands the result to the target.

#include "driver/compile.h"

#include <memory>
#include <system_error>

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "mlir/IR/Diagnostics.h"

#include "codegen/target.h"
#include "driver/dump_stages.h"
#include "driver/ir_files.h"
#include "driver/passes.h"
#include "driver/pipelines.h"
#include "frontend/onnx/import.h"
#include "ir/target/description.h"
#include "lowering/upstream/manifest.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

namespace tir {
namespace {

/// Finds the slips that would otherwise show only when all the work is done.
LogicalResult checkOptions(const CompileOptions &options, Location loc) {
  StringRef output = options.outputPath, folder = llvm::sys::path::parent_path(output);
  if (!output.ends_with(".so"))
    return emitError(loc) << "cannot write '" << output
                          << "': the output is a shared library, so its name must end in .so";
  if (fs::exists(output) && !fs::is_regular_file(output))
    return emitError(loc) << "cannot write '" << output << "': it exists, and is not a file";
  if (std::error_code error = fs::access(folder.empty() ? "." : folder, fs::AccessMode::Write))
    return emitError(loc) << "cannot write '" << output << "': " << error.message();
  if (!options.target.empty())
    if (llvm::Error error = parseTarget(options.target).takeError())
      return emitError(loc, toString(std::move(error)));
  return success();
}

OwningOpRef<ModuleOp> read(StringRef path, MLIRContext &context, TimingScope &timing) {
  TimingScope reading = timing.nest("Read");
  return path.ends_with_insensitive(".onnx") ? importOnnx(path, context)
                                             : readModule(path, &context);
}

void addPasses(PassManager &manager, const CompileOptions &options, ModuleOp module) {
  if (!options.dims.empty())
    manager.addPass(createTirFixDims({options.dims}));
  if (!options.bindings.empty())
    manager.addPass(createTirBindInputs({options.bindings}));
  manager.addPass(createTirSetTarget({options.target}));
  // Upstream's own passes know nothing of the conventions that a lowered module keeps.
  if (!module->hasAttr(Manifest::kAttribute))
    addPipeline(manager, options.reference ? Pipeline::Reference : Pipeline::Compile);
}

LogicalResult checkHasFunctions(ModuleOp module) {
  FailureOr<Manifest> manifest = Manifest::of(module);
  if (failed(manifest) || !manifest->functions.empty())
    return manifest;
  return emitError(module.getLoc(), "there is nothing to compile: the module has no relax.func or "
                                    "tir.func that is not private");
}

LogicalResult emit(ModuleOp module, const EmitOptions &options, TimingScope &timing) {
  FailureOr<TargetDescription> description = TargetDescription::of(module);
  if (failed(description))
    return failure();
  llvm::Expected<std::unique_ptr<Target>> target = parseTarget(description->spec);
  if (!target)
    return emitError(module.getLoc(), toString(target.takeError()));
  return (*target)->emit(module, options, timing);
}

} // namespace

LogicalResult compile(const CompileOptions &options, MLIRContext &context, RunPasses runPasses,
                      TimingScope &timing) {
  if (failed(checkOptions(options, UnknownLoc::get(&context))))
    return failure();
  OwningOpRef<ModuleOp> module = read(options.inputPath, context, timing);
  if (!module)
    return failure();

  StageDumper dumper;
  PassManager manager(&context, ModuleOp::getOperationName(), PassManager::Nesting::Implicit);
  manager.enableTiming(timing);
  addPasses(manager, options, *module);
  bool dumps = !options.dumpDir.empty();
  if ((dumps && failed(dumper.start(options.dumpDir, *module, manager))) ||
      failed(runPasses(manager, *module)) || failed(dumper.getStatus()) ||
      failed(checkHasFunctions(*module)))
    return failure();
  return emit(*module,
              {options.outputPath, options.reference, dumps ? dumper.claimPrefix("code") : ""},
              timing);
}

} // namespace tir
