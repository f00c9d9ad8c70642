// Matches blocks with the description of an intrinsic, up to names and offsets.

#ifndef TIR_PASSES_SCHEDULE_INTRINSIC_MATCH_H_
#define TIR_PASSES_SCHEDULE_INTRINSIC_MATCH_H_

#include "passes/schedule/schedule.h"

namespace tir {

class IntrinsicMatch {
public:
  /// What an argument of the intrinsic stands for: a scalar, or the part of a buffer that starts at
  /// `offsets`. The buffer may have more dimensions than the argument, in front.
  struct Argument {
    mlir::Value value;
    llvm::SmallVector<Expr> offsets;
  };

  /// Adds a pair of blocks, or fails with a refusal that says what differs.
  mlir::LogicalResult add(BlockOp described, BlockOp actual);

  /// Its value is null if no block has used it.
  Argument getArgument(unsigned position) const { return arguments.lookup(position); }
  const Refusal &getRefusal() const { return refusal; }

private:
  mlir::LogicalResult differ(mlir::Operation *op, const llvm::Twine &how);
  mlir::LogicalResult matchAxes(BlockOp described);
  mlir::LogicalResult matchArgument(mlir::BlockArgument argument, const Argument &found,
                                    mlir::Operation *user);
  mlir::LogicalResult matchAccess(const Access &described, const Access &actual);
  mlir::LogicalResult matchLoads(mlir::ValueRange described, mlir::ValueRange actual);
  mlir::LogicalResult matchValue(mlir::Value described, mlir::Value actual);
  void expect(mlir::ValueRange described, mlir::ValueRange actual);
  Expr subtract(Expr actual, Expr described) const;

  llvm::DenseMap<unsigned, Argument> arguments;
  Refusal refusal;

  // Of the pair of blocks in hand.
  BlockOp block;
  /// The description's axes in terms of the block's, and the block's axes that have one value.
  Substitution renamed, fixed;
  llvm::SetVector<std::pair<mlir::Value, mlir::Value>> pairs;
};

} // namespace tir

#endif // TIR_PASSES_SCHEDULE_INTRINSIC_MATCH_H_
