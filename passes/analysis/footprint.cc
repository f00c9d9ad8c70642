// Which elements of which buffers a statement touches.

#include "passes/analysis/footprint.h"

#include <algorithm>

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/tir/queries.h"
#include "ir/tir/scope.h"
#include "passes/analysis/users.h"

namespace tir {
using namespace mlir;

Box getBounds(Value buffer) {
  Box bounds;
  for (auto [origin, size] :
       llvm::zip(getOrigin(buffer), cast<BufferType>(buffer.getType()).getShape()))
    bounds.push_back({origin, origin + size});
  return bounds;
}

Box intersect(const Analyzer &analyzer, const Box &a, const Box &b) {
  Box result;
  for (auto [x, y] : llvm::zip(a, b))
    result.push_back(analyzer.simplify(Range{max(x.begin, y.begin), min(x.end, y.end)}));
  return result;
}

bool proveContains(const Analyzer &analyzer, const Box &outer, const Box &inner) {
  return llvm::equal(outer, inner, [&](Range a, Range b) { return analyzer.proveContains(a, b); });
}

bool proveDisjoint(const Analyzer &analyzer, const Box &a, const Box &b) {
  return llvm::any_of(llvm::zip(a, b), [&](auto pair) {
    auto [x, y] = pair;
    return analyzer.proveLessEqual(x.end, y.begin) || analyzer.proveLessEqual(y.end, x.begin);
  });
}

BlockOp Footprint::getBlock() const {
  return access.isWrite ? cast<BlockOp>(access.op) : access.op->getParentOfType<BlockOp>();
}

static Analyzer descend(Analyzer analyzer, Operation *statement, Region *region) {
  if (region->getParentOp() != statement)
    analyzer = descend(analyzer, statement, region->getParentOp()->getParentRegion());
  auto loop = dyn_cast<ForOp>(region->getParentOp());
  if (!loop || !analyzer.isBound(loop.getSymbol()))
    enterRegion(analyzer, *region);
  return analyzer;
}

/// Whether the range uses a size that `statement` itself binds around or before `op`.
static bool usesInnerSize(Range range, Operation *op, Operation *statement) {
  auto binds = [&](Operation &binder) {
    return llvm::any_of(getBoundSizes(&binder),
                        [&](Expr size) { return range.begin.uses(size) || range.end.uses(size); });
  };
  for (; op != statement; op = op->getParentOp())
    if (binds(*op->getParentOp()) || std::any_of(op->getBlock()->begin(), op->getIterator(), binds))
      return true;
  return false;
}

static Analyzer descendTo(const Access &access, Operation *statement, const Analyzer &outside) {
  Region *region = access.isWrite ? &access.op->getRegion(0) : access.op->getParentRegion();
  return region == statement->getParentRegion() ? outside : descend(outside, statement, region);
}

static std::optional<Range> findRange(Operation *statement, const Access &access, Expr index,
                                      const Analyzer &inside, const Analyzer &outside) {
  std::optional<Range> found = inside.getRange(index, outside.getDepth());
  if (!found || usesInnerSize(*found, access.op, statement))
    return std::nullopt;
  return outside.simplify(*found);
}

std::optional<Range> getIndexRange(Operation *statement, const Access &access, Expr index,
                                   const Analyzer &outside) {
  return findRange(statement, access, index, descendTo(access, statement, outside), outside);
}

Footprint getFootprint(Operation *statement, const Access &access, const Analyzer &outside) {
  Analyzer inside = descendTo(access, statement, outside);
  Box box = getBounds(access.buffer);
  for (auto [range, index] : llvm::zip(box, access.indices)) {
    std::optional<Range> found = findRange(statement, access, index, inside, outside);
    range = found ? *found : outside.simplify(range);
  }
  return {access, box};
}

SmallVector<Footprint> getFootprints(Operation *statement, Value buffer, const Analyzer &outside) {
  SmallVector<Footprint> footprints;
  auto add = [&](const Access &access) {
    if (access.buffer == buffer)
      footprints.push_back(getFootprint(statement, access, outside));
  };
  statement->walk([&](Operation *op) {
    if (auto block = dyn_cast<BlockOp>(op))
      llvm::for_each(block.getAccesses(), add);
    if (auto let = dyn_cast<LetElementOp>(op))
      add(let.getAccess());
  });
  return footprints;
}

SmallVector<Footprint> getFootprints(ForOp loop, Value buffer) {
  return getFootprints(loop, buffer, getAnalyzerIn(loop.getRegion()));
}

Box getHull(const Analyzer &analyzer, ArrayRef<Footprint> footprints) {
  Box hull = footprints.front().box;
  for (const Footprint &footprint : footprints.drop_front())
    for (auto [range, other] : llvm::zip(hull, footprint.box))
      range = analyzer.simplify(Range{min(range.begin, other.begin), max(range.end, other.end)});
  return hull;
}

bool isOnlyUsedByBlocks(Value buffer) {
  return !isa_and_present<ViewLikeOpInterface>(buffer.getDefiningOp()) &&
         llvm::all_of(buffer.getUsers(), llvm::IsaPred<BlockOp, LoadOp>);
}

bool hasCheckedAccess(Value buffer) { return llvm::any_of(buffer.getUsers(), isChecked); }

SmallVector<BlockOp> getWriters(Value buffer) {
  auto writes = [&](BlockOp block) { return llvm::is_contained(block.getDestinations(), buffer); };
  return llvm::filter_to_vector(getUsersInOrder<BlockOp>(buffer), writes);
}

void Effects::add(Operation *statement) {
  auto addAll = [](llvm::SetVector<Value> &set, ValueRange values) {
    for (Value value : values)
      if (isa<BufferType>(value.getType()))
        set.insert(getUnderlyingBuffer(value));
  };
  statement->walk([&](Operation *op) {
    if (auto load = dyn_cast<LoadOp>(op)) {
      addAll(reads, load.getBuffer());
    } else if (auto let = dyn_cast<LetElementOp>(op)) {
      addAll(reads, let.getBuffer());
    } else if (auto block = dyn_cast<BlockOp>(op)) {
      addAll(writes, block.getDestinations());
    } else if (auto call = dyn_cast<CallOp>(op)) {
      addAll(reads, call.getInputs());
      addAll(writes, call.getOutputs());
    } else if (auto external = dyn_cast<CallExternOp>(op)) {
      addAll(reads, external.getInputs());
      addAll(writes, external.getOutputs());
    } else if (isa<ReadSizesOp, ReadScalarOp, WhileOp, PrintOp>(op)) {
      addAll(reads, op->getOperands());
    } else if (!isa<ViewOp>(op)) {
      addAll(reads, op->getOperands());
      addAll(writes, op->getOperands());
    }
  });
}

Value Effects::findConflict(const Effects &other) const {
  for (Value buffer : writes)
    if (other.touches(buffer))
      return buffer;
  for (Value buffer : reads)
    if (other.writes.contains(buffer))
      return buffer;
  return {};
}

bool writesAtItsAxes(BlockOp block) {
  auto vars = llvm::map_to_vector(block.getSpatialAxes(), [](AxisAttr x) { return x.getVar(); });
  return block.getNumOperands() == 1 && std::ranges::is_permutation(vars, block.getIndices());
}

Box getWrittenBox(BlockOp block) {
  return llvm::map_to_vector<4>(block.getIndices(), [&](Expr index) {
    AxisAttr axis = block.getAxis(index);
    return axis ? axis.getRange() : Range{index, index + 1};
  });
}

} // namespace tir
