// Proves that the iterations of loops, or the points of a block, keep out of each other's way.

#ifndef TIR_PASSES_ANALYSIS_DEPENDENCE_H_
#define TIR_PASSES_ANALYSIS_DEPENDENCE_H_

#include "passes/analysis/footprint.h"

namespace tir {

/// A buffer through which two iterations of the loop may interfere, or null if they are
/// independent.
mlir::Value findRace(ForOp loop);

/// Those of the perfectly nested loops that must keep their order among each other. The rest may
/// stand anywhere. Accumulation may happen in any order.
llvm::SmallVector<ForOp> findOrderedLoops(llvm::ArrayRef<ForOp> nest);

/// Whether each point of the block's spatial axes writes another element of the destination.
bool writesEachElementOnce(BlockOp block, unsigned destination);

/// For a box that moves with the variables of `loops`, each of which holds the next: whether no two
/// iterations share an element, and whether together they hold all of `whole`.
bool areTilesDisjoint(llvm::ArrayRef<ForOp> loops, const Box &tile);
bool doTilesCover(llvm::ArrayRef<ForOp> loops, const Box &tile, const Box &whole);

} // namespace tir

#endif // TIR_PASSES_ANALYSIS_DEPENDENCE_H_
