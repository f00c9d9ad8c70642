// Which elements of which buffers a statement touches.

#ifndef TIR_PASSES_ANALYSIS_FOOTPRINT_H_
#define TIR_PASSES_ANALYSIS_FOOTPRINT_H_

#include "ir/tir/ops.h"

namespace tir {

/// A range for each dimension of a buffer, or for each axis of a block.
using Box = llvm::SmallVector<Range, 4>;

/// The indices that a buffer has.
Box getBounds(mlir::Value buffer);
Box intersect(const Analyzer &analyzer, const Box &a, const Box &b);
bool proveContains(const Analyzer &analyzer, const Box &outer, const Box &inner);
bool proveDisjoint(const Analyzer &analyzer, const Box &a, const Box &b);

/// A box that holds all the elements that one access touches while a statement runs. Take a loop
/// over `t` in [0, 4) around a block that loads `x[2 * i + 1]` for each `i` in [8 * t, 8 * t + 8):
///
///     while this runs    these are fixed    the load's footprint on x
///     one iteration      t                  [16 * t + 1, 16 * t + 16)
///     the whole loop     none               [1, 64)
///
/// A box has no holes, so it also holds the even elements, which are never read. Disjoint
/// footprints therefore prove that two accesses are independent, but overlapping ones prove
/// nothing.
struct Footprint {
  Access access;
  Box box;

  /// Null for the read of a let statement.
  BlockOp getBlock() const;
};

/// That of one access in `statement`, in terms of the variables that `outside` binds.
Footprint getFootprint(mlir::Operation *statement, const Access &access, const Analyzer &outside);
/// Likewise for any expression at the access. Nothing if no range is found.
std::optional<Range> getIndexRange(mlir::Operation *statement, const Access &access, Expr index,
                                   const Analyzer &outside);
/// The footprints on `buffer` of the blocks and lets in `statement`, in terms of the variables that
/// `outside` binds. Those may include loops inside the statement, which then count as fixed.
/// Accesses through views and calls are left out; see isOnlyUsedByBlocks.
llvm::SmallVector<Footprint> getFootprints(mlir::Operation *statement, mlir::Value buffer,
                                           const Analyzer &outside);
/// Those of one iteration of a loop.
llvm::SmallVector<Footprint> getFootprints(ForOp loop, mlir::Value buffer);
/// A box that holds all of one or more footprints.
Box getHull(const Analyzer &analyzer, llvm::ArrayRef<Footprint> footprints);

/// Whether blocks make all uses of the buffer's memory, under this name.
bool isOnlyUsedByBlocks(mlir::Value buffer);
/// Whether some access to the buffer has its bounds tested at run time.
bool hasCheckedAccess(mlir::Value buffer);
/// The blocks that write the buffer, in program order.
llvm::SmallVector<BlockOp> getWriters(mlir::Value buffer);

/// The underlying buffers that statements read and write. Their other effects are SideEffects.
struct Effects {
  llvm::SetVector<mlir::Value> reads;
  llvm::SetVector<mlir::Value> writes;

  Effects() = default;
  explicit Effects(mlir::Operation *statement) { add(statement); }
  void add(mlir::Operation *statement);
  bool touches(mlir::Value buffer) const {
    return reads.contains(buffer) || writes.contains(buffer);
  }
  /// A buffer that one of the two writes and the other touches, or null.
  mlir::Value findConflict(const Effects &other) const;
};

/// Whether a block has one destination, and writes each point at its own spatial axes, in some
/// order.
bool writesAtItsAxes(BlockOp block);
/// The box that such a block writes.
Box getWrittenBox(BlockOp block);

} // namespace tir

#endif // TIR_PASSES_ANALYSIS_FOOTPRINT_H_
