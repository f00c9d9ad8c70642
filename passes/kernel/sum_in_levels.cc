// Sums long chains of f32 terms in two levels.
//
// Once a sum is large, each term is rounded to the sum's last place: 4 million terms of 0.7 come
// out 4% too large. So an accumulator takes some hundred terms, and is then emptied into a
// second buffer, the totals:
//
//   sum += x[k], for k < n     becomes     total = 0
//                                          for chunk < ceil(n / 256):
//                                            sum += x[k], for the chunk's k
//                                            total, sum = total + sum, what that addition lost
//                                          sum += total
//
// `total + sum` is the sum so far at every step, so when to empty decides only the accuracy.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include "ir/annotations/keys.h"
#include "ir/gpu/distribution.h"
#include "ir/tir/assertion.h"
#include "ir/tir/scope.h"
#include "passes/kernel/launch_buffers.h"
#include "passes/kernel/passes.h"
#include "passes/kernel/sum_caches.h"
#include "passes/kernel/sum_chain.h"
#include "passes/schedule/edit.h"
#include "support/statistics.h"

namespace tir {
using namespace mlir;

#define GEN_PASS_DEF_TIRSUMINLEVELS
#include "passes/kernel/passes.h.inc"

namespace {

/// The totals lose nothing worth keeping in so few additions.
constexpr int64_t kMaxPlainChunks = 16;

/// A sum of this many terms of one sign is off by at most 1.6e-5.
constexpr int64_t kChunkTerms = 256;

/// A product has more accumulators to empty, so one of a usual length takes longer chunks. 1024
/// equal terms are also off by at most 1.6e-5.
int64_t getShortTerms(BlockOp block, bool reference) {
  auto product = block.getYielded().front().getDefiningOp<arith::MulFOp>();
  return !reference && product && product.getLhs() != product.getRhs() ? 1024 : kChunkTerms;
}

const Annotation<annotation::Bool> kInLevels{{
    .name = "tir.in_levels",
    .carriers = {"tir.block"},
    .survival = Survival::Stays,
    .doc = "The block's long sum has been given a second level, and gets no further one.",
}};

/// What the statements that are added to one function share.
struct Surroundings {
  NameScope variables, blocks;
  /// Of a CPU's vector of f32, or 1.
  int64_t lanes;
  bool reference;
};

class LevelWriter : ImplicitLocOpBuilder {
public:
  LevelWriter(const SumChain &chain, Expr additions, Surroundings &around)
      : ImplicitLocOpBuilder(chain.block->getLoc(), chain.block->getContext()), chain(chain),
        block(chain.block), around(around) {
    int64_t terms = getShortTerms(block, around.reference);
    keepsLoss = !additions || additions.getConstant().value_or(INT64_MAX) > kMaxPlainChunks * terms;
    room = Expr::constant(getContext(), keepsLoss ? kChunkTerms : terms);
    keepsLoss |= llvm::any_of(chain.steps, [](const SumStep &step) { return step.moves; });
    if (additions && chain.readers.empty())
      isLong = additions - (terms + 1);
  }

  /// Returns the buffers of the totals.
  SmallVector<AllocOp> write() {
    Operation *scope = chain.getScope();
    for (unsigned position : chain.sums)
      openTotals(position, scope);
    for (unsigned position : chain.sums)
      closeTotals(position, scope);
    emptyRegularly();
    (void)kInLevels.set(block, true);
    countStatistic("sums in levels");
    return llvm::map_to_vector(chain.sums, [&](unsigned position) { return totals[position]; });
  }

private:
  using Body = function_ref<SmallVector<Value>(ArrayRef<Expr> indices)>;

  Expr newVariable(const Twine &hint) {
    return Expr::symbol(getContext(), around.variables.claim(hint));
  }

  Value emitZero() { return arith::ConstantOp::create(*this, getF32FloatAttr(-0.0F)); }

  /// From here on, statements run only if the sum is long, and these are at least 0.
  void enterIfLong(SmallVector<Expr> nonNegative = {}) {
    if (isLong)
      nonNegative.push_back(isLong);
    ConditionAttr open = ConditionAttr::get(getContext(), nonNegative).simplify(Analyzer());
    if (!open.isAlwaysTrue())
      setInsertionPointToEnd(IfOp::create(*this, TypeRange(), open).getThen());
  }

