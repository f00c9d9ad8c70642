// Sets up help, version and plugins, and parses the command line.

#include "tools/common/tool.h"

#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/WithColor.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

#include "driver/plugins.h"
#include "runtime/abi.h"
#include "support/output.h"
#include "tools/common/crash.h"

using namespace mlir;
namespace cl = llvm::cl;

namespace tir {

static StringRef toolName;
static std::string pluginFlags;

StringRef getToolName() { return toolName; }

StringRef getPluginFlags() { return pluginFlags; }

LogicalResult reportError(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), toolName) << message << '\n';
  return failure();
}

LogicalResult reportError(llvm::Error error) {
  return error ? reportError(toString(std::move(error))) : success();
}

LogicalResult reportError(const runtime::Status &status) {
  return status.ok() ? success() : reportError(status.message());
}

Tool::Tool(llvm::StringLiteral name, int argc, char **argv) : arguments(argv, argv + argc) {
  toolName = name;
  installCrashHandlers();
  runtime::turnInterruptsIntoErrors(name.data()); // NOLINT(*-data-usage): it is a literal
  // LLVM's stream would turn lost messages into status 1 as it is destroyed, when the outputs are
  // already in place. It must exist first, so that this runs before its destructor.
  (void)llvm::errs();
  (void)std::atexit([] { llvm::errs().clear_error(); });
  for (StringRef argument : arguments)
    if (argument.consume_front("@"))
      noteInput(argument.str());
  for (auto &[flag, option] : cl::getRegisteredOptions()) {
    if (flag == "help" || flag == "version")
      continue;
    option->setHiddenFlag(cl::ReallyHidden);
    llvmFlags.push_back(option);
  }
  cl::SetVersionPrinter([](raw_ostream &stream) {
    stream << toolName << " " TIR_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
  });
}

bool Tool::hasLLVMFlags() const {
  return llvm::any_of(llvmFlags, [](cl::Option *flag) { return flag->getNumOccurrences() > 0; });
}

/// MLIR's own kinds of plugin are loaded here too, since its flags ignore one that is missing.
static llvm::Error loadPluginOfKind(StringRef flag, const std::string &path) {
  // MLIR treats a pass whose name is taken as a fatal error.
  CrashMessage message("cannot load plugin '" + path + "'");
  noteInput(path);
  if (flag == "plugin")
    return loadPlugin(path);
  if (flag == "load-pass-plugin") {
    llvm::Expected<PassPlugin> plugin = PassPlugin::load(path);
    if (plugin)
      plugin->registerPassRegistryCallbacks();
    return plugin.takeError();
  }
  llvm::Expected<DialectPlugin> plugin = DialectPlugin::load(path);
  if (plugin)
    plugin->registerDialectRegistryCallbacks(Plugin().getDialects());
  return plugin.takeError();
}

LogicalResult Tool::loadPlugins() {
  static cl::list<std::string> forHelp("plugin", cl::value_desc("file"),
                                       cl::desc("Load passes, dialects and annotations"));
  std::vector<const char *> others;
  for (size_t index = 0; index < arguments.size(); ++index) {
    StringRef argument = arguments[index];
    auto [flag, path] = argument.ltrim('-').split('=');
    if (!argument.starts_with('-') ||
        !llvm::is_contained({"plugin", "load-pass-plugin", "load-dialect-plugin"}, flag)) {
      others.push_back(arguments[index]);
      continue;
    }
    if (!argument.contains('=') && index + 1 < arguments.size())
      path = arguments[++index];
    if (path.empty())
      return reportError("--" + flag + " needs a file, as in --" + flag + "=libmine.so");
    if (failed(reportError(loadPluginOfKind(flag, path.str()))))
      return failure();
    pluginFlags += (" --" + flag + "=" + path).str();
  }
  arguments = std::move(others);
  // Only a response file can still bring one to the parser.
  forHelp.setCallback([](const std::string &) {
    (void)reportError("--plugin must be on the command line itself, not in a response file");
    std::exit(1);
  });
  return success();
}

LogicalResult Tool::parseCommandLine(StringRef overview, StringRef examples) {
  std::string header = (overview + "\n\nEXAMPLES:\n" + examples.rtrim() + "\n").str();
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  arguments[0] = toolName.data();
  if (cl::ParseCommandLineOptions(static_cast<int>(arguments.size()), arguments.data(), header,
                                  &stream))
    return success();
  // LLVM has printed what is wrong with a value itself, but without the word "error".
  if (problems.empty())
    return reportError("invalid command line; see '" + toolName + " --help'");
  StringRef message = StringRef(problems).rtrim();
  message.consume_front((toolName + ": ").str());
  return reportError(message);
}

} // namespace tir
