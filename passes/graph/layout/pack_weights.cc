// Lays out each constant operand of a contraction as its inner loop reads it.

#include "ir/annotations/keys.h"
#include "passes/graph/layout/kernel_calls.h"
#include "passes/graph/layout/passes.h"
#include "passes/graph/weights.h"
#include "passes/rules/cpu/contraction.h"
#include "passes/rules/cpu/cpu_rules.h"
#include "support/statistics.h"

namespace tir {
using namespace mlir;

#define GEN_PASS_DEF_RELAXPACKWEIGHTS
#include "passes/graph/layout/passes.h.inc"

namespace {

struct Packing {
  unsigned argument;
  LayoutAttr layout;
};

/// The width of the register tile: the one that the block's annotation asks for, or the best.
int64_t chooseColumns(Contraction &view, const TargetDescription &target) {
  auto asked = kTileSizes.get(view.block).value_or(std::nullopt);
  SmallVector<AxisAttr> axes = view.block.getAxes();
  if (!asked || asked->size() != axes.size())
    return view.chooseRegisterTile(target).columns;
  return std::min<int64_t>(
      (*asked)[llvm::find(axes, view.block.getAxis(view.column)) - axes.begin()], 1024);
}

bool isPackable(relax::CallTirOp call, TypedValue<BufferType> buffer) {
  BufferType type = buffer.getType();
  return isConstantArgument(call, buffer) && buffer.hasOneUse() && !type.getLayout() &&
         type.getRank() + 2 <= kMaxRank && type.getNumElements().getConstant().value_or(0) > 0;
}

/// Where vectors run along the blocks of the result, as in a depthwise convolution, a constant that
/// is read along that axis gets the same blocks.
std::optional<Packing> chooseBlocking(relax::CallTirOp call, BlockOp block) {
  LayoutAttr result = block.getDestination().getType().getLayout();
  if (!result)
    return std::nullopt;
  LayoutDim innermost = result.getDims().back();
  Expr axis = block.getIndices()[innermost.dim];
  for (LoadOp load : block.getLoads()) {
    ArrayRef<Expr> indices = load.getIndices();
    int64_t rank = std::ssize(indices), dim = llvm::find(indices, axis) - indices.begin();
    if (dim < rank && isPackable(call, load.getBuffer()) && getInnermostIndex(load) != axis)
      return Packing{cast<BlockArgument>(load.getBuffer()).getArgNumber(),
                     LayoutAttr::blocked(block.getContext(), rank, dim, innermost.block)};
  }
  return std::nullopt;
}

std::optional<Packing> choosePacking(relax::CallTirOp call, BlockOp block,
                                     const TargetDescription &target) {
  for (Contraction &view : Contraction::findAll(block, target)) {
    TypedValue<BufferType> panel = view.panel.getBuffer();
    if (view.getPackedColumns())
      return std::nullopt;
    if (!isPackable(call, panel))
      continue;
    LayoutAttr layout = view.getPackedLayout(chooseColumns(view, target), target);
    if (layout.getDims().size() <= kMaxRank)
      return Packing{cast<BlockArgument>(panel).getArgNumber(), layout};
  }
  return chooseBlocking(call, block);
}

void pack(KernelCalls &calls, relax::CallTirOp call, Packing packing) {
  FuncOp kernel = calls.getOwnKernel(call);
  Value parameter = kernel.getArgument(packing.argument);
  auto plain = cast<BufferType>(parameter.getType());
  setLayout(parameter, packing.layout);
  FuncOp packer = createPackKernel(call.getLoc(), plain, cast<BufferType>(parameter.getType()));
  calls.getTable().insert(packer, kernel);

  OpBuilder builder(call);
  OpOperand &operand = call.getArgsMutable()[packing.argument];
  auto packed = relax::CallTirOp::create(
      builder, call.getLoc(), TypeRange{getPhysicalType(operand.get().getType(), packing.layout)},
      packer.getSymName(), operand.get(), ArrayRef<Expr>());
  operand.set(packed.getResult(0));
  countStatistic("weights packed");
}

struct RelaxPackWeights : impl::RelaxPackWeightsBase<RelaxPackWeights> {
  void runOnOperation() override {
    remarkHiddenWeights(getOperation(), "layout");
    FailureOr<TargetDescription> target = TargetDescription::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (!target->has(Capability::Layouts))
      return;
    KernelCalls calls(getOperation());
    for (relax::CallTirOp call : calls.getCalls()) {
      SmallVector<Packing> packings;
      for (BlockOp block : calls.getKernel(call).getOps<BlockOp>())
        if (std::optional<Packing> packing = choosePacking(call, block, *target))
          packings.push_back(*packing);
      for (Packing packing : packings)
        pack(calls, call, packing);
    }
  }
};

} // namespace
} // namespace tir
