// Keeps the channels of convolutions in blocks of one vector, from layer to layer.

#include "ir/relax/symbols.h"
#include "passes/graph/layout/kernel_calls.h"
#include "passes/graph/layout/passes.h"
#include "passes/graph/weights.h"
#include "passes/rules/cpu/contraction.h"
#include "passes/rules/cpu/cpu_rules.h"
#include "support/statistics.h"

namespace tir {
using namespace mlir;

#define GEN_PASS_DEF_RELAXBLOCKLAYOUTS
#include "passes/graph/layout/passes.h.inc"

namespace {

/// The spatial axis of `block` along which the load walks through a blocked dimension, if a vector
/// holds one block or more, and the size of a block.
TileLoop findAxisAlongBlocks(BlockOp block, LoadOp load, int64_t lanes) {
  LayoutAttr layout = load.getBuffer().getType().getLayout();
  if (!layout || layout.getDims().back().part != LayoutDim::Inner ||
      layout.getDims().back().block > lanes)
    return {};
  Expr index = getMovingIndices(load)[layout.getDims().back().dim];
  AxisAttr axis = block.getAxis(index - index.getOffset());
  return {axis && !axis.getReducing() ? axis.getVar() : Expr(), layout.getDims().back().block};
}

class LayoutPlanner {
public:
  LayoutPlanner(ModuleOp module, const TargetDescription &target) : calls(module), target(target) {}

  void run() {
    for (relax::CallTirOp call : calls.getCalls()) {
      for (auto [position, argument] : llvm::enumerate(call.getArgs()))
        if (LayoutAttr layout = layouts.lookup(argument))
          setLayout(calls.getOwnKernel(call).getArgument(position), layout);
      // Making the kernel the call's own replaces its blocks, so they are known by position.
      for (size_t position = 0; position < getBlocks(call).size(); ++position)
        if (LayoutAttr layout = chooseLayout(call, getBlocks(call)[position])) {
          calls.getOwnKernel(call);
          apply(call, getBlocks(call)[position].getDestination(), layout);
        }
    }
  }

private:
  SmallVector<BlockOp> getBlocks(relax::CallTirOp call) {
    return llvm::to_vector(calls.getKernel(call).getOps<BlockOp>());
  }

  /// The axis along which the block's vectors will run, if its operands decide that, and how far.
  TileLoop findVectorAxis(relax::CallTirOp call, BlockOp block) {
    for (Contraction &view : Contraction::findAll(block, target))
      if (isConstantArgument(call, view.panel.getBuffer()))
        return {view.column, getLanes(block, target)};
    for (LoadOp load : block.getLoads())
      if (TileLoop found = findAxisAlongBlocks(block, load, getLanes(block, target)); found.axis)
        return found;
    return {};
  }

  LayoutAttr chooseLayout(relax::CallTirOp call, BlockOp block) {
    BufferType type = block.getDestination().getType();
    if (!writesAtItsAxes(block) || type.getLayout() || type.getRank() == kMaxRank)
      return {};
    auto [axis, size] = findVectorAxis(call, block);
    if (!axis || axis == getInnermostIndex(block))
      return {};
    int64_t dim = llvm::find(block.getIndices(), axis) - block.getIndices().begin();
    if (!type.getShape()[dim].getConstant())
      return {};
    auto layout = LayoutAttr::blocked(block.getContext(), type.getRank(), dim, size);
    Value result = getResult(call, block.getDestination());
    // A reduction's loops would scatter a plain result, which costs more than a copy afterwards.
    bool mayUnpack = llvm::any_of(getBlocks(call), reduces);
    auto suits = [&](OpOperand &use) { return accepts(use, dim) || (mayUnpack && isViewed(use)); };
    return !result || llvm::all_of(result.getUses(), suits) ? layout : LayoutAttr();
  }

  static Value getResult(relax::CallTirOp call, Value buffer) {
    auto argument = dyn_cast<BlockArgument>(buffer);
    return argument ? call.getResult(argument.getArgNumber() - call.getArgs().size()) : Value();
  }

  /// A size that binds a symbol must stay whole.
  bool accepts(OpOperand &use, int64_t dim) {
    if (!calls.contains(use.getOwner()))
      return false;
    FuncOp kernel = calls.getKernel(cast<relax::CallTirOp>(use.getOwner()));
    auto type = cast<BufferType>(kernel.getArgumentTypes()[use.getOperandNumber()]);
    return !type.getLayout() && type.getShape()[dim].getConstant();
  }

  /// Whether a kernel takes the memory as it lies, as a reshape of dynamic sizes does.
  bool isViewed(OpOperand &use) {
    auto call = dyn_cast<relax::CallTirOp>(use.getOwner());
    return call && use.getOperandNumber() < call.getArgs().size() &&
           llvm::any_of(calls.getKernel(call).getArgument(use.getOperandNumber()).getUsers(),
                        llvm::IsaPred<ViewOp>);
  }

  /// Gives those kernels a plain copy of the call's result.
  void unpackForViews(relax::CallTirOp call, Value result, Type logical, LayoutAttr layout) {
    auto needsCopy = [&](OpOperand &use) { return isViewed(use); };
    if (llvm::none_of(result.getUses(), needsCopy))
      return;
    BufferType plain = cast<relax::TensorType>(logical).getBufferType();
    for (int64_t dim : llvm::seq(plain.getRank()))
      if (!plain.getShape()[dim].getConstant())
        plain = plain.withSize(dim, Expr::symbol(call.getContext(), "size" + Twine(dim)));
    FuncOp kernel = createPackKernel(
        call.getLoc(), BufferType::get(plain.getShape(), plain.getElementType(), layout), plain);
    calls.getTable().insert(kernel, calls.getKernel(call));

    OpBuilder builder(call.getContext());
    builder.setInsertionPointAfter(call);
    auto copy = relax::CallTirOp::create(builder, call.getLoc(), TypeRange{logical},
                                         kernel.getSymName(), result, ArrayRef<Expr>());
    result.replaceUsesWithIf(copy.getResult(0), needsCopy);
    relax::updateBinders(copy);
  }

  void apply(relax::CallTirOp call, Value buffer, LayoutAttr layout) {
    setLayout(buffer, layout);
    if (Value result = getResult(call, buffer)) {
      Type logical = result.getType();
      result.setType(getPhysicalType(logical, layout));
      unpackForViews(call, result, logical, layout);
      layouts[result] = layout;
      countStatistic("tensors blocked");
    }
  }

  KernelCalls calls;
  const TargetDescription &target;
  DenseMap<Value, LayoutAttr> layouts;
};

struct RelaxBlockLayouts : impl::RelaxBlockLayoutsBase<RelaxBlockLayouts> {
  void runOnOperation() override {
    remarkHiddenWeights(getOperation(), "layout");
    FailureOr<TargetDescription> target = TargetDescription::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (target->has(Capability::Layouts))
      LayoutPlanner(getOperation(), *target).run();
  }
};

} // namespace
} // namespace tir
