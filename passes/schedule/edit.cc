// Small edits and queries of a function, which prove nothing themselves, for the primitives.

#include "passes/schedule/edit.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/tir/scope.h"

namespace tir {
using namespace mlir;

std::string describe(Operation *statement) {
  if (auto block = dyn_cast<BlockOp>(statement))
    return "block \"" + block.getName().str() + "\"";
  if (auto loop = dyn_cast<ForOp>(statement))
    return "loop " + loop.getSymbol().str();
  return "'" + statement->getName().getStringRef().str() + "'";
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

void setRanges(BlockOp block, ArrayRef<Expr> indices, const Box &box) {
  SmallVector<AxisAttr> axes = block.getAxes();
  for (AxisAttr &axis : axes)
    if (const Expr *index = llvm::find(indices, axis.getVar()); index != indices.end())
      axis = axis.withRange(box[index - indices.begin()]);
  block.setAxes(axes);
}

void resize(AllocOp alloc, const Box &box) {
  Analyzer analyzer = getAnalyzerAt(alloc);
  SmallVector<Expr> origin, shape;
  for (Range range : box) {
    Expr size = analyzer.simplify(range.getExtent());
    std::optional<int64_t> bound = analyzer.getConstantUpperBound(size);
    if (std::optional<Range> sizes = analyzer.getRange(size, 0); !bound && sizes)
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
  for (ForOp loop : getEnclosingLoops(block)) {
    if (!block.getAxis(loop.getSymbol()))
      continue;
    NameScope names;
    names.reserveSymbolsOf(block->getParentOfType<FuncOp>());
    Expr fresh = Expr::symbol(block.getContext(), names.claim(loop.getVar()));
    renameVariable(block, loop.getSymbol(), fresh);
    originals.back().renamed.emplace_back(fresh, loop.getSymbol());
  }
}

TrialMove::~TrialMove() {
  for (const Original &original : llvm::reverse(originals)) {
    original.op->moveBefore(original.body,
                            original.next ? original.next->getIterator() : original.body->end());
    for (auto [fresh, old] : original.renamed)
      renameVariable(original.op, fresh, old);
    if (original.box)
      cast<BlockOp>(original.op).setBoxAttr(original.box);
  }
}

} // namespace tir
