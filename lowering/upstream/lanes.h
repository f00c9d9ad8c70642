// The lanes of a vector that take part in a computation, and values that differ between lanes.

#ifndef TIR_LOWERING_UPSTREAM_LANES_H_
#define TIR_LOWERING_UPSTREAM_LANES_H_

#include "lowering/upstream/scope.h"

namespace tir::upstream {

/// The default stands for scalar code.
struct Lanes {
  int64_t width = 0;
  /// The lanes from here on are never active.
  int64_t count = 0;
  /// The active lanes, if only the running code knows them.
  mlir::Value mask;
  bool mayAllBeInactive = false;

  bool areAllActive() const { return count == width && !mask; }
};

/// The active lanes as a vector of `i1`.
mlir::Value emitMask(Scope &scope, const Lanes &lanes);
/// In which lanes all of these resolved expressions are at least 0.
mlir::Value emitLaneCondition(Scope &scope, llvm::ArrayRef<Expr> nonNegative, int64_t width);
/// Those of `lanes` in which `condition` holds.
Lanes restrictLanes(Scope &scope, const Lanes &lanes, mlir::Value condition);

/// How much a resolved expression grows from each lane to the next, if that is a constant.
std::optional<int64_t> getLaneStride(const Scope &scope, Expr expr);
/// A resolved expression in one lane.
Expr getInLane(const Scope &scope, Expr expr, int64_t lane);
/// A resolved expression as an `i64`, or as a vector of them if it uses the lane.
mlir::Value emitPerLane(Scope &scope, Expr expr, int64_t width);
/// `[0, stride, 2 * stride, ...]` as a vector of `i32`, or null if that type is too small.
mlir::Value emitSmallSteps(Emitter &emitter, int64_t stride, int64_t width);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_LANES_H_
