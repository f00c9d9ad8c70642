// A copy that TMA makes, and the loop whose copies a warp of its own requests.

#include "ir/gpu/tensor_copy.h"

#include "ir/gpu/matrix_product.h"
#include "ir/tir/queries.h"

using namespace mlir;

namespace tir {

/// The size and the index of each dimension, from the innermost on. Neighbours that one axis
/// indexes by its digits become one, and those with one element are left out.
static SmallVector<std::pair<Expr, Expr>> getJoinedDims(BlockOp block, LoadOp load) {
  Analyzer analyzer = getAnalyzerIn(block.getRegion());
  SmallVector<std::pair<Expr, Expr>> dims;
  for (auto [size, index] :
       llvm::reverse(llvm::zip(load.getBuffer().getType().getShape(), load.getIndices()))) {
    auto sharesAxis = [&](AxisAttr axis) {
      return index.uses(axis.getVar()) && dims.back().second.uses(axis.getVar());
    };
    if (!dims.empty() && llvm::any_of(block.getAxes(), sharesAxis))
      dims.back() = {size * dims.back().first,
                     analyzer.simplify(index * dims.back().first + dims.back().second)};
    else if (!size.is(1))
      dims.emplace_back(size, index);
  }
  return dims;
}

std::optional<TensorCopy> TensorCopy::match(BlockOp block) {
  static constexpr int64_t kStrideBytes = 16, kMaxElementBytes = 4;
  std::optional<PlainCopy> plain = PlainCopy::match(block);
  std::optional<SmallVector<int64_t>> filled = getZeroFill(block);
  if (!plain || !plain->nonNegative.empty() || !filled)
    return std::nullopt;
  BufferType tile = block.getDestination().getType();
  TensorCopy copy{block, plain->load.getBuffer()};
  int64_t lineBytes = getSwizzle(block.getDestination().getDefiningOp<AllocOp>());
  if (tile.getRank() != 2 || lineBytes == 0 || lineBytes != chooseSwizzle(tile) ||
      tile.getLayout() != getSwizzledLayout(tile) || !mod(tile.getShape().front(), 8).is(0) ||
      copy.source.getType().getLayout() ||
      !llvm::all_of(getOrigin(copy.source), [](Expr x) { return x.is(0); }))
    return std::nullopt;
  int64_t bytes = getElementBytes(tile.getElementType()), line = lineBytes / bytes;
  Operation *view = copy.source.getDefiningOp();
  if (bytes > kMaxElementBytes || (view && getLaunch(view)))
    return std::nullopt;
  copy.panels = *tile.getShape().back().getConstant() / line;

  Analyzer analyzer = getAnalyzerAt(block);
  SmallVector<Expr> axes = {block.getIndices()[1], block.getIndices()[0]};
  for (auto [size, index] : getJoinedDims(block, plain->load)) {
    if (llvm::none_of(block.getIndices(), [&](Expr axis) { return index.uses(axis); })) {
      copy.dims.push_back({size, index, 1});
      continue;
    }
    if (axes.empty() || (axes.size() == 2 && !copy.dims.empty()))
      return std::nullopt;
    AxisAttr axis = block.getAxis(axes.front());
    axes.erase(axes.begin());
    int64_t extent = *tile.getShape()[axes.size()].getConstant();
    Expr shift = index - axis.getVar(), first = axis.getBegin() + shift;
    // Where the block's box ends early, so must the buffer.
    if (llvm::any_of(block.getIndices(), [&](Expr x) { return shift.uses(x); }) ||
        !analyzer.proveEqual(axis.getEnd() + shift, min(first + extent, size)))
      return std::nullopt;
    copy.dims.push_back({size, first, axes.empty() ? extent : line});
  }
  // TMA cannot describe an empty buffer.
  auto fits = [&](Dim dim) {
    return analyzer.proveNonNegative(dim.size - 1) && dim.box <= kMaxBox &&
           dim.size.getConstant().value_or(0) <= INT32_MAX;
  };
  if (!axes.empty() || std::ssize(copy.dims) > kMaxRank || !llvm::all_of(copy.dims, fits) ||
      !mod(copy.dims.front().size * bytes, kStrideBytes).is(0) ||
      !mod(analyzer.simplify(copy.dims.front().first) * bytes, kStrideBytes).is(0))
    return std::nullopt;
  return copy;
}

FailureOr<LoaderLoop> LoaderLoop::find(ForOp launch, const GpuDescription &gpu,
                                       std::string *reason) {
  auto fail = [&](const Twine &why) {
    if (reason)
      *reason = why.str();
    return failure();
  };
  auto loops =
      llvm::filter_to_vector(collectOps<ForOp>(launch), [](ForOp x) { return kLoader.isOn(x); });
  SmallVector<ForOp> groups = getGroupLoops(launch);
  if (loops.size() != 1 || groups.empty() || loops.front()->getParentOp() != groups.back() ||
      !groups.back().getOps<AssertOp>().empty())
    return fail(
        "a launch may have one such loop, inside no other statement and beside no assertion");
  int64_t threads = countThreads(launch);
  if (!gpu.hasWgmma || threads % gpu.warpSize != 0 || threads + gpu.warpSize > gpu.maxThreads)
    return fail("it needs 'cuda -arch=sm_90a', and a group of whole warps with room for one more");
  LoaderLoop found{loops.front()};
  for (BlockOp block : getPipelinedCopies(found.loop)) {
    std::optional<TensorCopy> copy = TensorCopy::match(block);
    auto writesSource = [&](BlockOp writer) {
      return llvm::any_of(writer.getDestinations(), [&](Value x) {
        return getUnderlyingBuffer(x) == getUnderlyingBuffer(copy->source);
      });
    };
    if (!copy || findOp(launch, writesSource))
      return fail("block \"" + block.getName() +
                  "\" does not just copy, for tensor cores, a box of a buffer "
                  "whose rows are multiples of 16 bytes");
    found.copies.push_back(*copy);
  }
  if (found.copies.empty())
    return fail("it has no pipelined copy");
  return found;
}

} // namespace tir
