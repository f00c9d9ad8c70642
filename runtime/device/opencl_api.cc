// The part of OpenCL 1.2 that the runtime uses, found in a library at run time.

#include "runtime/device/opencl_api.h"

#include <CL/cl_icd.h>
#include <optional>
#include <string_view>

#include "runtime/device/library.h"

namespace tir::runtime::opencl {

/// A library that the process has already comes first, since tools such as Oclgrind preload theirs.
static Result<DriverLibrary> findLibrary(const std::string &path) {
  if (!path.empty())
    return DriverLibrary::open(path);
  if (dlsym(RTLD_DEFAULT, "clGetPlatformIDs"))
    return DriverLibrary::ofProcess();
#ifdef __ANDROID__
  return DriverLibrary::open("libOpenCL.so");
#else
  return DriverLibrary::open("libOpenCL.so.1");
#endif
}

/// A vendor's installable client driver (ICD) need export only a way to its platforms. Each of
/// those starts with the address of a table of the other functions.
static std::optional<Api> findInClientDriver(const DriverLibrary &library) {
  using FindExtension = void *(*)(const char *);
  auto findExtension =
      reinterpret_cast<FindExtension>(library.findOptional("clGetExtensionFunctionAddress"));
  auto listPlatforms = reinterpret_cast<decltype(Api::clGetPlatformIDs)>(
      findExtension ? findExtension("clIcdGetPlatformIDsKHR") : nullptr);
  cl_platform_id platform = nullptr;
  if (!listPlatforms || listPlatforms(1, &platform, nullptr) != CL_SUCCESS || !platform)
    return std::nullopt;
  const cl_icd_dispatch &table = **reinterpret_cast<const cl_icd_dispatch *const *>(platform);
  Api api{};
  bool isComplete = true;
#define TIR_FIND(name)                                                                             \
  isComplete &= (api.name = table.name) || std::string_view(#name) == "clGetPlatformIDs";
  TIR_OPENCL_FUNCTIONS(TIR_FIND)
#undef TIR_FIND
  api.clGetPlatformIDs = listPlatforms;
  return isComplete ? std::optional(api) : std::nullopt;
}

Result<Api> Api::load(const std::string &path) {
  TIR_ASSIGN_OR_RETURN(DriverLibrary library, findLibrary(path));
  Api api{};
#define TIR_FIND(name) library.find(#name, api.name);
  TIR_OPENCL_FUNCTIONS(TIR_FIND)
#undef TIR_FIND
  if (library.check().ok())
    return api;
  if (std::optional<Api> ofVendor = findInClientDriver(library))
    return *ofVendor;
  return library.check();
}

Result<DeviceInfo> Api::describe(cl_device_id device) const {
  cl_int result = CL_SUCCESS;
  auto query = [&](cl_device_info what, size_t size, void *value, size_t *needed) {
    if (result == CL_SUCCESS)
      result = clGetDeviceInfo(device, what, size, value, needed);
  };
  auto read = [&](cl_device_info what, auto &value) { query(what, sizeof value, &value, nullptr); };
  auto readText = [&](cl_device_info what) {
    size_t size = 0;
    query(what, 0, nullptr, &size);
    std::string text(size, '\0');
    query(what, size, text.data(), nullptr);
    return text.substr(0, text.find('\0'));
  };
  DeviceInfo info{readText(CL_DEVICE_NAME), readText(CL_DEVICE_VERSION),
                  readText(CL_DRIVER_VERSION)};
  read(CL_DEVICE_PLATFORM, info.platform);
  read(CL_DEVICE_TYPE, info.type);
  read(CL_DEVICE_SINGLE_FP_CONFIG, info.singles);
  read(CL_DEVICE_MAX_MEM_ALLOC_SIZE, info.maxBufferBytes);
  read(CL_DEVICE_LOCAL_MEM_SIZE, info.localBytes);
  read(CL_DEVICE_MAX_WORK_GROUP_SIZE, info.maxThreads);
  TIR_RETURN_IF_ERROR(check("describe a device", result));
  // Some drivers refuse this question if they have no f64.
  read(CL_DEVICE_DOUBLE_FP_CONFIG, info.doubles);
  return info;
}

Status check(const char *purpose, cl_int result) {
  if (result == CL_SUCCESS)
    return {};
  const char *cause = "an error";
  if (result == CL_MEM_OBJECT_ALLOCATION_FAILURE)
    cause = "that the device is out of memory";
  if (result == CL_OUT_OF_RESOURCES)
    cause = "that the device lacks resources, such as registers or local memory";
  if (result == CL_OUT_OF_HOST_MEMORY)
    cause = "that the host is out of memory";
  return error("OpenCL cannot ", purpose, ": the driver reports ", cause, " (code ", result, ")");
}

} // namespace tir::runtime::opencl
