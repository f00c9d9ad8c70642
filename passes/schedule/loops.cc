// The primitives that reshape loops and say how they run.

#include "ir/tir/effects.h"
#include "ir/tir/queries.h"
#include "ir/tir/scope.h"
#include "passes/analysis/dependence.h"
#include "passes/schedule/edit.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

static void moveBody(ForOp from, ForOp to) {
  to.getBody()->getOperations().splice(to.getBody()->end(), from.getBody()->getOperations());
}

static void substituteInBody(ForOp loop, const Substitution &values) {
  for (Operation &statement : *loop.getBody())
    substituteIn(&statement, values);
}

/// An unrolled loop must show its bound, which a changed variable in its extent may hide.
static ForOp findUnrolledLoopUsing(ForOp nest, Expr var) {
  ForOp found;
  nest.walk([&](ForOp loop) {
    if (loop.getKind() == LoopKind::Unrolled && loop.getExtent().uses(var))
      found = loop;
  });
  return found;
}

FailureOr<ForOp> Schedule::split(ForOp loop, int64_t factor) {
  if (factor < 1 || factor > kMaxTileSize)
    return refuse(loop, "a factor is from 1 to " + Twine(kMaxTileSize) + ", not " + Twine(factor));
  if (loop.getKind() != LoopKind::Serial)
    return refuse(loop, describe(loop) + " is " + stringifyLoopKind(loop.getKind()) + " already");
  if (ForOp unrolled = findUnrolledLoopUsing(loop, loop.getSymbol()))
    return refuse(unrolled, "the extent of the unrolled " + describe(unrolled) + " depends on it");

  Expr outer = loop.getSymbol(), inner = makeVariable(loop.getVar() + "_in");
  Expr extent = loop.getExtent(), outerExtent = hoistExtrema(ceilDiv(extent, factor));
  Expr left = hoistExtrema(min(extent - outer * factor, factor));
  Substitution values = {{outer, outer * factor + inner}};
  if (failed(checkExprs(loop, {outerExtent, left})) || failed(checkSubstitution(loop, values)))
    return failure();
  substituteInBody(loop, values);
  loop.setExtentAttr(outerExtent);
  Expr innerExtent = getAnalyzerIn(loop.getRegion()).dropDominated(left);

  OpBuilder builder(loop.getContext());
  auto created = ForOp::create(builder, loop.getLoc(), inner, innerExtent);
  names.update(created);
  moveBody(loop, created);
  loop.getBody()->push_back(created);
  record("split", {loop}, {{"factor", builder.getI64IntegerAttr(factor)}}, {created});
  return created;
}

LogicalResult Schedule::fuse(ForOp outer, ForOp inner) {
  for (ForOp loop : {outer, inner})
    if (loop->hasAttr(kBind.getName()))
      return refuse(loop, describe(loop) + " is bound already");
  if (getNestedLoop(outer) != inner)
    return refuse(inner, describe(inner) + " is not all that " + describe(outer) + " holds");
  if (inner.getExtent().uses(outer.getSymbol()))
    return refuse(inner, "the extent of " + describe(inner) + ", " + inner.getExtent().str() +
                             ", depends on " + describe(outer));
  if (outer.getKind() != inner.getKind() || outer.getKind() == LoopKind::Unrolled)
    return refuse(inner, "the two loops must both be serial or both be parallel");
  for (ForOp loop : {outer, inner})
    if (ForOp unrolled = findUnrolledLoopUsing(inner, loop.getSymbol()))
      return refuse(unrolled,
                    "the extent of the unrolled " + describe(unrolled) + " depends on them");

  Analyzer analyzer = getAnalyzerAt(outer);
  Expr var = outer.getSymbol(), count = analyzer.dropDominated(max(inner.getExtent(), 0));
  // The body of an empty loop never runs, but must not spell a division by 0.
  Expr divisor = count.is(0) ? count + 1 : count;
  Substitution values = {{var, floorDiv(var, divisor)}, {inner.getSymbol(), mod(var, divisor)}};
  if (failed(checkExprs(outer, outer.getExtent() * count)) ||
      failed(checkSubstitution(inner, values)))
    return failure();

  record("fuse", {outer, inner});
  substituteInBody(inner, values);
  outer.setExtentAttr(outer.getExtent() * count);
  moveBody(inner, outer);
  discard(inner);
  return success();
}

