// The tile of a product that a group computes, and the steps that products and attention share.

#include "passes/rules/gpu/tiling.h"

#include "ir/gpu/matrix_product.h"
#include "support/remarks.h"

namespace tir::gpu {
using namespace mlir;

/// A thread's columns come in runs of so many, with those of its neighbours between them. Shared
/// memory then serves a warp without conflicts.
constexpr int64_t kRun = 4;

int64_t Tiling::getThreads() const {
  return down * across *
         (unit == Unit::Wgmma ? MatrixProduct::kWarpGroup
          : unit == Unit::Mma ? MatrixProduct::kLanes
                              : 1);
}

int64_t Tiling::getSharedBytes(Type elementType) const {
  if (unit == Unit::Threads)
    return 0;
  return (rows + columns + (unit == Unit::SharedFma ? kRun : 0)) * k *
         getElementBytes(elementType) * stages;
}

Unit chooseUnit(const Gemm &product, const GpuDescription &gpu) {
  if (!product.suitsMatrixInstructions(gpu))
    return gpu.hasFastSharedMemory ? Unit::SharedFma : Unit::Threads;
  return gpu.hasWgmma && !product.left.getType().isF32() ? Unit::Wgmma : Unit::Mma;
}

void cacheTile(Schedule &schedule, const Factor &factor, Unit unit, bool isAcross) {
  FailureOr<BlockOp> copy = schedule.cacheFactor(factor.block, factor.number);
  if (failed(copy))
    return remarkMissed(factor.block, "caches", "no read cache: {0}", schedule.getRefusal().reason);
  if (unit == Unit::Threads)
    return;
  (void)schedule.setScope(*copy, "shared");
  ArrayRef<Expr> indices = copy->getIndices();
  if (unit != Unit::SharedFma || !isAcross || indices.size() != 2 ||
      !BlockOp(factor.block).getAxis(indices.back()).getReducing())
    return;
  // The longer lines put the stores of a warp, which go down a column, into different banks.
  (void)schedule.changeLayout(*copy, LayoutAttr::get(copy->getContext(), {{1}, {0}}));
  (void)schedule.pad(*copy, {kRun, 0});
}

void distributeTile(Schedule &schedule, BlockOp block, Expr row, Expr column, const Tiling &tiling,
                    bool isProduct, bool isLeftKMajor) {
  SmallVector<ThreadDigit> digits;
  int64_t rows = tiling.rows / tiling.down, columns = tiling.columns / tiling.across;
  if (tiling.unit == Unit::Threads || tiling.unit == Unit::SharedFma) {
    bool spreadsRows = tiling.unit == Unit::SharedFma && isLeftKMajor;
    digits = {{column, tiling.across, std::gcd(columns, kRun)},
              {row, tiling.down, spreadsRows ? 1 : std::min(rows, kRun)}};
  } else {
    digits = {{column, tiling.across, columns}, {row, tiling.down, rows}};
  }
  llvm::erase_if(digits, [](ThreadDigit digit) { return digit.count == 1; });
  if (tiling.unit == Unit::Mma || tiling.unit == Unit::Wgmma) {
    bool isWgmma = tiling.unit == Unit::Wgmma;
    if (isProduct && succeeded(schedule.distribute(block, digits, isWgmma ? "wgmma" : "mma")))
      return;
    if (isProduct)
      remarkMissed(block, "vectors", "{0}", schedule.getRefusal().reason);
    Distribution own =
        MatrixProduct::getOwnDigits(isWgmma ? Instruction::Wgmma : Instruction::Matrix, 0, 1);
    for (Digit digit : llvm::reverse(own.digits))
      digits.insert(digits.begin(), {digit.axis == 0 ? row : column, digit.count, digit.stride});
  }
  (void)schedule.distribute(block, digits);
}

} // namespace tir::gpu
