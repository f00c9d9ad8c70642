// The function of c_api.h that needs dlopen, apart so that a static program can leave it out.

#include "runtime/api/handles.h"

using namespace tir::runtime;

const char *tirLoad(const char *path, const TirOptions *options, TirModule **module) {
  return enter(__func__, {path, static_cast<void *>(module)}, [&] {
    *module = nullptr;
    Linker linker = &Module::link;
    Status status = createModule(Module::inspect(std::string(path)), &linker, options, module);
    return status.ok() ? status : error(path, ": ", status.message());
  });
}
