// Which points of a block's box each thread of a group runs.
//
// A thread's number is read as digits, the fastest first. Each digit moves the thread along one
// axis by a stride. The positions that no digit reaches are the thread's own, one after another. So
// every point has exactly one thread, whatever the size of the box. With `[j 2 by 2, i 2 by 1]`,
// these threads run the points of a box of 3 x 8:
//
//          j = 0  1  2  3  4  5  6  7
//     i = 0    0  0  1  1  0  0  1  1        The first digit has 2 values, 2 apart along j. Each
//     i = 1    2  2  3  3  2  2  3  3        thread therefore has *runs* of 2, which can be
//     vectors. i = 2    0  0  1  1  0  0  1  1        The pattern repeats after a *span* of 2 x 4.
//
// Thread 1 numbers its columns 2, 3, 6 and 7 as 0 to 3. Those are its indices into a buffer in
// registers, whose elements are spread over the threads in the same way.

#ifndef TIR_IR_GPU_DISTRIBUTION_H_
#define TIR_IR_GPU_DISTRIBUTION_H_

#include "ir/gpu/launch.h"

namespace tir {

inline const Annotation<annotation::List<annotation::List<annotation::Int>>> kThreads{{
    .name = "tir.threads",
    .type = annotation::List<annotation::Int>(annotation::Int(-1, 1 << 20)),
    .carriers = {"tir.block"},
    .survival = Survival::Stays,
    .doc = "How a group's threads share the box: for each digit of a thread's number, the position "
           "of an axis (or -1 for none), a count and a stride.",
}};

struct Digit {
  /// Threads that differ only in such a digit run the same points.
  static constexpr int64_t kIdle = -1;

  /// A position among a block's axes, or among a buffer's dimensions.
  int64_t axis;
  int64_t count;
  int64_t stride = 1;

  bool operator==(const Digit &) const = default;
};

struct Distribution {
  static constexpr int64_t kMaxThreads = 1024, kMaxSpan = 1 << 20;

  /// The block's mark, if it has one without fault.
  static std::optional<Distribution> ofMark(BlockOp block);
  /// The same if a group runs the block as a whole, with an idle digit for the group's other
  /// threads.
  static std::optional<Distribution> of(BlockOp block);
  /// What is wrong with the block's mark, or nothing.
  static std::optional<std::string> findFaultOfMark(BlockOp block);
  std::optional<std::string> findFault(BlockOp block) const;
  void attachTo(BlockOp block) const;

  int64_t countThreads() const;
  int64_t countThreadsAlong(int64_t axis) const;
  /// 1 if the axis has no digit.
  int64_t getSpan(int64_t axis) const;
  /// How many neighbours along the axis a thread has. INT64_MAX if it has them all.
  int64_t getRun(int64_t axis) const;
  /// How many positions each thread has in the whole spans that cover an extent.
  Expr countOwn(int64_t axis, Expr extent) const;
  /// How far a thread's position of this number lies from its first one.
  Expr getDistance(int64_t axis, Expr own) const;
  /// The first position of a thread.
  Expr getFirst(int64_t axis, Expr thread) const;

  /// With `axes[x]` in place of each axis `x`, and in the fewest digits, so that equal ones compare
  /// equal.
  Distribution rename(llvm::ArrayRef<int64_t> axes) const;
  bool operator==(const Distribution &) const = default;

  llvm::SmallVector<Digit, 4> digits;
};

bool hasDistributedBlock(mlir::Operation *statement);
/// The position of a block's axis, or Digit::kIdle if the expression is none.
int64_t getAxisPosition(BlockOp block, Expr axis);
/// A constant bound of the axis's extent.
std::optional<int64_t> getExtentBound(BlockOp block, int64_t axis);
/// Whether an extent is a multiple of `size` in full and partial tiles alike.
bool isMultipleOf(Expr extent, int64_t size);

} // namespace tir

#endif // TIR_IR_GPU_DISTRIBUTION_H_
