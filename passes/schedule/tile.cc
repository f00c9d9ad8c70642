// The primitives that divide a block's box: into tiles, and into vectors.

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/tir/scope.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

FailureOr<SmallVector<ForOp>> Schedule::tile(BlockOp block, ArrayRef<TileLoop> loops) {
  for (auto [axis, size] : loops) {
    if (!block.getAxis(axis))
      return refuse(block, describeMissingAxis(block, axis));
    if (size < 1 || size > kMaxTileSize)
      return refuse(block,
                    "a tile size is from 1 to " + Twine(kMaxTileSize) + ", not " + Twine(size));
  }

  SmallVector<ForOp> created;
  ArrayAttr whole = block.getBox();
  for (auto [axis, size] : loops) {
    Range range = block.getAxis(axis).getRange();
    Expr var = makeVariable(axis.getName().getValue());
    Expr count = getAnalyzerAt(block).simplify(hoistExtrema(ceilDiv(range.getExtent(), size)));

    OpBuilder builder(block);
    ForOp loop = created.emplace_back(ForOp::create(builder, block.getLoc(), var, count));
    names.update(loop);
    block->moveBefore(loop.getBody(), loop.getBody()->end());

    // The `min` goes only if every tile is provably full. A step of 1 leaves no tail.
    Expr begin = range.begin + var * size;
    Expr end =
        size == 1 ? begin + 1 : getAnalyzerAt(block).dropDominated(min(begin + size, range.end));
    setRanges(block, axis, {{begin, end}});
    if (failed(checkExprs(block, {count, begin, end}))) {
      block->moveBefore(created.front());
      block.setBoxAttr(whole);
      discard(created.front());
      return failure();
    }
  }

  Builder builder(block);
  auto axes = llvm::map_to_vector(loops, [](TileLoop loop) { return loop.axis; });
  auto sizes = llvm::map_to_vector(loops, [](TileLoop loop) { return loop.size; });
  record("tile", {block},
         {{"axes", ExprListAttr::get(block.getContext(), axes)},
          {"sizes", builder.getDenseI64ArrayAttr(sizes)}},
         SmallVector<Operation *>(created.begin(), created.end()));
  return created;
}

LogicalResult Schedule::vectorize(BlockOp block, Expr axis, int64_t lanes) {
  static constexpr int64_t kMaxVectors = 256;
  if (!block.getAxis(axis))
    return refuse(block, describeMissingAxis(block, axis));
  if (lanes < 1 || lanes > 64 || !llvm::isPowerOf2_64(lanes))
    return refuse(block, "a vector has a power of two of lanes, up to 64, not " + Twine(lanes));
  if (block.getChecked())
    return refuse(block, "the stores of " + describe(block) + " may be out of bounds");
  for (LoadOp load : block.getLoads())
    if (load.getChecked())
      return refuse(load, "the load at " + str(load.getIndices()) + " may be out of bounds");

  Analyzer analyzer = getAnalyzerAt(block);
  int64_t vectors = 1;
  for (AxisAttr other : block.getAxes()) {
    Expr extent = other.getExtent();
    std::optional<int64_t> count =
        analyzer.getConstantUpperBound(other.getVar() == axis ? ceilDiv(extent, lanes) : extent);
    if (!count)
      return refuse(block, "the extent of '" + other.getVar().str() + "', " + extent.str() +
                               ", has no constant bound; tile that axis first");
    if (*count > kMaxVectors || (vectors *= std::max<int64_t>(*count, 1)) > kMaxVectors)
      return refuse(block, "the box of " + describe(block) + " holds more than " +
                               Twine(kMaxVectors) + " vectors; tile it first");
  }

  block.setVectorAxisAttr(axis.getName());
  block.setLanes(lanes);
  record("vectorize", {block}, {{"axis", axis}, {"lanes", block.getLanesAttr()}});
  return success();
}

} // namespace tir
