// A device of each family. `scalar` has the example's emitter, and the others list their kernels.

#include "codegen/device.h"
#include "driver/plugins.h"
#include "examples/mycompiler/emitter.h"

using namespace tir;

namespace {

struct Scalar : DeviceGenerator {
  mlir::LogicalResult generate(mlir::ModuleOp kernels, DeviceCode &device) const override {
    device.driver = "mycompiler";
    return writeC(kernels, device);
  }
};

struct Products : Scalar {
  std::vector<pattern::GraphPattern> getClaims() const override {
    using pattern::op;
    return {op<relax::MatmulOp>(), op<relax::ConvOp>(), op<relax::AddOp>(), op<relax::ReluOp>()};
  }
};

struct Listing : DeviceGenerator {
  void describe(TargetDescription &description) const override { description.vectorBytes = 32; }

  mlir::LogicalResult generate(mlir::ModuleOp kernels, DeviceCode &device) const override {
    llvm::raw_string_ostream(device.code) << kernels;
    return mlir::success();
  }
};

template <typename Generator>
void add(const char *name, Family family) {
  registerDevice(
      {.name = name, .family = family, .suffix = ".txt", .create = [](const TargetOptions &) {
         return std::make_unique<Generator>();
       }});
}

} // namespace

TIR_PLUGIN(plugin) {
  add<Scalar>("scalar", Family::ScalarCpu);
  add<Products>("products", Family::ScalarCpu);
  add<Listing>("vector ", Family::VectorCpu);
  add<Listing>("threads", Family::Gpu);
}
