// Axes of a block that count as one, and what its values read along them.

#ifndef TIR_PASSES_RULES_GPU_POINTS_H_
#define TIR_PASSES_RULES_GPU_POINTS_H_

#include "ir/gpu/distribution.h"
#include "passes/rules/match/matchers.h"

namespace tir::gpu {

/// The points of some axes of a block, numbered with the last axis fastest.
class Points {
public:
  /// Axes with one value are left out; see getFixedAxes.
  Points(BlockOp block, llvm::ArrayRef<AxisAttr> axes);

  /// Of as many of the last axes as are simple together, and at least one.
  static Points ofLast(BlockOp block, llvm::ArrayRef<AxisAttr> axes);

  /// Otherwise the count is so long a polynomial that dividing by its parts would swamp the proofs.
  bool isSimple() const { return axes.size() <= 1 || isSimple(count); }
  static bool isSimple(Expr count) { return !count.isTooLarge() && count.getComplexity() <= 40; }

  llvm::ArrayRef<AxisAttr> getAxes() const { return axes; }
  bool contains(Expr variable) const;
  Expr getCount() const { return count; }
  /// The count, or a guess if it is known only at run time.
  int64_t estimate() const { return estimated; }
  bool isMultipleOf(int64_t size) const { return tir::isMultipleOf(count, size); }
  llvm::SmallVector<Expr> getVariables() const {
    return llvm::map_to_vector(axes, [](AxisAttr axis) { return axis.getVar(); });
  }

  /// Adds to `point` the value of each axis at this position.
  Substitution locate(Expr position, Substitution point = Substitution()) const;

private:
  llvm::SmallVector<AxisAttr> axes;
  Expr count;
  int64_t estimated = 1;
};

/// How many elements of this type one access moves at most.
int64_t getMaxWidth(mlir::Type elementType);
/// The longest runs of points, up to `most`, that are aligned vectors in the access's memory.
int64_t findWidth(BlockOp block, const Points &along, mlir::Value buffer,
                  llvm::ArrayRef<Expr> indices, int64_t most);
/// Likewise for the main load of the values, and 1 if a branch or the end falls within such a run.
int64_t findWidth(BlockOp block, const Points &along, mlir::ValueRange values, int64_t most);
/// Whether the branches and lets of the values are the same in each run of `width` points.
bool isUniform(BlockOp block, const Points &along, mlir::ValueRange values, int64_t width);

} // namespace tir::gpu

#endif // TIR_PASSES_RULES_GPU_POINTS_H_
