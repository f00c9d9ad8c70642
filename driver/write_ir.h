// Writes IR files together with the side files that hold their large constants.

#ifndef TIR_DRIVER_WRITE_IR_H_
#define TIR_DRIVER_WRITE_IR_H_

#include <map>
#include <string>
#include <vector>

#include "mlir/IR/BuiltinOps.h"

#include "ir/tir/types.h"
#include "support/output.h"

namespace tir {

/// The last version of MLIR's bytecode that stores an op's attributes by name. Later ones store
/// them by position, and could not be read once the op had gained another.
constexpr int64_t kBytecodeVersion = 4;

/// The side files that a series of dumps in one folder share. A dump adds a file only for the
/// constants that no earlier one has.
struct SharedSideFiles {
  /// Where each constant is, by its hash and its size.
  std::map<std::pair<uint64_t, int64_t>, WeightsAttr> places;
  /// In the order in which they were added.
  std::vector<std::string> paths;
};

struct IrOutput {
  /// "-" is standard output.
  llvm::StringRef path;
  /// If `path` is a stream, constants that have no file yet go to one in this folder, by default
  /// ~/.cache/tir/weights. Otherwise all go to a side file beside the IR.
  llvm::StringRef weightsDir;
  /// For one of a series of dumps, in place of a side file of its own.
  SharedSideFiles *shared = nullptr;
  /// Only for the result of a tool, and not for a dump or a reproducer.
  bool mayReplaceInput = false;
};

/// Marks a module with its version, saves the large constants in `root`, makes it name their files,
/// and has `print` write it. That may be called twice.
mlir::LogicalResult writeIr(OutputSet &outputs, mlir::Operation *root, const IrOutput &output,
                            llvm::function_ref<mlir::LogicalResult(llvm::raw_ostream &)> print);

/// Writes text, or bytecode if the path ends in `.mlirbc`.
mlir::LogicalResult writeModule(OutputSet &outputs, mlir::ModuleOp module, const IrOutput &output);

/// For IR that can have no side file of its own: what writeIr does before it prints to a stream.
mlir::LogicalResult prepareToStream(mlir::Operation *root, llvm::StringRef weightsDir);

} // namespace tir

#endif // TIR_DRIVER_WRITE_IR_H_
