// Finds the external functions of an artifact in the shared libraries of --library.

#include "tools/run/libraries.h"

#include <algorithm>
#include <cstdint>
#include <dlfcn.h>
#include <vector>

#include "absl/strings/ascii.h"
#include "dlpack/dlpack.h"

#include "runtime/external.h"
#include "runtime/signature.h"
#include "runtime/text.h"

namespace tir::run {
namespace {

using runtime::error;
using runtime::Status;

/// Returns null, or what went wrong.
using CFunction = const char *(*)(const DLTensor *inputs, int64_t numInputs,
                                  const DLTensor *outputs, int64_t numOutputs);

/// The prefix keeps a function called `exp` or `free` from being found in the C library.
std::string symbolName(std::string name) {
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return "tir_extern_" + name;
}

runtime::External wrap(CFunction function) {
  return [function](std::span<const DLTensor> inputs, std::span<const DLTensor> outputs) {
    const char *problem = function(inputs.data(), inputs.size(), outputs.data(), outputs.size());
    return problem ? error(*problem ? problem : "it gave no reason") : Status();
  };
}

} // namespace

runtime::Result<runtime::Module> linkLibraries(const runtime::Module &module,
                                               std::span<const std::string> paths,
                                               const runtime::DeviceOptions &device) {
  std::vector<void *> libraries; // They stay loaded until the process ends.
  for (const std::string &path : paths) {
    // Without a slash, the loader would search the system's folders instead of this one.
    std::string file = path.find('/') == std::string::npos ? "./" + path : path;
    libraries.push_back(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL));
    if (!libraries.back())
      return error("cannot load the library '", path, "': ", dlerror());
  }

  runtime::Externals externals;
  std::vector<std::string> missing;
  for (const TirRequirement &need : runtime::requirementsOf(module.descriptor())) {
    if (!runtime::isExternalFunction(need))
      continue;
    for (void *library : libraries)
      if (void *function = dlsym(library, symbolName(need.name).c_str()))
        externals.emplace(need.name, wrap(reinterpret_cast<CFunction>(function)));
    if (!externals.contains(need.name))
      missing.emplace_back(need.name);
  }
  if (!missing.empty())
    return error(
        "the artifact calls external functions that no library has: ", runtime::join(missing),
        "; pass a --library that defines ", runtime::join(missing, symbolName));
  return module.link(externals, device);
}

} // namespace tir::run
