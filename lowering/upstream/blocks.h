// Emits a block, as scalar loops or as unrolled vector code.

#ifndef TIR_LOWERING_UPSTREAM_BLOCKS_H_
#define TIR_LOWERING_UPSTREAM_BLOCKS_H_

#include "lowering/upstream/scope.h"

namespace tir::upstream {

/// A block with a vector mark, and the loops around it, outermost first, across which its
/// accumulators stay in registers.
struct VectorNest {
  llvm::SmallVector<ForOp> loops;
  BlockOp block;
};

/// Whether all that the block does has a form for vectors along this axis.
bool hasVectorBody(BlockOp block, Expr axis);
/// Whether the block has a vector mark, and becomes vector code.
bool becomesVectors(BlockOp block);
/// The lanes of a marked block's vectors.
int64_t getVectorLanes(BlockOp block);

/// The nest that starts at this loop or block, if there is one and it has a vector form.
std::optional<VectorNest> matchVectorNest(mlir::Operation *statement);
void emitVectorNest(Scope &scope, const VectorNest &nest);

void emitScalarBlock(Scope &scope, BlockOp block);

/// Whether a reducing block may read its destinations once, before all reducing axes, and write
/// them once after.
bool canAccumulateInRegisters(BlockOp block);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_BLOCKS_H_
