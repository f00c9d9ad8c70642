// Emits a block's body at one point of its box, or at one vector of points.

#include "lowering/upstream/point.h"

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include "ir/tir/body_values.h"
#include "lowering/upstream/access.h"
#include "lowering/upstream/arithmetic.h"
#include "lowering/upstream/let.h"

using namespace mlir;

namespace tir::upstream {
namespace {

Values evaluate(Scope &scope, Block &body, const Lanes &lanes);

/// The sides of a branch must agree on types, so both give vectors.
Values evaluateSide(Scope &scope, Block &side, const Lanes &lanes) {
  Values values = evaluate(scope, side, lanes);
  for (Value &value : values)
    value = broadcast(scope.getEmitter(), value, lanes.width);
  return values;
}

/// Runs both sides, each with only its own lanes active.
Values evaluateBothSides(Scope &scope, IfOp branch, ArrayRef<Expr> condition, const Lanes &lanes) {
  Emitter &emitter = scope.getEmitter();
  Value holds = emitLaneCondition(scope, condition, lanes.width);
  Values results = evaluateSide(scope, *branch.getThen(), restrictLanes(scope, lanes, holds));
  Value fails = arith::XOrIOp::create(emitter, holds, emitMask(scope, {lanes.width, lanes.width}));
  Values others = evaluateSide(scope, *branch.getElse(), restrictLanes(scope, lanes, fails));
  for (auto [result, other] : llvm::zip(results, others))
    result = arith::SelectOp::create(emitter, holds, result, other);
  return results;
}

/// Whether what all lanes agree on is tested before the rest of the condition. In a padded plane
/// the loads would else point far outside their buffer, and x86 takes hundreds of cycles for each
/// masked load from an unmapped page. The else side is then emitted twice. A window's steps stay
/// close to the image, and are better off without branches.
bool shouldBranchFirst(Scope &scope, IfOp branch) {
  return !scope.getEmitter().kernel && branch.getElse()->getOps<IfOp>().empty() &&
         !branch->getParentOfType<BlockOp>().getCombiner();
}

Values evaluateBranch(Scope &scope, IfOp branch, const Lanes &lanes) {
  auto open = scope.resolveCondition(branch.getCondition().getNonNegative(), lanes.count);
  if (!open || open->empty())
    return evaluate(scope, open ? *branch.getThen() : *branch.getElse(), lanes);
  auto usesLane = [&](Expr part) { return part.uses(scope.getEmitter().lane); };
  // A bound that falls between whole vectors is the same for all lanes.
  for (Expr &part : llvm::make_filter_range(*open, usesLane))
    if (Expr coarse = scope.getAnalyzer(lanes.count).simplify(floorDiv(part, lanes.width));
        !usesLane(coarse))
      part = coarse;
  SmallVector<Expr> perLane = llvm::filter_to_vector(*open, usesLane);
  llvm::erase_if(*open, usesLane);
  if (!perLane.empty() && (open->empty() || !shouldBranchFirst(scope, branch))) {
    llvm::append_range(perLane, *open);
    return evaluateBothSides(scope, branch, perLane, lanes);
  }
  return scope.branch(
      *open,
      [&](Scope &inner) {
        return perLane.empty() ? evaluateSide(inner, *branch.getThen(), lanes)
                               : evaluateBothSides(inner, branch, perLane, lanes);
      },
      [&](Scope &inner) { return evaluateSide(inner, *branch.getElse(), lanes); });
}

/// All lanes agree on the value; see areLetsUniform. If none is active it means nothing, so it is
/// neither checked nor used.
Values evaluateLet(Scope &scope, LetOp let, const Lanes &lanes) {
  Emitter &emitter = scope.getEmitter();
  if (!lanes.mayAllBeInactive)
    return emitLet(scope, let,
                   [&](Scope &inner) { return evaluate(inner, *let.getBody(), lanes); });

  auto emitNeeded = [&](OpBuilder &, Location) {
    Scope guarded = scope.nest();
    Lanes active{lanes.width, lanes.count, lanes.mask};
    scf::YieldOp::create(emitter, emitLet(guarded, let, [&](Scope &inner) {
                           return evaluateSide(inner, *let.getBody(), active);
                         }));
  };
  auto emitZeros = [&](OpBuilder &, Location) {
    scf::YieldOp::create(emitter, llvm::map_to_vector(let.getResultTypes(), [&](Type type) {
                           return emitZero(emitter, VectorType::get(lanes.width, type));
                         }));
  };
  Value isNeeded = vector::ReductionOp::create(emitter, vector::CombiningKind::OR, lanes.mask);
  return scf::IfOp::create(emitter, isNeeded, emitNeeded, emitZeros).getResults();
}

Value evaluateLoad(Scope &scope, LoadOp load, const Lanes &lanes) {
  if (load.getChecked())
    emitBoundsCheck(scope, {load, load.getBuffer(), load.getIndices(), /*isWrite=*/false});
  if (load.getPrefetch() && lanes.width > 0)
    emitPrefetches(scope, load.getBuffer(), *load.getPrefetch());
  return Elements(scope, load.getBuffer(), load.getIndices(), lanes).loadOnce();
}

void evaluateOp(Scope &scope, Operation *op, const Lanes &lanes) {
  Emitter &emitter = scope.getEmitter();
  IRMapping &scalars = emitter.scalars;
  Location outer = emitter.getLoc();
  emitter.setLoc(op->getLoc());
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](LoadOp load) { scalars.map(load.getResult(), evaluateLoad(scope, load, lanes)); })
      .Case([&](IndexOp index) {
        Expr value = scope.resolve(index.getValue(), lanes.count);
        scalars.map(index.getResult(), emitPerLane(scope, value, lanes.width));
      })
      .Case([&](IfOp branch) {
        scalars.map(branch.getResults(), evaluateBranch(scope, branch, lanes));
      })
      .Case([&](LetOp let) { scalars.map(let.getResults(), evaluateLet(scope, let, lanes)); })
      .Default([&](Operation *other) { emitArithmetic(emitter, other); });
  emitter.setLoc(outer);
}

