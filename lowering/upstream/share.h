// The points of a distributed block that the running thread has, and a walk through them.

#ifndef TIR_LOWERING_UPSTREAM_SHARE_H_
#define TIR_LOWERING_UPSTREAM_SHARE_H_

#include "ir/gpu/distribution.h"
#include "lowering/upstream/lanes.h"

namespace tir::upstream {

/// An array of the thread's own. With constant indices it ends up in registers.
class Slots {
public:
  Slots(Emitter &emitter, int64_t count, mlir::Type elementType);

  /// A scalar if `width` is 0. Indices are resolved.
  mlir::Value load(Scope &scope, Expr index, int64_t width = 0) const;
  void store(Scope &scope, Expr index, mlir::Value value) const;

  /// As buffers spell it, with its sign.
  mlir::Type elementType;

private:
  mlir::Value memory;
};

class Share {
public:
  struct Axis {
    int64_t position;
    Expr variable;
    bool isReducing;
    /// These are resolved. `first` is the thread's first position, counted from `begin`.
    Expr begin, extent, first;
    /// Up to where zeros are stored, or null.
    Expr filled;
    /// The number of the thread's own positions.
    Expr count;
    bool isUnrolled = false;
    /// Whether the positions beyond the extent must be skipped.
    bool needsMask = true;
    /// The own position that the walk stands at, without the lane.
    Expr own;
  };
  using Visit = llvm::function_ref<void(Scope &)>;

  /// Adds the digits of the thread's number to the scope.
  Share(Scope &scope, BlockOp block);

  /// The widest vectors along `vectorAxis` that no edge cuts: in any tile, or in a full one.
  int64_t getWidth(bool isFull) const;
  void makeScalar() {
    vectorAxis = nullptr;
    maxWidth = 1;
  }
  /// Conditions under which no axis has an edge inside the tile.
  llvm::SmallVector<Expr> getFullness() const;

  /// Visits the own positions of these axes, outermost first, and `width` at a time of
  /// `vectorAxis`.
  void walk(Scope &scope, llvm::ArrayRef<Axis *> some, int64_t width, Visit visit);
  void moveTo(Axis &axis, Expr own, int64_t width = 1);
  /// Conditions under which the present vector lies in the box along these axes, or among the
  /// zeros.
  llvm::SmallVector<Expr> getMask(llvm::ArrayRef<Axis *> some, int64_t width,
                                  bool withZeros = false) const;
  /// The number of the present position among all of these axes, and how many there are at most.
  Expr getSlot(llvm::ArrayRef<Axis *> some) const;
  int64_t countSlots(llvm::ArrayRef<Axis *> some) const;

  BlockOp block;
  Distribution threads;
  llvm::SmallVector<Axis, 4> axes;
  /// Each has `vectorAxis` last, if it has it.
  llvm::SmallVector<Axis *> spatial, reducing;
  /// Null if the code is scalar.
  Axis *vectorAxis = nullptr;
  /// At least 0 in one of each set of threads that have the same spatial points, and in one of each
  /// set that have all the same points.
  llvm::SmallVector<Expr> isFirstOfPoint, isNotIdle;
  /// Whether all destinations are in registers, so that each of those threads has its own.
  bool writesRegisters;

private:
  void chooseVectorAxis();
  void chooseUnrolling();
  bool mayRunBeyond(const Axis &axis) const;

  Emitter &emitter;
  int64_t maxWidth = 1;
};

inline Lanes getLanes(int64_t width) { return width > 1 ? Lanes{width, width} : Lanes(); }
/// Runs `visit` if all of these are at least 0.
void emitIf(Scope &scope, llvm::ArrayRef<Expr> nonNegative, Share::Visit visit);
/// A digit of the running thread's number, as a symbol of the scope.
Expr bindDigit(Scope &scope, int64_t below, int64_t count);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_SHARE_H_
