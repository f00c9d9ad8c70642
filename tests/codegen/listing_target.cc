// A plugin's target, whose artifact is the text of the module that reaches its emitter.

#include <memory>
#include <string>
#include <utility>

#include "llvm/Support/raw_ostream.h"

#include "codegen/target.h"
#include "driver/plugins.h"

using namespace mlir;

namespace {

struct ListingTarget : tir::Target {
  using Target::Target;

  LogicalResult emit(ModuleOp module, const tir::EmitOptions &options,
                     TimingScope &) const override {
    llvm::Error error = llvm::writeToOutput(options.outputPath, [&](raw_ostream &stream) {
      stream << module;
      return llvm::Error::success();
    });
    if (error)
      return module.emitError(toString(std::move(error)));
    return success();
  }
};

llvm::Expected<std::unique_ptr<tir::Target>> create(const tir::TargetOptions &options) {
  bool wide = options.lookup("vectors") == "wide";
  return std::make_unique<ListingTarget>(
      tir::TargetDescription{.spec = std::string("listing -vectors=") + (wide ? "wide" : "narrow"),
                             .rules = {"fallback"},
                             .vectorBytes = wide ? 128 : 16});
}

} // namespace

TIR_PLUGIN(plugin) {
  tir::registerTarget(
      {.name = "listing", .aliases = {"text"}, .options = {"vectors"}, .create = create});
}
