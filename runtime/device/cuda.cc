// Opens a device through NVIDIA's driver, and builds an artifact's PTX for it.

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/device/cuda_architectures.h"
#include "runtime/device/cuda_device.h"
#include "runtime/device/library.h"

namespace tir::runtime {
namespace cuda {

/// What a kernel may have without asking for more.
constexpr int64_t kUsualSharedBytes = 48 << 10;

static std::string adviceFor(Code result) {
  if (std::ranges::count(kStickyErrors, result))
    return "; CUDA stays unusable after this error, so the process must restart";
  return result == kNotInitialized ? concat("; if this process is a child, ", kAfterFork) : "";
}

CudaDevice::~CudaDevice() {
  if (!opener.isCurrent())
    return;
  if (module)
    (void)inContext("unload the kernels", [&] { return cuModuleUnload(module); });
  if (context)
    cuDevicePrimaryCtxRelease_v2(device);
}

Status CudaDevice::choose(const LinkOptions &options) {
  if (Status found = findDriver(options.driver.empty() ? "libcuda.so.1" : options.driver);
      !found.ok())
    return error(
        "the artifact is for CUDA, but NVIDIA's driver cannot be loaded: ", found.message(),
        "; install a driver for CUDA 11.4 or later, or compile for "
        "another target");
  TIR_RETURN_IF_ERROR(findDevice(options));
  int major = 0, minor = 0;
  for (auto [value, attribute] : {std::pair(&major, kCapabilityMajor),
                                  {&minor, kCapabilityMinor},
                                  {&sharedBytes, kMaxSharedBytesOfDevice}})
    TIR_RETURN_IF_ERROR(
        check("describe the device", cuDeviceGetAttribute(value, attribute, device)));
  capability = major * 10 + minor;
  return {};
}

Status CudaDevice::open(const LinkOptions &options) {
  TIR_RETURN_IF_ERROR(choose(options));
  TIR_RETURN_IF_ERROR(checkDevice());
  TIR_RETURN_IF_ERROR(check("open the device", cuDevicePrimaryCtxRetain(&context, device)));
  return loadKernels();
}

Result<DeviceAddress> CudaDevice::allocate(int64_t bytes) {
  Address address = 0;
  Code result = 0;
  Status status =
      inContext("allocate memory", [&] { return result = cuMemAlloc_v2(&address, bytes); });
  if (result == kOutOfMemory)
    return error("out of memory on ", name, ": ", bytes, " more bytes are needed");
  TIR_RETURN_IF_ERROR(status);
  return DeviceAddress(address);
}

void CudaDevice::release(DeviceAddress address) {
  (void)inContext("free memory", [&] { return cuMemFree_v2(address); });
}

Status CudaDevice::check(const char *purpose, Code result) const {
  if (result == 0)
    return {};
  const char *text = nullptr;
  cuGetErrorString(result, &text);
  return error("CUDA cannot ", purpose, ": ", text ? text : "unknown error", " (code ", result, ")",
               adviceFor(result));
}

Status CudaDevice::findDriver(const std::string &path) {
  TIR_ASSIGN_OR_RETURN(DriverLibrary library, DriverLibrary::open(path));
#define TIR_FIND(name, ...) library.find(#name, name);
  TIR_CUDA_FUNCTIONS(TIR_FIND)
#undef TIR_FIND
  cuTensorMapEncodeTiled = reinterpret_cast<decltype(cuTensorMapEncodeTiled)>(
      library.findOptional("cuTensorMapEncodeTiled"));
  return library.check();
}

Status CudaDevice::findDevice(const LinkOptions &options) {
  int count = 0;
  if (Code result = cuInit(0); result != kNoDevice) {
    TIR_RETURN_IF_ERROR(check("start", result));
    TIR_RETURN_IF_ERROR(check("count the devices", cuDeviceGetCount(&count)));
  }
  if (count == 0)
    return error("the artifact is for CUDA, but the driver finds no device; check nvidia-smi and "
                 "CUDA_VISIBLE_DEVICES, or compile for another target");
  std::vector<int> devices(count);
  std::vector<std::string> names;
  for (int index = 0; index < count; ++index) {
    std::array<char, 256> text{};
    TIR_RETURN_IF_ERROR(check("find a device", cuDeviceGet(&devices[index], index)));
    TIR_RETURN_IF_ERROR(
        check("name a device", cuDeviceGetName(text.data(), text.size() - 1, devices[index])));
    names.emplace_back(text.data());
  }
  TIR_ASSIGN_OR_RETURN(size_t chosen, chooseDevice(names, options, 0));
  ordinal = int(chosen);
  device = devices[ordinal];
  name = names[ordinal];
  return {};
}

Status CudaDevice::checkDevice() const {
  const Architecture *best = findBestArchitecture(capability);
  std::string advice = best ? concat("compile with --target='cuda -arch=", best->name)
                            : concat("tir needs ", kArchitectures[0].name, " or later");
  bool isExact = std::strstr(code.code, concat("\n.target sm_", code.architecture, "a").c_str());
  if (isExact ? capability != code.architecture : capability < code.architecture)
    return error("the artifact needs sm_", code.architecture,
                 isExact ? "a, which no other architecture runs" : " or later", ", but ", name,
                 " is sm_", capability, "; ", advice, best ? "'" : "");
  for (int64_t index = 0; index < code.num_kernels; ++index)
    if (getSharedBytes(index) > sharedBytes)
      return error(
          "the kernel ", code.kernels[index].name, " needs ", getSharedBytes(index),
          " bytes of shared memory, but ", name, " has ", sharedBytes, "; ", advice,
          best ? concat(" -shared-bytes=", std::min<int64_t>(sharedBytes, best->sharedBytes), "'")
               : "");
  return {};
}

Status CudaDevice::loadKernels() {
  std::array<char, 2048> log{};
  std::array options{kJitErrorLog, kJitErrorLogBytes};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::array<void *, 2> values{log.data(), reinterpret_cast<void *>(log.size() - 1)};
  Code result = 0;
  Status status = inContext("build the artifact's kernels", [&] {
    return result = cuModuleLoadDataEx(&module, code.code, options.size(), options.data(),
                                       values.data());
  });
  if (!status.ok()) {
    module = nullptr;
    return error(status.message(),
                 result == kUnsupportedPtxVersion
                     ? "; update the driver, or compile for an earlier -arch"
                     : "",
                 log.front() ? "\n" : "", log.data());
  }
  for (const TirKernel &kernel : std::span(code.kernels, code.num_kernels))
    TIR_RETURN_IF_ERROR(inContext("find a kernel", [&] {
      return cuModuleGetFunction(&kernels.emplace_back(), module, kernel.name);
    }));
  for (size_t index = 0; index < kernels.size(); ++index)
    if (int64_t bytes = getSharedBytes(index); bytes > kUsualSharedBytes)
      TIR_RETURN_IF_ERROR(inContext("give a kernel its shared memory", [&] {
        return cuFuncSetAttribute(kernels[index], kMaxSharedBytesOfKernel, int(bytes));
      }));
  return {};
}

} // namespace cuda

Result<std::string> findCudaArchitecture(const LinkOptions &options) {
  cuda::CudaDevice device({});
  TIR_RETURN_IF_ERROR(device.choose(options));
  // Loading says what is wrong with a device that is too old for any.
  const cuda::Architecture *best = cuda::findBestArchitecture(device.capability);
  return std::string((best ? best : cuda::kArchitectures)->name);
}

Result<std::shared_ptr<Device>> openCuda(const TirDeviceCode &code, const LinkOptions &options) {
  auto device = std::make_shared<cuda::CudaDevice>(code);
  TIR_RETURN_IF_ERROR(device->open(options));
  return std::shared_ptr<Device>(std::move(device));
}

} // namespace tir::runtime
