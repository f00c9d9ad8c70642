// Plugins: shared libraries that add passes, dialects and annotations to the tools.
//
//   TIR_PLUGIN(plugin) {
//     mlir::PassRegistration<MyPass>();
//     plugin.addPassesAt(tir::PipelinePoint::BeforeFusion,
//                        [](mlir::OpPassManager &pm) { pm.addPass(std::make_unique<MyPass>()); });
//   }
//
// An annotation needs no call: declaring it registers it.

#ifndef TIR_DRIVER_PLUGINS_H_
#define TIR_DRIVER_PLUGINS_H_

#include <functional>

#include "llvm/ADT/StringRef.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Error.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Pass/PassManager.h"

#include "runtime/abi.h"

/// A plugin shares C++ types with the tool, so it must be built against the same releases.
#define TIR_PLUGIN_VERSION "tir " TIR_VERSION " with LLVM " LLVM_VERSION_STRING

/// Defines the entry point. A body follows, in which `plugin` is a `tir::Plugin &`.
#define TIR_PLUGIN(plugin)                                                                         \
  static void tirRegisterPlugin(::tir::Plugin &);                                                  \
  extern "C" [[gnu::visibility("default")]] const ::tir::PluginEntry tirPluginEntry = {            \
      TIR_PLUGIN_VERSION, tirRegisterPlugin};                                                      \
  static void tirRegisterPlugin([[maybe_unused]] ::tir::Plugin &(plugin))

namespace tir {

/// The places in the compiler's pipeline where plugins' passes run, on the whole module.
enum class PipelinePoint { AfterImport, BeforeFusion, BeforeScheduling, AfterScheduling };

/// What a plugin's entry point may add, beside the passes that it registers with MLIR.
class Plugin {
public:
  mlir::DialectRegistry &getDialects();
  void addPassesAt(PipelinePoint point, std::function<void(mlir::OpPassManager &)> addPasses);
};

/// The version comes first and stays there, so that any release can read any plugin's.
struct PluginEntry {
  const char *version;
  void (*registerWith)(Plugin &);
};

/// Loads the plugin for the rest of the process, unless it is loaded already. Plugins must be
/// loaded before any context is made.
llvm::Error loadPlugin(llvm::StringRef path);

/// For `registerDialects`.
const mlir::DialectRegistry &getPluginDialects();

/// For the pipeline: appends the passes that plugins put at `point`, in the order of loading.
void addPassesAt(PipelinePoint point, mlir::OpPassManager &manager);

} // namespace tir

#endif // TIR_DRIVER_PLUGINS_H_
