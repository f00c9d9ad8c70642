// Loads artifacts.

#include "runtime/module.h"

#include <dlfcn.h>
#include <vector>

#include "runtime/artifact_file.h"
#include "runtime/descriptor.h"
#include "runtime/links.h"
#include "runtime/signature.h"
#include "runtime/text.h"

namespace tir::runtime {
namespace {

/// dlerror's message, without the name that it starts with.
Status loaderError(const std::string &name) {
  std::string_view message = dlerror();
  if (message.starts_with(name + ": "))
    message.remove_prefix(name.size() + 2);
  return error("cannot load the artifact: ", message);
}

/// A copy of a descriptor whose functions lead to what it requires.
struct Linked {
  std::shared_ptr<const TirDescriptor> original;
  TirDescriptor descriptor;
  std::vector<TirFunction> functions;
  TirFunction prepare;
  Links links;
};

} // namespace

Result<Module> Module::inspect(const std::string &path) {
  Result<std::string> name = checkArtifactFile(path);
  TIR_RETURN_IF_ERROR(name.status());
  void *handle = dlopen(name->c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return loaderError(*name);
  std::shared_ptr<void> library(handle, dlclose);
  auto *descriptor = static_cast<const TirDescriptor *>(dlsym(handle, TIR_DESCRIPTOR_SYMBOL));
  if (!descriptor)
    return loaderError(*name);
  TIR_RETURN_IF_ERROR(checkDescriptor(*descriptor));
  return Module({library, descriptor});
}

Result<Module> Module::link(const Externals &externals, const DeviceOptions &device) const {
  TIR_RETURN_IF_ERROR(checkMachine(*loaded));
  if (loaded->num_requirements == 0)
    return *this;
  auto linked = std::make_shared<Linked>(Linked{loaded, *loaded});
  std::vector<std::string> missing;
  for (const TirRequirement &need : requirementsOf(*loaded)) {
    if (!isExternalFunction(need))
      continue;
    auto given = externals.find(need.name);
    if (given != externals.end() && given->second)
      linked->links.externals.push_back(given->second);
    else
      missing.push_back(concat("'", need.name, "'"));
  }
  if (!missing.empty())
    return error("the artifact calls ", counted(missing.size(), "external function"), " that ",
                 missing.size() == 1 ? "was" : "were", " not given: ", join(missing));
  if (const TirRequirement &last = requirementsOf(*loaded).back(); isDevice(last)) {
    Result<std::shared_ptr<const DeviceProgram>> program =
        DeviceProgram::load(loaded, last, device);
    TIR_RETURN_IF_ERROR(program.status());
    linked->links.device = *program;
  }
  for (TirFunction function : functions()) {
    function.externals = &linked->links;
    linked->functions.push_back(function);
  }
  linked->descriptor.functions = linked->functions.data();
  if (loaded->prepare) {
    linked->prepare = *loaded->prepare;
    linked->prepare.externals = &linked->links;
    linked->descriptor.prepare = &linked->prepare;
  }
  return Module({linked, &linked->descriptor});
}

Result<Module> Module::load(const std::string &path, const Externals &externals,
                            const DeviceOptions &device) {
  Result<Module> module = inspect(path);
  return module.ok() ? module->link(externals, device) : module;
}

Result<Module> Module::fromDescriptor(const TirDescriptor *descriptor, const Externals &externals,
                                      const DeviceOptions &device) {
  if (!descriptor)
    return error("the descriptor is null");
  TIR_RETURN_IF_ERROR(checkDescriptor(*descriptor));
  return Module({std::shared_ptr<void>(), descriptor}).link(externals, device);
}

Result<const TirFunction *> Module::function(std::string_view name) const {
  for (const TirFunction &function : functions())
    if (function.name == name)
      return &function;
  return error("there is no function '", name, "'; the artifact has ",
               functions().empty() ? "none" : join(functions(), signatureText));
}

} // namespace tir::runtime
