// Cuts the range of a block's vector axis into vectors.

#ifndef TIR_LOWERING_UPSTREAM_VECTOR_AXIS_H_
#define TIR_LOWERING_UPSTREAM_VECTOR_AXIS_H_

#include "lowering/upstream/lanes.h"

namespace tir::upstream {

/// One vector's worth of the axis.
struct Chunk {
  /// The resolved value of the axis, which uses the lane.
  Expr value;
  Lanes lanes;
};

class VectorAxis {
public:
  using Visitor = llvm::function_ref<Values(Scope &, llvm::ArrayRef<Chunk>, Values carried)>;

  /// The axis is unrolled if that takes at most `budget` vectors, and else is a loop over
  /// `vectorsInLoop` at a time.
  VectorAxis(BlockOp block, int64_t budget, int64_t vectorsInLoop);

  AxisAttr getAxis() const { return axis; }
  int64_t getLanes() const { return lanes; }
  bool isLoop() const { return loops; }
  /// How many chunks `forEachGroup` passes at once.
  int64_t getGroupSize() const { return groupSize; }

  /// Emits code that calls `visit` on groups of chunks which cover the axis once.
  Values forEachGroup(Scope &scope, Values carried, Visitor visit) const;

private:
  Values visitIfNotEmpty(Scope &scope, Expr begin, Expr extent, Values carried,
                         Visitor visit) const;
  llvm::SmallVector<Chunk> cut(Scope &scope, Expr begin, Expr extent) const;

  AxisAttr axis;
  int64_t lanes;
  int64_t groupSize;
  bool loops;
};

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_VECTOR_AXIS_H_
