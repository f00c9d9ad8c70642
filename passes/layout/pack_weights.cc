// Lays out each constant operand of a contraction as its inner loop reads it.

#include "ir/annotations/keys.h"
#include "ir/tir/syntax.h"
#include "passes/layout/kernel_calls.h"
#include "passes/layout/passes.h"
#include "passes/rules/contraction.h"
#include "support/statistics.h"

namespace tir {
using namespace mlir;

#define GEN_PASS_DEF_RELAXPACKWEIGHTS
#include "passes/layout/passes.h.inc"

namespace {

/// A kernel that copies a plain buffer into a layout.
FuncOp createPackKernel(Location loc, BufferType plain, LayoutAttr layout) {
  OpBuilder builder(loc.getContext());
  auto kernel =
      FuncOp::create(builder, loc, "pack", TypeRange{plain},
                     TypeRange{BufferType::get(plain.getShape(), plain.getElementType(), layout)});
  setArgumentName(kernel, 0, "plain");
  setArgumentName(kernel, 1, "packed");
  SmallVector<Expr> indices;
  SmallVector<AxisAttr> axes;
  for (auto [dim, size] : llvm::enumerate(plain.getShape())) {
    indices.push_back(Expr::symbol(loc.getContext(), "i" + Twine(dim)));
    axes.push_back(AxisAttr::get(indices.back(), Range::upTo(size)));
  }
  builder.setInsertionPointToEnd(kernel.getBody());
  auto copy = BlockOp::create(builder, loc, "pack", axes, kernel.getArgument(1), indices);
  builder.setInsertionPointToEnd(copy.getBody());
  YieldOp::create(builder, loc,
                  ValueRange{LoadOp::create(builder, loc, plain.getElementType(),
                                            kernel.getArgument(0), indices)});
  return kernel;
}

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

std::optional<Packing> choosePacking(relax::CallTirOp call, BlockOp block,
                                     const TargetDescription &target) {
  for (Contraction &view : Contraction::findAll(block, target)) {
    TypedValue<BufferType> panel = view.panel.getBuffer();
    BufferType type = panel.getType();
    if (view.getPackedColumns())
      break;
    if (!isConstantArgument(call, panel) || type.getLayout() || !panel.hasOneUse() ||
        !type.getNumElements().getConstant() || type.getNumElements().is(0))
      continue;
    LayoutAttr layout = view.getPackedLayout(chooseColumns(view, target));
    if (layout.getDims().size() <= kMaxRank)
      return Packing{cast<BlockArgument>(panel).getArgNumber(), layout};
  }
  return std::nullopt;
}

void pack(KernelCalls &calls, relax::CallTirOp call, Packing packing) {
  FuncOp kernel = calls.getOwnKernel(call);
  Value parameter = kernel.getArgument(packing.argument);
  FuncOp packer =
      createPackKernel(call.getLoc(), cast<BufferType>(parameter.getType()), packing.layout);
  calls.getTable().insert(packer, kernel);
  setLayout(parameter, packing.layout);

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
    FailureOr<TargetDescription> target = TargetDescription::of(getOperation());
    if (failed(target))
      return signalPassFailure();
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
