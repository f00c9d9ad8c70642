// Writes the module to a folder after each pass.

#include "driver/dump_stages.h"

#include <memory>
#include <system_error>

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

#include "driver/ir_files.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

namespace tir {

/// Sees only the stages themselves, and not the passes that they run.
class StageDumper::Watcher : public PassInstrumentation {
public:
  explicit Watcher(StageDumper &dumper) : dumper(dumper) {}

  void runBeforePass(Pass *, Operation *) override { ++depth; }
  void runAfterPassFailed(Pass *, Operation *) override { --depth; }
  void runAfterPass(Pass *pass, Operation *op) override {
    if (--depth == 0)
      dumper.dump(cast<ModuleOp>(op), pass->getArgument().empty() ? "plugin" : pass->getArgument());
  }

private:
  StageDumper &dumper;
  int depth = 0;
};

/// Most stages leave the weights as they are, and a model's would fill the disk many times over.
static void shareIfEqual(const std::string &earlier, const std::string &later) {
  auto first = llvm::MemoryBuffer::getFile(earlier), second = llvm::MemoryBuffer::getFile(later);
  std::string link = later + ".link";
  if (first && second && (*first)->getBuffer() == (*second)->getBuffer() &&
      !fs::equivalent(earlier, later) && !fs::create_hard_link(earlier, link))
    (void)fs::rename(link, later);
}

LogicalResult StageDumper::start(StringRef folder, ModuleOp module, PassManager &manager) {
  if (std::error_code error = fs::create_directories(folder))
    return emitError(UnknownLoc::get(module.getContext()))
           << "cannot create the folder '" << folder << "': " << error.message();
  this->folder = folder;
  dump(module, "input");
  manager.addInstrumentation(std::make_unique<Watcher>(*this));
  return status;
}

std::string StageDumper::claimPrefix(StringRef name) {
  return llvm::formatv("{0}/{1,0+2}-{2}", folder, count++, name);
}

void StageDumper::dump(ModuleOp module, StringRef name) {
  if (failed(status))
    return;
  // Writing makes a module name its side file.
  OwningOpRef<ModuleOp> copy = module.clone();
  std::string path = claimPrefix(name) + ".mlir", sideFile = path + ".weights";
  status = writeModule(*copy, path);
  shareIfEqual(lastSideFile, sideFile);
  lastSideFile = sideFile;
}

} // namespace tir
