// The target `cuda`, whose kernels are PTX.

#include "codegen/cuda/cuda_target.h"

#include "codegen/cuda/ptx.h"
#include "codegen/gpu/gpu_target.h"
#include "runtime/abi.h"

using namespace mlir;

namespace tir {
namespace {

constexpr int64_t kMaxArgumentBytes = 4096;

using runtime::cuda::Architecture;
using runtime::cuda::kArchitectures;

const Architecture &readArchitecture(gpu::SpecReader &reader) {
  auto names =
      llvm::map_to_vector(kArchitectures, [](const Architecture &x) { return StringRef(x.name); });
  return kArchitectures[llvm::find(names, reader.choose("arch", names, "sm_80")) - names.begin()];
}

/// The shared memory that a kernel gets on every device that runs this architecture's code.
int64_t getPortableSharedBytes(const Architecture &arch) {
  int64_t bytes = arch.sharedBytes;
  for (const Architecture &device : kArchitectures)
    if (arch.runsOn(device.capability))
      bytes = std::min(bytes, device.sharedBytes);
  return bytes;
}

class CudaTarget : public gpu::GpuTarget {
public:
  CudaTarget(gpu::SpecReader::Result spec, cuda::PtxOptions ptx, bool usesGraphs)
      : GpuTarget(std::move(spec)), ptx(std::move(ptx)), usesGraphs(usesGraphs) {}

  static llvm::Expected<std::unique_ptr<Target>> create(const TargetOptions &options) {
    gpu::SpecReader reader("cuda", options);
    cuda::PtxOptions ptx{readArchitecture(reader), reader.getText("libclc")};
    bool isAmpere = ptx.arch.capability >= 80;
    GpuDescription gpu{.maxThreads = 1024,
                       .sharedBytes = getPortableSharedBytes(ptx.arch),
                       .cores = ptx.arch.cores,
                       .hasShuffles = reader.isSet("shuffles", /*usual=*/true),
                       .hasAsyncCopies = reader.isSet("async-copies", isAmpere),
                       .hasTensorCores = reader.isSet("tensor-cores", isAmpere),
                       .allowsTf32 = reader.isSet("tf32")};
    gpu.hasTensorCores |= gpu.allowsTf32;
    gpu.hasWgmma = gpu.hasTensorCores && ptx.arch.name == "sm_90a";
    reader.require(isAmpere || !(gpu.hasAsyncCopies || gpu.hasTensorCores),
                   "-async-copies, -tensor-cores and -tf32 need -arch=sm_80 or later, not " +
                       Twine(ptx.arch.name));
    bool usesGraphs = reader.isSet("graphs", /*usual=*/true);
    if (options.contains("libs"))
      reader.choose("libs", {"cublas"});
    reader.readLimits(gpu, ptx.arch.sharedBytes);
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
    device.architecture = ptx.arch.capability;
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
