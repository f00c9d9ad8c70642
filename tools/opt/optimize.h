// What tir-opt does with its input: parse, run the passes, print.

#ifndef TIR_TOOLS_OPT_OPTIMIZE_H_
#define TIR_TOOLS_OPT_OPTIMIZE_H_

#include "llvm/ADT/StringRef.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

#include "tools/common/pass_runner.h"

namespace tir {

struct OptJob {
  /// Either may be "-".
  llvm::StringRef inputPath, outputPath;
  const mlir::DialectRegistry &dialects;
  const mlir::MlirOptMainConfig &config;
  const PassRunner &runner;
  /// Where new large constants go if the output is not a file of its own.
  llvm::StringRef weightsDir;
};

/// Like `MlirOptMain`, which has no room for steps between parsing, the passes and printing.
llvm::LogicalResult optimize(const OptJob &job);

} // namespace tir

#endif // TIR_TOOLS_OPT_OPTIMIZE_H_
