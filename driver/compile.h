// Compiles a model or IR of any stage into an artifact.

#ifndef TIR_DRIVER_COMPILE_H_
#define TIR_DRIVER_COMPILE_H_

#include <string>

#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"

#include "codegen/target.h"
#include "driver/pipelines.h"

namespace tir {

struct CompileOptions {
  /// An ONNX model, or IR as text or bytecode; `-` is standard input.
  std::string inputPath;
  std::string outputPath;
  /// Empty for the module's own target, or else this machine.
  std::string target;
  /// Each is NAME=N.
  llvm::SmallVector<std::string> dims;
  /// Likewise, for sizes that stay dynamic.
  llvm::SmallVector<std::string> dimHints;
  /// Each is NAME=FILE.npy.
  llvm::SmallVector<std::string> bindings;
  bool reference = false;
  /// If not empty, the folder for the IR after each stage and for the target's listings.
  std::string dumpDir;
  int optLevel = kMaxOptLevel;
  /// If not empty, the file whose schedule replaces the input's own.
  std::string schedulePath;
  /// Each is NAME=N.
  llvm::SmallVector<std::string> knobs;
  /// If not empty, the 16-bit type of the operands of products.
  std::string precision;
  /// If not empty, the safetensors file that gets the weights in place of the artifact.
  std::string parametersPath;
  /// If not empty, the spec of the CPU that drives a GPU target.
  std::string host;
  /// If not empty, the file of tuning records.
  std::string tuningPath;
  llvm::SmallVector<std::string> disabledPasses;
  /// Whether `compile` reads and writes the user's cache of compiled kernels.
  bool usesCache = false;
};

/// Runs the passes, so that a tool can put its debugging aids around them.
using RunPasses = llvm::function_ref<mlir::LogicalResult(mlir::PassManager &, mlir::ModuleOp)>;

/// Errors are diagnostics of `context`, and leave no output file.
mlir::LogicalResult compile(const CompileOptions &options, mlir::MLIRContext &context,
                            RunPasses runPasses, mlir::TimingScope &timing);

/// Reads the input, and runs `pipeline` in place of the whole. It writes nothing. Null after an
/// error.
mlir::OwningOpRef<mlir::ModuleOp> compileUpTo(Pipeline pipeline, const CompileOptions &options,
                                              mlir::MLIRContext &context);

/// Hands a module that has been through a whole pipeline to its target.
mlir::LogicalResult emitArtifact(mlir::ModuleOp module, const EmitOptions &options,
                                 mlir::TimingScope &timing);

} // namespace tir

#endif // TIR_DRIVER_COMPILE_H_
