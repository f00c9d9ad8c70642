// Emits loads and stores, each in the cheapest form that its offsets across the lanes allow.

#ifndef TIR_LOWERING_UPSTREAM_ACCESS_H_
#define TIR_LOWERING_UPSTREAM_ACCESS_H_

#include "lowering/upstream/lanes.h"

namespace tir::upstream {

/// The elements of a buffer of the source that the active lanes of one point access.
class Elements {
public:
  Elements(Scope &scope, mlir::Value source, llvm::ArrayRef<Expr> indices, const Lanes &lanes);

  /// A scalar if all lanes read the same element. Inactive lanes hold any value.
  mlir::Value load();
  /// Reuses an earlier such load in the scope, so nothing may have changed the elements since.
  mlir::Value loadOnce();
  void store(mlir::Value value, bool streaming = false);
  /// Gives later calls of `loadOnce` this value.
  void remember(mlir::Value value);

  /// The elements that follow each other in memory from that of one lane.
  Elements getRunFrom(int64_t lane, const Lanes &run) const;
  Expr getOffset() const { return offset; }
  const Lanes &getLanes() const { return lanes; }

  /// Whether the elements follow each other from a multiple of their number.
  bool isAlignedVector() const;
  mlir::Value getMemory() const { return buffer.memory; }
  /// Where the lane's element lies in the memory.
  mlir::Value emitOffset(int64_t lane);
  /// For an instruction that swizzles by itself.
  mlir::Value emitUnswizzledOffset(int64_t lane = 0) {
    Expr own = getInLane(scope, offset, lane);
    return scope.emit(buffer.stageOffset ? own + buffer.stageOffset : own);
  }

private:
  Elements(const Elements &other, Scope &scope, Expr offset, const Lanes &lanes);

  /// Whether the lanes' elements follow each other in memory.
  bool isContiguous() const;
  /// Turns offsets, in a scalar or a vector, into their places in a swizzled buffer.
  mlir::Value swizzle(mlir::Value offsets);
  mlir::Value loadStored();
  mlir::Value loadClamped();
  mlir::Value loadUniform();
  mlir::Value loadContiguous();
  mlir::Value loadInterleaved(int64_t stride);
  mlir::Value loadEachLane();
  void storeContiguous(mlir::Value value);
  void storeStreaming(mlir::Value value);
  /// The base and the vector of offsets of a gather or scatter.
  std::pair<mlir::Value, mlir::Value> emitScatteredOffsets();

  bool isUniform() const { return !offset.uses(emitter.lane); }
  bool isInBoundsInAllLanes() const;
  bool mayUseWholeVector() const;
  bool hasFastMasks(bool forStores) const;
  mlir::VectorType getVectorType(int64_t width) const;
  /// What a GPU may count on for a whole vector.
  llvm::MaybeAlign getAlignment() const;

  Scope &scope;
  Emitter &emitter;
  mlir::Value source;
  llvm::ArrayRef<Expr> indices;
  Buffer buffer;
  mlir::Type storageType;
  Lanes lanes;
  Expr offset;
};

/// Asks a CPU's cache for the elements at these offsets. Unrolled code asks only once.
void emitPrefetches(Scope &scope, mlir::Value source, llvm::ArrayRef<Expr> offsets);

/// Whether `analyzer` proves that the indices lie in the buffer.
bool proveInBounds(const Analyzer &analyzer, mlir::Value buffer, llvm::ArrayRef<Expr> indices);
/// Ends the call with an error unless the access of scalar code lies in its buffer.
void emitBoundsCheck(Scope &scope, const Access &access);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_ACCESS_H_
