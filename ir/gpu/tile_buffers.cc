// The buffers that a group has to itself: which can stay in registers, what lies beyond a partial
// tile, and which have several stages.

#include "ir/gpu/tile_buffers.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

#include "ir/gpu/matrix_product.h"
#include "ir/tir/queries.h"

using namespace mlir;

namespace tir {

/// No GPU gives a thread more.
constexpr int64_t kMaxRegisters = 256;

static int64_t getSize(Value buffer, int64_t dim) {
  return cast<BufferType>(buffer.getType()).getShape()[dim].getConstant().value_or(-1);
}

bool asksFor(AllocOp alloc, BufferScope scope) {
  return kScope.get(alloc.getOperation()).value_or(std::nullopt) == scope;
}

BlockOp getBlockOf(const Access &access) {
  return access.isWrite ? cast<BlockOp>(access.op) : access.op->getParentOfType<BlockOp>();
}

std::optional<SmallVector<Access>> getPlainAccesses(Value buffer) {
  SmallVector<Access> accesses;
  for (OpOperand &use : buffer.getUses()) {
    Operation *user = use.getOwner();
    if (!isa<BlockOp, LoadOp>(user) || isChecked(user))
      return std::nullopt;
    auto load = dyn_cast<LoadOp>(user);
    accesses.push_back(load ? getAccess(load)
                            : getStore(cast<BlockOp>(user), use.getOperandNumber()));
  }
  return accesses;
}

SmallVector<int64_t> getIndexedDims(const Access &access) {
  BlockOp block = getBlockOf(access);
  SmallVector<Expr> origin = getOrigin(access.buffer);
  return llvm::map_to_vector(block.getAxes(), [&](AxisAttr axis) -> int64_t {
    int64_t dim = llvm::find(access.indices, axis.getVar()) - access.indices.begin();
    bool isPlain = dim < std::ssize(origin) &&
                   llvm::count_if(
                       access.indices, [&](Expr x) { return x.uses(axis.getVar()); }) == 1 &&
                   (axis.getBegin() == origin[dim] ||
                    getAnalyzerAt(block).proveEqual(axis.getBegin(), origin[dim]));
    return isPlain ? dim : Digit::kIdle;
  });
}

std::optional<Distribution> getOwnElements(const Access &access) {
  BlockOp block = getBlockOf(access);
  std::optional<Distribution> threads = Distribution::of(block);
  if (!threads)
    return std::nullopt;
  // The lanes of a warp hold the left factor as they do the sums, and share the right one.
  if (auto product = MatrixProduct::match(block); succeeded(product) && !access.isWrite) {
    if (anyUses(access.indices, block.getAxes()[product->column].getVar()))
      return std::nullopt;
    threads->digits.front().axis = product->k;
  }

  SmallVector<int64_t> dims = getIndexedDims(access);
  for (auto [dim, index, origin] : llvm::enumerate(access.indices, getOrigin(access.buffer)))
    if (!llvm::is_contained(dims, dim) &&
        !getAnalyzerAt(block).simplify(index - origin).getConstant())
      return std::nullopt;
  for (auto [position, axis, dim] : llvm::enumerate(block.getAxes(), dims)) {
    if (dim != Digit::kIdle
            ? getExtentBound(block, position).value_or(INT64_MAX) > getSize(access.buffer, dim)
            : access.isWrite && !axis.getReducing() && threads->countThreadsAlong(position) > 1)
      return std::nullopt;
  }
  return threads->rename(dims);
}

BufferType getTypeInThread(AllocOp alloc, const Distribution &layout) {
  SmallVector<Expr> shape;
  for (auto [dim, size] : llvm::enumerate(alloc.getType().getShape()))
    shape.push_back(layout.countOwn(dim, size));
  return BufferType::get(shape, alloc.getType().getElementType());
}

static std::optional<Distribution> findRegisterLayout(AllocOp alloc, DenseSet<AllocOp> &seen) {
  std::optional<SmallVector<Access>> accesses = getPlainAccesses(alloc);
  if (!accesses || accesses->empty() || !getLaunch(alloc) || asksFor(alloc, BufferScope::Shared) ||
      alloc.getType().getNumElements().getConstant().value_or(0) <= 0)
    return std::nullopt;
  std::optional<Distribution> layout = getOwnElements(accesses->front());
  if (!layout ||
      getTypeInThread(alloc, *layout).getNumElements().getConstant().value_or(INT64_MAX) >
          kMaxRegisters)
    return std::nullopt;
  seen.insert(alloc);
  for (const Access &access : *accesses) {
    if (getOwnElements(access) != layout)
      return std::nullopt;
    // Threads that run the same points must all write registers, but only one may write memory.
    auto isHeld = [&](Value other) {
      auto own = other.getDefiningOp<AllocOp>();
      return own && (seen.contains(own) || findRegisterLayout(own, seen));
    };
    if (access.isWrite && layout->countThreadsAlong(Digit::kIdle) > 1 &&
        !llvm::all_of(getBlockOf(access).getDestinations(), isHeld))
      return std::nullopt;
  }
  return layout;
}

std::optional<Distribution> findRegisterLayout(AllocOp alloc) {
  DenseSet<AllocOp> seen;
  return findRegisterLayout(alloc, seen);
}

bool mayWriteBeyond(BlockOp block, int64_t axis) {
  return llvm::all_of(llvm::seq(block.getNumOperands()), [&](unsigned position) {
    Access store = getStore(block, position);
    auto alloc = store.buffer.getDefiningOp<AllocOp>();
    int64_t dim = getIndexedDims(store)[axis];
    if (!alloc || dim == Digit::kIdle || !findRegisterLayout(alloc))
      return false;
    Expr end = block.getAxes()[axis].getEnd();
    // An end that moves with a loop inside would leave earlier values beyond it.
    for (Operation *op = block->getParentOp(); op != alloc->getParentOp(); op = op->getParentOp())
      for (auto [variable, range] : getBoundVariables(op))
        if (end.uses(variable))
          return false;
    return llvm::all_of(*getPlainAccesses(alloc), [&](const Access &other) {
      AxisAttr own = getBlockOf(other).getAxis(other.indices[dim]);
      return !other.isWrite || (own && (own.getEnd() == end ||
                                        getAnalyzerAt(other.op).proveLessEqual(own.getEnd(), end)));
    });
  });
}

BlockOp getOnlyWriter(Value buffer) {
  auto alloc = buffer.getDefiningOp<AllocOp>();
  std::optional<SmallVector<Access>> accesses = alloc ? getPlainAccesses(buffer) : std::nullopt;
  if (!accesses)
    return {};
  llvm::erase_if(*accesses, [](const Access &access) { return !access.isWrite; });
  BlockOp writer = accesses->size() == 1 ? getBlockOf(accesses->front()) : BlockOp();
  if (!writer || writer->getBlock() != alloc->getBlock() || writer.getCombiner() ||
      writer.getNumOperands() != 1 || writer.getAxes().size() != writer.getIndices().size() ||
      llvm::is_contained(getIndexedDims(accesses->front()), Digit::kIdle))
    return {};
  return writer;
}

bool fillsTile(BlockOp block) {
  static constexpr int64_t kMaxElements = 1 << 18;
  if (getOnlyWriter(block.getDestination()) != block || !Distribution::of(block) ||
      block.getDestination().getType().getNumElements().getConstant().value_or(INT64_MAX) >
          kMaxElements)
    return false;
  return llvm::all_of(llvm::enumerate(getIndexedDims(getStore(block, 0))), [&](auto dim) {
    return getExtentBound(block, dim.index()).value_or(INT64_MAX) <=
           getSize(block.getDestination(), dim.value());
  });
}

std::optional<SmallVector<int64_t>> getZeroFill(BlockOp block) {
  auto sizes = kZeroFill.get(block).value_or(std::nullopt);
  if (!sizes || !fillsTile(block) || sizes->size() != block.getIndices().size())
    return std::nullopt;
  SmallVector<int64_t> extents;
  for (auto [axis, dim] : llvm::enumerate(getIndexedDims(getStore(block, 0)))) {
    extents.push_back((*sizes)[dim]);
    if (extents.back() > getSize(block.getDestination(), dim) ||
        extents.back() < getExtentBound(block, axis).value_or(INT64_MAX))
      return std::nullopt;
  }
  return extents;
}

bool mayFail(BlockOp block) {
  return bool(findOp(block, [](Operation *op) { return isa<LetOp>(op) || isChecked(op); }));
}

bool mayReadBeyond(LoadOp load, int64_t axis, int64_t extent, bool needsZeros) {
  AxisAttr own = load->getParentOfType<BlockOp>().getAxes()[axis];
  if (own.getExtent().is(extent))
    return true;
  // The load may be within bounds only because a condition on the axis holds.
  for (auto guard = load->getParentOfType<IfOp>(); guard; guard = guard->getParentOfType<IfOp>())
    if (anyUses(guard.getCondition().getNonNegative(), own.getVar()))
      return false;
  if (!anyUses(load.getIndices(), own.getVar()))
    return !needsZeros;
  auto alloc = load.getBuffer().getDefiningOp<AllocOp>();
  int64_t dim = getIndexedDims(getAccess(load))[axis];
  if (!alloc || dim == Digit::kIdle)
    return false;
  if (!needsZeros && findRegisterLayout(alloc))
    return true;
  BlockOp writer = getOnlyWriter(alloc);
  std::optional<SmallVector<int64_t>> filled = writer ? getZeroFill(writer) : std::nullopt;
  if (!filled)
    return false;
  Expr written = writer.getIndices()[dim];
  return (*filled)[getAxisPosition(writer, written)] >= extent &&
         (!needsZeros || writer.getAxis(written).getEnd() == own.getEnd());
}

std::optional<PlainCopy> PlainCopy::match(BlockOp block) {
  Value value = block.getYielded().front();
  PlainCopy copy;
  if (auto padding = value.getDefiningOp<IfOp>(); padding && padding.getNumResults() == 1) {
    Value otherwise = padding.getElse()->back().getOperand(0);
    if (!matchPattern(otherwise, m_Zero()) && !matchPattern(otherwise, m_PosZeroFloat()))
      return std::nullopt;
    copy.nonNegative.assign(padding.getCondition().getNonNegative());
    value = padding.getThen()->back().getOperand(0);
  }
  copy.load = value.getDefiningOp<LoadOp>();
  if (!copy.load || copy.load.getChecked() || !block.getLets().empty() ||
      copy.load.getType().isInteger(1))
    return std::nullopt;
  Operation *source = getUnderlyingBuffer(copy.load.getBuffer()).getDefiningOp();
  return source && getLaunch(source) ? std::nullopt : std::optional(copy);
}

int64_t getSwizzle(AllocOp alloc) {
  int64_t bytes = kSwizzle.getOr(alloc.getOperation(), 0).value_or(0);
  // Pieces move within their line, so the buffer must consist of whole lines.
  return llvm::isPowerOf2_64(bytes) && mod(alloc.getType().getSizeInBytes(), bytes).is(0) &&
                 alloc.getType().getSizeInBytes().getConstant() && getPlainAccesses(alloc)
             ? bytes
             : 0;
}

SmallVector<BlockOp> getPipelinedCopies(ForOp loop) {
  if (!kStages.isOn(loop) || getGpuId(loop) || !loop.getOps<AssertOp>().empty())
    return {};
  DenseSet<Value> written;
  loop.walk([&](BlockOp block) {
    for (Value buffer : block.getDestinations())
      written.insert(getUnderlyingBuffer(buffer));
  });
  return llvm::filter_to_vector(loop.getOps<BlockOp>(), [&](BlockOp block) {
    llvm::SetVector<Value> used;
    getUsedValuesDefinedAbove(block.getRegion(), used);
    auto changes = [&](Value value) {
      return loop->isAncestor(value.getParentBlock()->getParentOp()) ||
             (isa<BufferType>(value.getType()) && written.contains(getUnderlyingBuffer(value)));
    };
    auto alloc = block.getDestination().getDefiningOp<AllocOp>();
    return fillsTile(block) && llvm::none_of(used, changes) && !findRegisterLayout(alloc) &&
           !mayFail(block);
  });
}

int64_t countStages(AllocOp alloc) {
  auto loop = dyn_cast<ForOp>(alloc->getParentOp());
  if (!loop || !kStages.isOn(loop) ||
      !llvm::is_contained(getPipelinedCopies(loop), getOnlyWriter(alloc)))
    return 1;
  return kStages.getOr(loop, 1).value_or(1);
}

} // namespace tir
