// The symbols that an op sees and what is known of them, and rewriting the expressions in ops.

#include "ir/tir/scope.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "mlir/IR/AttrTypeSubElements.h"

#include "ir/tir/assertion.h"

namespace tir {
using namespace mlir;

SmallVector<std::pair<Expr, Range>> getBoundVariables(Operation *op) {
  SmallVector<std::pair<Expr, Range>> variables;
  if (auto loop = dyn_cast<ForOp>(op))
    variables.emplace_back(loop.getSymbol(), loop.getRange());
  if (auto let = dyn_cast<LetOp>(op))
    variables.emplace_back(let.getSymbol(), let.getRange());
  if (auto slices = dyn_cast<SlicesOp>(op))
    for (Expr variable : {slices.getFirst(), slices.getCount()})
      variables.emplace_back(variable, Range::upTo(slices.getExtent() + 1));
  if (auto block = dyn_cast<BlockOp>(op))
    for (AxisAttr axis : block.getAxes())
      variables.emplace_back(axis.getVar(), axis.getRange());
  return variables;
}

SmallVector<Expr> getBoundSizes(Operation *op) {
  if (auto read = dyn_cast<ReadSizesOp>(op))
    return SmallVector<Expr>(read.getSymbols());
  if (auto loop = dyn_cast<WhileOp>(op))
    return {loop.getSymbol()};
  return {};
}

static void assume(Analyzer &analyzer, ConditionAttr condition) {
  for (Expr expr : condition.getNonNegative())
    analyzer.assumeNonNegative(expr);
}

void enterRegion(Analyzer &analyzer, Region &region) {
  for (auto [variable, range] : getBoundVariables(region.getParentOp()))
    analyzer.bind(variable, range);
  if (auto slices = dyn_cast<SlicesOp>(region.getParentOp()))
    analyzer.assumeNonNegative(slices.getExtent() - slices.getFirst() - slices.getCount());
  if (auto branch = dyn_cast<IfOp>(region.getParentOp())) {
    ArrayRef<Expr> parts = branch.getCondition().getNonNegative();
    if (&region == &branch.getThenRegion())
      assume(analyzer, branch.getCondition());
    else if (parts.size() == 1)
      analyzer.assumeNonNegative(-parts.front() - 1);
  }
}

Analyzer getAnalyzerIn(Region &region) {
  Analyzer analyzer = getAnalyzerAt(region.getParentOp());
  enterRegion(analyzer, region);
  return analyzer;
}

Analyzer getAnalyzerAt(Operation *op) {
  if (!op->getParentOp() || op->hasTrait<OpTrait::IsIsolatedFromAbove>())
    return {};
  Analyzer analyzer = getAnalyzerIn(*op->getParentRegion());
  for (Operation *fact : getFactsBefore(*op->getBlock(), op->getIterator()))
    if (auto assertion = dyn_cast<AssertOp>(fact); assertion && assertion.getConditionAttr())
      assume(analyzer, assertion.getCondition());
  return analyzer;
}

SmallVector<ForOp> getEnclosingLoops(Operation *op) {
  SmallVector<ForOp> loops;
  for (auto loop = op->getParentOfType<ForOp>(); loop; loop = loop->getParentOfType<ForOp>())
    loops.insert(loops.begin(), loop);
  return loops;
}

template <typename AttributeOrType>
static void forEachExprIn(AttributeOrType root, function_ref<void(Expr)> visit) {
  if (!root)
    return;
  if constexpr (std::is_same_v<AttributeOrType, Attribute>)
    if (auto expr = dyn_cast<Expr>(root))
      return visit(expr);
  root.walkImmediateSubElements([&](Attribute part) { forEachExprIn(part, visit); },
                                [&](Type part) { forEachExprIn(part, visit); });
}

/// The verifier asks this of each op after each pass, so it builds no dictionary and no walker.
void forEachExpr(Operation *op, function_ref<void(Expr)> visit) {
  for (StringAttr name : op->getName().getAttributeNames())
    forEachExprIn(op->getInherentAttr(name).value_or(Attribute()), visit);
  for (NamedAttribute attribute : op->getRawDictionaryAttrs())
    forEachExprIn(attribute.getValue(), visit);
  for (Type type : op->getResultTypes())
    forEachExprIn(type, visit);
}

void collectFreeSymbols(Operation *op, llvm::SetVector<Expr> &symbols) {
  llvm::SetVector<Expr> used;
  forEachExpr(op, [&](Expr expr) { expr.collectSymbols(used); });
  DenseSet<Expr> sizes;
  for (Region &region : op->getRegions()) {
    for (Operation &inner : region.getOps()) {
      collectFreeSymbols(&inner, used);
      if (auto read = dyn_cast<ReadSizesOp>(inner))
        sizes.insert_range(read.getSymbols());
    }
  }
  if (auto loop = dyn_cast<WhileOp>(op))
    sizes.insert(loop.getSymbol());
  if (!sizes.empty())
    used.remove_if([&](Expr symbol) { return sizes.contains(symbol); });
  for (auto [variable, range] : getBoundVariables(op))
    used.remove(variable);
  symbols.insert_range(used);
}

void substituteIn(Operation *op, const Substitution &values) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](Expr expr) -> Attribute { return expr.substitute(values); });
  replacer.recursivelyReplaceElementsIn(op, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// An index that is a plain sum stays as it is, so that an axis with one value keeps its name.
static SmallVector<Expr> simplifyIndices(const Analyzer &analyzer, ArrayRef<Expr> indices) {
  return llvm::map_to_vector(indices, [&](Expr index) {
    bool plain = llvm::all_of(index.getTerms(), [](Term term) { return term.monomial.isSymbol(); });
    return plain ? index : analyzer.simplify(index);
  });
}

static void simplifyOp(Operation *op, Analyzer &analyzer);

static void simplifyRegions(Operation *op, const Analyzer &outer) {
  for (Region &region : op->getRegions()) {
    Analyzer analyzer = outer;
    enterRegion(analyzer, region);
    for (Operation &inner : llvm::make_early_inc_range(region.getOps())) {
      simplifyOp(&inner, analyzer);
      auto branch = dyn_cast<IfOp>(inner);
      if (branch && branch.getCondition().isAlwaysTrue())
        replaceWithSide(branch, branch.getThen());
      else if (branch && branch.getCondition().isProvablyFalse(analyzer))
        replaceWithSide(branch, branch.getElse());
    }
  }
}

static void simplifyOp(Operation *op, Analyzer &analyzer) {
  TypeSwitch<Operation *>(op)
      .Case([&](ForOp loop) {
        // An unrolled loop keeps the constant bound that it must show.
        Expr extent = analyzer.simplify(loop.getExtent());
        if (loop.getKind() != LoopKind::Unrolled || extent.getConstant())
          loop.setExtentAttr(extent);
      })
      .Case([&](BlockOp block) {
        block.setAxes(llvm::map_to_vector(block.getAxes(), [&](AxisAttr axis) {
          return axis.withRange(analyzer.simplify(axis.getRange()));
        }));
      })
      .Case([&](LoadOp load) { load.setIndices(simplifyIndices(analyzer, load.getIndices())); })
      .Case([&](LetOp let) {
        let.setLimitAttr(analyzer.simplify(let.getLimit()));
        if (let.getIndices())
          let.setIndicesAttr(
              ExprListAttr::get(op->getContext(), simplifyIndices(analyzer, *let.getIndices())));
      })
      .Case([&](IfOp branch) { branch.setConditionAttr(branch.getCondition().simplify(analyzer)); })
      .Case([&](AssertOp assertion) { assume(analyzer, assertion.getCondition()); });
  simplifyRegions(op, analyzer);
}

void simplifyExprs(Operation *op) {
  Analyzer analyzer = getAnalyzerAt(op);
  simplifyOp(op, analyzer);
}

void replaceWithSide(IfOp branch, Block *side) {
  if (branch.getNumResults() > 0) {
    branch->replaceAllUsesWith(side->back().getOperands());
    side->back().erase();
  }
  branch->getBlock()->getOperations().splice(branch->getIterator(), side->getOperations());
  branch.erase();
}

void NameScope::reserveSymbolsOf(Operation *op) {
  llvm::SetVector<Expr> symbols;
  collectFreeSymbols(op, symbols);
  op->walk([&](Operation *inner) {
    symbols.insert_range(llvm::make_first_range(getBoundVariables(inner)));
    symbols.insert_range(getBoundSizes(inner));
  });
  for (Expr symbol : symbols)
    reserve(symbol.getName());
}

std::string NameScope::claim(const Twine &hint) {
  std::string name = hint.str();
  for (unsigned &suffix = nextSuffix[name]; !taken.insert(name).second;)
    name = (hint + "_" + Twine(++suffix)).str();
  return name;
}

void renameVariable(Operation *binder, Expr from, Expr to) {
  substituteIn(binder, {{from, to}});
  if (auto loop = dyn_cast<ForOp>(binder))
    return loop.setVarAttr(to.getName());
  if (auto let = dyn_cast<LetOp>(binder))
    return let.setVarAttr(to.getName());
  auto block = dyn_cast<BlockOp>(binder);
  if (!block)
    return;
  block.setAxes(llvm::map_to_vector(block.getAxes(), [&](AxisAttr axis) {
    return axis.getVar() == from ? AxisAttr::get(to, axis.getRange(), axis.getReducing()) : axis;
  }));
  if (block.getVectorAxisAttr() == from.getName())
    block.setVectorAxisAttr(to.getName());
}

void renameVariables(Operation *op, ArrayRef<Expr> avoided) {
  NameScope names;
  names.reserveSymbolsOf(op);
  for (Expr symbol : avoided)
    names.reserve(symbol.getName());
  op->walk([&](Operation *binder) {
    for (auto [variable, range] : getBoundVariables(binder))
      if (llvm::is_contained(avoided, variable))
        renameVariable(binder, variable,
                       Expr::symbol(op->getContext(), names.claim(variable.getName().getValue())));
  });
}

} // namespace tir