  /// Where a group with loops over threads runs the statement as a whole, gives each thread a part
  /// of the box. Among distributed blocks, tir-distribute does that.
  void shareAmongThreads(Value sum, Box &box) {
    Operation *parent = getInsertionBlock()->getParentOp();
    ForOp launch = getLaunch(parent);
    if (!launch || isThreadLoop(parent) || getThreadLoop(parent) || box.empty() ||
        hasDistributedBlock(launch))
      return;
    int64_t threads = countThreads(launch);
    auto getSize = [](Range x) { return x.getExtent().getConstant().value_or(INT64_MAX); };
    // A buffer that stays in registers has the thread's number as its first index.
    auto alloc = sum.getDefiningOp<AllocOp>();
    Range &range =
        alloc && getLaunch(alloc) && getSize(box.front()) > 1
            ? box.front()
            : *llvm::max_element(box, [&](Range a, Range b) { return getSize(a) < getSize(b); });
    Expr share = ceilDiv(range.getExtent(), threads);
    Expr count = share.is(1) ? range.getExtent() : share.withValue(threads);
    auto loop = ForOp::create(*this, newVariable("thread"), count, LoopKind::Parallel);
    (void)kBind.set(loop, GpuId::ThreadX);
    setInsertionPointToEnd(loop.getBody());
    Expr first = range.begin + loop.getSymbol() * share;
    range = {first, share.is(1) ? first + 1 : min(first + share, range.end)};
  }

  /// Adds a block that stores an element of each of `buffers` wherever `statement` adds to one sum.
  void storeAll(StringRef role, ValueRange buffers, unsigned position, Operation *statement,
                Body body) {
    InsertionGuard guard(*this);
    // The elements in between may be read by the block, or written by other threads.
    bool followsAxes = statement == block && skipsElements(block, position);
    Box box = followsAxes ? llvm::map_to_vector<4>(block.getSpatialAxes(),
                                                   [](AxisAttr x) { return x.getRange(); })
                          : getSummedBox(block, position, statement);
    shareAmongThreads(buffers.front(), box);
    SmallVector<AxisAttr> axes;
    SmallVector<Expr> indices;
    for (Range range : box) {
      indices.push_back(range.getExtent().is(1) ? range.begin : newVariable("e"));
      if (!range.getExtent().is(1))
        axes.push_back(AxisAttr::get(indices.back(), range));
    }
    if (followsAxes) {
      Substitution values;
      for (auto [axis, index] : llvm::zip(block.getSpatialAxes(), indices))
        values[axis.getVar()] = index;
      indices = substitute(block.getIndices(position), values);
    }
    auto added = BlockOp::create(*this, around.blocks.claim(block.getName() + "." + role), axes,
                                 buffers.front(), indices);
    for (Value buffer : buffers.drop_front())
      added.addDestination(buffer, indices);
    setInsertionPointToEnd(added.getBody());
    YieldOp::create(*this, body(indices));

    int64_t lanes = block.getLanes().value_or(around.lanes);
    if (axes.empty() || lanes == 1)
      return;
    auto type = cast<BufferType>(buffers.front().getType());
    if (Expr innermost = indices[type.getLayoutDims().back().dim]; added.getAxis(innermost)) {
      added.setVectorAxisAttr(innermost.getName());
      added.setLanes(lanes);
    }
  }

  void openTotals(unsigned position, Operation *scope) {
    TypedValue<BufferType> sum = block.getDestination(position);
    setInsertionPoint(sum.getParentBlock()->findAncestorOpInBlock(*scope));
    auto total = AllocOp::create(*this, sum.getType());
    if (SmallVector<Expr> origin = getOrigin(sum);
        !llvm::all_of(origin, [](Expr index) { return index.is(0); }))
      total.setOriginAttr(ExprListAttr::get(getContext(), origin));
    totals[position] = total;

    setInsertionPoint(scope);
    enterIfLong();
    storeAll("totals", total.getResult(), position, scope,
             [&](ArrayRef<Expr>) -> SmallVector<Value> { return {emitZero()}; });
    followOtherUsers(sum, total);
  }

  void followOtherUsers(Value sum, Value total) {
    for (BlockOp scaler : chain.scalers) {
      if (scaler.getDestination() != sum)
        continue;
      setInsertionPointAfter(scaler);
      enterIfLong();
      auto twin = cast<BlockOp>(clone(*scaler));
      twin->setOperand(0, total);
      twin.setName(around.blocks.claim(scaler.getName() + ".totals"));
    }
    for (LoadOp reader : chain.readers) {
      if (reader.getBuffer() != sum)
        continue;
      setInsertionPointAfter(reader);
      auto whole =
          arith::AddFOp::create(*this, LoadOp::create(*this, total, reader.getIndices()), reader);
      reader.getResult().replaceAllUsesExcept(whole, whole);
    }
  }

