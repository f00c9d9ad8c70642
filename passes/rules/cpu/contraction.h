// Chooses the vector axis, register tile and packing of a matrix product or a convolution.

#ifndef TIR_PASSES_RULES_CPU_CONTRACTION_H_
#define TIR_PASSES_RULES_CPU_CONTRACTION_H_

#include "ir/target/description.h"
#include "passes/schedule/schedule.h"

namespace tir {

/// The accumulators of the innermost loop: `lines` times `rows` times `columns` elements.
struct RegisterTile {
  int64_t rows;
  int64_t columns;
  /// More than 1 only if `rows` are all that there are along their axis.
  int64_t lines = 1;
};

/// A block that sums products of two loads, seen as a matrix product. Vectors of the `panel`
/// operand run along the column axis, and each is multiplied by one element of `scalars` for each
/// row.
struct Contraction {
  BlockOp block;
  LoadOp scalars;
  LoadOp panel;
  Expr column;
  /// Null if the panel is used once, as by a single row.
  Expr row;
  /// The next such axis further out, or null.
  Expr line;

  /// The ways to see the block so, best first. None if it is no contraction.
  static llvm::SmallVector<Contraction, 4> findAll(BlockOp block, const TargetDescription &target);

  /// How many columns in a row meet the same scalars: those of a group, or 0 for all.
  int64_t getGroupSize();
  /// A full vector's, or fewer for few columns.
  int64_t getLanes(const TargetDescription &target);
  /// How many neighbours along the first reducing axis one instruction multiplies and sums.
  int64_t getDotDepth(const TargetDescription &target);
  /// The column's dimension in the panel's buffer.
  int64_t getColumnDim();
  bool isPanelContiguous();
  /// The width of the panels into which the operand's layout divides it, if it does.
  std::optional<int64_t> getPackedColumns();
  /// The spatial axes that only `scalars` uses, and those that the panel uses beside the column.
  llvm::SmallVector<AxisAttr> getRowAxes();
  llvm::SmallVector<AxisAttr> getBatchAxes();
  /// What computes the scalars, if it can do so one line at a time with no element twice, or null.
  BlockOp findLinePrologue();

  /// The reduction's loops, in the order in which `scalars` lies in memory.
  llvm::SmallVector<TileLoop> getReductionLoops(const TargetDescription &target);
  /// The layout in which those loops read each panel from start to end.
  LayoutAttr getPackedLayout(int64_t columns, const TargetDescription &target);
  RegisterTile chooseRegisterTile(const TargetDescription &target);
};

} // namespace tir

#endif // TIR_PASSES_RULES_CPU_CONTRACTION_H_
