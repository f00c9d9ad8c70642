// The calls of a module's graphs whose kernels a layout pass may change.

#include "passes/graph/layout/kernel_calls.h"

#include "ir/tir/syntax.h"
#include "passes/graph/weights.h"

namespace tir {
using namespace mlir;

/// Whether only unscheduled blocks use its buffers. A print or an external takes no layout.
static bool isUnscheduled(FuncOp kernel) {
  return llvm::all_of(*kernel.getBody(), [](Operation &op) {
    if (auto block = dyn_cast<BlockOp>(op))
      return !block.getVectorAxis();
    return op.getNumRegions() == 0 &&
           llvm::none_of(op.getOperandTypes(), llvm::IsaPred<BufferType>);
  });
}

KernelCalls::KernelCalls(ModuleOp module) : kernels(module) {
  module.walk([&](CallOp call) { ++numUses[call.getCalleeAttr().getAttr()]; });
  module.walk([&](relax::CallTirOp call) {
    ++numUses[call.getCalleeAttr().getAttr()];
    if (FuncOp kernel = getKernel(call); kernel.isPrivate() && isUnscheduled(kernel))
      calls.insert(call);
  });
}

bool KernelCalls::contains(Operation *op) const {
  return isa<relax::CallTirOp>(op) && calls.contains(cast<relax::CallTirOp>(op));
}

FuncOp KernelCalls::getOwnKernel(relax::CallTirOp call) {
  FuncOp kernel = getKernel(call);
  if (numUses[kernel.getSymNameAttr()] <= 1)
    return kernel;
  --numUses[kernel.getSymNameAttr()];
  FuncOp copy = kernel.clone();
  kernels.insert(copy, kernel);
  call.setCallee(copy.getSymName());
  return copy;
}

bool isConstantArgument(relax::CallTirOp call, Value buffer) {
  auto argument = dyn_cast<BlockArgument>(buffer);
  return argument && argument.getArgNumber() < call.getArgs().size() &&
         isWeight(call.getArgs()[argument.getArgNumber()]);
}

FuncOp createPackKernel(Location loc, BufferType from, BufferType to) {
  OpBuilder builder(loc.getContext());
  StringRef name = to.getLayout() ? "pack" : "unpack";
  auto kernel = FuncOp::create(builder, loc, name, TypeRange{from}, TypeRange{to});
  for (auto [position, type] : llvm::enumerate(std::array{from, to}))
    setArgumentName(kernel, position, type.getLayout() ? "packed" : "plain");
  SmallVector<Expr> indices;
  SmallVector<AxisAttr> axes;
  for (auto [dim, size] : llvm::enumerate(from.getShape())) {
    indices.push_back(Expr::symbol(loc.getContext(), "i" + Twine(dim)));
    axes.push_back(AxisAttr::get(indices.back(), Range::upTo(size)));
  }
  builder.setInsertionPointToEnd(kernel.getBody());
  auto copy = BlockOp::create(builder, loc, name, axes, kernel.getArgument(1), indices);
  builder.setInsertionPointToEnd(copy.getBody());
  YieldOp::create(builder, loc,
                  ValueRange{LoadOp::create(builder, loc, kernel.getArgument(0), indices)});
  return kernel;
}

void setLayout(Value buffer, LayoutAttr layout) {
  auto type = cast<BufferType>(buffer.getType());
  buffer.setType(BufferType::get(type.getShape(), type.getElementType(), layout));
  if (isa<BlockArgument>(buffer))
    cast<FuncOp>(buffer.getParentBlock()->getParentOp()).updateType();
}

relax::TensorType getPhysicalType(Type logical, LayoutAttr layout) {
  auto type = cast<relax::TensorType>(logical);
  auto buffer = BufferType::get(type.getShape(), type.getElementType(), layout);
  return relax::TensorType::get(buffer.getPhysicalShape(), type.getElementType());
}

} // namespace tir