  void closeTotals(unsigned position, Operation *scope) {
    Value sum = block.getDestination(position);
    setInsertionPointAfter(scope);
    enterIfLong();
    storeAll("join", sum, position, scope, [&](ArrayRef<Expr> at) -> SmallVector<Value> {
      Value total = LoadOp::create(*this, totals[position], at);
      return {arith::AddFOp::create(*this, total, LoadOp::create(*this, sum, at))};
    });
  }

  /// The new total and the new accumulator.
  SmallVector<Value> emitEmptying(Value totalBuffer, Value sumBuffer, ArrayRef<Expr> at) {
    Value total = LoadOp::create(*this, totalBuffer, at);
    Value sum = LoadOp::create(*this, sumBuffer, at);
    Value next = arith::AddFOp::create(*this, total, sum), zero = emitZero();
    if (!keepsLoss)
      return {next, zero};
    Value lost = arith::SubFOp::create(*this, sum, arith::SubFOp::create(*this, next, total));
    // An infinite total would make the loss NaN, and a loss of +0 would spoil a total of -0.
    Value infinity = arith::ConstantOp::create(*this, getF32FloatAttr(INFINITY));
    Value isFinite = arith::CmpFOp::create(*this, arith::CmpFPredicate::OLT,
                                           math::AbsFOp::create(*this, lost), infinity);
    return {next, arith::SelectOp::create(*this, isFinite, lost, zero)};
  }

  /// How many values of a step fit into a chunk, after those of the steps inside it. Null if all
  /// do.
  Expr takeRoom(const SumStep &step) {
    Expr extent = ceilDiv(step.range.getExtent(), step.lanes), size = room;
    std::optional<int64_t> bound = getAnalyzerAt(block).getConstantUpperBound(extent);
    bool fits = bound && *bound <= room.getConstant().value_or(1);
    room = max(floorDiv(room, fits ? extent.withValue(*bound) : extent), 1);
    if (fits)
      return {};
    // Equal chunks often leave no tail.
    if (extent.getConstant() && size.getConstant() && step.lanes == 1)
      return ceilDiv(extent, llvm::divideCeilSigned(*extent.getConstant(), *size.getConstant()));
    return size * step.lanes;
  }

  /// A loop over chunks of a step, and how many of its values each has.
  struct Chunks {
    SumStep step;
    Expr size;
  };

  /// Narrows the step to the chunk of this number.
  void narrow(const Chunks &chunks, Expr number) {
    const SumStep &step = chunks.step;
    Expr first = number * chunks.size, extent = step.range.getExtent();
    Expr count = mod(extent, chunks.size).is(0) ? chunks.size : min(extent - first, chunks.size);
    if (ForOp loop = step.loop) {
      for (Operation &op : *loop.getBody())
        substituteIn(&op, {{step.variable, first + step.variable}});
      loop.setExtentAttr(count);
      loop.setKind(LoopKind::Serial);
      return;
    }
    Expr begin = block.getAxis(step.variable).getBegin() + first;
    setRanges(block, step.variable, {{begin, begin + count}});
  }

  /// Whether `statement` may be left out in just those iterations in which the emptying is due.
  static bool maySkip(ForOp loop, Operation *statement) {
    auto isIrregular = [&](Expr x) { return !x.getCoefficient(loop.getSymbol()); };
    for (Operation *op = statement->getParentOp(); op != loop; op = op->getParentOp())
      if (auto branch = dyn_cast<IfOp>(op);
          isa<LetOp>(op) ||
          (branch && llvm::any_of(branch.getCondition().getNonNegative(), isIrregular)))
        return true;
    return false;
  }

