// Tries schedule primitives with random arguments, which lean towards those that may be legal.

#include "tests/passes/schedule/random_step.h"

#include <functional>

#include "ir/annotations/keys.h"
#include "ir/gpu/tile_buffers.h"
#include "ir/tir/products.h"
#include "ir/tir/scope.h"
#include "passes/kernel/checks.h"

namespace tir::testing {
using namespace mlir;

template <typename Op>
static Op pickOp(Operation *root, Random &random) {
  SmallVector<Op> ops;
  root->walk([&](Op op) { ops.push_back(op); });
  return ops.empty() ? Op() : random.pick(ops);
}

Choice::Choice(Schedule &schedule, Random &random)
    : schedule(schedule), random(random), block(pickOp<BlockOp>(schedule.getFunction(), random)),
      loop(pickOp<ForOp>(schedule.getFunction(), random)) {}

static int64_t pickFactor(Choice &c) { return c.random.oneOf({1, 1, 2, 2, 3, 4, 4, 5, 8, 16}); }
static Expr pickAxis(Choice &c) { return c.random.pick(c.block.getAxes()).getVar(); }

static ForOp pickEnclosingLoop(Choice &c) {
  SmallVector<ForOp> loops = getEnclosingLoops(c.block);
  if (c.random.chance(10))
    return c.loop;
  return loops.empty() || c.random.chance(25) ? ForOp() : c.random.pick(loops);
}

/// Mostly chooses a loop, and a block outside it that is its producer or else its consumer.
static void pickNeighbours(Choice &c, bool producer) {
  auto areNeighbours = [&](bool adjacent) {
    Operation *nest = c.block->getBlock()->findAncestorOpInBlock(*c.loop);
    return nest && c.block->isBeforeInBlock(nest) == producer &&
           (!adjacent || nest == (producer ? c.block->getNextNode() : c.block->getPrevNode())) &&
           Effects(c.block).findConflict(Effects(c.loop));
  };
  for (int tries = c.random.chance(90) ? 60 : 0; tries > 0 && !areNeighbours(tries > 30); --tries) {
    c.block = pickOp<BlockOp>(c.schedule.getFunction(), c.random);
    c.loop = pickOp<ForOp>(c.schedule.getFunction(), c.random);
  }
}

static LogicalResult computeAt(Choice &c) {
  pickNeighbours(c, /*producer=*/true);
  return c.schedule.computeAt(c.block, c.loop);
}

static LogicalResult reverseComputeAt(Choice &c) {
  pickNeighbours(c, /*producer=*/false);
  return c.schedule.reverseComputeAt(c.block, c.loop);
}

/// Mostly a block that the primitive might take.
static BlockOp pickBlock(Choice &c, function_ref<bool(BlockOp)> suits) {
  for (int tries = c.random.chance(85) ? 6 : 0; tries > 0 && !suits(c.block); --tries)
    c.block = pickOp<BlockOp>(c.schedule.getFunction(), c.random);
  return c.block;
}

static bool accumulates(BlockOp block) { return !block.getReducingAxes().empty(); }
static bool loads(BlockOp block) { return !block.getLoads().empty(); }
static bool writesAllocation(BlockOp block) {
  return block.getDestination().getDefiningOp<AllocOp>() != nullptr;
}
static bool isInLoop(BlockOp block) { return isa<ForOp>(block->getParentOp()); }

static LogicalResult tile(Choice &c) {
  SmallVector<TileLoop> loops;
  for (int64_t count = c.random.between(1, 3); count > 0; --count)
    loops.push_back({pickAxis(c), pickFactor(c)});
  return c.schedule.tile(c.block, loops);
}

static LogicalResult reorder(Choice &c) {
  SmallVector<ForOp> loops = getEnclosingLoops(c.loop);
  llvm::erase_if(loops, [&](ForOp) { return c.random.chance(30); });
  loops.insert(loops.begin(), c.loop);
  if (c.random.chance(40))
    c.random.shuffle(loops);
  return c.schedule.reorder(loops);
}

static LogicalResult fuse(Choice &c) {
  for (int tries = 3; tries > 0 && !isa<ForOp>(c.loop->getParentOp()); --tries)
    c.loop = pickOp<ForOp>(c.schedule.getFunction(), c.random);
  auto outer = c.loop->getParentOfType<ForOp>();
  return c.schedule.fuse(outer ? outer : c.loop, c.loop);
}

static LogicalResult changeLayout(Choice &c) {
  pickBlock(c, writesAllocation);
  SmallVector<LayoutDim> dims;
  for (int64_t dim = 0; dim < c.block.getDestination().getType().getRank(); ++dim)
    dims.push_back({dim});
  c.random.shuffle(dims);
  if (c.random.chance(60)) {
    LayoutDim &blocked = dims[c.random.below(dims.size())];
    blocked = {blocked.dim, LayoutDim::Outer, c.random.oneOf({2, 3, 4, 8})};
    dims.push_back({blocked.dim, LayoutDim::Inner, blocked.block});
  }
  return c.schedule.changeLayout(c.block, LayoutAttr::get(c.block.getContext(), dims));
}

static LogicalResult pad(Choice &c) {
  pickBlock(c, writesAllocation);
  SmallVector<int64_t> amounts(c.block.getDestination().getType().getRank());
  for (int64_t &amount : amounts)
    amount = c.random.below(3);
  return c.schedule.pad(c.block, amounts);
}

static bool padsAllocation(BlockOp block) {
  return writesAllocation(block) && block.getYielded().front().getDefiningOp<IfOp>() &&
         llvm::any_of(block.getLoads(),
                      [](LoadOp load) { return load.getBuffer().getDefiningOp<AllocOp>(); });
}

static LogicalResult padInPlace(Choice &c) {
  pickBlock(c, padsAllocation);
  return c.schedule.padInPlace(c.block);
}

static LogicalResult vectorize(Choice &c) {
  Expr axis = pickAxis(c);
  return c.schedule.vectorize(c.block, axis, c.random.oneOf({1, 2, 4, 4, 8, 16}));
}

static LogicalResult cacheRead(Choice &c) {
  int64_t load = c.random.below(pickBlock(c, loads).getLoads().size() + 1) * 3 / 4;
  return c.schedule.cacheRead(c.block, load, pickEnclosingLoop(c));
}

static LogicalResult factorReduction(Choice &c) {
  pickBlock(c, accumulates);
  Expr axis = c.random.chance(70) ? c.block.getAxes().back().getVar() : pickAxis(c);
  return c.schedule.factorReduction(c.block, axis, c.random.between(1, 4));
}

static LogicalResult splitReduction(Choice &c) {
  pickBlock(c, accumulates);
  Expr axis = c.random.chance(70) ? c.block.getAxes().back().getVar() : pickAxis(c);
  return c.schedule.splitReduction(c.block, axis, pickFactor(c));
}

static LogicalResult reindex(Choice &c) {
  SmallVector<AxisAttr> axes = c.block.getReducingAxes();
  if (axes.size() < 2 || c.random.chance(30))
    axes = c.random.chance(90) ? c.block.getSpatialAxes() : c.block.getAxes();
  if (axes.size() > 2 && c.random.chance(50))
    axes.erase(axes.begin() + c.random.below(axes.size()));
  if (c.random.chance(25))
    c.random.shuffle(axes);
  return c.schedule.reindex(c.block,
                            llvm::map_to_vector(axes, [](AxisAttr x) { return x.getVar(); }));
}

static bool multiplies(BlockOp block) { return getMultiplicands(block).first != nullptr; }

static LogicalResult cacheFactor(Choice &c) {
  pickBlock(c, multiplies);
  return c.schedule.cacheFactor(c.block, c.random.below(2));
}

static LogicalResult setScope(Choice &c) {
  pickBlock(c, writesAllocation);
  return c.schedule.setScope(c.block, "shared");
}

static LogicalResult distribute(Choice &c) {
  SmallVector<ThreadDigit> digits;
  for (int64_t count = c.random.between(1, 3); count > 0; --count)
    digits.push_back({c.random.chance(15) ? Expr() : pickAxis(c), c.random.between(1, 5),
                      c.random.oneOf({1, 1, 2, 4, 6})});
  return c.schedule.distribute(c.block, digits);
}

static bool fillsInLoop(BlockOp block) {
  return isInLoop(block) && getOnlyWriter(block.getDestination()) == block;
}

static LogicalResult pipeline(Choice &c) {
  auto loop = pickBlock(c, fillsInLoop)->getParentOfType<ForOp>();
  return c.schedule.pipeline(loop ? loop : c.loop, c.random.between(2, 4));
}

static LogicalResult inlineBlock(Choice &c) {
  return c.schedule.inlineBlock(pickBlock(c, [](BlockOp block) {
    return writesAllocation(block) && loads(block) && !block.getCombiner() && !isInLoop(block);
  }));
}

static LogicalResult reverseInline(Choice &c) {
  return c.schedule.reverseInline(pickBlock(c, [](BlockOp block) {
    return llvm::any_of(block.getLoads(), [](LoadOp load) {
      return load.getBuffer().getDefiningOp<AllocOp>() && getWriters(load.getBuffer()).size() == 1;
    });
  }));
}

static LogicalResult bind(Choice &c) {
  return c.schedule.bind(c.loop,
                         c.random.oneOf({"block.x", "block.y", "block.z", "thread.x", "thread.y"}));
}

/// The rules act on it, if they come later.
static LogicalResult annotate(Choice &c) {
  Builder builder(pickBlock(c, std::not_fn(isInLoop)));
  if (c.random.chance(20))
    return c.schedule.annotate(c.block, kUnroll.getName(),
                               builder.getI64IntegerAttr(pickFactor(c)));
  SmallVector<int64_t> values;
  if (c.random.chance(50)) {
    while (values.size() < c.block.getAxes().size())
      values.push_back(pickFactor(c));
    return c.schedule.annotate(c.block, kTileSizes.getName(), builder.getI64ArrayAttr(values));
  }
  for (int64_t level = c.random.below(4); level < 4; level += c.random.between(1, 4))
    values.push_back(level);
  return c.schedule.annotate(c.block,
                             (c.random.chance(50) ? kReadCacheLevels : kWriteCacheLevels).getName(),
                             builder.getI64ArrayAttr(values));
}

/// The block as it is in its largest tile, with every outer variable at 0 and an argument for each
/// access. So it is subtly wrong for a ragged tile, or for indices that do not just shift.
static OwningOpRef<FuncOp> makeIntrinsic(BlockOp block) {
  OwningOpRef<BlockOp> copy = cast<BlockOp>(block->clone());
  Analyzer around = getAnalyzerAt(block), inside;
  SmallVector<AxisAttr> axes = block.getAxes();
  Substitution zeros;
  llvm::SetVector<Expr> outer;
  collectFreeSymbols(block, outer);
  for (Expr symbol : outer)
    zeros[symbol] = symbol.withValue(0);
  for (AxisAttr &axis : axes) {
    int64_t extent =
        std::max<int64_t>(around.getConstantUpperBound(axis.getExtent()).value_or(4), 1);
    axis = axis.withRange(Range::upTo(axis.getVar().withValue(extent)));
    inside.bind(axis.getVar(), axis.getRange());
  }
  substituteIn(*copy, zeros);
  copy->setAxes(axes);
  (*copy)->setDiscardableAttrs(ArrayRef<NamedAttribute>());

  SmallVector<Type> inputs, outputs;
  for (const Access &access : copy->getAccesses()) {
    SmallVector<Expr> shape;
    for (Expr index : access.indices)
      shape.push_back(index.withValue(
          std::max<int64_t>(inside.getConstantUpperBound(index).value_or(0), 0) + 1));
    (access.isWrite ? outputs : inputs)
        .push_back(BufferType::get(shape, access.buffer.getType().getElementType()));
  }
  OpBuilder builder(block.getContext());
  OwningOpRef<FuncOp> intrinsic =
      FuncOp::create(builder, block.getLoc(), "intrinsic", TypeRange(inputs), TypeRange(outputs));
  for (auto [load, input] : llvm::zip_equal(copy->getLoads(), intrinsic->getInputs()))
    load.getBufferMutable().assign(input);
  (*copy)->setOperands(ValueRange(intrinsic->getOutputs()));
  intrinsic->getBody()->push_back(copy.release());
  return intrinsic;
}

static LogicalResult tensorize(Choice &c) {
  OwningOpRef<FuncOp> intrinsic = makeIntrinsic(pickBlock(c, isInLoop));
  ScopedDiagnosticHandler quiet(c.block.getContext(), [](Diagnostic &) {});
  return failure(failed(checkBounds(*intrinsic)) ||
                 failed(c.schedule.tensorize(c.block, *intrinsic, *intrinsic)));
}

ArrayRef<Primitive> getPrimitives() {
  using Result = LogicalResult;
  static const Primitive primitives[] = {
      {"tile", 8, false, tile},
      {"vectorize", 3, false, vectorize},
      {"split", 2, true,
       [](Choice &c) -> Result { return c.schedule.split(c.loop, pickFactor(c)); }},
      {"fuse", 4, true, fuse},
      {"reorder", 4, true, reorder},
      {"parallel", 4, true, [](Choice &c) { return c.schedule.parallel(c.loop); }},
      {"unroll", 1, true, [](Choice &c) { return c.schedule.unroll(c.loop); }},
      {"compute_at", 8, true, computeAt},
      {"reverse_compute_at", 8, true, reverseComputeAt},
      {"inline", 3, false, inlineBlock},
      {"reverse_inline", 3, false, reverseInline},
      {"cache_read", 2, false, cacheRead},
      {"cache_write", 2, false,
       [](Choice &c) -> Result { return c.schedule.cacheWrite(c.block, pickEnclosingLoop(c)); }},
      {"change_layout", 1, false, changeLayout},
      {"pad", 1, false, pad},
      {"pad_in_place", 8, false, padInPlace, padsAllocation},
      {"factor_reduction", 2, false, factorReduction},
      {"split_reduction", 2, false, splitReduction},
      {"reindex", 2, false, reindex},
      {"cache_factor", 3, false, cacheFactor, multiplies},
      {"set_scope", 1, false, setScope},
      {"distribute", 1, false, distribute},
      {"pipeline", 3, true, pipeline, fillsInLoop},
      {"bind", 1, true, bind},
      {"tensorize", 2, false, tensorize},
      {"annotate", 1, false, annotate},
  };
  return primitives;
}

const Primitive &pickPrimitive(const Choice &choice) {
  SmallVector<const Primitive *, 64> lots;
  auto hasBlock = [&](bool (*test)(BlockOp)) {
    auto stopAtOne = [&](BlockOp block) -> WalkResult { return failure(test(block)); };
    return !test || choice.schedule.getFunction().walk(stopAtOne).wasInterrupted();
  };
  for (const Primitive &primitive : getPrimitives())
    if ((choice.loop || !primitive.needsLoop) && hasBlock(primitive.needsBlock))
      lots.append(primitive.weight, &primitive);
  return *choice.random.pick(lots);
}

} // namespace tir::testing
