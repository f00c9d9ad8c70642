// The command line that all compiler tools share.

#ifndef TIR_TOOLS_COMMON_TOOL_H_
#define TIR_TOOLS_COMMON_TOOL_H_

#include <vector>

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/LogicalResult.h"

#include "runtime/status.h"

namespace tir {

/// Made first in `main`. It turns crashes and interrupts into errors, and hides from `--help` all
/// options that exist so far, which are LLVM's: a tool declares its own afterwards.
class Tool {
public:
  Tool(llvm::StringLiteral name, int argc, char **argv);

  /// Adds `--plugin` and loads those that are given. Comes before dialects and the flags of passes
  /// are registered, so that plugins' are among them.
  llvm::LogicalResult loadPlugins();

  /// `--help` and `--version` exit from here.
  llvm::LogicalResult parseCommandLine(llvm::StringRef overview, llvm::StringRef examples);

  /// For a tool that has another parser: the command line without the flags of plugins.
  llvm::ArrayRef<const char *> getArguments() const { return arguments; }

  /// Whether the command line had one of LLVM's hidden options, which may change any code.
  bool hasLLVMFlags() const;

private:
  std::vector<const char *> arguments;
  std::vector<llvm::cl::Option *> llvmFlags;
};

llvm::StringRef getToolName();

/// The flags that loaded plugins, each after a space, for commands that the user is told to run.
llvm::StringRef getPluginFlags();

/// Prints "TOOL: error: MESSAGE" and fails. An `Error` that holds none is a success.
llvm::LogicalResult reportError(const llvm::Twine &message);
llvm::LogicalResult reportError(llvm::Error error);
llvm::LogicalResult reportError(const runtime::Status &status);

/// An option that MLIR declares and keeps to itself. It must be registered, and of this type.
template <typename Value>
llvm::cl::opt<Value> &getUpstreamOption(llvm::StringRef name) {
  return static_cast<llvm::cl::opt<Value> &>(*llvm::cl::getRegisteredOptions().lookup(name));
}

} // namespace tir

#endif // TIR_TOOLS_COMMON_TOOL_H_
