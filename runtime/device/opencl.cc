// Builds and runs OpenCL C.
//
// A buffer of OpenCL 1.2 has no address, so each gets a made-up one: its number in the high bits,
// and in the low ones an offset, which kernels take as an argument of its own.

#include <atomic>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/device/device.h"
#include "runtime/device/opencl_api.h"
#include "runtime/library_call.h"
#include "runtime/output/cached_file.h"

namespace tir::runtime {
namespace {

using opencl::check;

constexpr int kOffsetBits = 40;
/// No pointer of the host has this bit alone, so the two kinds of address never meet.
constexpr DeviceAddress kFirstAddress = DeviceAddress{1} << 62;

/// The process that first used OpenCL. In its children a driver waits for threads that are gone.
constinit std::atomic<std::optional<Process>> firstUser;

struct Place {
  cl_mem buffer;
  cl_long offset;
};

class OpenClDevice : public Device, public opencl::Api {
public:
  OpenClDevice(const opencl::Api &api, const TirDeviceCode &code) : Api(api), code(code) {}

  ~OpenClDevice() override {
    LibraryCall call(LibraryCall::kOpenCl);
    if (!opener.isCurrent() || !call.isAllowed())
      return;
    if (program)
      clReleaseProgram(program);
    if (context)
      clReleaseContext(context);
  }

  Status open(const LinkOptions &options) {
    TIR_RETURN_IF_ERROR(findDevice(options));
    TIR_RETURN_IF_ERROR(checkDevice());
    cl_int result = CL_SUCCESS;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, info.platform, 0};
    context = clCreateContext(properties, 1, &device, nullptr, nullptr, &result);
    TIR_RETURN_IF_ERROR(check("open the device", result));
    return build(options);
  }

  DLDevice id() const override { return {kDLOpenCL, ordinal}; }

  Result<DeviceAddress> allocate(int64_t bytes) override {
    auto most = std::min(info.maxBufferBytes, (cl_ulong{1} << kOffsetBits) - 1);
    if (cl_ulong(bytes) > most)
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

  void release(DeviceAddress address) override {
    LibraryCall call(LibraryCall::kOpenCl);
    std::scoped_lock lock(mutex);
    if (call.isAllowed())
      clReleaseMemObject(buffers.extract(address).mapped());
  }

  Result<Place> find(DeviceAddress address) {
    DeviceAddress offset = address % (DeviceAddress{1} << kOffsetBits);
    std::scoped_lock lock(mutex);
    auto found = buffers.find(address - offset);
    if (found == buffers.end())
      return error("a tensor is not in this module's OpenCL context; pass it in the host's memory");
    return Place{found->second, cl_long(offset)};
  }

  Result<std::unique_ptr<Queue>> createQueue() override;

  const TirDeviceCode &code;
  opencl::DeviceInfo info;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_program program = nullptr;

private:
  /// A loader that finds no platform, and a platform without devices, report errors.
  std::vector<cl_device_id> listDevices() const {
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

  Status findDevice(const LinkOptions &options) {
    std::vector<cl_device_id> devices = listDevices();
    if (devices.empty())
      return error("the artifact is for OpenCL, but no driver offers a device; install the "
                   "device's OpenCL driver, or PoCL to run on the CPU");
    std::vector<std::string> names;
    std::optional<size_t> firstGpu;
    for (cl_device_id candidate : devices) {
      // A device that cannot be described matters only if it is chosen.
      Result<opencl::DeviceInfo> described = describe(candidate);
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

  Status checkDevice() const {
    const std::string &version = info.version;
    if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1"))
      return error("the artifact needs OpenCL 1.2 or later, but ", info.name, " has ", version,
                   "; update its driver, or choose another device");
    if (code.flags & TIR_DEVICE_NEEDS_F64 && info.doubles == 0)
      return error("the artifact computes in f64, which ", info.name,
                   " lacks; convert the model to f32, or choose another device");
    return {};
  }

  Status build(const LinkOptions &options) {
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

  bool buildBinary(const std::string &binary, const std::string &flags) {
    size_t size = binary.size();
    const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
    program = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr);
    if (program &&
        clBuildProgram(program, 1, &device, flags.c_str(), nullptr, nullptr) != CL_SUCCESS)
      clReleaseProgram(std::exchange(program, nullptr));
    return program;
  }

  std::string getBuildLog() const {
    size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    return log.substr(0, log.find('\0'));
  }

  std::string getBinary() const {
    size_t size = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) !=
        CL_SUCCESS)
      return "";
    std::string binary(size, '\0');
    char *bytes = binary.data();
    cl_int result = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes,
                                     static_cast<void *>(&bytes), nullptr);
    return result == CL_SUCCESS ? binary : "";
  }

  int ordinal = 0;
  std::mutex mutex;
  std::map<DeviceAddress, cl_mem> buffers;
};

/// Has kernel objects of its own, since setting their arguments is not safe from two threads.
class OpenClQueue : public Queue {
public:
  explicit OpenClQueue(OpenClDevice &device) : device(device) {}

