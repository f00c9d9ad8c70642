// The target `cuda`, whose kernels are PTX.

#include "codegen/cuda/cuda_target.h"

#include "codegen/cuda/ptx.h"
#include "codegen/gpu/gpu_target.h"
#include "runtime/abi.h"

using namespace mlir;

namespace tir {
namespace {

constexpr int64_t kMaxArgumentBytes = 4096;

struct Architecture {
  StringRef name;
  /// Of the largest device.
  int64_t cores;
};

/// The first is the default. A driver runs the PTX of each on every later device too, but for that
/// of sm_90a.
constexpr Architecture kArchitectures[] = {
    {"sm_80", 108}, {"sm_70", 80},  {"sm_75", 72},   {"sm_86", 84},   {"sm_87", 16},
    {"sm_89", 142}, {"sm_90", 132}, {"sm_90a", 132}, {"sm_100", 148}, {"sm_120", 170}};

class CudaTarget : public gpu::GpuTarget {
public:
  CudaTarget(gpu::SpecReader::Result spec, cuda::PtxOptions ptx, bool usesGraphs)
      : GpuTarget(std::move(spec)), ptx(std::move(ptx)), usesGraphs(usesGraphs) {}

  static llvm::Expected<std::unique_ptr<Target>> create(const TargetOptions &options) {
    gpu::SpecReader reader("cuda", options);
    auto names = llvm::map_to_vector(kArchitectures, std::mem_fn(&Architecture::name));
    cuda::PtxOptions ptx{reader.choose("arch", names), reader.getText("libclc")};
    GpuDescription gpu{.maxThreads = 1024,
                       .sharedBytes = 48 << 10,
                       .cores = kArchitectures[llvm::find(names, ptx.arch) - names.begin()].cores,
                       .hasShuffles = reader.isSet("shuffles"),
                       .hasAsyncCopies = reader.isSet("async-copies"),
                       .hasTensorCores = reader.isSet("tensor-cores"),
                       .allowsTf32 = reader.isSet("tf32")};
    gpu.hasTensorCores |= gpu.allowsTf32;
    reader.require(ptx.getCapability() >= 80 || !(gpu.hasAsyncCopies || gpu.hasTensorCores),
                   "-async-copies, -tensor-cores and -tf32 need -arch=sm_80 or later, not " +
                       ptx.arch);
    bool usesGraphs = reader.isSet("graphs");
    if (options.contains("libs"))
      reader.choose("libs", {"cublas"});
    reader.readLimits(gpu);
    llvm::Expected<gpu::SpecReader::Result> spec = reader.finish(gpu);
    if (!spec)
      return spec.takeError();
    return std::make_unique<CudaTarget>(std::move(*spec), ptx, usesGraphs);
  }

private:
  FailureOr<StringRef> emitKernels(ModuleOp kernels, DeviceCode &device) const override {
    if (failed(checkArguments(kernels, device, /*bytesPerAddress=*/8, kMaxArgumentBytes)))
      return failure();
    FailureOr<std::string> code = cuda::compileToPtx(kernels, device, ptx);
    if (failed(code))
      return failure();
    device.driver = "cuda";
    device.code = std::move(*code);
    device.architecture = ptx.getCapability();
    device.flags = usesGraphs ? TIR_DEVICE_REPLAYS : 0;
    return StringRef(".ptx");
  }

  cuda::PtxOptions ptx;
  bool usesGraphs;
};

} // namespace

void registerCudaTarget() {
  registerTarget({.name = "cuda",
                  .options = gpu::SpecReader::withCommonOptions({"arch", "shuffles", "async-copies",
                                                                 "tensor-cores", "tf32", "graphs",
                                                                 "libs", "libclc"}),
                  .create = CudaTarget::create});
}

} // namespace tir
