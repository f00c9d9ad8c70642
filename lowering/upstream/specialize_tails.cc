// Branches on whether a tile is full, so that vector blocks get constant extents.

#include <numeric>

#include "mlir/IR/Threading.h"

#include "ir/gpu/launch.h"
#include "ir/tir/ops.h"
#include "ir/tir/queries.h"
#include "ir/tir/scope.h"
#include "lowering/upstream/passes.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_TIRSPECIALIZETAILS
#include "lowering/upstream/passes.h.inc"

namespace {

/// Each branch around a statement doubles its versions.
constexpr int kMaxBranches = 3;

/// An extent `min(left, size)`, where `left` falls as loops go on and `size` is a constant. The
/// `min` may have further operands, which later branches deal with.
struct Tail {
  Expr atom;
  Expr left;
  int64_t size;
};

bool usesAny(Expr expr, ArrayRef<Expr> variables) {
  return llvm::any_of(variables, [&](Expr variable) { return expr.uses(variable); });
}

/// A tail in `expr` that changes with the `outer` variables and not with the `inner` ones.
std::optional<Tail> findTail(Expr expr, ArrayRef<Expr> outer, ArrayRef<Expr> inner) {
  ArrayRef<Expr> operands = expr.getOperands();
  const Expr *size = llvm::find_if(operands, [](Expr operand) { return operand.getConstant(); });
  for (Expr operand : operands) {
    if (std::optional<Tail> tail = findTail(operand, outer, inner))
      return tail;
    if (expr.getKind() == Expr::Kind::Min && size != operands.end() && usesAny(operand, outer) &&
        !usesAny(operand, inner))
      return Tail{expr, operand, *size->getConstant()};
  }
  return std::nullopt;
}

/// More rows than a register tile has are a loop, whether or not their number is known. Only where
/// all sizes are fixed does a branch on them make the tails inside constant.
bool isWorthBranch(const Tail &tail, BlockOp block, AxisAttr axis, ArrayRef<Expr> loops) {
  static constexpr int64_t kMaxRowsOfTile = 32;
  SetVector<Expr> sizes;
  tail.left.collectSymbols(sizes);
  sizes.set_subtract(loops);
  return sizes.empty() || tail.size <= kMaxRowsOfTile ||
         axis.getVarName() == block.getVectorAxisAttr();
}

std::optional<Tail> findTail(Block &body, ArrayRef<Expr> outer) {
  std::optional<Tail> tail;
  body.walk([&](BlockOp block) {
    if (!block.getVectorAxis() || getLaunch(block))
      return WalkResult::advance();
    SmallVector<Expr> inner;
    for (Operation *op = block->getParentOp(); op != body.getParentOp(); op = op->getParentOp())
      for (auto [variable, range] : getBoundVariables(op))
        inner.push_back(variable);
    for (AxisAttr axis : block.getSpatialAxes()) {
      tail = findTail(axis.getExtent(), outer, inner);
      if (tail && isWorthBranch(*tail, block, axis, outer))
        return WalkResult::interrupt();
      tail.reset();
    }
    return WalkResult::advance();
  });
  return tail;
}

/// The only value from 1 to `size - 1` that `left` can have, if its steps skip the others.
std::optional<int64_t> getStaticRest(const Tail &tail, const Analyzer &analyzer) {
  int64_t step = 0;
  for (const Term &term : tail.left.getTerms())
    step = std::gcd(step, term.coefficient);
  int64_t rest = llvm::mod(tail.left.getOffset() - 1, step) + 1;
  if (rest + step < tail.size || !analyzer.proveNonNegative(tail.left - 1))
    return std::nullopt;
  return rest;
}

/// The tail's `min` with one operand replaced.
Expr replaceOperand(const Tail &tail, Expr operand, Expr value) {
  return tail.atom.mapOperands([&](Expr other) { return other == operand ? value : other; });
}

void replaceInExtents(Block &side, Expr atom, Expr value) {
  side.walk([&](BlockOp block) {
    SmallVector<AxisAttr> axes = block.getAxes();
    for (AxisAttr &axis : axes)
      if (Expr extent = axis.getExtent().substitute(atom, value); extent != axis.getExtent())
        axis = axis.withRange({axis.getBegin(), axis.getBegin() + extent});
    block.setAxes(axes);
  });
}

/// Where `left` has a known value and one variable, that variable is known too.
void fixVariable(Block &side, Expr left, int64_t value) {
  SmallVector<Term> terms = left.getTerms();
  if (terms.size() != 1 || !terms.front().monomial.isSymbol())
    return;
  Expr fixed = left.withValue((value - left.getOffset()) / terms.front().coefficient);
  for (Operation &op : side)
    substituteIn(&op, {{terms.front().monomial, fixed}});
}

IfOp branchOnTail(Block &body, const Tail &tail) {
  Expr size = tail.left.withValue(tail.size);
  std::optional<int64_t> rest = getStaticRest(tail, getAnalyzerIn(*body.getParent()));

  auto builder = OpBuilder::atBlockBegin(&body);
  auto branch = IfOp::create(builder, body.getParentOp()->getLoc(), TypeRange(),
                             ConditionAttr::get(builder.getContext(), tail.left - size));
  Block &full = *branch.getThen();
  Block &partial = *branch.getElse();
  full.getOperations().splice(full.end(), body.getOperations(), std::next(body.begin()),
                              body.end());
  builder.setInsertionPointToEnd(&partial);
  IRMapping copies;
  for (Operation &op : full)
    builder.clone(op, copies);

  replaceInExtents(full, tail.atom, replaceOperand(tail, tail.left, size));
  replaceInExtents(partial, tail.atom,
                   rest ? replaceOperand(tail, tail.left, size.withValue(*rest))
                        : replaceOperand(tail, size, tail.left));
  if (rest)
    fixVariable(partial, tail.left, *rest);
  return branch;
}

bool holdsOnlyParallelLoop(Block &body) {
  auto outer = dyn_cast<ForOp>(body.getParentOp());
  ForOp inner = outer ? getNestedLoop(outer) : ForOp();
  return inner && outer.isParallel() && inner.isParallel();
}

/// Branches that were there before count too, so that a second run adds none.
void specialize(Block &body, SmallVector<Expr> loops, int branches) {
  if (branches == kMaxBranches)
    return;
  if (!loops.empty() && !holdsOnlyParallelLoop(body))
    if (std::optional<Tail> tail = findTail(body, loops))
      simplifyExprs(branchOnTail(body, *tail));

  for (Operation &op : body) {
    if (auto loop = dyn_cast<ForOp>(op); loop && !getGpuId(loop)) {
      loops.push_back(loop.getSymbol());
      specialize(*loop.getBody(), loops, branches);
      loops.pop_back();
    } else if (auto let = dyn_cast<LetOp>(op)) {
      specialize(*let.getBody(), loops, branches);
    } else if (auto branch = dyn_cast<IfOp>(op)) {
      for (Region *side : branch.getRegions())
        specialize(side->front(), loops, branches + 1);
    }
  }
}

bool hasVectorBlock(FuncOp function) {
  return findOp(function, [](BlockOp block) { return block.getVectorAxis() && !getLaunch(block); });
}

struct SpecializeTailsPass : impl::TirSpecializeTailsBase<SpecializeTailsPass> {
  void runOnOperation() override {
    parallelForEach(&getContext(), llvm::to_vector(getOperation().getOps<FuncOp>()),
                    [](FuncOp function) {
                      if (!hasVectorBlock(function))
                        return;
                      simplifyExprs(function);
                      specialize(function.getRegion().front(), {}, 0);
                      simplifyExprs(function);
                    });
  }
};

} // namespace
} // namespace tir