  ~OpenClQueue() override {
    LibraryCall call(LibraryCall::kOpenCl);
    if (!call.isAllowed())
      return;
    for (cl_kernel kernel : kernels)
      device.clReleaseKernel(kernel);
    if (queue)
      device.clReleaseCommandQueue(queue);
  }

  Status start() {
    TIR_RETURN_IF_ERROR(beginWork());
    cl_int result = CL_SUCCESS;
    queue = device.clCreateCommandQueue(device.context, device.device, 0, &result);
    TIR_RETURN_IF_ERROR(check("create a queue", result));
    for (const TirKernel &kernel : std::span(device.code.kernels, device.code.num_kernels)) {
      cl_kernel created = device.clCreateKernel(device.program, kernel.name, &result);
      TIR_RETURN_IF_ERROR(check("find a kernel", result));
      kernels.push_back(created);
      TIR_RETURN_IF_ERROR(checkLimits(kernel, created));
    }
    return {};
  }

  Status launch(int64_t index, int64_t groups, std::span<const uint64_t> words) override {
    TIR_RETURN_IF_ERROR(beginWork());
    const TirKernel &kernel = device.code.kernels[index];
    cl_uint position = 0;
    auto pass = [&](const auto &value) {
      // NOLINTNEXTLINE(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)
      cl_int result = device.clSetKernelArg(kernels[index], position++, sizeof value, &value);
      return check("pass an argument", result);
    };
    for (const char *kind = kernel.arguments; uint64_t word : words) {
      if (*kind++ == 'w') {
        TIR_RETURN_IF_ERROR(pass(word));
        continue;
      }
      TIR_ASSIGN_OR_RETURN(Place place, device.find(word));
      TIR_RETURN_IF_ERROR(pass(place.buffer));
      TIR_RETURN_IF_ERROR(pass(place.offset));
    }
    size_t local = kernel.threads, global = local * groups;
    cl_int result = device.clEnqueueNDRangeKernel(queue, kernels[index], 1, nullptr, &global,
                                                  &local, 0, nullptr, nullptr);
    if (result == CL_INVALID_WORK_GROUP_SIZE)
      return tooManyThreads(kernel, kernels[index]);
    return check("launch a kernel", result);
  }

  Status write(DeviceAddress to, const void *from, int64_t bytes) override {
    TIR_RETURN_IF_ERROR(beginWork());
    TIR_ASSIGN_OR_RETURN(Place place, device.find(to));
    return check("copy to the device",
                 device.clEnqueueWriteBuffer(queue, place.buffer, CL_TRUE, place.offset, bytes,
                                             from, 0, nullptr, nullptr));
  }