Values evaluate(Scope &scope, Block &body, const Lanes &lanes) {
  for (Operation &op : llvm::make_range(body.begin(), std::prev(body.end())))
    evaluateOp(scope, &op, lanes);
  return llvm::map_to_vector(body.back().getOperands(),
                             [&](Value value) { return scope.getEmitter().scalars.lookup(value); });
}

bool shouldFuseMultiplication(Emitter &emitter, BlockOp block, Value yielded) {
  auto product = yielded.getDefiningOp<arith::MulFOp>();
  return !emitter.reference && emitter.target.hasFma && block.getCombiner() == Combiner::Add &&
         product && product->getParentOp() == block && product->hasOneUse() &&
         getElementBytes(product.getType()) >= 4;
}

Value fuseMultiplication(Emitter &emitter, arith::MulFOp product, Value total) {
  Value a = broadcast(emitter, product.getLhs(), getWidth(total));
  Value b = broadcast(emitter, product.getRhs(), getWidth(total));
  product.erase();
  return math::FmaOp::create(emitter, a, b, total);
}

} // namespace

Values evaluateBlock(Scope &scope, BlockOp block, const Lanes &lanes) {
  return evaluate(scope, *block.getBody(), lanes);
}

Value evaluateValue(Scope &scope, Value value) {
  for (Operation *op : getNeededOps(value))
    evaluateOp(scope, op, {});
  return scope.getEmitter().scalars.lookup(value);
}

Values accumulateBlock(Scope &scope, BlockOp block, const Lanes &lanes, ArrayRef<Value> totals) {
  Emitter &emitter = scope.getEmitter();
  Values values = evaluateBlock(scope, block, lanes);
  for (auto [position, value, yielded, total] :
       llvm::enumerate(values, block.getYielded(), totals)) {
    if (shouldFuseMultiplication(emitter, block, yielded))
      value = fuseMultiplication(emitter, value.getDefiningOp<arith::MulFOp>(), total);
    else
      value = combine(emitter, emitter.getLoc(), *block.getCombiner(), total,
                      broadcast(emitter, value, lanes.width),
                      block.getDestination(position).getType().getElementType());
    // Ordering the two zeros would double the instructions of a maximum.
    if (Operation *op = value.getDefiningOp();
        isa<arith::MaximumFOp, arith::MinimumFOp>(op) && !emitter.reference && !emitter.kernel)
      op->setAttr("fastmath", emitter.getAttr<arith::FastMathFlagsAttr>(arith::FastMathFlags::nsz));
  }
  return values;
}

Values loadDestinations(Scope &scope, BlockOp block, const Lanes &lanes) {
  Values values;
  for (auto [position, buffer] : llvm::enumerate(block.getDestinations())) {
    Value value = Elements(scope, buffer, block.getIndices(position), lanes).load();
    values.push_back(broadcast(scope.getEmitter(), value, lanes.width));
  }
  return values;
}

void storeDestinations(Scope &scope, BlockOp block, const Lanes &lanes, ArrayRef<Value> values) {
  for (auto [position, buffer, value] : llvm::enumerate(block.getDestinations(), values))
    Elements(scope, buffer, block.getIndices(position), lanes).store(value, block.getStreaming());
}

} // namespace tir::upstream
