// The blocks of a chain that keep to the rows of its first, so that one launch can run them.

#include "passes/rules/gpu/chain.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/tir/effects.h"
#include "passes/rules/gpu/rules.h"
#include "support/remarks.h"

namespace tir::gpu {
using namespace mlir;

namespace {

bool isPlain(BlockOp block) {
  return writesAtItsAxes(block) && !block.getChecked() && !block.getVectorAxis() &&
         !Effects(block).reads.contains(getUnderlyingBuffer(block.getDestination()));
}

/// Whether the block, which may be null, must not move down past the statement.
bool mustPrecede(BlockOp block, Operation *statement) {
  return block && isObservable(statement) && !SideEffects::prove(block).isHarmless();
}

BlockOp findOwnFill(BlockOp block) {
  SmallVector<BlockOp> writers = getWriters(block.getDestination());
  const BlockOp *own = llvm::find(writers, block);
  BlockOp fill = block.getCombiner() && own != writers.begin() ? own[-1] : BlockOp();
  if (!fill || fill.getCombiner() || !isUnmarked(fill) || fill->getBlock() != block->getBlock() ||
      !isPlain(fill) || getWrittenBox(fill) != getWrittenBox(block))
    return {};
  for (Operation *op = fill->getNextNode(); op != block; op = op->getNextNode())
    if (Effects(op).touches(getUnderlyingBuffer(block.getDestination())) || mustPrecede(fill, op))
      return {};
  return fill;
}

Link makeLink(BlockOp block, SmallVector<Expr> rowAxes) {
  auto inner = llvm::filter_to_vector(getSpatialAxesInMemoryOrder(block), [&](AxisAttr axis) {
    return !llvm::is_contained(rowAxes, axis.getVar());
  });
  SmallVector<AxisAttr> reducing = block.getReducingAxes();
  if (LoadOp load = findMainLoad(getLoadsOf(block.getYielded())))
    reducing = sortInMemoryOrder(reducing, load.getBuffer().getType(), load.getIndices());
  return {block, findOwnFill(block), std::move(rowAxes), Points(block, inner),
          Points(block, reducing)};
}

/// Only then does a reader find in the result nothing but what the link wrote.
bool writesWholeRows(const Link &link) {
  BlockOp block = link.block;
  return llvm::all_of(llvm::zip(block.getIndices(), getBounds(link.getResult())), [&](auto pair) {
    auto [axis, bounds] = pair;
    return llvm::is_contained(link.rowAxes, axis) || block.getAxis(axis).getRange() == bounds;
  });
}

size_t getDimension(const Link &link, Expr axis) {
  ArrayRef<Expr> indices = BlockOp(link.block).getIndices();
  return llvm::find(indices, axis) - indices.begin();
}

} // namespace

std::optional<Link> FusedChain::match(BlockOp block, const Effects &earlier) const {
  if (!isPlain(block) || !isUnmarked(block) ||
      earlier.touches(getUnderlyingBuffer(block.getDestination())))
    return std::nullopt;
  std::optional<SmallVector<Expr>> rowAxes;
  for (LoadOp load : block.getLoads()) {
    if (!earlier.writes.contains(getUnderlyingBuffer(load.getBuffer())))
      continue;
    const Link *source = findWriter(load.getBuffer());
    if (!source || load.getChecked() || !writesWholeRows(*source))
      return std::nullopt;
    auto own = llvm::map_to_vector(
        source->rowAxes, [&](Expr axis) { return load.getIndices()[getDimension(*source, axis)]; });
    if (rowAxes.value_or(own) != own)
      return std::nullopt;
    rowAxes = own;
  }
  if (!rowAxes)
    return std::nullopt;
  for (auto [variable, row] : llvm::zip(*rowAxes, rows.getAxes())) {
    AxisAttr axis = block.getAxis(variable);
    if (!axis || axis.getReducing() || axis.getRange() != row.getRange() ||
        llvm::count(*rowAxes, variable) > 1)
      return std::nullopt;
  }
  return makeLink(block, *rowAxes);
}

/// The links move down past the statements that have nothing to do with them.
bool FusedChain::mayMoveDownTo(BlockOp block, const Effects &earlier) const {
  for (Operation *op = getLast()->getNextNode(); op != block->getNextNode();
       op = op->getNextNode()) {
    auto stays = [&](const Link &x) { return mustPrecede(x.block, op) || mustPrecede(x.fill, op); };
    if (llvm::any_of(links, stays) || (op != block && earlier.findConflict(Effects(op))))
      return false;
  }
  return true;
}

std::optional<FusedChain> FusedChain::find(ArrayRef<BlockOp> blocks, ArrayRef<AxisAttr> rows,
                                           function_ref<bool(const Link &)> accept) {
  BlockOp first = blocks.front();
  if (!isPlain(first))
    return std::nullopt;
  FusedChain chain(Points(first, rows));
  chain.links.push_back(makeLink(first, chain.rows.getVariables()));
  auto isSimple = [](const Link &link) {
    return link.inner.isSimple() && link.reducing.isSimple();
  };
  if (!chain.rows.isSimple() || !isSimple(chain.links.front()))
    return std::nullopt;
  Effects effects(first);
  for (BlockOp block : blocks.drop_front()) {
    std::optional<Link> link =
        chain.mayMoveDownTo(block, effects) ? chain.match(block, effects) : std::nullopt;
    if (!link || !isSimple(*link) || !accept(*link))
      break;
    chain.links.push_back(*link);
    effects.add(block);
  }
  return chain;
}

const Link *FusedChain::findWriter(Value buffer) const {
  const Link *found = llvm::find_if(links, [&](const Link &x) { return x.getResult() == buffer; });
  return found == links.end() ? nullptr : found;
}

bool FusedChain::isLocal(const Link &link) const {
  auto isOwn = [&](Operation *user) {
    return user == link.fill ||
           llvm::any_of(links, [&](const Link &other) { return other.block->isAncestor(user); });
  };
  return link.getResult().getDefiningOp<AllocOp>() &&
         link.getResult().getParentBlock() == link.block->getBlock() &&
         (link.fill || !link.getCombiner()) && !hasCheckedAccess(link.getResult()) &&
         llvm::all_of(link.getResult().getUsers(), isOwn);
}

void FusedChain::keepOneResult() {
  auto isPassedOn = [&](const Link &link) {
    return isLocal(link) && llvm::any_of(link.getResult().getUsers(), llvm::IsaPred<LoadOp>);
  };
  while (!llvm::all_of(getLinks().drop_back(), isPassedOn))
    links.pop_back();
}

LogicalResult FusedChain::endWithStore(Schedule &schedule) {
  if (!links.back().getCombiner())
    return success();
  FailureOr<BlockOp> store = schedule.cacheWrite(getLast());
  if (failed(store))
    return failure();
  Link &last = links.back();
  last.fill = findOwnFill(last.block);
  links.push_back(makeLink(*store, llvm::map_to_vector(last.rowAxes, [&](Expr axis) {
    return store->getIndices()[getDimension(last, axis)];
  })));
  return success();
}

Expr FusedChain::getRowAxis(const Link &link, Expr axis) const {
  ArrayRef<Expr> firsts = links.front().rowAxes;
  return link.rowAxes[llvm::find(firsts, axis) - firsts.begin()];
}

void FusedChain::mergeRows(Schedule &schedule, ArrayRef<Expr> axes) {
  SmallVector<std::pair<BlockOp, SmallVector<Expr>>> merges;
  for (const Link &link : links) {
    auto own = llvm::map_to_vector(axes, [&](Expr axis) { return getRowAxis(link, axis); });
    if (!mayMerge(link.block, own))
      return;
    if (BlockOp fill = link.fill)
      merges.emplace_back(fill, llvm::map_to_vector(own, [&](Expr x) {
                            return fill.getIndices()[getDimension(link, x)];
                          }));
    merges.emplace_back(link.block, own);
  }
  // A refusal after the first would leave the links unlike each other.
  if (llvm::all_of(merges, [&](auto &merge) {
        return succeeded(schedule.checkReindex(merge.first, merge.second));
      })) {
    for (auto &[block, own] : merges)
      (void)schedule.reindex(block, own);
    llvm::append_range(gone, axes.drop_back());
  }
}

SmallVector<ForOp> FusedChain::fuse(Schedule &schedule, ArrayRef<TileLoop> tiles) {
  SmallVector<TileLoop> all;
  for (Expr axis : links.front().rowAxes)
    if (!llvm::is_contained(gone, axis) &&
        llvm::none_of(tiles, [&](TileLoop x) { return x.axis == axis; }))
      all.push_back({axis, 1});
  llvm::append_range(all, tiles);
  for (TileLoop &tile : all)
    tile.axis = getRowAxis(links.back(), tile.axis);
  // One row needs a loop too, and any axis with one value gives it.
  for (AxisAttr axis : getLast().getSpatialAxes())
    if (all.empty() && axis.getExtent().is(1))
      all.push_back({axis.getVar(), 1});
  if (all.empty())
    return {};
  FailureOr<SmallVector<ForOp>> loops = schedule.tile(getLast(), all);
  if (failed(loops))
    return {};
  for (const Link &link : llvm::reverse(getLinks().drop_back()))
    for (BlockOp block : {link.block, link.fill})
      if (block && block->getParentOp() != loops->back() &&
          failed(schedule.computeAt(block, loops->back())))
        remarkMissed(block, "fusion", "it gets a launch of its own: {0}",
                     schedule.getRefusal().reason);
  return *loops;
}

} // namespace tir::gpu
