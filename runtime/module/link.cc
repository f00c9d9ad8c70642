// Finds what an artifact requires: external functions, and the driver of its device.

#include <algorithm>
#include <cctype>

#include "runtime/blas/product.h"
#include "runtime/device/library.h"
#include "runtime/module/descriptor.h"
#include "runtime/module/links.h"
#include "runtime/module/module.h"
#include "runtime/signature.h"

namespace tir::runtime {
namespace {

/// A copy of a descriptor whose functions lead to what it requires.
struct Linked {
  std::shared_ptr<const TirDescriptor> original;
  TirDescriptor descriptor;
  std::vector<TirFunction> functions;
  TirFunction prepare;
  Links links;
};

/// The prefix keeps a function called `exp` or `free` from being found in the C library.
std::string symbolName(const char *prefix, std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return c > 127 || !std::isalnum(c); }, '_');
  return prefix + name;
}

template <typename T>
Result<Import> asImport(const Result<T> &found) {
  return found.ok() ? Result<Import>(*found) : found.status();
}

class Resolver {
public:
  Resolver(const Externals &externals, const LinkOptions &options)
      : externals(externals), options(options) {}

  Status openLibraries() {
    for (const std::string &path : options.libraries) {
      // Without a slash, the loader would search the system's folders instead of this one.
      Result<DriverLibrary> library =
          DriverLibrary::open(path.find('/') == std::string::npos ? "./" + path : path);
      if (!library.ok())
        return error("cannot load the library '", path, "': ", library.status().message());
      libraries.push_back(*library);
    }
    return {};
  }

  /// An error says what would provide it.
  Result<Import> findFunction(const std::string &name, const TirDescriptor &descriptor) const {
    if (auto given = externals.find(name); given != externals.end() && given->second)
      return Import(given->second);
    using CFunction = const char *(*)(const DLTensor *, int64_t, const DLTensor *, int64_t);
    std::string symbol = symbolName("tir_extern_", name);
    if (auto function = reinterpret_cast<CFunction>(findSymbol(symbol)))
      return Import([function](std::span<const DLTensor> in, std::span<const DLTensor> out) {
        return statusOf(function(in.data(), std::ssize(in), out.data(), std::ssize(out)));
      });
    if (name.starts_with("cblas."))
      return asImport(blas::loadCblasMatmul(options));
    if (!name.starts_with("cublas."))
      return error("give it when loading, or pass a library that defines ", symbol);
    const TirRequirement &last = requirementsOf(descriptor).back();
    if (!isDevice(last) || std::string_view(last.name) != "cuda")
      return error("it runs on a CUDA device; compile with --target=cuda");
    return asImport(blas::loadCublasMatmul(options));
  }

  Result<std::shared_ptr<Device>> openDevice(const std::string &name,
                                             const TirDeviceCode &code) const {
    for (const TirDriver *driver : options.drivers)
      if (driver && driver->name && driver->name == name)
        return openPlugin(*driver, code, options);
    std::string symbol = symbolName("tir_driver_", name);
    if (const auto *driver = static_cast<const TirDriver *>(findSymbol(symbol)))
      return openPlugin(*driver, code, options);
    if (name == "cuda" || name == "opencl")
      return (name == "cuda" ? openCuda : openOpenCl)(code, options);
    return error("the artifact needs the driver '", name,
                 "'; give it when loading, or pass a library that defines ", symbol);
  }

private:
  void *findSymbol(const std::string &name) const {
    for (const DriverLibrary &library : libraries)
      if (void *address = library.findOptional(name))
        return address;
    return nullptr;
  }

  const Externals &externals;
  const LinkOptions &options;
  std::vector<DriverLibrary> libraries;
};

/// Leaves a null function for each one that is offloaded.
Status findImports(const TirDescriptor &descriptor, const Resolver &resolver, Links &links) {
  std::string missing;
  int64_t numMissing = 0;
  for (const TirRequirement &need : requirementsOf(descriptor)) {
    if (!isExternalFunction(need))
      continue;
    Result<Import> found = need.data ? Import(std::in_place_type<const TirFunction *>)
                                     : resolver.findFunction(need.name, descriptor);
    if (found.ok()) {
      links.imports.push_back(std::move(*found));
    } else {
      append(missing, {"\n  '", need.name, "': ", found.status().message()});
      ++numMissing;
    }
  }
  if (numMissing == 0)
    return {};
  return error("the artifact calls ", counted(numMissing, "external function"), " that ",
               numMissing == 1 ? "is" : "are", " missing:", missing);
}

} // namespace

Result<Module> Module::link(const Externals &externals, const LinkOptions &options) const {
  TIR_RETURN_IF_ERROR(checkMachine(*loaded));
  Resolver resolver(externals, options);
  TIR_RETURN_IF_ERROR(resolver.openLibraries());
  if (loaded->num_requirements == 0)
    return *this;
  auto linked = std::make_shared<Linked>(Linked{loaded, *loaded});
  Links &links = linked->links;
  TIR_RETURN_IF_ERROR(findImports(*loaded, resolver, links));

  if (const TirDescriptor *offloaded = offloadedOf(*loaded)) {
    TIR_ASSIGN_OR_RETURN(Module inner, Module({loaded, offloaded}).link(externals, options));
    links.offloaded = inner.loaded;
    for (size_t index = 0; index < links.imports.size(); ++index) {
      if (!loaded->requirements[index].data)
        continue;
      TIR_ASSIGN_OR_RETURN(links.imports[index], inner.function(loaded->requirements[index].name));
    }
  }
  if (const TirRequirement &last = requirementsOf(*loaded).back(); isDevice(last)) {
    TirDeviceCode code = deviceCodeOf(last);
    TIR_ASSIGN_OR_RETURN(std::shared_ptr<Device> device, resolver.openDevice(last.name, code));
    TIR_ASSIGN_OR_RETURN(links.device, DeviceProgram::load(loaded, code, device));
  }

  for (TirFunction function : functions()) {
    function.externals = &links;
    linked->functions.push_back(function);
  }
  linked->descriptor.functions = linked->functions.data();
  if (loaded->prepare) {
    linked->prepare = *loaded->prepare;
    linked->prepare.externals = &links;
    linked->descriptor.prepare = &linked->prepare;
  }
  return Module({linked, &linked->descriptor});
}

Result<Module> Module::fromDescriptor(const TirDescriptor *descriptor, const Externals &externals,
                                      const LinkOptions &options) {
  Result<Module> module = inspect(descriptor);
  return module.ok() ? module->link(externals, options) : module;
}

} // namespace tir::runtime

extern "C" const tir::runtime::Linker tir_linker = &tir::runtime::Module::link;
