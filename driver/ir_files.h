// Reads and writes IR files together with the side files that hold their large constants.

#ifndef TIR_DRIVER_IR_FILES_H_
#define TIR_DRIVER_IR_FILES_H_

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace tir {

/// The last version of MLIR's bytecode that stores an op's attributes by name. Later ones store
/// them by position, and could not be read once the op had gained another.
constexpr int64_t kBytecodeVersion = 4;

/// Reads, parses and verifies text or bytecode; "-" is standard input. Null after an error.
mlir::OwningOpRef<mlir::ModuleOp> readModule(llvm::StringRef path, mlir::MLIRContext *context);

/// Writes text, or bytecode if `path` ends in `.mlirbc`, whole or not at all; "-" is standard
/// output. See prepareToPrint for the side file.
mlir::LogicalResult writeModule(mlir::ModuleOp module, llvm::StringRef path,
                                llvm::StringRef weightsDir = "");

/// For a tool that parses by itself: has side files looked for beside `path`, and refuses `input`
/// if it is of a later version.
mlir::LogicalResult prepareToParse(mlir::MLIRContext *context, llvm::StringRef path,
                                   llvm::StringRef input);

/// For a tool that prints by itself: marks a module with its version, saves the large constants in
/// `root` and makes it name their files. If `path` is a regular file they all go to `path.weights`.
/// Otherwise those that have no file yet go to one in `weightsDir`, by default
/// ~/.cache/tir/weights.
mlir::LogicalResult prepareToPrint(mlir::Operation *root, llvm::StringRef path,
                                   llvm::StringRef weightsDir = "");

} // namespace tir

#endif // TIR_DRIVER_IR_FILES_H_
