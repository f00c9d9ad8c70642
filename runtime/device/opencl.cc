// Opens an OpenCL device, and builds an artifact's OpenCL C for it.

#include <atomic>
#include <utility>

#include "runtime/device/opencl_device.h"
#include "runtime/library_call.h"
#include "runtime/output/cached_file.h"

namespace tir::runtime {
namespace opencl {

OpenClDevice::~OpenClDevice() {
  LibraryCall call(LibraryCall::kOpenCl);
  if (!opener.isCurrent() || !call.isAllowed())
    return;
  if (program)
    clReleaseProgram(program);
  if (context)
    clReleaseContext(context);
}

Status OpenClDevice::open(const LinkOptions &options) {
  TIR_RETURN_IF_ERROR(findDevice(options));
  TIR_RETURN_IF_ERROR(checkDevice());
  cl_int result = CL_SUCCESS;
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, info.platform, 0};
  if (auto given = static_cast<cl_context>(options.openClContext))
    context = (result = clRetainContext(given)) == CL_SUCCESS ? given : nullptr;
  else
    context = clCreateContext(properties, 1, &device, nullptr, nullptr, &result);
  TIR_RETURN_IF_ERROR(check("open the device", result));
  return build(options);
}

Result<DeviceAddress> OpenClDevice::allocate(int64_t bytes) {
  if (int64_t most = getMaxAllocation(); bytes > most)
    return error("out of memory on ", info.name, ": a buffer of ", bytes,
                 " bytes is needed, but the device allows ", most);
  LibraryCall call(LibraryCall::kOpenCl);
  TIR_RETURN_IF_ERROR(call.check());
  cl_int result = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &result);
  TIR_RETURN_IF_ERROR(check("allocate memory", result));
  std::scoped_lock lock(mutex);
  DeviceAddress address = kFirstAddress;
  while (!buffers.try_emplace(address, buffer).second)
    address += DeviceAddress{1} << kOffsetBits;
  return address;
}

void OpenClDevice::release(DeviceAddress address) {
  LibraryCall call(LibraryCall::kOpenCl);
  std::scoped_lock lock(mutex);
  if (call.isAllowed())
    clReleaseMemObject(buffers.extract(address).mapped());
}

Result<Place> OpenClDevice::find(DeviceAddress address) {
  DeviceAddress offset = address % (DeviceAddress{1} << kOffsetBits);
  std::scoped_lock lock(mutex);
  auto found = buffers.find(address - offset);
  if (found == buffers.end())
    return error("a tensor is in the memory of another module; pass it in the host's memory");
  return Place{found->second, cl_long(offset)};
}

/// A loader that finds no platform, and a platform without devices, report errors.
std::vector<cl_device_id> OpenClDevice::listDevices() const {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  if (count == 0 || clGetPlatformIDs(count, platforms.data(), nullptr) != CL_SUCCESS)
    return {};
  std::vector<cl_device_id> all;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS)
      continue;
    std::vector<cl_device_id> own(count);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, own.data(), nullptr) == CL_SUCCESS)
      all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

Status OpenClDevice::findDevice(const LinkOptions &options) {
  std::vector<cl_device_id> devices;
  if (auto given = static_cast<cl_context>(options.openClContext)) {
    size_t bytes = 0;
    cl_int result = clGetContextInfo(given, CL_CONTEXT_DEVICES, 0, nullptr, &bytes);
    devices.resize(bytes / sizeof(cl_device_id));
    if (result == CL_SUCCESS)
      result = clGetContextInfo(given, CL_CONTEXT_DEVICES, bytes,
                                static_cast<void *>(devices.data()), nullptr);
    TIR_RETURN_IF_ERROR(check("use the caller's context", result));
  } else {
    devices = listDevices();
  }
  if (devices.empty())
    return error("the artifact is for OpenCL, but no driver offers a device; install the "
                 "device's OpenCL driver, or PoCL to run on the CPU");
  std::vector<std::string> names;
  std::optional<size_t> firstGpu;
  for (cl_device_id candidate : devices) {
    // A device that cannot be described matters only if it is chosen.
    Result<DeviceInfo> described = describe(candidate);
    if (!firstGpu && described.ok() && described->type & CL_DEVICE_TYPE_GPU)
      firstGpu = names.size();
    names.push_back(described.ok() ? described->name : "");
  }
  TIR_ASSIGN_OR_RETURN(size_t chosen, chooseDevice(names, options, firstGpu.value_or(0)));
  ordinal = int(chosen);
  device = devices[ordinal];
  TIR_ASSIGN_OR_RETURN(info, describe(device));
  return {};
}

