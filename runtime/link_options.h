// Where a module finds what its artifact requires.

#ifndef TIR_RUNTIME_LINK_OPTIONS_H_
#define TIR_RUNTIME_LINK_OPTIONS_H_

#include <string>
#include <vector>

#include "runtime/driver.h"

namespace tir::runtime {

struct LinkOptions {
  /// A device's number, or a part of its name. By default the first GPU, or else the first device.
  std::string device;
  /// The shared library of CUDA or OpenCL, if it is not the system's.
  std::string driver;
  /// The folder that keeps built OpenCL programs, or "none". By default the user's cache.
  std::string cache;
  /// The shared library of CBLAS or cuBLAS, if it is not the system's.
  std::string blas;
  /// Files that export external functions and drivers. They stay loaded.
  std::vector<std::string> libraries;
  std::vector<const TirDriver *> drivers;
  /// A caller's cl_context to work in. `device` then chooses among its devices.
  void *openClContext = nullptr;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_LINK_OPTIONS_H_
