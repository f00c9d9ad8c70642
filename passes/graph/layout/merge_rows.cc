// Makes one axis of the last two along which a product has rows, if the last has a dynamic size.
//
// A register tile takes its rows from one axis. With tiles of 6, an image of 7 by 7 is seven whole
// tiles and seven single rows, whereas its 49 positions are eight whole tiles and one row:
//
//   y[n, co, h, w] += x[n, ci, h + kh, w + kw] * ...                    h < H, w < W
//   y[n, co, r]    += x[n, ci, r floordiv W + kh, r mod W + kw] * ...   r < H * W
//
// A buffer loses a dimension only where that leaves each element in its place in memory.

#include "llvm/ADT/MapVector.h"
#include "mlir/IR/SymbolTable.h"

#include "ir/tir/scope.h"
#include "passes/graph/layout/passes.h"
#include "passes/rules/cpu/contraction.h"
#include "passes/rules/cpu/cpu_rules.h"
#include "support/statistics.h"

namespace tir {
using namespace mlir;

#define GEN_PASS_DEF_TIRMERGEROWS
#include "passes/graph/layout/passes.h.inc"

namespace {

/// Two indices or sizes, the outer one first.
using Pair = std::array<Expr, 2>;

Pair getPair(ArrayRef<Expr> list, int64_t dim) { return {list[dim], list[dim + 1]}; }

SmallVector<Expr> replacePair(ArrayRef<Expr> list, int64_t dim, Expr merged) {
  SmallVector<Expr> shorter(list);
  *shorter.erase(shorter.begin() + dim) = merged;
  return shorter;
}

BufferType mergeDims(BufferType type, int64_t dim) {
  SmallVector<LayoutDim> dims = type.getLayoutDims();
  llvm::erase(dims, LayoutDim{dim + 1});
  for (LayoutDim &other : dims)
    other.dim -= other.dim > dim;
  ArrayRef<Expr> shape = type.getShape();
  return BufferType::get(replacePair(shape, dim, shape[dim] * shape[dim + 1]),
                         type.getElementType(), LayoutAttr::get(type.getContext(), dims));
}

/// The blocks that get one axis for two, and the buffers that get one dimension for two.
class Merger {
public:
  explicit Merger(Pair sizes) : sizes(sizes) {}

  /// Adds the block and all that must change with it. False if some of that cannot.
  bool add(BlockOp block, Pair axes);
  /// The first of two dimensions that the axes index, and that are as one in memory.
  std::optional<int64_t> findDim(const Access &access, Pair axes) const;
  void apply(FuncOp kernel);

private:
  bool add(Value buffer, int64_t dim);
  void mergeAxes(BlockOp block, Pair axes, Expr row);
  void mergeIndices(BlockOp block, Expr row);

