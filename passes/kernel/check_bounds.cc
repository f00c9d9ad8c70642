// Proves that indices and sizes lie in their bounds, or leaves a check for run time.

#include "ir/tir/assertion.h"
#include "ir/tir/effects.h"
#include "ir/tir/queries.h"
#include "ir/tir/scope.h"
#include "passes/analysis/footprint.h"
#include "passes/kernel/checks.h"
#include "support/remarks.h"
#include "support/statistics.h"

namespace tir {
using namespace mlir;

namespace {

/// The value of `index` at the corner of the enclosing ranges where it is highest or lowest, if the
/// access surely happens there.
std::optional<Expr> getValueAtCorner(const Access &access, Expr index, bool highest) {
  // Code that names an empty buffer may count on its ranges being empty at run time.
  if (cast<BufferType>(access.buffer.getType()).getNumElements().is(0))
    return std::nullopt;
  llvm::SetVector<Expr> used;
  SmallVector<Expr> variables;
  for (Operation *op = access.op; !isa<FuncOp>(op); op = op->getParentOp()) {
    if (isa<IfOp, LetOp>(op) && op != access.op)
      return std::nullopt;
    for (auto [variable, range] : getBoundVariables(op)) {
      variables.push_back(variable);
      range.begin.collectSymbols(used);
      range.end.collectSymbols(used);
      bool falls = index.getCoefficient(variable).value_or(index).getConstant().value_or(0) < 0;
      index = index.substitute(variable, highest != falls ? range.end - 1 : range.begin);
      if (Analyzer().proveLessEqual(range.end, range.begin))
        return std::nullopt;
    }
  }
  if (llvm::any_of(variables, [&](Expr variable) { return used.contains(variable); }))
    return std::nullopt;
  return index;
}

/// 1 if `index` never falls as `variable` grows, -1 if it never rises, 0 if it stays as it is.
std::optional<int> getDirection(Expr index, Expr variable) {
  using enum Expr::Kind;
  if (!index.uses(variable) || index == variable)
    return index == variable;
  SmallVector<std::optional<int>> parts;
  ArrayRef<Expr> operands = index.getOperands();
  if (index.getKind() == Sum) {
    for (const Term &term : index.getTerms()) {
      std::optional<int> part = getDirection(term.monomial, variable);
      parts.push_back(part && term.coefficient < 0 ? -*part : part);
    }
  } else if (index.getKind() == Min || index.getKind() == Max ||
             (index.getKind() == FloorDiv && !operands[1].uses(variable))) {
    for (Expr operand : operands)
      parts.push_back(getDirection(operand, variable));
  } else {
    std::optional<Expr> stride = index.getCoefficient(variable);
    auto isSymbol = [](Expr x) { return x.isSymbol(); };
    return stride && llvm::all_of(operands, isSymbol) ? std::optional(1) : std::nullopt;
  }
  llvm::erase(parts, 0);
  return llvm::all_equal(parts) ? parts.front() : std::nullopt;
}

/// What holds wherever the op runs in its block, by the branches around it. Nothing if one of them
/// is no conjunction, or if another op stands between.
std::optional<SmallVector<Expr>> getGuards(Operation *op) {
  SmallVector<Expr> guards;
  for (; !isa<BlockOp>(op); op = op->getParentOp()) {
    auto branch = dyn_cast<IfOp>(op->getParentOp());
    if (!branch)
      return isa<BlockOp>(op->getParentOp()) ? std::optional(guards) : std::nullopt;
    ArrayRef<Expr> parts = branch.getCondition().getNonNegative();
    if (op->getParentRegion() == &branch.getThenRegion())
      llvm::append_range(guards, parts);
    else if (parts.size() == 1)
      guards.push_back(-parts.front() - 1);
    else
      return std::nullopt;
  }
  return guards;
}

/// Takes the guards that are affine in the variable into its range.
void narrow(Range &range, Expr variable, SmallVector<Expr> &guards) {
  llvm::erase_if(guards, [&](Expr guard) {
    int64_t scale = guard.getCoefficient(variable).value_or(guard).getConstant().value_or(0);
    if (scale == 0 || !guard.uses(variable))
      return false;
    Expr rest = guard - variable * scale;
    if (scale > 0)
      range.begin = max(range.begin, ceilDiv(-rest, scale));
    else
      range.end = min(range.end, floorDiv(rest, -scale) + 1);
    return true;
  });
}

/// Asserts once, before the loops around an access, what it would check at each of their points.
/// That takes an index whose extremes lie at corners of the loops' ranges, which guards may narrow.
LogicalResult checkBeforeLoops(const Access &access, size_t dim, Range bounds,
                               const Analyzer &analyzer) {
  std::optional<SmallVector<Expr>> guards =
      isa<LoadOp, BlockOp>(access.op) ? getGuards(access.op) : std::nullopt;
  if (!guards)
    return failure();
  BlockOp block = access.isWrite ? cast<BlockOp>(access.op) : access.op->getParentOfType<BlockOp>();
  Operation *nest = block;
  while (nest && isa<ForOp>(nest->getParentOp()))
    nest = nest->getParentOp();
  auto isInTheWay = [](Operation *op) {
    return isa<AssertOp, ReadSizesOp>(op) || isObservable(op);
  };
  if (!nest || !isa<FuncOp>(nest->getParentOp()) || findOp(nest, isInTheWay))
    return failure();

  Expr lowest = access.indices[dim], highest = lowest;
  SmallVector<Expr> fixed = {bounds.begin, bounds.end}, isEmpty;
  for (Operation *op = block; op != nest->getParentOp(); op = op->getParentOp()) {
    for (auto [variable, whole] : getBoundVariables(op)) {
      Range range = whole;
      narrow(range, variable, *guards);
      if (anyUses(*guards, variable))
        return failure();
      std::optional<int> down = getDirection(lowest, variable),
                         up = getDirection(highest, variable);
      // A range that starts below 0 would turn the sign of a product.
      if (!down || !up || anyUses(fixed, variable) || !Analyzer().proveNonNegative(range.begin))
        return failure();
      lowest = lowest.substitute(variable, *down < 0 ? range.end - 1 : range.begin);
      highest = highest.substitute(variable, *up < 0 ? range.begin : range.end - 1);
      fixed.append({range.begin, range.end});
      isEmpty.push_back(range.begin - range.end);
    }
  }
  for (Expr guard : *guards)
    isEmpty.push_back(-guard - 1);
  Analyzer outside = getAnalyzerAt(nest);
  SmallVector<Expr> parts;
  for (Expr part : {lowest - bounds.begin, bounds.end - highest - 1}) {
    if (analyzer.proveNonNegative(part))
      continue;
    for (Expr excuse : isEmpty)
      part = outside.proveNonNegative(-excuse - 1) ? part : max(part, excuse);
    parts.push_back(part);
  }
  if (lowest.isTooLarge() || highest.isTooLarge() ||
      llvm::any_of(parts, [](Expr x) { return x.isTooLarge(); }))
    return failure();

  // It joins the assertions at the start, where it separates no blocks.
  auto condition = ConditionAttr::get(block.getContext(), parts);
  auto saysSo = [&](AssertOp x) {
    return x.getCondition() == condition && x->isBeforeInBlock(nest);
  };
  if (parts.empty() || llvm::any_of(nest->getBlock()->getOps<AssertOp>(), saysSo))
    return success();
  while (nest->getPrevNode() && !findOp(nest->getPrevNode(), isInTheWay))
    nest = nest->getPrevNode();
  OpBuilder builder(nest);
  createAssertion(
      builder, access.op->getLoc(), condition,
      say("block \"{0}\" {1} {2} from {3} to {4} in dimension {5}, which runs from {6} to {7}",
          block.getName(), access.isWrite ? "writes" : "reads", describeBuffer(access.buffer),
          lowest, highest, dim, bounds.begin, bounds.end - 1));
  return success();
}

class BoundsChecker {
public:
  explicit BoundsChecker(bool markAll) : markAll(markAll) {}

