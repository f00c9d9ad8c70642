// Small edits and queries of a function, which prove nothing themselves, for the primitives.

#include "passes/schedule/edit.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/tir/assertion.h"
#include "ir/tir/scope.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

std::string describe(Operation *statement) {
  if (auto block = dyn_cast<BlockOp>(statement))
    return "block \"" + block.getName().str() + "\"";
  if (auto loop = dyn_cast<ForOp>(statement))
    return "loop " + loop.getSymbol().str();
  return "'" + statement->getName().getStringRef().str() + "'";
}

std::string describeMissingAxis(BlockOp block, Expr axis) {
  auto vars = llvm::map_to_vector(block.getAxes(), [](AxisAttr x) { return x.getVar(); });
  return describe(block) + " has no axis '" + axis.str() + "'; its axes are " + str(vars);
}

SmallVector<Operation *> getStatementsBetween(Operation *first, Operation *last) {
  SmallVector<Operation *> statements;
  for (Operation *op = first->getNextNode(); op != last; op = op->getNextNode())
    statements.push_back(op);
  return statements;
}

SmallVector<Operation *> getStatementsTouching(ForOp loop, Value buffer) {
  return llvm::filter_to_vector(llvm::make_pointer_range(*loop.getBody()),
                                [&](Operation *op) { return Effects(op).touches(buffer); });
}

SmallVector<Expr> getVisibleSymbols(Operation *op) {
  SmallVector<Expr> symbols;
  for (; !isa<FuncOp>(op); op = op->getParentOp()) {
    for (auto [variable, range] : getBoundVariables(op->getParentOp()))
      symbols.push_back(variable);
    symbols.append(getBoundSizes(op->getParentOp()));
    for (Operation *fact : getFactsBefore(*op->getBlock(), op->getIterator()))
      symbols.append(getBoundSizes(fact));
  }
  symbols.append(cast<FuncOp>(op).getSymbols());
  return symbols;
}

void setRanges(BlockOp block, ArrayRef<Expr> indices, const Box &box) {
  SmallVector<AxisAttr> axes = block.getAxes();
  for (AxisAttr &axis : axes)
    if (const Expr *index = llvm::find(indices, axis.getVar()); index != indices.end())
      axis = axis.withRange(box[index - indices.begin()]);
  block.setAxes(axes);
}

static bool dependsOnData(Expr size, Operation *op) {
  for (auto let = op->getParentOfType<LetOp>(); let; let = let->getParentOfType<LetOp>())
    if (size.uses(let.getSymbol()))
      return true;
  return false;
}

void resize(AllocOp alloc, const Box &box) {
  // A let's limit may lie far above what the data holds, so only a small one is worth the room.
  static constexpr int64_t kMaxBoundOfData = 256;
  Analyzer analyzer = getAnalyzerAt(alloc);
  SmallVector<Expr> origin, shape;
  for (Range range : box) {
    Expr size = analyzer.simplify(range.getExtent());
    std::optional<int64_t> bound = analyzer.getConstantUpperBound(size);
    if (bound > kMaxBoundOfData && dependsOnData(size, alloc))
      bound.reset();
    else if (std::optional<Range> sizes = analyzer.getRange(size, 0); !bound && sizes)
      size = Analyzer().simplify(sizes->end - 1);
    origin.push_back(range.begin);
    shape.push_back(bound ? size.withValue(std::max<int64_t>(*bound, 0))
                          : analyzer.simplify(max(size, 0)));
  }
  BufferType type = alloc.getType();
  alloc.getResult().setType(BufferType::get(shape, type.getElementType(), type.getLayout()));
  if (llvm::all_of(origin, [](Expr index) { return index.is(0); }))
    alloc.removeOriginAttr();
  else
    alloc.setOriginAttr(ExprListAttr::get(alloc.getContext(), origin));
}

void sinkAllocation(AllocOp alloc, ForOp loop) {
  Box box = getHull(getAnalyzerIn(loop.getRegion()), getFootprints(loop, alloc));
  alloc->moveBefore(getStatementsTouching(loop, alloc).front());
  resize(alloc, box);
}

void clearMemoryPlan(FuncOp function) {
  function.removeWorkspaceAttr();
  function.removeScratchAttr();
  function.walk([](AllocOp alloc) {
    alloc.removeMemoryAttr();
    alloc.removeOffsetAttr();
  });
}

void TrialMove::move(Operation *statement, Block *body, Block::iterator position) {
  originals.push_back({statement, statement->getBlock(), statement->getNextNode()});
  statement->moveBefore(body, position);
  auto block = dyn_cast<BlockOp>(statement);
  if (!block)
    return;
  originals.back().box = block.getBox();
  SmallVector<Expr> visible = getVisibleSymbols(block);
  block.walk([&](Operation *binder) {
    for (auto [variable, range] : getBoundVariables(binder)) {
      if (!llvm::is_contained(visible, variable))
        continue;
      Expr fresh = Expr::symbol(
          block.getContext(), names.findUnused(NameIndex::Symbols, variable.getName().getValue()));
      renameVariable(binder, variable, fresh);
      names.update(block);
      originals.back().renamed.emplace_back(binder, fresh, variable);
    }
  });
}

TrialMove::~TrialMove() {
  for (const Original &original : llvm::reverse(originals)) {
    original.op->moveBefore(original.body,
                            original.next ? original.next->getIterator() : original.body->end());
    for (auto [binder, fresh, old] : original.renamed)
      renameVariable(binder, fresh, old);
    names.update(original.op);
    if (original.box)
      cast<BlockOp>(original.op).setBoxAttr(original.box);
  }
}

} // namespace tir
