// Emits the arithmetic of a block's body on scalars or vectors, with no undefined results.

#ifndef TIR_LOWERING_UPSTREAM_ARITHMETIC_H_
#define TIR_LOWERING_UPSTREAM_ARITHMETIC_H_

#include "lowering/upstream/scope.h"

namespace tir::upstream {

/// A scalar as a vector of `width` lanes. A vector, or any value if `width` is 0, stays as it is.
mlir::Value broadcast(Emitter &emitter, mlir::Value value, int64_t width);
/// The number of lanes, or 0 for a scalar.
int64_t getWidth(mlir::Value value);
mlir::Value emitZero(Emitter &emitter, mlir::Type type);

/// Between values and what memory and arguments hold: they differ for bools; see getStorageType.
mlir::Value fromStorage(Emitter &emitter, mlir::Value stored, mlir::Type elementType);
mlir::Value toStorage(Emitter &emitter, mlir::Value value);

bool hasVectorForm(mlir::Operation *op);

/// Emits an op of another dialect on the values that its operands became. Its results are vectors
/// if any operand is.
///
/// Integers follow NumPy: dividing by 0 gives 0, as does a negative power of 0, the most negative
/// value over -1 wraps, and a shift by the width or more moves all bits out. A conversion from a
/// float saturates, and takes NaN to 0.
void emitArithmetic(Emitter &emitter, mlir::Operation *op);

/// Combines the lanes of a vector, whose width is a power of two.
mlir::Value reduceLanes(Emitter &emitter, Combiner combiner, mlir::Value vector,
                        mlir::Type elementType);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_ARITHMETIC_H_
