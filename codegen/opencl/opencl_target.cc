// The target `opencl`, whose kernels are OpenCL C source.

#include "codegen/opencl/opencl_target.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include "codegen/gpu/gpu_target.h"
#include "codegen/llvm/narrow_floats.h"
#include "codegen/opencl/source.h"
#include "codegen/opencl/split_workspace.h"
#include "runtime/abi.h"

using namespace mlir;

namespace tir {
namespace {

/// What OpenCL 1.2 promises of every device.
constexpr int64_t kMaxArgumentBytes = 1024;

/// Arm's Mali, from Bifrost on. Its local memory is the same cached memory as any other, it loads
/// 16 bytes at once, and a kernel with more than 32 registers gets only half of the threads.
constexpr GpuDescription kMali{.maxThreads = 128,
                               .sharedBytes = 32 << 10,
                               .preferredThreads = 64,
                               .warpSize = 16,
                               .cores = 16,
                               .hasFastSharedMemory = false};

Operation *findUseOfF64(ModuleOp kernels) {
  Operation *found = nullptr;
  kernels.walk([&](Operation *op) {
    if (llvm::any_of(op->getResultTypes(), [](Type x) { return getElementTypeOrSelf(x).isF64(); }))
      found = op;
  });
  return found;
}

class OpenClTarget : public gpu::GpuTarget {
public:
  OpenClTarget(gpu::SpecReader::Result spec, bool hasF64, bool splitsWorkspace)
      : GpuTarget(std::move(spec)), hasF64(hasF64), splitsWorkspace(splitsWorkspace) {}

  static llvm::Expected<std::unique_ptr<Target>> create(const TargetOptions &options) {
    gpu::SpecReader reader("opencl", options);
    bool isMali = reader.choose("device", {"generic", "mali"}) == "mali";
    GpuDescription gpu = isMali ? kMali : GpuDescription();
    bool splitsWorkspace = options.contains("split-workspace") && reader.isSet("split-workspace");
    reader.readLimits(gpu, /*maxSharedBytes=*/48 << 10);
    llvm::Expected<gpu::SpecReader::Result> spec = reader.finish(gpu);
    if (!spec)
      return spec.takeError();
    return std::make_unique<OpenClTarget>(std::move(*spec), /*hasF64=*/!isMali, splitsWorkspace);
  }

  void addStages(TargetPoint point, Stages &stages) const override {
    if (point == TargetPoint::BeforeLowering && splitsWorkspace)
      stages.add(opencl::createSplitWorkspace(), 0);
    GpuTarget::addStages(point, stages);
  }

private:
  FailureOr<StringRef> emitKernels(ModuleOp kernels, DeviceCode &device) const override {
    // A buffer is passed as an object and an offset.
    if (failed(checkArguments(kernels, device, /*bytesPerAddress=*/16, kMaxArgumentBytes)))
      return failure();
    kernels.getContext()->loadDialect<LLVM::LLVMDialect, math::MathDialect>();
    emulateNarrowFloats(kernels, /*hasF16C=*/true);
    Operation *wide = findUseOfF64(kernels);
    if (wide && !hasF64)
      return emitError(wide->getLoc(),
                       "the model computes in f64 here, which a Mali lacks; convert it to f32");
    FailureOr<std::string> source = opencl::writeSource(kernels, device, /*usesF64=*/wide);
    if (failed(source))
      return failure();
    device.driver = "opencl";
    device.code = std::move(*source);
    device.flags = wide ? TIR_DEVICE_NEEDS_F64 : 0;
    return StringRef(".cl");
  }

  bool hasF64;
  bool splitsWorkspace;
};

} // namespace

void registerOpenClTarget() {
  registerTarget({.name = "opencl",
                  .options = gpu::SpecReader::withCommonOptions({"device", "split-workspace"}),
                  .create = OpenClTarget::create});
}

} // namespace tir
