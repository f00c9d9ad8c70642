// The rules of the GPU family by name, and the steps that they have in common.

#include "passes/rules/gpu/rules.h"

#include "support/remarks.h"

namespace tir::gpu {
using namespace mlir;

void inlinePadding(Schedule &schedule, BlockOp block) {
  SmallVector<BlockOp> paddings;
  for (LoadOp load : block.getLoads()) {
    SmallVector<BlockOp> writers = getWriters(load.getBuffer());
    if (writers.size() != 1 || load.getBuffer().getNumUses() != 2)
      continue;
    BlockOp writer = writers.front();
    if (writer->getBlock() == block->getBlock() && writer->getDiscardableAttrs().empty() &&
        writer.getLoads().size() == 1 && writer.getYielded().front().getDefiningOp<IfOp>())
      paddings.push_back(writer);
  }
  for (BlockOp padding : paddings)
    (void)schedule.inlineBlock(padding);
}

bool mayMerge(BlockOp block, ArrayRef<Expr> axes) {
  return axes.size() > 1 && llvm::all_of(llvm::seq(block.getNumOperands()), [&](unsigned position) {
           SmallVector<Expr> found;
           for (auto [index, bounds] :
                llvm::zip(block.getIndices(position), getBounds(block.getDestination(position))))
             if (llvm::any_of(axes, [&](Expr axis) { return index.uses(axis); }))
               found.push_back(index.isSymbol() && block.getAxis(index).getRange() == bounds &&
                                       bounds.begin.is(0)
                                   ? index
                                   : Expr());
           return ArrayRef(found) == axes;
         });
}

void distribute(Schedule &schedule, BlockOp block, const Distribution &threads) {
  (void)schedule.distribute(block, llvm::map_to_vector(threads.digits, [&](Digit digit) {
                              return ThreadDigit{digit.axis == Digit::kIdle
                                                     ? Expr()
                                                     : block.getAxes()[digit.axis].getVar(),
                                                 digit.count, digit.stride};
                            }));
}

void bindGroups(Schedule &schedule, ArrayRef<ForOp> loops) {
  for (auto [inner, loop] : llvm::enumerate(llvm::reverse(loops)))
    if (failed(schedule.bind(loop, inner == 0 ? "block.x" : inner == 1 ? "block.y" : "block.z")))
      remarkMissed(loop, "threads", "the groups do not share it: {0}",
                   schedule.getRefusal().reason);
}

int64_t chooseThreads(int64_t wanted, const GpuDescription &gpu) {
  return std::min<int64_t>(std::max<int64_t>(llvm::PowerOf2Ceil(wanted), gpu.warpSize),
                           gpu.preferredThreads);
}

} // namespace tir::gpu

void tir::registerGpuRules() {
  auto add = [](llvm::StringRef name, auto rule, RuleOptions options = {}) {
    auto ifGpu = [rule](Schedule &schedule, BlockOp block, const TargetDescription &target) {
      return target.gpu ? rule(schedule, block, target) : "the target is no GPU";
    };
    registerRule(name, ifGpu, options);
  };
  add("gpu.attention", gpu::scheduleAttention);
  add("gpu.contraction", gpu::scheduleContraction);
  add("gpu.rows", gpu::scheduleRows);
  add("gpu.transpose", gpu::scheduleTranspose, {.isTunedForReductions = false});
  add("gpu.points", gpu::schedulePoints);
}
