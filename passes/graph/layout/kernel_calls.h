// The calls of a module's graphs whose kernels a layout pass may change.

#ifndef TIR_PASSES_GRAPH_LAYOUT_KERNEL_CALLS_H_
#define TIR_PASSES_GRAPH_LAYOUT_KERNEL_CALLS_H_

#include "ir/relax/kernel_table.h"

namespace tir {

class KernelCalls {
public:
  explicit KernelCalls(mlir::ModuleOp module);

  /// In program order. Their kernels are private, unscheduled, and reach buffers by blocks alone.
  llvm::ArrayRef<relax::CallTirOp> getCalls() const { return calls.getArrayRef(); }
  bool contains(mlir::Operation *op) const;
  FuncOp getKernel(relax::CallTirOp call) const { return kernels.getCallee(call); }
  /// The kernel, which is first copied if other calls share it.
  FuncOp getOwnKernel(relax::CallTirOp call);
  KernelTable &getTable() { return kernels; }

private:
  KernelTable kernels;
  llvm::SetVector<relax::CallTirOp> calls;
  llvm::DenseMap<mlir::StringAttr, int64_t> numUses;
};

/// Whether a kernel's buffer is an argument for which the call passes a constant.
bool isConstantArgument(relax::CallTirOp call, mlir::Value buffer);

/// A kernel that copies a plain buffer into a layout, or back.
FuncOp createPackKernel(mlir::Location loc, BufferType from, BufferType to);

void setLayout(mlir::Value buffer, LayoutAttr layout);
/// The type of the tensor that holds a graph's `logical` one in this layout.
relax::TensorType getPhysicalType(mlir::Type logical, LayoutAttr layout);

} // namespace tir

#endif // TIR_PASSES_GRAPH_LAYOUT_KERNEL_CALLS_H_
