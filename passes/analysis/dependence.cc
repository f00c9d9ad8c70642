// Proves that the iterations of loops, or the points of a block, keep out of each other's way.

#include "passes/analysis/dependence.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/tir/queries.h"
#include "passes/analysis/joined_indices.h"

namespace tir {
using namespace mlir;

namespace {

/// A variable that stands for another value of `var` within a proof.
Expr makeCompanion(Expr var, StringRef role) {
  return Expr::symbol(var.getContext(), var.getName().getValue() + "\x01" + role);
}

Box substitute(Box box, Expr var, Expr value) {
  for (Range &range : box)
    range = {range.begin.substitute(var, value), range.end.substitute(var, value)};
  return box;
}

/// The hull of a box while the variables from `depth` inwards run through their ranges.
std::optional<Box> sweep(const Analyzer &analyzer, unsigned depth, Box box) {
  for (Range &range : box) {
    std::optional<Range> begins = analyzer.getRange(range.begin, depth);
    std::optional<Range> ends = analyzer.getRange(range.end - 1, depth);
    if (!begins || !ends)
      return std::nullopt;
    range = {begins->begin, ends->end};
  }
  return box;
}

/// The `d` of a `var floordiv d` in `expr`, which shows that two loops were fused into `var`.
Expr findDivisor(Expr expr, Expr var) {
  if (expr.getKind() == Expr::Kind::FloorDiv && expr.getOperands()[0] == var &&
      !expr.getOperands()[1].uses(var))
    return expr.getOperands()[1];
  for (Expr operand : expr.getOperands())
    if (Expr divisor = findDivisor(operand, var))
      return divisor;
  return {};
}

/// Whether `a` at one value of `var` and `b` at any other share no element.
bool separates(const Analyzer &outside, Expr var, Range range, const Box &a, const Box &b);

bool separatesFused(const Analyzer &outside, Expr var, Range range, Expr divisor, Box a, Box b) {
  Expr outer = makeCompanion(var, "outer"), inner = makeCompanion(var, "inner");
  Range outerRange = {floorDiv(range.begin, divisor), floorDiv(range.end - 1, divisor) + 1};
  Analyzer inOuter = outside;
  inOuter.assumeNonNegative(range.end - range.begin - 1);
  if (!inOuter.proveNonNegative(divisor - 1))
    return false;
  Analyzer nonEmpty = inOuter;
  inOuter.bind(outer, outerRange);
  Analyzer inInner = inOuter;
  inInner.bind(inner, Range::upTo(divisor));
  for (Box *box : {&a, &b})
    for (Range &side : *box = substitute(*box, var, outer * divisor + inner))
      side = inInner.simplify(side);

  std::optional<Box> sweptA = sweep(inInner, inOuter.getDepth(), a);
  std::optional<Box> sweptB = sweep(inInner, inOuter.getDepth(), b);
  return sweptA && sweptB && separates(nonEmpty, outer, outerRange, *sweptA, *sweptB) &&
         separates(inOuter, inner, Range::upTo(divisor), a, b);
}

bool separates(const Analyzer &outside, Expr var, Range range, const Box &a, const Box &b) {
  if (outside.proveLessEqual(range.end, range.begin + 1))
    return true;
  Expr later = makeCompanion(var, "later");
  Analyzer analyzer = outside;
  analyzer.bind(var, range);
  analyzer.bind(later, {var + 1, range.end});
  if (proveDisjoint(analyzer, a, substitute(b, var, later)) &&
      (a == b || proveDisjoint(analyzer, b, substitute(a, var, later))))
    return true;
  for (Range side : a)
    if (Expr divisor = findDivisor(side.begin, var))
      return separatesFused(outside, var, range, divisor, a, b);
  return false;
}

bool accumulateAlike(const Footprint &a, const Footprint &b) {
  return a.access.isWrite && b.access.isWrite && a.getBlock().getCombiner() &&
         a.getBlock().getCombiner() == b.getBlock().getCombiner();
}

/// The buffer or view through which blocks and lets make all uses of the memory in `nest`, or null.
Value findOnlyName(ForOp nest, Value memory) {
  Value name;
  WalkResult result = nest.walk([&](Operation *op) -> WalkResult {
    for (Value operand : op->getOperands())
      if (isa<BufferType>(operand.getType()) && getUnderlyingBuffer(operand) == memory &&
          (!isa<BlockOp, LoadOp, LetOp>(op) ||
           !llvm::is_contained({Value(), operand}, std::exchange(name, operand))))
        return failure();
    return success();
  });
  return result.wasInterrupted() ? Value() : name;
}

/// Joins the dimensions that the first store indexes by the digits of one number. Fails if there
/// are none.
LogicalResult joinFootprints(ForOp nest, const Analyzer &analyzer,
                             MutableArrayRef<Footprint> footprints) {
  DimSets sets = findJoinedDims(
      llvm::find_if(footprints, [](const Footprint &x) { return x.access.isWrite; })->access);
  if (sets.size() == footprints.front().box.size())
    return failure();
  for (Footprint &footprint : footprints) {
    footprint.box.clear();
    for (Expr index : joinIndices(footprint.access, sets)) {
      std::optional<Range> range = getIndexRange(nest, footprint.access, index, analyzer);
      if (!range)
        return failure();
      footprint.box.push_back(*range);
    }
  }
  return success();
}

/// A buffer that `nest` may touch at two values of `var`, of which one writes.
Value findDependence(ForOp nest, const Analyzer &outside, Expr var, Range range,
                     bool mayAccumulate) {
  Analyzer inside = outside;
  inside.bind(var, range);
  for (Value buffer : Effects(nest).writes) {
    if (nest->isAncestor(buffer.getParentBlock()->getParentOp()))
      continue;
    Value name = findOnlyName(nest, buffer);
    if (!name)
      return buffer;
    SmallVector<Footprint> footprints = getFootprints(nest, name, inside);
    auto areApart = [&] {
      for (auto [position, a] : llvm::enumerate(footprints))
        for (const Footprint &b : ArrayRef(footprints).drop_front(position))
          if ((a.access.isWrite || b.access.isWrite) && !(mayAccumulate && accumulateAlike(a, b)) &&
              !separates(outside, var, range, a.box, b.box))
            return false;
      return true;
    };
    if (!areApart() && (failed(joinFootprints(nest, inside, footprints)) || !areApart()))
      return buffer;
  }
  return {};
}

/// Removes candidates for as long as `fix` accepts one. Fixing one may let another follow.
template <typename T>
void fixWhilePossible(SmallVector<T> &candidates, auto fix) {
  for (auto *found = llvm::find_if(candidates, fix); found != candidates.end();
       found = llvm::find_if(candidates, fix))
    candidates.erase(found);
}

bool uses(Range range, Expr var) { return range.begin.uses(var) || range.end.uses(var); }

/// Whether the loops from the first inwards leave no gap. If so, `tile` becomes what they span.
bool spanTiles(const Analyzer &outside, ArrayRef<ForOp> loops, Box &tile) {
  if (loops.empty())
    return true;
  ForOp loop = loops.front();
  Expr var = loop.getSymbol(), last = loop.getExtent() - 1;
  Analyzer inside = outside;
  inside.bind(var, loop.getRange());
  if (!outside.proveNonNegative(last) || !spanTiles(inside, loops.drop_front(), tile))
    return false;

  auto moves = [&](Range range) { return uses(range, var); };
  if (llvm::count_if(tile, moves) > 1)
    return false;
  Range *range = llvm::find_if(tile, moves);
  if (range == tile.end())
    return true;
  Analyzer beforeLast = outside;
  beforeLast.bind(var, Range::upTo(last));
  if (!outside.proveEqual(last, last.withValue(0)) &&
      !beforeLast.proveLessEqual(range->begin.substitute(var, var + 1), range->end))
    return false;
  *range = outside.simplify(
      Range{range->begin.substitute(var, var.withValue(0)), range->end.substitute(var, last)});
  return true;
}

/// Puts `x` in place of each two indices that tell its quotient and its remainder by one divisor.
/// Unlike joining, this holds whatever the buffer's shape, and wherever in it the box starts.
SmallVector<Expr> undoDivisions(BlockOp block, ArrayRef<Expr> all) {
  auto varies = [&](Expr expr) {
    return expr.isTooLarge() ||
           llvm::any_of(block.getAxes(), [&](AxisAttr axis) { return expr.uses(axis.getVar()); });
  };
  SmallVector<Expr> indices(all);
  for (auto [position, index] : llvm::enumerate(all)) {
    SmallVector<Expr> candidates(index.getOperands());
    candidates.push_back(index);
    for (Expr rest : candidates) {
      if (rest.getKind() != Expr::Kind::Mod || !varies(rest) || varies(index - rest) ||
          varies(rest.getOperands()[1]))
        continue;
      Expr whole = rest.getOperands()[0], quotient = floorDiv(whole, rest.getOperands()[1]);
      Expr *other = llvm::find_if(indices, [&](Expr x) { return !varies(x - quotient); });
      if (other == indices.end() || other == &indices[position])
        continue;
      *other = whole;
      indices.erase(indices.begin() + position);
      return undoDivisions(block, indices);
    }
  }
  return indices;
}

bool tellsSpatialAxes(BlockOp block, ArrayRef<Expr> indices) {
  Box point = llvm::map_to_vector<4>(indices, [](Expr index) { return Range{index, index + 1}; });
  SmallVector<AxisAttr> open = block.getSpatialAxes();
  if (llvm::all_of(open, [&](AxisAttr axis) { return llvm::is_contained(indices, axis.getVar()); }))
    return true;

  Analyzer fixed = getAnalyzerAt(block);
  fixWhilePossible(open, [&](AxisAttr axis) {
    Analyzer analyzer = fixed;
    analyzer.bind(axis.getVar(), axis.getRange());
    for (AxisAttr other : open)
      if (other != axis)
        analyzer.bind(other.getVar(), other.getRange());
    std::optional<Box> box = sweep(analyzer, fixed.getDepth() + 1, point);
    if (!box || !separates(fixed, axis.getVar(), axis.getRange(), *box, *box))
      return false;
    fixed.bind(axis.getVar(), axis.getRange());
    return true;
  });
  return open.empty();
}

} // namespace

Value findRace(ForOp loop) {
  return findDependence(loop, getAnalyzerAt(loop), loop.getSymbol(), loop.getRange(),
                        /*mayAccumulate=*/false);
}

SmallVector<ForOp> findOrderedLoops(ArrayRef<ForOp> nest) {
  // Iterations that depend on each other agree in every fixed variable.
  ForOp innermost = nest.back();
  Analyzer fixed = getAnalyzerAt(nest.front()), all = getAnalyzerIn(innermost.getRegion());
  unsigned depth = fixed.getDepth();
  SmallVector<ForOp> ordered(nest);
  fixWhilePossible(ordered, [&](ForOp loop) {
    std::optional<Range> range = all.getRange(loop.getSymbol(), depth);
    if (!range || findDependence(nest.front(), fixed, loop.getSymbol(), *range, true))
      return false;
    fixed.bind(loop.getSymbol(), *range);
    return true;
  });
  return ordered;
}

bool writesEachElementOnce(BlockOp block, unsigned destination) {
  Access store = getStore(block, destination);
  DimSets sets = findJoinedDims(store);
  return tellsSpatialAxes(block, store.indices) ||
         tellsSpatialAxes(block, undoDivisions(block, store.indices)) ||
         (sets.size() < store.indices.size() && tellsSpatialAxes(block, joinIndices(store, sets)));
}

bool areTilesDisjoint(ArrayRef<ForOp> loops, const Box &tile) {
  ForOp innermost = loops.back();
  Analyzer inside = getAnalyzerIn(innermost.getRegion());
  return llvm::all_of(loops, [&](ForOp loop) {
    Analyzer outside = getAnalyzerAt(loop);
    std::optional<Box> box = sweep(inside, outside.getDepth() + 1, tile);
    return box && separates(outside, loop.getSymbol(), loop.getRange(), *box, *box);
  });
}

bool doTilesCover(ArrayRef<ForOp> loops, const Box &tile, const Box &whole) {
  Analyzer outside = getAnalyzerAt(loops.front());
  for (Range range : whole)
    outside.assumeNonNegative(range.getExtent() - 1);
  Box spanned = tile;
  return spanTiles(outside, loops, spanned) && proveContains(outside, spanned, whole);
}

} // namespace tir