/// Nests the loops in the given order, around the body of the innermost of them.
static void renest(ArrayRef<ForOp> from, ArrayRef<ForOp> to) {
  ForOp outermost = from.front(), innermost = from.back();
  Block *body = outermost->getBlock(), statements;
  Block::iterator position = std::next(outermost->getIterator());
  statements.getOperations().splice(statements.end(), innermost.getBody()->getOperations());
  for (ForOp loop : from)
    loop->remove();
  for (ForOp loop : to) {
    body->getOperations().insert(position, loop);
    body = loop.getBody();
    position = body->end();
  }
  body->getOperations().splice(position, statements.getOperations());
}

LogicalResult Schedule::reorder(ArrayRef<ForOp> loops) {
  if (loops.empty())
    return refuse(function, "no loops are given");
  SmallVector<ForOp> nest, reordered;
  size_t placed = 0;
  ForOp outermost =
      *llvm::min_element(loops, [](ForOp a, ForOp b) { return a->isProperAncestor(b); });
  for (ForOp loop = outermost; placed < loops.size(); loop = getNestedLoop(loop)) {
    if (!loop)
      return refuse(nest.back(), "the loops must differ, and be nested with nothing between them");
    nest.push_back(loop);
    reordered.push_back(llvm::is_contained(loops, loop) ? loops[placed++] : loop);
  }

  for (auto [position, loop] : llvm::enumerate(reordered))
    for (ForOp inner : ArrayRef(reordered).drop_front(position + 1))
      if (loop.getExtent().uses(inner.getSymbol()))
        return refuse(loop, "the extent of " + describe(loop) + ", " + loop.getExtent().str() +
                                ", depends on " + describe(inner));
  if (Operation *op = findOp(
          outermost, [](Operation *x) { return x->getNumRegions() == 0 && isObservable(x); }))
    return refuse(op, "the order in which " + describe(op) + " runs can be seen from outside");
  SmallVector<ForOp> ordered = findOrderedLoops(nest);
  auto isOrdered = [&](ForOp loop) { return llvm::is_contained(ordered, loop); };
  if (!llvm::equal(llvm::make_filter_range(reordered, isOrdered), ordered))
    return refuse(ordered.front(), "iterations of " + describe(ordered[0]) + " and " +
                                       describe(ordered[1]) + " may depend on each other's order");

  renest(nest, reordered);
  for (ForOp loop : reordered) {
    if (Value buffer = loop.isParallel() ? findRace(loop) : Value()) {
      renest(reordered, nest);
      return refuse(loop, "iterations of the parallel " + describe(loop) +
                              " might then share elements of " + describeBuffer(buffer));
    }
  }
  record("reorder", SmallVector<Operation *>(loops.begin(), loops.end()));
  return success();
}

LogicalResult Schedule::parallel(ForOp loop) {
  if (Operation *op = findOp(loop, needsCallingThread))
    return refuse(op, describe(loop) + " holds " + describe(op) +
                          ", which only the calling thread can run");
  if (Value buffer = findRace(loop))
    return refuse(loop, "iterations of " + describe(loop) + " might share elements of " +
                            describeBuffer(buffer) + ", as those over a reducing axis do");
  loop.setKind(LoopKind::Parallel);
  record("parallel", {loop});
  return success();
}

LogicalResult Schedule::unroll(ForOp loop) {
  if (loop->hasAttr(kBind.getName()))
    return refuse(loop, describe(loop) + " is bound already");
  if (Analyzer().getConstantUpperBound(loop.getExtent()).value_or(INT64_MAX) > kMaxUnroll)
    return refuse(loop, "the extent of " + describe(loop) + ", " + loop.getExtent().str() +
                            ", has no constant bound up to " + Twine(kMaxUnroll) +
                            "; split it first");
  loop.setKind(LoopKind::Unrolled);
  record("unroll", {loop});
  return success();
}

} // namespace tir