  LogicalResult checkRegions(Operation *op, const Analyzer &outer) {
    for (Region &region : op->getRegions()) {
      Analyzer analyzer = outer;
      enterRegion(analyzer, region);
      if (auto block = dyn_cast<BlockOp>(op); block && failed(checkStores(block, analyzer)))
        return failure();
      for (Operation &inner : region.getOps())
        if (failed(check(&inner, analyzer)))
          return failure();
    }
    return success();
  }

private:
  LogicalResult check(Operation *op, Analyzer &analyzer) {
    if (auto load = dyn_cast<LoadOp>(op)) {
      FailureOr<bool> proved = isInBounds({load, load.getBuffer(), load.getIndices()}, analyzer);
      load.setChecked(markAll || !proved.value_or(true));
      return proved;
    }
    if (auto let = dyn_cast<LetElementOp>(op)) {
      FailureOr<bool> proved = isInBounds(let.getAccess(), analyzer);
      if (failed(proved))
        return failure();
      let.setChecked(markAll || !*proved);
    }
    if (auto assertion = dyn_cast<AssertOp>(op))
      for (Expr expr : assertion.getCondition().getNonNegative())
        analyzer.assumeNonNegative(expr);
    if (auto view = dyn_cast<ViewOp>(op); view && view.getFrom()) {
      Expr first = *view.getFrom(), end = first + view.getType().getShape().front();
      require(view, analyzer,
              ConditionAttr::get(op->getContext(),
                                 {first, view.getSource().getType().getShape().front() - end}),
              "a view must lie within its buffer");
    } else if (view) {
      require(view, analyzer,
              ConditionAttr::equal(view.getSource().getType().getNumElements(),
                                   view.getType().getNumElements()),
              "a view must have as many elements as its buffer");
    }
    if (auto call = dyn_cast<CallOp>(op))
      require(call, analyzer, ConditionAttr::get(op->getContext(), call.getSizes()),
              "a size that is passed to a kernel is negative");
    // A kernel takes the sizes of its buffers to be at least 0.
    if (isa<AllocOp, ViewOp>(op) && !isOnlyUsedByBlocks(op->getResult(0)))
      require(op, analyzer,
              ConditionAttr::get(op->getContext(),
                                 cast<BufferType>(op->getResultTypes()[0]).getShape()),
              "a size of a buffer is negative");
    return checkRegions(op, analyzer);
  }

