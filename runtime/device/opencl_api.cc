// The part of OpenCL 1.2 that the runtime uses, found in a library at run time.

#include "runtime/device/opencl_api.h"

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

Result<Api> Api::load(const std::string &path) {
  Result<DriverLibrary> library = findLibrary(path);
  TIR_RETURN_IF_ERROR(library.status());
  Api api{};
#define TIR_FIND(name) library->find(#name, api.name);
  TIR_OPENCL_FUNCTIONS(TIR_FIND)
#undef TIR_FIND
  TIR_RETURN_IF_ERROR(library->check());
  return api;
}

std::string Api::queryText(cl_device_id device, cl_device_info what) const {
  size_t size = 0;
  clGetDeviceInfo(device, what, 0, nullptr, &size);
  std::string text(size, '\0');
  clGetDeviceInfo(device, what, size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

Status check(const char *purpose, cl_int result) {
  if (result == CL_SUCCESS)
    return {};
  const char *cause = "an error";
  if (result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_RESOURCES)
    cause = "that the device is out of memory or of other resources";
  if (result == CL_OUT_OF_HOST_MEMORY)
    cause = "that the host is out of memory";
  return error("OpenCL cannot ", purpose, ": the driver reports ", cause, " (code ", result, ")");
}

} // namespace tir::runtime::opencl
