// The primitives that say how a GPU runs a statement. Binding proves that a loop is parallel. The
// others only set marks, for each of which the emitter is right.

#include "ir/gpu/matrix_product.h"
#include "ir/gpu/tensor_copy.h"
#include "ir/tir/memory_order.h"
#include "ir/tir/scope.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

LogicalResult Schedule::bind(ForOp loop, StringRef id) {
  auto value = StringAttr::get(loop.getContext(), id);
  if (kBind.getType().check(value))
    return refuse(loop, "an id is " + kBind.getType().describe() + ", not \"" + id + "\"");
  if (loop->hasAttr(kBind.getName()))
    return refuse(loop, describe(loop) + " is bound already");
  bool isThread = kBind.getType().read(value) >= GpuId::ThreadX;
  SmallVector<ForOp> nest = getEnclosingLoops(loop);
  loop.walk([&](ForOp inner) { nest.push_back(inner); });
  for (ForOp other : nest)
    if (other->getAttr(kBind.getName()) == value && id != "block.z")
      return refuse(other, describe(other) + " of the same nest is bound to " + id + " already");
  Expr extent = getAnalyzerAt(loop).simplify(loop.getExtent());
  std::optional<int64_t> bound = getAnalyzerAt(loop).getConstantUpperBound(extent);
  if (isThread && !bound)
    return refuse(loop, "a loop over threads needs an extent with a constant bound, but that of " +
                            describe(loop) + " is " + extent.str() + "; split it first");
  if (failed(parallel(loop)))
    return failure();

  if (isThread)
    loop.setExtentAttr(min(extent, *bound));
  loop->setAttr(kBind.getName(), value);
  steps.back().name = "bind";
  steps.back().attributes.emplace_back("id", value);
  return success();
}

LogicalResult Schedule::distribute(BlockOp block, ArrayRef<ThreadDigit> digits,
                                   StringRef instruction) {
  if (!llvm::is_contained({"", "mma", "wgmma"}, instruction))
    return refuse(block, "an instruction is \"mma\" or \"wgmma\", not \"" + instruction + "\"");
  if (getThreadLoop(block))
    return refuse(getThreadLoop(block), describe(block) + " stands in a loop over threads already");
  Distribution threads;
  for (auto [axis, count, stride] : digits) {
    if (axis && !block.getAxis(axis))
      return refuse(block, describeMissingAxis(block, axis));
    threads.digits.push_back({getAxisPosition(block, axis), count, stride});
  }
  Instruction chosen = instruction == "wgmma" ? Instruction::Wgmma : Instruction::Matrix;
  if (!instruction.empty()) {
    // Fragments hold pairs of columns, so those should be neighbours in memory.
    auto axes = llvm::filter_to_vector(getSpatialAxesInMemoryOrder(block),
                                       [](AxisAttr x) { return !x.getExtent().is(1); });
    if (axes.size() != 2)
      return refuse(block, describe(block) +
                               " needs two spatial axes with several values, for the rows and "
                               "the columns; merge the others by reindex, or tile them by 1");
    Distribution own = MatrixProduct::getOwnDigits(chosen, getAxisPosition(block, axes[0].getVar()),
                                                   getAxisPosition(block, axes[1].getVar()));
    threads.digits.insert(threads.digits.begin(), own.digits.begin(), own.digits.end());
  }
  if (std::optional<std::string> fault = threads.findFault(block))
    return refuse(block, *fault);

  DictionaryAttr before = block->getDiscardableAttrDictionary();
  threads.attachTo(block);
  block->removeDiscardableAttr(kInstruction.getName());
  if (std::string reason; !instruction.empty() && succeeded(kInstruction.set(block, chosen)) &&
                          failed(MatrixProduct::match(block, &reason))) {
    block->setDiscardableAttrs(before);
    return refuse(block, "tensor cores cannot run " + describe(block) + ": " + reason);
  }

  Builder builder(block);
  auto axes = llvm::map_to_vector(digits, [&](ThreadDigit x) {
    return x.axis ? x.axis : Expr::constant(block.getContext(), 0);
  });
  SmallVector<int64_t> numbers;
  for (ThreadDigit digit : digits)
    numbers.append({digit.count, digit.stride});
  record("distribute", {block},
         {{"axes", ExprListAttr::get(block.getContext(), axes)},
          {"numbers", builder.getDenseI64ArrayAttr(numbers)}});
  if (!instruction.empty())
    steps.back().attributes.emplace_back("instruction", builder.getStringAttr(instruction));
  return success();
}

LogicalResult Schedule::pipeline(ForOp loop, int64_t stages, bool hasLoader) {
  if (stages < 2 || stages > kMaxStages)
    return refuse(loop, "a pipeline has from 2 to " + Twine(kMaxStages) + " stages, not " +
                            Twine(stages));
  if (loop.getKind() != LoopKind::Serial)
    return refuse(loop, describe(loop) + " is " + stringifyLoopKind(loop.getKind()) + " already");
  if (llvm::none_of(loop.getOps<BlockOp>(),
                    [](BlockOp x) { return getOnlyWriter(x.getDestination()) == x; }))
    return refuse(loop, "no block in the body of " + describe(loop) +
                            " fills a buffer of its own; add a cache there first");
  (void)kStages.set(loop, stages);
  record("pipeline", {loop}, {{"stages", Builder(loop).getI64IntegerAttr(stages)}});
  loop->removeDiscardableAttr(kLoader.getName());
  if (hasLoader) {
    (void)kLoader.set(loop, true);
    steps.back().attributes.emplace_back("with_loader", UnitAttr::get(loop.getContext()));
  }
  return success();
}

LogicalResult Schedule::setScope(BlockOp block, StringRef scope) {
  auto value = StringAttr::get(block.getContext(), scope);
  if (kScope.getType().check(value))
    return refuse(block, "a scope is " + kScope.getType().describe() + ", not \"" + scope + "\"");
  FailureOr<AllocOp> alloc = getOwnAllocation(block);
  if (failed(alloc))
    return failure();
  (*alloc)->setAttr(kScope.getName(), value);
  record("set_scope", {block}, {{"scope", value}});
  return success();
}

} // namespace tir
