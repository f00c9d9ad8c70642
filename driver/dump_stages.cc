// Writes the module to a folder after each pass.

#include "driver/dump_stages.h"

#include <memory>
#include <system_error>

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

namespace tir {

/// Sees only the stages themselves, and not the passes that they run.
class StageDumper::Watcher : public PassInstrumentation {
public:
  explicit Watcher(StageDumper &dumper) : dumper(dumper) {}

  void runBeforePass(Pass *pass, Operation *) override { depth += isStage(pass); }
  void runAfterPassFailed(Pass *pass, Operation *) override { depth -= isStage(pass); }
  void runAfterPass(Pass *pass, Operation *op) override {
    if (isStage(pass) && --depth == 0)
      dumper.dump(cast<ModuleOp>(op), pass->getArgument().empty() ? "plugin" : pass->getArgument());
  }

private:
  static bool isStage(Pass *pass) {
    return pass->getArgument() != "tir-target-stages" && pass->getArgument() != "tir-verify-phase";
  }

  StageDumper &dumper;
  int depth = 0;
};

StageDumper::~StageDumper() {
  // The artifact may be in place already, and all that is at stake is a listing that stays behind.
  if (listings.empty())
    return;
  std::vector<std::string> paths = index->findFiles(listings);
  // The user may have named the results alike.
  std::erase_if(paths, [](StringRef path) {
    return llvm::is_contained({".so", ".a", ".h", ".safetensors"},
                              llvm::sys::path::extension(path));
  });
  (void)index->add(paths);
}

LogicalResult StageDumper::start(StringRef folder, ModuleOp module, PassManager &manager) {
  if (std::error_code error = fs::create_directories(folder))
    return emitError(UnknownLoc::get(module.getContext()))
           << "cannot create the folder '" << folder << "': " << error.message();
  this->folder = folder;
  index.emplace(this->folder);
  status = diagnose(module.getContext(), index->removeStale());
  dump(module, "input");
  manager.addInstrumentation(std::make_unique<Watcher>(*this));
  return status;
}

std::string StageDumper::claimPrefix(StringRef name) {
  listings = findFreeStem(name);
  return folder + "/" + listings;
}

/// What is still in the folder is the user's.
std::string StageDumper::findFreeStem(StringRef name) {
  std::string stem = llvm::formatv("{0,0+2}-{1}", count++, name);
  while (!index->findFiles(stem).empty())
    stem += "-new";
  return stem;
}

void StageDumper::dump(ModuleOp module, StringRef name) {
  if (failed(status))
    return;
  // Writing makes a module name its side file.
  OwningOpRef<ModuleOp> copy = module.clone();
  // A dump is of most use when a later stage fails, so it does not wait for the results.
  OutputSet outputs;
  std::string path = folder + "/" + findFreeStem(name) + ".mlir";
  size_t numOld = sideFiles.paths.size();
  status = writeModule(outputs, *copy, {.path = path, .shared = &sideFiles});
  if (succeeded(status))
    status = diagnose(module.getContext(), outputs.commit());
  if (failed(status))
    return;
  std::vector<std::string> written = ArrayRef(sideFiles.paths).drop_front(numOld);
  written.push_back(path);
  status = diagnose(module.getContext(), index->add(written));
}

} // namespace tir
