// Chooses the vector axis, register tile and packing of a matrix product or a convolution.

#include "passes/rules/cpu/contraction.h"

#include <numeric>
#include <utility>

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/tir/products.h"
#include "passes/rules/cpu/cpu_rules.h"

namespace tir {
using namespace mlir;

static int64_t countUses(LoadOp load, Expr var) {
  return llvm::count_if(load.getIndices(), [&](Expr index) { return index.uses(var); });
}

/// The `G` if `expr` uses `var` only as `var floordiv G`: 0 if it does not use it, and else 1.
static int64_t getPeriod(Expr expr, Expr var) {
  ArrayRef<Expr> operands = expr.getOperands();
  if (expr.getKind() == Expr::Kind::FloorDiv && operands[0] == var)
    return operands[1].getConstant().value_or(1);
  int64_t period = expr == var;
  for (Expr operand : operands)
    period = std::gcd(period, getPeriod(operand, var));
  return period;
}

/// How well vectors along the column suit the buffers as they lie, or 0 if they are of no use.
static int64_t rate(Contraction &view, const TargetDescription &target) {
  static constexpr int64_t kMinLanes = 4;
  BlockOp block = view.block;
  Expr written = getInnermostIndex(block);
  if (view.getLanes(target) < std::min(kMinLanes, getLanes(block, target)))
    return 0;
  return 8 * view.getPackedColumns().has_value() + 4 * (written == view.column) +
         2 * view.isPanelContiguous() +
         block.getAxis(view.column).getExtent().getConstant().has_value();
}

SmallVector<Contraction, 4> Contraction::findAll(BlockOp block, const TargetDescription &target) {
  std::optional<Product> product = Product::match(block);
  if (!product || !product->left.load || !writesAtItsAxes(block))
    return {};

  SmallVector<Contraction, 4> views;
  auto &[a, b] = *product;
  for (const auto &[scalars, panel] : {std::pair(a, b), std::pair(b, a)}) {
    for (AxisAttr axis : panel.axes) {
      Contraction view{block, scalars.load, panel.load, axis.getVar()};
      if (countUses(view.panel, view.column) != 1 ||
          !llvm::is_contained(view.panel.getIndices(), view.column) || rate(view, target) == 0)
        continue;
      for (AxisAttr row : view.getRowAxes())
        if (estimateExtent(block, row.getVar()) > 1)
          view.line = std::exchange(view.row, row.getVar());
      auto isWorse = [&](Contraction &other) { return rate(other, target) < rate(view, target); };
      views.insert(llvm::find_if(views, isWorse), view);
    }
  }
  return views;
}

int64_t Contraction::getGroupSize() {
  int64_t size = 0;
  for (Expr index : scalars.getIndices())
    size = std::gcd(size, getPeriod(index, column));
  return size;
}

int64_t Contraction::getLanes(const TargetDescription &target) {
  int64_t enough = llvm::PowerOf2Ceil(estimateExtent(block, column));
  return std::gcd(std::min(tir::getLanes(block, target), enough), getGroupSize());
}

int64_t Contraction::getDotDepth(const TargetDescription &target) {
  AxisAttr axis = block.getReducingAxes().front();
  int64_t depth = tir::getDotDepth(block, scalars, panel);
  bool suits = depth <= target.dotDepth && mod(axis.getExtent(), depth).is(0) &&
               llvm::is_contained(panel.getIndices(), axis.getVar());
  return suits ? depth : 1;
}

int64_t Contraction::getColumnDim() {
  return llvm::find(panel.getIndices(), column) - panel.getIndices().begin();
}

bool Contraction::isPanelContiguous() { return getInnermostIndex(panel) == column; }

std::optional<int64_t> Contraction::getPackedColumns() {
  SmallVector<LayoutDim> dims = panel.getBuffer().getType().getLayoutDims();
  // The neighbours that a dot product takes lie inside the columns.
  if (dims.size() > 1 && dims.back().dim != getColumnDim() &&
      dims.back().block == tir::getDotDepth(block, scalars, panel) && dims.back().block > 1)
    dims.pop_back();
  if (dims.back().part != LayoutDim::Inner || dims.back().dim != getColumnDim())
    return std::nullopt;
  return dims.back().block;
}

SmallVector<AxisAttr> Contraction::getRowAxes() {
  return llvm::filter_to_vector(
      block.getSpatialAxes(), [&](AxisAttr axis) { return countUses(panel, axis.getVar()) == 0; });
}

SmallVector<AxisAttr> Contraction::getBatchAxes() {
  return llvm::filter_to_vector(block.getSpatialAxes(), [&](AxisAttr axis) {
    return axis.getVar() != column && countUses(panel, axis.getVar()) > 0;
  });
}

BlockOp Contraction::findLinePrologue() {
  BlockOp prologue = findPrologue(scalars);
  bool suits = line && prologue && !prologue.getCombiner() && !prologue.isTransform() &&
               getGroupSize() == 0 && llvm::is_contained(getMovingIndices(scalars), line);
  return suits ? prologue : BlockOp();
}

SmallVector<TileLoop> Contraction::getReductionLoops(const TargetDescription &target) {
  if (int64_t depth = getDotDepth(target); depth > 1) {
    auto loops = llvm::map_to_vector(block.getReducingAxes(),
                                     [](AxisAttr axis) { return TileLoop{axis.getVar(), 1}; });
    loops.front().size = depth;
    std::rotate(loops.begin(), loops.begin() + 1, loops.end());
    // Within a block of the scalars' layout, their offset must be linear in the loop.
    for (TileLoop loop : getLoopsInMemoryOrder(scalars.getBuffer().getType(), scalars.getIndices(),
                                               block.getReducingAxes().front()))
      if (loop.size > depth && loop.size % depth == 0 &&
          mod(block.getAxis(loop.axis).getExtent(), loop.size).is(0))
        loops.insert(loops.end() - 1, loop);
    return loops;
  }
  return getLoopsInMemoryOrder(scalars.getBuffer().getType(), scalars.getIndices(),
                               block.getReducingAxes());
}

LayoutAttr Contraction::getPackedLayout(int64_t columns, const TargetDescription &target) {
  ArrayRef<Expr> indices = panel.getIndices();
  SmallVector<LayoutDim> inner = {{getColumnDim(), LayoutDim::Outer, columns}};
  DenseMap<int64_t, int64_t> blocks;
  SmallVector<TileLoop> loops = getReductionLoops(target);
  int64_t depth = getDotDepth(target);
  // A layout splits a dimension once, and the loops of a dot product's axis are neighbours.
  llvm::erase_if(loops, [&](TileLoop loop) { return depth > 1 && loop.size > depth; });
  for (auto [axis, size] : loops) {
    int64_t dim = llvm::find(indices, axis) - indices.begin();
    if (dim == std::ssize(indices))
      continue;
    if (size > 1)
      inner.push_back({dim, LayoutDim::Outer, blocks[dim] = size});
    else
      inner.push_back(blocks.contains(dim) ? LayoutDim{dim, LayoutDim::Inner, blocks[dim]}
                                           : LayoutDim{dim});
  }
  inner.push_back({getColumnDim(), LayoutDim::Inner, columns});
  if (depth > 1)
    inner.push_back({inner.end()[-2].dim, LayoutDim::Inner, depth});

  SmallVector<LayoutDim> dims;
  for (int64_t dim = 0; dim < std::ssize(indices); ++dim)
    if (llvm::none_of(inner, [&](LayoutDim other) { return other.dim == dim; }))
      dims.push_back({dim});
  llvm::append_range(dims, inner);
  return LayoutAttr::get(block.getContext(), dims);
}

/// The most rows whose scalars can be read side by side. Rows at a run-time distance need a
/// register each, and rows that are a multiple of 4 KB apart fight over one set of the cache.
static int64_t getMaxRows(Contraction &view) {
  static constexpr int64_t kRowsPerSet = 6, kSetPeriod = 4096;
  if (!view.row)
    return 1;
  TypedValue<BufferType> buffer = view.scalars.getBuffer();
  std::optional<Expr> stride =
      getElementOffset(buffer, view.scalars.getIndices()).getCoefficient(view.row);
  if (!stride || !stride->getConstant())
    return kRowsPerSet;
  int64_t bytes = stride->getOffset() * getElementBytes(buffer.getType().getElementType());
  return kRowsPerSet * kSetPeriod / std::gcd(bytes, kSetPeriod);
}

/// Cycles for one step of the reduction on a core that issues two multiply-adds and two loads in
/// each, with the panel coming from the second-level cache.
static double estimateCycles(int64_t rows, int64_t vectors, const TargetDescription &target) {
  static constexpr double kLatency = 4, kBytesPerCycle = 24, kCyclesLostPerLoad = 0.15;
  if (rows == 0 || vectors == 0)
    return 0;
  return std::max({rows * vectors / 2.0, (rows + vectors) / 2.0, kLatency,
                   vectors * target.vectorBytes / kBytesPerCycle}) +
         (rows + vectors) * kCyclesLostPerLoad;
}

RegisterTile Contraction::chooseRegisterTile(const TargetDescription &target) {
  int64_t lanes = getLanes(target);
  int64_t allRows = row ? estimateExtent(block, row) : 1;
  int64_t allVectors = llvm::divideCeil(estimateExtent(block, column), lanes);
  bool mayJoinLines = line && block.getAxis(row).getExtent().getConstant() &&
                      block.getAxis(line).getExtent().getConstant();
  int64_t allLines = mayJoinLines ? estimateExtent(block, line) : 1;
  // A height above all the rows of a line is that of several lines.
  auto estimateAll = [&](int64_t height, int64_t vectors) {
    auto estimateAcross = [&](int64_t rows) {
      int64_t tiles = allVectors / vectors;
      return estimateCycles(rows, vectors, target) * tiles +
             estimateCycles(rows, allVectors % vectors, target);
    };
    int64_t repeats = height > allRows ? 1 : allLines, rows = allRows * allLines / repeats;
    int64_t tiles = rows / height;
    return (estimateAcross(height) * tiles + estimateAcross(rows % height)) * repeats;
  };

  // Beside the accumulators there are the panel's vectors, a scalar and, without FMA, a product.
  bool isFused = getDotDepth(target) > 1 ? target.dotDepth == 4 : target.hasFma;
  int64_t registers = target.vectorRegisters - (isFused ? 1 : 2);
  std::optional<int64_t> packed = getPackedColumns();
  RegisterTile best = {1, lanes};
  double fewest = INFINITY;
  for (int64_t vectors = 1; vectors <= std::min<int64_t>(allVectors, 8); ++vectors) {
    bool fitsPanels =
        !packed || *packed % lanes != 0 || *packed > 8 * lanes || *packed == vectors * lanes;
    if (!fitsPanels || getGroupSize() % (vectors * lanes) != 0)
      continue;
    int64_t most = std::min({registers / vectors - 1, allRows * allLines, getMaxRows(*this)});
    for (int64_t height = most; height > 0; --height) {
      if (height > allRows && height % allRows != 0)
        continue;
      if (double cycles = estimateAll(height, vectors); cycles < fewest) {
        fewest = cycles;
        best = {std::min(height, allRows), vectors * lanes,
                llvm::divideCeilSigned(height, allRows)};
      }
    }
  }
  return best;
}

} // namespace tir
