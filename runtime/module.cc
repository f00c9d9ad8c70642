// Loads artifacts.

#include "runtime/module.h"

#include <dlfcn.h>

#include "runtime/artifact_file.h"
#include "runtime/descriptor.h"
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

Result<Module> Module::load(const std::string &path) {
  Result<Module> module = inspect(path);
  if (module.ok())
    TIR_RETURN_IF_ERROR(checkMachine(module->descriptor()));
  return module;
}

Result<Module> Module::fromDescriptor(const TirDescriptor *descriptor) {
  if (!descriptor)
    return error("the descriptor is null");
  TIR_RETURN_IF_ERROR(checkDescriptor(*descriptor));
  TIR_RETURN_IF_ERROR(checkMachine(*descriptor));
  return Module({std::shared_ptr<void>(), descriptor});
}

Result<const TirFunction *> Module::function(std::string_view name) const {
  for (const TirFunction &function : functions())
    if (function.name == name)
      return &function;
  return error("there is no function '", name, "'; the artifact has ",
               functions().empty() ? "none" : join(functions(), signatureText));
}

} // namespace tir::runtime
