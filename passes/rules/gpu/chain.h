// The blocks of a chain that keep to the rows of its first, so that one launch can run them.

#ifndef TIR_PASSES_RULES_GPU_CHAIN_H_
#define TIR_PASSES_RULES_GPU_CHAIN_H_

#include "passes/rules/gpu/points.h"
#include "passes/schedule/schedule.h"

namespace tir::gpu {

struct Link {
  BlockOp block;
  /// Null unless the block reduces and the block that gives its first values may move with it.
  BlockOp fill;
  /// The block's own axis for each that numbers the chain's rows.
  llvm::SmallVector<Expr> rowAxes;
  /// Its other spatial axes, in the order of its result, and its reducing axes.
  Points inner;
  Points reducing;

  mlir::TypedValue<BufferType> getResult() const { return BlockOp(block).getDestination(); }
  mlir::Value getYielded() const { return BlockOp(block).getYielded().front(); }
  std::optional<Combiner> getCombiner() const { return BlockOp(block).getCombiner(); }

  /// Whether it gives one element for each row.
  bool isScalar() const { return inner.getAxes().empty(); }
};

class FusedChain {
public:
  /// The first of the `blocks` of a chain, up to one that cannot join them or that it does not
  /// `accept`. `rows` are some spatial axes of the first. Nothing if that block does not write at
  /// its axes, reads its own result, or has sizes that are not simple.
  static std::optional<FusedChain> find(llvm::ArrayRef<BlockOp> blocks,
                                        llvm::ArrayRef<AxisAttr> rows,
                                        llvm::function_ref<bool(const Link &)> accept);

  llvm::ArrayRef<Link> getLinks() const { return links; }
  const Points &getRows() const { return rows; }
  BlockOp getLast() const { return links.back().block; }
  /// Null unless a link writes the buffer.
  const Link *findWriter(mlir::Value buffer) const;
  /// Whether nothing but the chain uses the link's result.
  bool isLocal(const Link &link) const;

  void truncate(size_t size) { links.truncate(size); }
  /// Drops links until only the last one's result is used outside, and each other is used by a
  /// later one.
  void keepOneResult();
  /// If the last link reduces, gives it a write cache, whose store becomes the last link.
  mlir::LogicalResult endWithStore(Schedule &schedule);

  /// Merges these of the first link's row axes in every link, if all can. Otherwise the last of
  /// them stands for them all, and the others are to be tiled by 1.
  void mergeRows(Schedule &schedule, llvm::ArrayRef<Expr> axes);
  /// Tiles the rows, and brings all links into the innermost of the loops, which are returned. The
  /// row axes of the first link that are not given come first, by 1.
  llvm::SmallVector<ForOp> fuse(Schedule &schedule, llvm::ArrayRef<TileLoop> tiles);
  /// A link's own axis for a row axis of the first link.
  Expr getRowAxis(const Link &link, Expr axis) const;

private:
  explicit FusedChain(Points rows) : rows(std::move(rows)) {}
  bool mayMoveDownTo(BlockOp block, const Effects &earlier) const;
  std::optional<Link> match(BlockOp block, const Effects &earlier) const;

  Points rows;
  /// The first link's row axes that have been merged into others.
  llvm::SmallVector<Expr> gone;
  llvm::SmallVector<Link, 0> links;
};

} // namespace tir::gpu

#endif // TIR_PASSES_RULES_GPU_CHAIN_H_