  /// The loops that hold only the block are cut into chunks, so that its accumulators stay in
  /// registers for one. Along any other loop, the emptying is skipped until it is due.
  void emptyRegularly() {
    Operation *nest = block;
    ArrayRef<SumStep> steps = chain.steps;
    SmallVector<Chunks> cuts;
    auto extendsNest = [&](const SumStep &step) {
      return !step.loop ||
             (nest->getParentOp() == step.loop && llvm::hasSingleElement(*nest->getBlock()) &&
              !step.moves && !room.is(1) && llvm::none_of(cuts, [&](const Chunks &inner) {
                return inner.step.range.getExtent().uses(step.variable);
              }));
    };
    for (; !steps.empty() && extendsNest(steps.front()); steps = steps.drop_front()) {
      if (Expr size = takeRoom(steps.front()))
        cuts.push_back({steps.front(), size});
      if (ForOp loop = steps.front().loop)
        nest = loop;
    }
    SmallVector<Expr> isDue;
    for (; !steps.empty() && !steps.front().moves && !room.is(1); steps = steps.drop_front()) {
      if (maySkip(steps.front().loop, nest)) {
        keepsLoss = true;
        break;
      }
      isDue.push_back(-mod(steps.front().variable, room));
      takeRoom(steps.front());
    }

    for (const Chunks &chunks : llvm::reverse(cuts)) {
      setInsertionPoint(nest);
      Expr count = floorDiv(chunks.step.range.getExtent() + chunks.size - 1, chunks.size);
      auto loop = ForOp::create(*this, newVariable("chunk"), count);
      nest->moveBefore(loop.getBody(), loop.getBody()->end());
      narrow(chunks, loop.getSymbol());
    }
    setInsertionPointAfter(nest);
    enterIfLong(isDue);
    for (unsigned position : chain.sums) {
      Value total = totals[position], sum = block.getDestination(position);
      storeAll("empty", {total, sum}, position, nest,
               [&](ArrayRef<Expr> at) { return emitEmptying(total, sum, at); });
    }
  }

  const SumChain &chain;
  BlockOp block;
  Surroundings &around;
  /// How many times the steps so far fit into a chunk.
  Expr room;
  /// At least 0 unless the sum is short after all. Null if the totals are always used.
  Expr isLong;
  bool keepsLoss;
  /// By the position of the destination.
  DenseMap<unsigned, AllocOp> totals;
};

/// Totals take no shared memory, so a launch that fitted still does. Nor do they take many
/// registers from a sum that may well be short.
bool shouldLeaveLaunch(AllocOp total, bool mayStayUnused) {
  static constexpr int64_t kFewRegisters = 8;
  ForOp launch = getLaunch(total);
  if (!launch || getThreadLoop(total))
    return false;
  return !(hasDistributedBlock(launch) || isUsedPerThread(total)) ||
         (mayStayUnused &&
          total.getType().getNumElements().getConstant() > kFewRegisters * countThreads(launch));
}

struct TirSumInLevels : impl::TirSumInLevelsBase<TirSumInLevels> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TargetDescription> target = TargetDescription::ofOrDefault(getOperation());
    if (failed(target))
      return signalPassFailure();
    for (FuncOp function : getOperation().getOps<FuncOp>())
      if (failed(runOn(function, *target)))
        return signalPassFailure();
  }

  LogicalResult runOn(FuncOp function, const TargetDescription &target) const {
    FactCount facts(function);
    auto inUse = facts.use();
    startCachesAtZero(function);
    // All chains are found first, since the blocks that one adds would end the others.
    std::vector<std::pair<SumChain, Expr>> chains;
    function.walk([&](BlockOp block) {
      // Without its vectors, a chunk has as many times more terms as they had lanes.
      if (isSet(kInLevels, block) &&
          !(reference && (block.getVectorAxis() || kThreads.isOn(block))))
        return;
      if (unmapped && getLaunch(block))
        return;
      SumChain chain = SumChain::of(block, /*vectors=*/!reference);
      if (chain.steps.empty() || (unmapped && chain.getScope() == block))
        return;
      Expr additions = chain.countAdditions();
      if (!additions ||
          getAnalyzerAt(chain.getScope()).getConstantUpperBound(additions).value_or(INT64_MAX) >
              getShortTerms(block, reference))
        chains.emplace_back(std::move(chain), additions);
    });
    if (chains.empty())
      return success();

    Surroundings around{.lanes = target.gpu ? 1 : std::max<int64_t>(target.vectorBytes / 4, 1),
                        .reference = reference};
    around.variables.reserveSymbolsOf(function);
    function.walk([&](BlockOp block) { around.blocks.reserve(block.getName()); });
    SmallVector<AllocOp> leaving;
    for (const auto &[chain, additions] : chains) {
      bool mayStayUnused = additions && !additions.getConstant() && chain.scalers.empty();
      for (AllocOp total : LevelWriter(chain, additions, around).write())
        if (target.gpu && shouldLeaveLaunch(total, mayStayUnused))
          leaving.push_back(total);
    }
    return failure(llvm::any_of(leaving, [](AllocOp x) { return failed(gpu::hoistBuffer(x)); }));
  }
};

} // namespace
} // namespace tir
