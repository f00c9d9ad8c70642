// The target `mycompiler`. It has no schedule of its own: those are the scalar CPU's.

#include "codegen/device.h"
#include "driver/plugins.h"
#include "emitter.h"

using namespace tir;

namespace {

struct Generator : DeviceGenerator {
  explicit Generator(bool takesOnlyLayers) : takesOnlyLayers(takesOnlyLayers) {}

  std::vector<pattern::GraphPattern> getClaims() const override {
    using pattern::any, pattern::op;
    if (!takesOnlyLayers)
      return {};
    return {op<relax::ReluOp>(op<relax::AddOp>(op<relax::MatmulOp>(any(), any()), any()))};
  }

  mlir::LogicalResult generate(mlir::ModuleOp kernels, DeviceCode &device) const override {
    return writeC(kernels, device);
  }

  bool takesOnlyLayers;
};

llvm::Expected<std::unique_ptr<DeviceGenerator>> create(const TargetOptions &options) {
  std::string takes = options.contains("takes") ? options.at("takes") : "all";
  if (takes != "all" && takes != "layers")
    return unknownInSpec("value of -takes", takes, {"all", "layers"});
  return std::make_unique<Generator>(takes == "layers");
}

} // namespace

TIR_PLUGIN(plugin) {
  registerDevice({.name = "mycompiler",
                  .family = Family::ScalarCpu,
                  .options = {"takes"},
                  .suffix = ".c",
                  .create = create});
}