Status OpenClDevice::checkDevice() const {
  const std::string &version = info.version;
  if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1"))
    return error("the artifact needs OpenCL 1.2 or later, but ", info.name, " has ", version,
                 "; update its driver, or choose another device");
  if (code.flags & TIR_DEVICE_NEEDS_F64 && info.doubles == 0)
    return error("the artifact computes in f64, which ", info.name,
                 " lacks; convert the model to f32, or choose another device");
  return {};
}

Status OpenClDevice::build(const LinkOptions &options) {
  bool dividesExactly = info.singles & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  std::string flags =
      concat("-cl-std=CL1.2 -w", dividesExactly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
  std::string folder = options.cache.empty() ? cacheFolder("opencl") : options.cache;
  CachedFile cached(folder == "none" ? "" : folder,
                    concat(info.name, "\n", info.version, "\n", info.driverVersion, "\n", flags,
                           "\n", code.code));
  if (std::optional<std::string> binary = cached.read(); binary && buildBinary(*binary, flags))
    return {};

  cl_int result = CL_SUCCESS;
  const char *source = code.code;
  program = clCreateProgramWithSource(context, 1, &source, nullptr, &result);
  TIR_RETURN_IF_ERROR(check("read the artifact's kernels", result));
  result = clBuildProgram(program, 1, &device, flags.c_str(), nullptr, nullptr);
  if (result == CL_BUILD_PROGRAM_FAILURE)
    return error("the driver of ", info.name, " cannot build the artifact's kernels; it says:\n",
                 getBuildLog());
  TIR_RETURN_IF_ERROR(check("build the artifact's kernels", result));
  if (std::string binary = cached.isEnabled() ? getBinary() : ""; !binary.empty())
    cached.write(binary);
  return {};
}

bool OpenClDevice::buildBinary(const std::string &binary, const std::string &flags) {
  size_t size = binary.size();
  const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
  program = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr);
  if (program && clBuildProgram(program, 1, &device, flags.c_str(), nullptr, nullptr) != CL_SUCCESS)
    clReleaseProgram(std::exchange(program, nullptr));
  return program;
}

std::string OpenClDevice::getBuildLog() const {
  size_t size = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, '\0');
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  return log.substr(0, log.find('\0'));
}

std::string OpenClDevice::getBinary() const {
  size_t size = 0;
  if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS)
    return "";
  std::string binary(size, '\0');
  char *bytes = binary.data();
  cl_int result = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes,
                                   static_cast<void *>(&bytes), nullptr);
  return result == CL_SUCCESS ? binary : "";
}

} // namespace opencl

/// The process that first used OpenCL. In its children a driver waits for threads that are gone.
static constinit std::atomic<std::optional<Process>> firstUser;

Result<std::shared_ptr<Device>> openOpenCl(const TirDeviceCode &code, const LinkOptions &options) {
  LibraryCall call(LibraryCall::kOpenCl);
  TIR_RETURN_IF_ERROR(call.check());
  Result<opencl::Api> api = opencl::Api::load(options.driver);
  if (!api.ok())
    return error(
        "the artifact is for OpenCL, but that library cannot be loaded: ", api.status().message(),
        "; install it, or name the vendor's own library with --driver");
  if (std::optional<Process> first = firstUser; first && !first->isCurrent())
    return error("a parent process has used OpenCL: ", kAfterFork);
  firstUser = Process();
  auto device = std::make_shared<opencl::OpenClDevice>(*api, code);
  TIR_RETURN_IF_ERROR(device->open(options));
  LibraryCall::installHandlers(LibraryCall::kOpenCl);
  return std::shared_ptr<Device>(std::move(device));
}

} // namespace tir::runtime
