// The rule for a block that reads along one axis and writes along another. A group takes a square
// through shared memory, so that neighbouring threads touch neighbouring elements on both sides.

#include "ir/tir/queries.h"
#include "passes/rules/gpu/rules.h"
#include "passes/rules/match/matchers.h"

namespace tir::gpu {
using namespace mlir;

static constexpr int64_t kSide = 32;

/// Whether a tile of the block reads no more than a square of the buffer.
static bool readsSquare(BlockOp block, LoadOp load, Expr written) {
  auto isPlain = [&](Expr index) {
    return llvm::all_of(ArrayRef{written, getInnermostIndex(load)}, [&](Expr axis) {
      return !index.uses(axis) ||
             (index.getCoefficient(axis) == axis.withValue(1) &&
              llvm::count_if(load.getIndices(), [&](Expr x) { return x.uses(axis); }) == 1);
    });
  };
  auto readsSame = [&](LoadOp other) { return other.getBuffer() == load.getBuffer(); };
  return !load.getChecked() && llvm::all_of(load.getIndices(), isPlain) &&
         llvm::count_if(block.getLoads(), readsSame) == 1;
}

MatchFailure scheduleTranspose(Schedule &schedule, BlockOp block, const TargetDescription &target) {
  const GpuDescription &gpu = *target.gpu;
  if (!gpu.hasFastSharedMemory || gpu.preferredThreads < kSide ||
      gpu.sharedBytes < kSide * (kSide + 1) * 8)
    return "the target gains nothing from shared memory";
  if (!block.getReducingAxes().empty())
    return "it has a reducing axis";
  Expr written = getInnermostIndex(block);
  auto transposed = Transposition::findAll(block, written, kSide / 2);
  llvm::erase_if(transposed, [&](Transposition x) { return !readsSquare(block, x.load, written); });
  if (transposed.empty())
    return "it does not read along one long axis and write along another";

  auto [load, read] = transposed.front();
  SmallVector<TileLoop> tiles;
  for (AxisAttr axis : block.getAxes())
    if (axis != read && axis.getVar() != written && !axis.getExtent().is(1))
      tiles.push_back({axis.getVar(), 1});
  tiles.append({{read.getVar(), kSide}, {written, kSide}});
  FailureOr<SmallVector<ForOp>> loops = schedule.tile(block, tiles);
  if (failed(loops))
    return schedule.getRefusal().reason;

  int64_t lines = std::min(gpu.preferredThreads / kSide, kSide);
  SmallVector<LoadOp, 4> loads = block.getLoads();
  if (FailureOr<BlockOp> copy =
          schedule.cacheRead(block, llvm::find(loads, load) - loads.begin(), loops->back());
      succeeded(copy)) {
    // The odd length puts the elements of a column into different banks.
    ArrayRef<Expr> indices = load.getIndices();
    auto amounts =
        llvm::map_to_vector(indices, [&](Expr index) -> int64_t { return index == read.getVar(); });
    Expr along = copy->getIndices()[llvm::find(amounts, 1) - amounts.begin()];
    Expr across =
        copy->getIndices()[llvm::find_if(indices, [&](Expr x) { return x.uses(written); }) -
                           indices.begin()];
    (void)schedule.pad(*copy, amounts);
    (void)schedule.setScope(*copy, "shared");
    (void)schedule.distribute(*copy, {{along, kSide}, {across, lines}});
  }
  (void)schedule.distribute(block, {{written, kSide}, {read.getVar(), lines}});
  bindGroups(schedule, *loops);
  return std::nullopt;
}

} // namespace tir::gpu
