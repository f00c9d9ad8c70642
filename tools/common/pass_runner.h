// Runs passes under the debugging flags that all compiler tools share.

#ifndef TIR_TOOLS_COMMON_PASS_RUNNER_H_
#define TIR_TOOLS_COMMON_PASS_RUNNER_H_

#include <string>

#include "llvm/Support/CommandLine.h"
#include "mlir/IR/Operation.h"
#include "mlir/Pass/PassManager.h"

namespace tir {

/// Made before the command line is parsed. It declares `--trace-rewrites`, `--remarks`, and MLIR's
/// flags for contexts, printing, timing and the pass manager.
class PassRunner {
public:
  PassRunner();

  /// Runs `manager`, once, on `op`. Every failure comes with an error, and a crash with a
  /// reproducer.
  llvm::LogicalResult run(mlir::PassManager &manager, mlir::Operation *op) const;

private:
  llvm::LogicalResult applyFlags(mlir::PassManager &manager) const;

  llvm::cl::opt<bool> traceRewrites{
      "trace-rewrites", llvm::cl::desc("Print each pattern applied or refused, with the reason")};
  llvm::cl::opt<std::string> remarks{
      "remarks", llvm::cl::ValueOptional, llvm::cl::value_desc("topics"),
      llvm::cl::desc("Say why passes left something undone; a regular expression selects topics")};
};

} // namespace tir

#endif // TIR_TOOLS_COMMON_PASS_RUNNER_H_
