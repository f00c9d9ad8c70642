// The distinct kernels of a module, each as a module of its own.

#ifndef TIR_TUNING_TASKS_H_
#define TIR_TUNING_TASKS_H_

#include "mlir/IR/BuiltinOps.h"

#include "ir/tir/ops.h"

namespace tir::tuning {

struct Task {
  std::string name;
  /// Of getStructureKey.
  std::string key;
  /// It has the target, and the kernel as its one function.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// The value of each of the kernel's symbols in its largest call.
  std::vector<std::pair<std::string, int64_t>> sizes;
  int64_t calls = 0;
  /// Of its blocks in that call, which stand for its time until that is measured.
  double points = 0;
  /// The points of all its calls, over those.
  double weight = 0;
};

/// `module` has been through Pipeline::Unscheduled. Each of `sizes` is NAME=N, for a dynamic size
/// of its public functions. A kernel that cannot run by itself is left out, with a remark.
mlir::FailureOr<std::vector<Task>> extractTasks(mlir::ModuleOp module,
                                                llvm::ArrayRef<std::string> sizes);

} // namespace tir::tuning

#endif // TIR_TUNING_TASKS_H_