  Pair sizes;
  llvm::MapVector<BlockOp, Pair> blocks;
  llvm::MapVector<Value, int64_t> buffers;
};

std::optional<int64_t> Merger::findDim(const Access &access, Pair axes) const {
  BufferType type = access.buffer.getType();
  SmallVector<LayoutDim> dims = type.getLayoutDims();
  SmallVector<Expr> indices = access.isWrite ? SmallVector<Expr>(access.indices)
                                             : getMovingIndices(cast<LoadOp>(access.op));
  for (auto [outer, inner] : llvm::zip(dims, llvm::drop_begin(dims)))
    if (outer == LayoutDim{outer.dim} && inner == LayoutDim{outer.dim + 1} &&
        getPair(indices, outer.dim) == axes && getPair(type.getShape(), outer.dim) == sizes)
      return outer.dim;
  return std::nullopt;
}

bool Merger::add(BlockOp block, Pair axes) {
  if (auto [known, isNew] = blocks.insert({block, axes}); !isNew)
    return known->second == axes;
  auto spans = [&](Expr var, Expr size) {
    AxisAttr axis = block.getAxis(var);
    return axis && !axis.getReducing() && axis.getRange() == Range::upTo(size);
  };
  if (axes[0] == axes[1] || !llvm::equal(axes, sizes, spans) || !block.getLets().empty())
    return false;
  return llvm::all_of(block.getAccesses(), [&](const Access &access) {
    std::optional<int64_t> dim = findDim(access, axes);
    return dim ? add(access.buffer, *dim) : !access.isWrite;
  });
}

bool Merger::add(Value buffer, int64_t dim) {
  if (auto [known, isNew] = buffers.insert({buffer, dim}); !isNew)
    return known->second == dim;
  auto alloc = buffer.getDefiningOp<AllocOp>();
  if (!(alloc ? !alloc.getOrigin() : isa<BlockArgument>(buffer)) || !isOnlyUsedByBlocks(buffer) ||
      hasCheckedAccess(buffer))
    return false;
  return llvm::all_of(buffer.getUses(), [&](OpOperand &use) {
    if (auto writer = dyn_cast<BlockOp>(use.getOwner()))
      return add(writer, getPair(writer.getIndices(use.getOperandNumber()), dim));
    // Other readers must follow, to share the product's loops. A transform has loops of its own.
    auto load = cast<LoadOp>(use.getOwner());
    auto reader = load->getParentOfType<BlockOp>();
    return reader.isTransform() || add(reader, getPair(getMovingIndices(load), dim));
  });
}

void Merger::mergeAxes(BlockOp block, Pair axes, Expr row) {
  SmallVector<AxisAttr> all = block.getAxes();
  llvm::erase(all, block.getAxis(axes[0]));
  *llvm::find(all, block.getAxis(axes[1])) = AxisAttr::get(row, Range::upTo(sizes[0] * sizes[1]));
  block.setAxes(all);
  substituteIn(block, {{axes[0], floorDiv(row, sizes[1])}, {axes[1], mod(row, sizes[1])}});
}

void Merger::mergeIndices(BlockOp block, Expr row) {
  auto merge = [&](Value buffer, ArrayRef<Expr> indices) -> SmallVector<Expr> {
    auto *found = buffers.find(buffer);
    if (found == buffers.end())
      return SmallVector<Expr>(indices);
    auto [outer, inner] = getPair(indices, found->second);
    bool isRow = outer == floorDiv(row, sizes[1]) && inner == mod(row, sizes[1]);
    return replacePair(indices, found->second, isRow ? row : outer * sizes[1] + inner);
  };
  for (LoadOp load : block.getLoads())
    if (buffers.contains(load.getBuffer()))
      load.setIndices(merge(load.getBuffer(), getMovingIndices(load)));
  SmallVector<Attribute> stores;
  for (auto [position, buffer] : llvm::enumerate(block.getDestinations()))
    stores.push_back(
        ExprListAttr::get(row.getContext(), merge(buffer, block.getIndices(position))));
  block.setDestinationIndicesAttr(ArrayAttr::get(row.getContext(), stores));
}

void Merger::apply(FuncOp kernel) {
  NameScope names;
  names.reserveSymbolsOf(kernel);
  Expr row = Expr::symbol(kernel.getContext(), names.claim("row"));
  for (auto [block, axes] : blocks)
    mergeAxes(block, axes, row);
  for (BlockOp block : kernel.getOps<BlockOp>())
    mergeIndices(block, row);
  for (auto [buffer, dim] : buffers)
    buffer.setType(mergeDims(cast<BufferType>(buffer.getType()), dim));
  kernel.updateType();
  kernel.inferSizes();
}

/// Whether the rules will schedule all of the kernel, with nothing to steer them.
bool isLeftToRules(FuncOp kernel) {
  return kernel.isPrivate() && llvm::all_of(kernel.getOps(), [](Operation &op) {
           auto block = dyn_cast<BlockOp>(op);
           return block ? isUnmarked(block) : op.getNumRegions() == 0;
         });
}

/// Rows that lie at no fixed distance each need a division, which a long sum pays for, and a
/// register. That leaves a narrow tile too few rows, and the loops of a dot product too few
/// registers.
bool affordsDivisions(Contraction &view, const TargetDescription &target) {
  static constexpr double kTermsPerDivision = 256;
  return countPoints(view.block, view.block.getReducingAxes()) >= kTermsPerDivision &&
         view.chooseRegisterTile(target).columns > view.getLanes(target) &&
         view.getDotDepth(target) == 1;
}

std::optional<Merger> findMerger(BlockOp product, const TargetDescription &target) {
  SmallVector<Contraction, 4> views = Contraction::findAll(product, target);
  if (views.empty() || !views.front().line)
    return std::nullopt;
  Contraction &view = views.front();
  Pair axes = {view.line, view.row};
  Pair sizes = {product.getAxis(view.line).getExtent(), product.getAxis(view.row).getExtent()};
  Merger merger(sizes);
  Access scalars = {view.scalars, view.scalars.getBuffer(), view.scalars.getIndices()};
  if (sizes[1].getConstant() || view.findLinePrologue() ||
      !(merger.findDim(scalars, axes) || affordsDivisions(view, target)) ||
      !merger.add(product, axes))
    return std::nullopt;
  return merger;
}

/// Passes views of the buffers whose parameters have lost a dimension.
void adaptCall(CallOp call, FuncOp kernel, const Substitution &symbols) {
  OpBuilder builder(call);
  for (auto [use, parameter] : llvm::zip(call->getOpOperands(), kernel.getArgumentTypes())) {
    auto given = dyn_cast<BufferType>(use.get().getType());
    SmallVector<Expr> shape =
        given ? cast<BufferType>(parameter).getPhysicalShape() : SmallVector<Expr>();
    if (given && shape.size() != given.getLayoutDims().size())
      use.set(ViewOp::create(builder, call.getLoc(),
                             BufferType::get(substitute(shape, symbols), given.getElementType()),
                             use.get()));
  }
  call.setSizes(substitute(kernel.getSizes(), symbols));
}

struct TirMergeRows : impl::TirMergeRowsBase<TirMergeRows> {
  void runOnOperation() override {
    FailureOr<TargetDescription> target = TargetDescription::ofOrDefault(getOperation());
    if (failed(target))
      return signalPassFailure();
    DenseMap<StringAttr, SmallVector<CallOp>> callers;
    getOperation().walk(
        [&](CallOp call) { callers[call.getCalleeAttr().getAttr()].push_back(call); });
    for (FuncOp kernel : llvm::make_filter_range(getOperation().getOps<FuncOp>(), isLeftToRules))
      mergeRows(kernel, callers[kernel.getSymNameAttr()], *target);
  }

  static void mergeRows(FuncOp kernel, ArrayRef<CallOp> calls, const TargetDescription &target) {
    std::optional<Merger> merger;
    for (BlockOp block : kernel.getOps<BlockOp>())
      if ((merger = findMerger(block, target)))
        break;
    if (!merger || calls.empty())
      return;
    auto symbols = llvm::map_to_vector(calls, [&](CallOp call) {
      return *kernel.bindSymbols(call, call.getOperandTypes(), call.getSizes());
    });
    merger->apply(kernel);
    for (auto [call, values] : llvm::zip(calls, symbols))
      adaptCall(call, kernel, values);
    countStatistic("products whose rows are merged");
  }
};

} // namespace
} // namespace tir