  Status read(void *to, DeviceAddress from, int64_t bytes) override {
    TIR_RETURN_IF_ERROR(beginWork());
    TIR_ASSIGN_OR_RETURN(Place place, device.find(from));
    return check("copy from the device",
                 device.clEnqueueReadBuffer(queue, place.buffer, CL_TRUE, place.offset, bytes, to,
                                            0, nullptr, nullptr));
  }

  Status copy(DeviceAddress to, DeviceAddress from, int64_t bytes) override {
    TIR_RETURN_IF_ERROR(beginWork());
    TIR_ASSIGN_OR_RETURN(Place target, device.find(to));
    TIR_ASSIGN_OR_RETURN(Place source, device.find(from));
    return check("copy on the device",
                 device.clEnqueueCopyBuffer(queue, source.buffer, target.buffer, source.offset,
                                            target.offset, bytes, 0, nullptr, nullptr));
  }

  Status finish() override {
    cl_int result = work ? device.clFinish(queue) : CL_SUCCESS;
    work.reset();
    return check("finish its work", result);
  }

private:
  Status beginWork() {
    Status status = work ? Status() : work.emplace(LibraryCall::kOpenCl).check();
    if (!status.ok())
      work.reset();
    return status;
  }

  template <typename T>
  Status query(cl_kernel kernel, cl_kernel_work_group_info what, T &value) const {
    return check("describe a kernel",
                 device.clGetKernelWorkGroupInfo(kernel, device.device, what, sizeof value, &value,
                                                 nullptr));
  }

  Status tooManyThreads(const TirKernel &kernel, cl_kernel built) const {
    size_t most = 0;
    TIR_RETURN_IF_ERROR(query(built, CL_KERNEL_WORK_GROUP_SIZE, most));
    return error("the kernel ", kernel.name, " has ", kernel.threads, " threads in a group, but ",
                 device.info.name, " runs it with at most ", most,
                 "; compile with --target='opencl -max-threads=", most, "'");
  }

  /// Some drivers run more threads than they promise for a kernel, so that is left to the launch.
  Status checkLimits(const TirKernel &kernel, cl_kernel built) const {
    if (size_t(kernel.threads) > device.info.maxThreads)
      return tooManyThreads(kernel, built);
    cl_ulong used = 0, most = device.info.localBytes;
    TIR_RETURN_IF_ERROR(query(built, CL_KERNEL_LOCAL_MEM_SIZE, used));
    if (used <= most)
      return {};
    return error("the kernel ", kernel.name, " needs ", used, " bytes of local memory, but ",
                 device.info.name, " has ", most,
                 "; compile with --target='opencl -shared-bytes=", most, "'");
  }

  OpenClDevice &device;
  cl_command_queue queue = nullptr;
  std::vector<cl_kernel> kernels;
  /// The driver's threads are busy from a command until `finish`.
  std::optional<LibraryCall> work;
};

Result<std::unique_ptr<Queue>> OpenClDevice::createQueue() {
  auto queue = std::make_unique<OpenClQueue>(*this);
  TIR_RETURN_IF_ERROR(queue->start());
  return std::unique_ptr<Queue>(std::move(queue));
}

} // namespace

Result<std::shared_ptr<Device>> openOpenCl(const TirDeviceCode &code, const LinkOptions &options) {
  LibraryCall call(LibraryCall::kOpenCl);
  TIR_RETURN_IF_ERROR(call.check());
  Result<opencl::Api> api = opencl::Api::load(options.driver);
  if (!api.ok())
    return error("the artifact is for OpenCL, but that library cannot be loaded: ",
                 api.status().message(), "; install it, or name the driver's own file");
  if (std::optional<Process> first = firstUser; first && !first->isCurrent())
    return error("a parent process has used OpenCL: ", kAfterFork);
  firstUser = Process();
  auto device = std::make_shared<OpenClDevice>(*api, code);
  TIR_RETURN_IF_ERROR(device->open(options));
  LibraryCall::installHandlers(LibraryCall::kOpenCl);
  return std::shared_ptr<Device>(std::move(device));
}

} // namespace tir::runtime