  static void require(Operation *op, Analyzer &analyzer, ConditionAttr condition,
                      StringRef message) {
    condition = condition.simplify(analyzer);
    if (condition.isAlwaysTrue())
      return;
    OpBuilder builder(op);
    AssertOp::create(builder, op->getLoc(), condition, message);
    for (Expr expr : condition.getNonNegative())
      analyzer.assumeNonNegative(expr);
  }

  LogicalResult checkStores(BlockOp block, const Analyzer &analyzer) {
    bool allProved = true;
    for (const Access &access : block.getAccesses()) {
      FailureOr<bool> proved = access.isWrite ? isInBounds(access, analyzer) : true;
      if (failed(proved))
        return failure();
      allProved &= *proved;
    }
    block.setChecked(markAll || !allProved);
    return success();
  }

  /// Fails, after an error, if the access is surely out of bounds.
  FailureOr<bool> isInBounds(const Access &access, const Analyzer &analyzer) const {
    bool proved = true;
    for (auto [dim, index, bounds] : llvm::enumerate(access.indices, getBounds(access.buffer))) {
      if (analyzer.proveContains(bounds, {index, index + 1}))
        continue;
      for (bool highest : {false, true}) {
        std::optional<Expr> value = getValueAtCorner(access, index, highest);
        if (value && (analyzer.proveLess(*value, bounds.begin) ||
                      analyzer.proveLessEqual(bounds.end, *value)))
          return access.op->emitError("the index ")
                 << index.str() << " reaches " << value->str() << ", but dimension " << dim
                 << " of " << describeBuffer(access.buffer) << " runs from " << bounds.begin.str()
                 << " to " << (bounds.end - 1).str();
      }
      if (!markAll && succeeded(checkBeforeLoops(access, dim, bounds, analyzer))) {
        countStatistic("bounds checked before their loops");
        continue;
      }
      remarkMissed(access.op, "bounds", "checked at run time: {0} may lie outside [{1}, {2})",
                   index.str(), bounds.begin.str(), bounds.end.str());
      proved = false;
    }
    countStatistic(proved ? "accesses proved in bounds" : "accesses left to run time");
    return proved;
  }

  bool markAll;
};

} // namespace

LogicalResult checkBounds(FuncOp function, bool markAll) {
  return BoundsChecker(markAll).checkRegions(function, Analyzer());
}

} // namespace tir
