// Substitutes element-wise blocks into their readers, where that repeats no real work.

#include "passes/kernel/inline_blocks.h"

#include "ir/tir/assertion.h"
#include "ir/tir/scope.h"
#include "passes/kernel/passes.h"
#include "support/remarks.h"
#include "support/statistics.h"

namespace tir {
using namespace mlir;

#define GEN_PASS_DEF_TIRINLINEBLOCKS
#include "passes/kernel/passes.h.inc"

namespace {

/// Past these, repeating a block costs more than storing its result.
constexpr int64_t kMaxIndexComplexity = 48;
constexpr size_t kMaxRepeatedOps = 8;
/// Past this, storing a result costs next to nothing, and the time to compile grows faster than the
/// block.
constexpr unsigned kMaxReaderOps = 1024;

bool isCopyOrConstant(BlockOp block) { return block.getBody()->getOperations().size() <= 2; }

bool isPermutation(BlockOp block) {
  auto loads = block.getLoads();
  return isCopyOrConstant(block) && loads.size() == 1 && loads.front()->getParentOp() == block &&
         llvm::all_of(loads.front().getIndices(), [](Expr x) { return x.isSymbol() || x.is(0); });
}

/// Whether the load may take an element at several points: an axis is missing, or shares an index.
bool repeatsElements(LoadOp load) {
  auto reader = load->getParentOfType<BlockOp>();
  return llvm::any_of(reader.getAxes(), [&](AxisAttr axis) {
    auto isOwn = [&](Expr index) {
      return index.uses(axis.getVar()) &&
             (!axis.getReducing() || llvm::none_of(reader.getSpatialAxes(), [&](AxisAttr other) {
               return index.uses(other.getVar());
             }));
    };
    return !axis.getExtent().is(1) && llvm::none_of(load.getIndices(), isOwn);
  });
}

int64_t getIndexComplexity(LoadOp load) {
  int64_t complexity = 1;
  for (Expr index : load.getIndices())
    complexity = std::max(complexity, index.getComplexity());
  return complexity;
}

/// Why the block is better left as it is, or null.
const char *findReasonToKeep(BlockOp block) {
  SmallVector<LoadOp> reads;
  for (Operation *user : block.getDestination().getUsers())
    if (auto load = dyn_cast<LoadOp>(user))
      reads.push_back(load);

  if (!block->getDiscardableAttrs().empty())
    return "it has annotations";
  // This runs before accesses are checked, and the check of a store would go with its buffer.
  if (Box written = getWrittenBox(block), bounds = getBounds(block.getDestination());
      written != bounds && writesAtItsAxes(block) &&
      !proveContains(getAnalyzerAt(block), bounds, written))
    return "its stores may be out of bounds";
  for (LoadOp read : reads) {
    auto reader = read->getParentOfType<BlockOp>();
    if (reader->getBlock() != block->getBlock() || reader.getVectorAxis())
      return "a block that reads it is scheduled already";
    if (llvm::hasNItemsOrMore(*reader.getBody(), kMaxReaderOps))
      return "a block that reads it is very large already";
    if (reader.isTransform() && reads.size() > 1)
      return "it is read in several places";
    for (LoadOp load : block.getLoads())
      if (getIndexComplexity(load) * getIndexComplexity(read) > kMaxIndexComplexity)
        return "its indices would grow too complex";
    bool isFree = reader.getCombiner() ? isPermutation(block) : isCopyOrConstant(block);
    if (!isFree && repeatsElements(read))
      return "a block reads each of its elements several times";
    // Equal loads in one block merge again, so they repeat nothing.
    bool isRepeat = read->getBlock() != reads.front()->getBlock() ||
                    read.getIndices() != reads.front().getIndices();
    if (isRepeat && !isFree &&
        (reader != reads.front()->getParentOp() ||
         block.getBody()->getOperations().size() > kMaxRepeatedOps))
      return "it is read in several places";
  }
  return nullptr;
}

struct TirInlineBlocks : impl::TirInlineBlocksBase<TirInlineBlocks> {
  void runOnOperation() override {
    for (FuncOp function : getOperation().getOps<FuncOp>())
      if (Schedule schedule(function); !kKeepBlocks.getOr(&*function, false).value_or(true))
        inlineBlocks(schedule);
  }
};

bool isFill(BlockOp block) {
  return llvm::count_if(block.getDestination().getUsers(), llvm::IsaPred<BlockOp>) > 1;
}

} // namespace

/// Consumers go first, so that the two sides of a diamond meet in one block before their source.
void inlineBlocks(Schedule &schedule) {
  FuncOp function = schedule.getFunction();
  FactCount facts(function);
  auto inUse = facts.use();
  SmallVector<BlockOp> blocks(function.getOps<BlockOp>());
  for (BlockOp block : llvm::reverse(blocks)) {
    if (block.getCombiner() || block.getVectorAxis() || isFill(block) ||
        !block.getDestination().getDefiningOp<AllocOp>())
      continue;
    if (const char *reason = findReasonToKeep(block))
      remarkMissed(block, "inlining", "block \"{0}\" is not inlined: {1}", block.getName(), reason);
    else if (succeeded(schedule.inlineBlock(block)))
      countStatistic("blocks inlined");
    else
      remarkMissed(block, "inlining", "block \"{0}\" is not inlined: {1}", block.getName(),
                   schedule.getRefusal().reason);
  }
}

} // namespace tir
