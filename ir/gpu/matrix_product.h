// A distributed block that tensor cores run.
//
// A warp's `mma.sync` adds the product of a 16 x K and a K x 8 matrix to a 16 x 8 one, where K
// elements take 32 bytes. Its lanes hold the sums as the digits `[column 4 by 2, row 8 by 1]` say.
// `wgmma` does the same for the 64 rows of four warps and up to 256 columns, and reads its factors
// straight from shared memory. So the block's distribution starts with those digits, and goes on
// with those of the warps.

#ifndef TIR_IR_GPU_MATRIX_PRODUCT_H_
#define TIR_IR_GPU_MATRIX_PRODUCT_H_

#include "ir/gpu/distribution.h"

namespace tir {

struct MatrixProduct {
  static constexpr int64_t kLanes = 32, kRows = 16, kColumns = 8, kBytesOfK = 32;
  static constexpr int64_t kWarpGroup = 128, kRowsOfWarpGroup = 64;

  /// The digits of the threads that run one instruction together.
  static Distribution getOwnDigits(Instruction instruction, int64_t row, int64_t column);
  /// Fails unless the block asks for a matrix instruction and has its form, and then says why.
  static mlir::FailureOr<MatrixProduct> match(BlockOp block, std::string *reason = nullptr);
  /// What keeps this GPU from running it with its buffers where they are, or nothing.
  std::optional<std::string> findObstacle(const GpuDescription &gpu) const;

  /// The extent of an axis, rounded up to what the instructions cover.
  int64_t getCoveredExtent(int64_t axis) const;
  /// The load that a factor is, if it reads shared memory, with zeros beyond K, in the layout of
  /// getSwizzledLayout. `outer` is the factor's other axis.
  LoadOp getSharedTile(mlir::Value factor, int64_t outer) const;

  BlockOp block;
  Instruction instruction;
  Distribution threads;
  /// Positions of axes.
  int64_t row, column, k;
  /// The factors before they are widened.
  mlir::Value left, right;
  /// What the instruction multiplies. f32 stands for TF32.
  mlir::Type type;
};

/// A factor before it is widened.
mlir::Value getNarrow(mlir::Value factor);

/// Whether a factor in f32 may be rounded to the other factor's type: it loads the weights of a
/// softmax, which lie between 0 and 1. With bf16, which has the range of f32, they may be scaled.
bool loadsWeightsThatFit(mlir::Value factor, mlir::Type type);
/// The longest lines, of 32, 64 or 128 bytes, that a row of this tile consists of, or 0.
int64_t chooseSwizzle(BufferType tile);
/// The layout in which each line follows that of the row before it. Null if that is the plain one.
LayoutAttr getSwizzledLayout(BufferType tile);

} // namespace tir

#endif // TIR_IR_GPU_MATRIX_PRODUCT_H_
