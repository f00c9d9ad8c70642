// The functions of c_api.h for errors and modules.

#include <cstdlib>
#include <cstring>

#include "runtime/api/handles.h"
#include "runtime/module/descriptor.h"

using namespace tir::runtime;

/// For when there is no room even for a message.
static const char kOutOfMemory[] = "out of memory";

const char *tir::runtime::toError(const Status &status) noexcept {
  if (status.ok())
    return nullptr;
  const char *copy = strdup(status.message().c_str());
  return copy ? copy : kOutOfMemory;
}

template <typename T>
static std::span<const T> itemsOf(const T *items, int64_t count) {
  return {items, size_t(items && count > 0 ? count : 0)};
}

static Status readOptions(const TirOptions &given, Externals &externals, LinkOptions &link) {
  if (given.size != sizeof given && given.size != offsetof(TirOptions, opencl_context))
    return error("the options have the size ", given.size, ", but this runtime's have ",
                 sizeof given, "; start them from TIR_DEFAULT_OPTIONS of its header");
  TirOptions options = TIR_DEFAULT_OPTIONS;
  std::memcpy(&options, &given, given.size);
  for (const TirExternal &external : itemsOf(options.externals, options.num_externals)) {
    if (!external.name || !external.call)
      return error("an external function of the options has no name or no code");
    externals[external.name] = [external](std::span<const DLTensor> in,
                                          std::span<const DLTensor> out) {
      return statusOf(
          external.call(external.user, in.data(), std::ssize(in), out.data(), std::ssize(out)));
    };
  }
  auto text = [](const char *value) { return value ? value : ""; };
  link = {.device = text(options.device),
          .driver = text(options.driver_library),
          .cache = text(options.kernel_cache),
          .blas = text(options.blas_library),
          .openClContext = options.opencl_context};
  for (const char *library : itemsOf(options.libraries, options.num_libraries))
    link.libraries.emplace_back(text(library));
  for (const TirDriver *driver : itemsOf(options.drivers, options.num_drivers))
    link.drivers.push_back(driver);
  return {};
}

Status tir::runtime::createModule(const Result<Module> &inspected, const Linker *linker,
                                  const TirOptions *options, TirModule **result) {
  TIR_RETURN_IF_ERROR(inspected.status());
  TIR_RETURN_IF_ERROR(checkMachine(inspected->descriptor()));
  Externals externals;
  LinkOptions link;
  if (options)
    TIR_RETURN_IF_ERROR(readOptions(*options, externals, link));
  TIR_ASSIGN_OR_RETURN(Module module,
                       linker ? ((*inspected).**linker)(externals, link) : inspected);
  *result = new TirModule{module};
  return {};
}

int tirGetApiVersion() { return TIR_API_VERSION; }

void tirFreeError(const char *error) {
  if (error != kOutOfMemory)
    std::free(const_cast<char *>(error));
}

const char *tirOpen(const TirModel *model, const TirOptions *options, TirModule **module) {
  return enter(__func__, {model, static_cast<void *>(module)}, [&] {
    *module = nullptr;
    return createModule(Module::inspect(model->descriptor),
                        static_cast<const Linker *>(model->linker), options, module);
  });
}

void tirFreeModule(TirModule *module) { delete module; }

const TirDescriptor *tirDescribe(const TirModule *module) {
  return module ? &module->module.descriptor() : nullptr;
}
