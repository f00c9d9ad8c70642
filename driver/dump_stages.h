// Writes the module to a folder after each pass.

#ifndef TIR_DRIVER_DUMP_STAGES_H_
#define TIR_DRIVER_DUMP_STAGES_H_

#include <optional>
#include <string>

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

#include "driver/dump_index.h"
#include "driver/write_ir.h"

namespace tir {

/// The files are named NN-NAME.mlir, in order. Each compiles by itself, with the side files of the
/// folder.
class StageDumper {
public:
  StageDumper() = default;
  StageDumper(const StageDumper &) = delete;
  ~StageDumper();

  /// Creates the folder, removes the dumps of earlier runs, writes the input, and watches
  /// `manager`, which must not outlive this.
  mlir::LogicalResult start(llvm::StringRef folder, mlir::ModuleOp module,
                            mlir::PassManager &manager);

  /// Whether every file so far was written. Each that was not has been reported.
  mlir::LogicalResult getStatus() const { return status; }

  /// The path, without a suffix, of the files that a target writes while this lives.
  std::string claimPrefix(llvm::StringRef name);

private:
  class Watcher;

  std::string findFreeStem(llvm::StringRef name);
  void dump(mlir::ModuleOp module, llvm::StringRef name);

  std::string folder;
  SharedSideFiles sideFiles;
  std::optional<DumpIndex> index;
  /// How the names of the target's files start, once it has been told.
  std::string listings;
  int count = 0;
  mlir::LogicalResult status = mlir::success();
};

} // namespace tir

#endif // TIR_DRIVER_DUMP_STAGES_H_
