// A distributed block that tensor cores run.

#include "ir/gpu/matrix_product.h"

#include <numeric>

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include "ir/gpu/tile_buffers.h"
#include "ir/tir/body_values.h"
#include "ir/tir/products.h"
#include "ir/tir/queries.h"

using namespace mlir;

namespace tir {

/// The most sums of a thread, and the greatest K, that become unrolled code.
constexpr int64_t kMaxSums = 256, kMaxK = 256;

Value getNarrow(Value factor) {
  auto widening = factor.getDefiningOp<arith::ExtFOp>();
  return widening ? widening.getIn() : factor;
}

bool loadsWeightsThatFit(Value factor, Type type) {
  auto load = factor.getDefiningOp<LoadOp>();
  BlockOp writer = load && factor.getType().isF32() ? getOnlyWriter(load.getBuffer()) : BlockOp();
  Operation *weight = writer ? writer.getYielded().front().getDefiningOp() : nullptr;
  if (isa_and_present<arith::MulFOp>(weight) && type.isBF16())
    weight = weight->getOperand(0).getDefiningOp();
  return isa_and_present<math::ExpOp>(weight) &&
         weight->getOperand(0).getDefiningOp<arith::SubFOp>();
}

Distribution MatrixProduct::getOwnDigits(Instruction instruction, int64_t row, int64_t column) {
  Distribution own{{{column, 4, 2}, {row, 8, 1}}};
  if (instruction == Instruction::Wgmma)
    own.digits.push_back({row, kWarpGroup / kLanes, kRows});
  return own;
}

FailureOr<MatrixProduct> MatrixProduct::match(BlockOp block, std::string *reason) {
  auto fail = [&](const Twine &why) {
    if (reason)
      *reason = why.str();
    return failure();
  };
  bool isWgmma = asksFor(block, Instruction::Wgmma);
  std::optional<Distribution> threads =
      isWgmma || asksFor(block, Instruction::Matrix) ? Distribution::ofMark(block) : std::nullopt;
  if (!threads || threads->digits.size() < 2)
    return fail("it is not distributed for a matrix instruction");
  auto [left, right] = getMultiplicands(block);
  if (!left || !left.getType().isF32() || block.getReducingAxes().empty())
    return fail("it is no sum of products in f32");
  if (mayFail(block))
    return fail("it has a check at run time; cache its factors first");

  SmallVector<AxisAttr> axes = block.getAxes();
  MatrixProduct product{block,
                        isWgmma ? Instruction::Wgmma : Instruction::Matrix,
                        *threads,
                        threads->digits[1].axis,
                        threads->digits[0].axis,
                        std::ssize(axes) - 1};
  int64_t row = product.row, column = product.column, &k = product.k;
  while (axes[k].getExtent().is(1) && k > 0 && axes[k - 1].getReducing())
    --k;
  SmallVector<Digit, 4> own = getOwnDigits(product.instruction, row, column).digits;
  auto fitsBeside = [&](Digit digit) {
    return digit.axis == Digit::kIdle || digit.count == 1 ||
           (digit.axis == row && digit.stride % kRows == 0) || (digit.axis == column && !isWgmma);
  };
  if (row == column || std::min(row, column) < 0 || axes[std::max(row, column)].getReducing() ||
      ArrayRef(threads->digits).take_front(own.size()) != ArrayRef(own) ||
      !llvm::all_of(llvm::drop_begin(threads->digits, own.size()), fitsBeside))
    return fail(isWgmma ? "warp groups may share only the rows, in strides that are multiples of 64"
                        : "warps may share the rows in strides that are multiples of 16, and the "
                          "columns in multiples of 8");
  for (auto [position, axis] : llvm::enumerate(axes)) {
    bool isMain = llvm::is_contained({row, column, k}, position);
    if (isMain ? !getExtentBound(block, position) : !axis.getExtent().is(1))
      return fail("the axis '" + axis.getVar().str() + "' must be tiled" + (isMain ? "" : " by 1"));
  }

  if (dependsOn(left, axes[column].getVar()) || dependsOn(right, axes[row].getVar()))
    std::swap(left, right);
  if (dependsOn(left, axes[column].getVar()) || dependsOn(right, axes[row].getVar()))
    return fail("a factor varies along both the rows and the columns");
  product.left = getNarrow(left);
  product.right = getNarrow(right);
  product.type = product.right.getType();
  if (product.left.getType() != product.type && !loadsWeightsThatFit(product.left, product.type))
    return fail("its factors have different types");
  if (product.type.isF32() && (isWgmma || product.left != left))
    return fail("its factors are not both f16 or both bf16");
  int64_t sums = product.getCoveredExtent(row) / threads->countThreadsAlong(row);
  if (sums > kMaxSums || product.getCoveredExtent(k) > kMaxK ||
      product.getCoveredExtent(column) / threads->countThreadsAlong(column) >
          (isWgmma ? std::min<int64_t>(kMaxSums / std::max<int64_t>(sums, 1), 64)
                   : kMaxSums / std::max<int64_t>(sums, 1)))
    return fail("a thread may hold at most 256 sums, K may be at most 256, and so may the columns "
                "of a warp group; use smaller tiles");
  return product;
}

int64_t MatrixProduct::getCoveredExtent(int64_t axis) const {
  int64_t step = axis == k ? kBytesOfK / getElementBytes(type)
                           : std::lcm(threads.getSpan(axis), axis == row ? kRows : kColumns);
  return llvm::alignTo(*getExtentBound(block, axis), step);
}

LoadOp MatrixProduct::getSharedTile(Value factor, int64_t outer) const {
  auto load = factor.getDefiningOp<LoadOp>();
  auto alloc = load ? load.getBuffer().getDefiningOp<AllocOp>() : AllocOp();
  if (!alloc || load.getType() != type || !getLaunch(alloc) || findRegisterLayout(alloc))
    return {};
  BufferType tile = alloc.getType();
  SmallVector<int64_t> dims = getIndexedDims(getAccess(load));
  int64_t rank = tile.getRank();
  bool suits = getSwizzle(alloc) > 0 && getSwizzle(alloc) == chooseSwizzle(tile) &&
               tile.getLayout() == getSwizzledLayout(tile) &&
               std::min(dims[outer], dims[k]) == rank - 2 && rank >= 2 &&
               mod(tile.getShape()[rank - 2], 8).is(0) &&
               mayReadBeyond(load, outer, getCoveredExtent(outer), /*needsZeros=*/false) &&
               mayReadBeyond(load, k, getCoveredExtent(k), /*needsZeros=*/true);
  return suits ? load : LoadOp();
}

std::optional<std::string> MatrixProduct::findObstacle(const GpuDescription &gpu) const {
  bool isWgmma = instruction == Instruction::Wgmma;
  if (!gpu.hasTensorCores || gpu.warpSize != kLanes || (isWgmma && !gpu.hasWgmma))
    return isWgmma ? "only 'cuda -arch=sm_90a' has wgmma" : "the target has no tensor cores";
  if (type.isF32() && !gpu.allowsTf32)
    return "its factors are f32, which tensor cores round; allow that with -tf32=true";
  if (!Distribution::of(block) || countThreads(getLaunch(block)) % threads.countThreads() != 0)
    return "the threads of its group are no multiple of its own";
  if (!mayWriteBeyond(block, row) || !mayWriteBeyond(block, column))
    return "its sums are not in registers; give it a cache_write inside the group, with its fill";
  if (isWgmma && !getSharedTile(right, column))
    return "its right factor is no tile in shared memory with the layout that tir chooses";
  return std::nullopt;
}

int64_t chooseSwizzle(BufferType tile) {
  if (tile.getRank() < 2)
    return 0;
  int64_t bytes = std::gcd(tile.getShape().back().getConstant().value_or(1) *
                               getElementBytes(tile.getElementType()),
                           128);
  return bytes >= 32 ? bytes : 0;
}

LayoutAttr getSwizzledLayout(BufferType tile) {
  int64_t line = chooseSwizzle(tile) / getElementBytes(tile.getElementType()),
          last = tile.getRank() - 1;
  if (line == 0 || tile.getShape().back().is(line))
    return {};
  SmallVector<LayoutDim> dims;
  for (int64_t dim : llvm::seq(last - 1))
    dims.push_back({dim});
  dims.append({{last, LayoutDim::Outer, line}, {last - 1}, {last, LayoutDim::Inner, line}});
  return LayoutAttr::get(tile.getContext(), dims);
}

} // namespace tir
