// A loaded artifact.

#ifndef TIR_RUNTIME_MODULE_H_
#define TIR_RUNTIME_MODULE_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/abi.h"
#include "runtime/status.h"

namespace tir::runtime {

/// An immutable handle that any thread may use. Copies share the code, which stays loaded, and its
/// TirFunctions valid, until the last copy is gone.
class Module {
public:
  /// Loads the file that is at `path` now. Errors do not repeat the path.
  static Result<Module> load(const std::string &path);

  /// Like load, but accepts an artifact that needs more than this machine has. The result may be
  /// described, but not called.
  static Result<Module> inspect(const std::string &path);

  /// Wraps code that is already in memory and that outlives the module.
  static Result<Module> fromDescriptor(const TirDescriptor *descriptor);

  const TirDescriptor &descriptor() const { return *loaded; }

  std::span<const TirFunction> functions() const {
    return {loaded->functions, loaded->functions + loaded->num_functions};
  }

  Result<const TirFunction *> function(std::string_view name) const;

private:
  explicit Module(std::shared_ptr<const TirDescriptor> loaded) : loaded(std::move(loaded)) {}

  std::shared_ptr<const TirDescriptor> loaded;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_MODULE_H_
