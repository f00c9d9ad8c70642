// The part of GraphBuilder for what only running the graph decides: sizes that come from data,
// assertions, branches and loops.

#include <array>
#include <cstdint>
#include <optional>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "mlir/IR/OwningOpRef.h"

#include "ir/relax/graph_builder.h"
#include "ir/relax/lattice.h"
#include "ir/relax/symbols.h"
#include "ir/relax/syntax.h"

using namespace mlir;

namespace tir::relax {
namespace {

/// The type that holds both values, or null after a failure if no tensor of known rank does.
Type joinTensors(GraphBuilder &graph, Type a, Type b, const Twine &what) {
  Type both = join(a, b);
  if (isa<TensorType, PartialTensorType>(both))
    return both;
  graph.fail("{0} {1} and {2}, but the element type and rank may not depend on what happens at run "
             "time; fix what decides it with --dim or --bind",
             what.str(), spellGraphTypes(a), spellGraphTypes(b));
  return {};
}

/// Gives the loop its body, and returns what that yields.
Values fillLoop(GraphBuilder &graph, LoopOp loop, GraphBuilder::LoopBody body) {
  ShapeEvaluator::Scope scope(graph.known);
  OpBuilder::InsertionGuard guard(graph.builder);
  graph.builder.setInsertionPointToEnd(loop.getBody());
  if (Expr count = loop.getTripCount())
    graph.known.analyzer.assumeNonNegative(count - loop.getSymbol() - 1);
  Values carried;
  for (Value argument : loop.getCarried())
    carried.push_back(graph.makeExact(argument));
  Values yielded = body(loop.getSymbol(), carried);
  if (graph.hasFailed())
    return {};

  // A loop that is sure to go on has a count that types can hold.
  auto isTrue = [&](Value flag) { return graph.known.lookup(flag) == Exprs{graph.size(1)}; };
  if (loop.getCondition() && isTrue(loop.getCondition()) && isTrue(yielded.front())) {
    if (!loop.getCount())
      graph.fail("would never end, since it has no trip count and its condition stays true");
    loop.getConditionMutable().clear();
    yielded.erase(yielded.begin());
  }
  YieldOp::create(graph.builder, loop.getLoc(), yielded);
  return yielded;
}

Values fillSide(GraphBuilder &graph, IfOp draft, bool isThen, function_ref<Values(bool)> side) {
  ShapeEvaluator::Scope scope(graph.known);
  OpBuilder::InsertionGuard guard(graph.builder);
  graph.builder.setInsertionPointToEnd(isThen ? draft.getThen() : draft.getElse());
  return side(isThen);
}

/// An op needs its number of results, so the sides were built in a draft that has none.
Values finishBranch(GraphBuilder &graph, IfOp draft, ValueRange thenValues, ValueRange elseValues) {
  if (graph.hasFailed())
    return {};
  SmallVector<Type> types;
  for (auto [a, b] : llvm::zip(thenValues, elseValues))
    types.push_back(joinTensors(graph, a.getType(), b.getType(), "its branches give"));
  if (graph.hasFailed())
    return {};

  auto op = IfOp::create(graph.builder, draft.getLoc(), types, draft.getCondition());
  for (auto [from, to, values] :
       llvm::zip(draft->getRegions(), op->getRegions(), std::array{thenValues, elseValues})) {
    to.takeBody(from);
    OpBuilder::InsertionGuard guard(graph.builder);
    graph.builder.setInsertionPointToEnd(&to.front());
    YieldOp::create(graph.builder, op.getLoc(), values);
  }
  op.inferTypes();
  return llvm::map_to_vector(op.getResults(), [&](Value x) { return graph.makeExact(x); });
}

bool hasRank(Value value, int64_t rank) {
  auto tensor = dyn_cast<TensorType>(value.getType());
  return tensor && tensor.getRank() == rank;
}

} // namespace

Exprs GraphBuilder::bindSizes(Value tensor, StringRef hint) {
  if (hasFailed())
    return Exprs(kMaxKnownElements, size(0));
  Exprs elements = known.lookupSome(tensor);
  SmallVector<int64_t> positions;
  for (auto [position, element] : llvm::enumerate(elements))
    if (!element)
      positions.push_back(static_cast<int64_t>(position));
  if (positions.empty())
    return elements;

  Value flat = cast(reshape(tensor, size(std::ssize(elements))), builder.getI64Type());
  for (ArrayRef<int64_t> rest = positions; !rest.empty() && !hasFailed();) {
    ArrayRef<int64_t> part = rest.take_front(kMaxRank);
    rest = rest.drop_front(part.size());
    Value vector = part.size() == elements.size()
                       ? flat
                       : create<TakeOp>(flat, sizeVector(sizes(part)), int64_t{0});
    Exprs bound;
    for (int64_t position : part)
      bound.push_back(elements[position] = makeSymbol(hint));
    MatchCastOp::create(builder, subject.location, ShapeType::get(builder.getContext(), bound),
                        ToShapeOp::create(builder, subject.location, vector), bound);
  }
  known.set(tensor, elements);
  return elements;
}

Value GraphBuilder::makeExact(Value value) {
  std::optional<ArrayRef<Expr>> given = value ? getKnownSizes(value.getType()) : std::nullopt;
  if (!given || !llvm::is_contained(*given, Expr()))
    return value;
  Exprs shape(*given);
  Exprs bound;
  for (Expr &size : shape)
    if (!size)
      bound.push_back(size = makeSymbol("k"));
  return MatchCastOp::create(builder, subject.location, withSizes(value.getType(), shape), value,
                             bound);
}

void GraphBuilder::require(Value condition, const Twine &otherwise) {
  if (hasFailed())
    return;
  std::optional<Exprs> holds = known.lookup(condition);
  if (holds == Exprs{size(0)} && mode == Mode::Import)
    fail("{0}", otherwise.str());
  else if (holds != Exprs{size(1)})
    AssertOp::create(builder, subject.location, condition, otherwise.str());
}

Values GraphBuilder::loop(Expr count, ArrayRef<Value> starts, LoopBody body) {
  if (hasFailed())
    return {};
  return loop(createShape(builder, subject.location, count), Value(), starts, body);
}

// An op needs its number of results, so the body is first built in one that has too few.
Values GraphBuilder::loop(Value count, Value condition, ArrayRef<Value> starts, LoopBody body) {
  if (hasFailed())
    return {};
  SmallVector<Type> types(ValueRange(starts).getTypes());
  OwningOpRef<LoopOp> draft;
  Values yielded;
  for (bool widened = true; widened;) {
    draft = LoopOp::create(builder, subject.location, makeSymbol("i"), count, condition, starts,
                           types, /*numStacks=*/0);
    yielded = fillLoop(*this, *draft, body);
    if (hasFailed())
      return {};
    widened = false;
    for (auto [type, next] : llvm::zip(types, draft->getNextCarried())) {
      Type both = joinTensors(*this, type, next.getType(), "a value that the loop carries is both");
      widened |= std::exchange(type, both) != both;
    }
    if (hasFailed())
      return {};
  }

  size_t numStacks = yielded.size() - starts.size() - (draft->getCondition() ? 1 : 0);
  OwningOpRef<LoopOp> op = LoopOp::create(builder, subject.location, draft->getSymbol(), count,
                                          draft->getCondition(), starts, types, numStacks);
  op->getRegion().takeBody(draft->getRegion());
  llvm::SetVector<Expr> local = getLocalSymbols(*op);
  for (Value stacked : op->getStacked()) {
    auto type = dyn_cast<TensorType>(forget(stacked.getType(), local));
    if (!type || type.getRank() >= kMaxRank)
      fail("cannot stack {0}: its shape must be known before the loop starts, and have fewer than "
           "{1} dimensions",
           spellGraphTypes(stacked.getType()), kMaxRank);
  }
  if (hasFailed())
    return {};
  op->inferTypes();
  return llvm::map_to_vector(op.release().getResults(),
                             [&](Value result) { return makeExact(result); });
}

Values GraphBuilder::branch(Value condition, function_ref<Values(bool)> side) {
  if (hasFailed())
    return {};
  OwningOpRef<IfOp> draft = IfOp::create(builder, subject.location, TypeRange(), condition);
  Values thenValues = fillSide(*this, *draft, true, side);
  Values elseValues = hasFailed() ? Values() : fillSide(*this, *draft, false, side);
  return finishBranch(*this, *draft, thenValues, elseValues);
}

Values GraphBuilder::branchIfPossible(Value condition, ArrayRef<std::optional<int64_t>> ranks,
                                      function_ref<Values(bool)> side) {
  if (hasFailed())
    return {};
  OwningOpRef<IfOp> draft = IfOp::create(builder, subject.location, TypeRange(), condition);
  Values values[2];
  std::optional<std::string> failures[2];
  for (bool isThen : {true, false}) {
    values[isThen] = fillSide(*this, *draft, isThen, side);
    failures[isThen] = takeFailure();
  }
  for (auto [rank, a, b] : llvm::zip(ranks, values[0], values[1])) {
    if (failures[0] || failures[1] || !rank || hasRank(a, *rank) == hasRank(b, *rank))
      continue;
    bool isThenWrong = hasRank(a, *rank);
    failures[isThenWrong] = describe(
        llvm::formatv("these inputs lead to a result {0}, but compiled code gives only the "
                      "declared rank, {1}; declare the other, or fix the sizes with --dim",
                      spellGraphTypes((isThenWrong ? b : a).getType()), *rank));
  }
  if (failures[0] && failures[1])
    failure = failures[1];
  if (failures[0].has_value() == failures[1].has_value())
    return finishBranch(*this, *draft, values[1], values[0]);

  bool isThen = !failures[1];
  // The assertion's location names the subject already.
  StringRef cause = *failures[!isThen];
  cause.consume_front(describe(""));
  AssertOp::create(builder, subject.location, isThen ? condition : create<NotOp>(condition), cause);
  Block *kept = isThen ? draft->getThen() : draft->getElse();
  builder.getBlock()->getOperations().splice(builder.getInsertionPoint(), kept->getOperations());
  return values[isThen];
}

} // namespace tir::relax
