// Finds what would make a function's result depend on an order that it leaves open, or on memory
// that nothing has written.

#include <numeric>

#include "ir/tir/assertion.h"
#include "ir/tir/scope.h"
#include "passes/analysis/dependence.h"
#include "passes/kernel/checks.h"

namespace tir {
using namespace mlir;

static InFlightDiagnostic emitBlockError(BlockOp block, Operation *at) {
  return at->emitError("block \"") << block.getName() << "\" ";
}

/// Whether two accesses interleave and never meet, as those at `i * 4` and `i * 4 + 1` do.
static bool differInRemainder(ArrayRef<Expr> a, ArrayRef<Expr> b) {
  return llvm::any_of(llvm::zip(a, b), [](auto pair) {
    auto [x, y] = pair;
    int64_t step = 0;
    for (Expr index : {x, y})
      for (const Term &term : index.getTerms())
        step = std::gcd(step, term.coefficient);
    return step == 0 ? x != y : llvm::mod(x.getOffset(), step) != llvm::mod(y.getOffset(), step);
  });
}

static LogicalResult checkPoints(BlockOp block) {
  SmallVector<Access> accesses = block.getAccesses();
  for (auto [position, buffer] : llvm::enumerate(block.getDestinations())) {
    ArrayRef<Expr> indices = block.getIndices(position);
    if (!writesEachElementOnce(block, position))
      return emitBlockError(block, block)
             << "may write an element at " << str(indices) << " from several points, which run in "
             << "any order; make the axis that repeats it a reducing axis or a tir.for";

    for (const Access &other : accesses) {
      if (getUnderlyingBuffer(other.buffer) != getUnderlyingBuffer(buffer) ||
          (other.buffer == buffer && differInRemainder(indices, other.indices)))
        continue;
      bool isOwnElement = other.buffer == buffer && other.indices == indices;
      if (isOwnElement && (other.isWrite || !block.getCombiner()))
        continue;
      Analyzer analyzer = getAnalyzerAt(block);
      Access store{block, block.getDestination(position), indices, /*isWrite=*/true};
      if (other.buffer != buffer ||
          !proveDisjoint(analyzer, getFootprint(block, store, analyzer).box,
                         getFootprint(block, other, analyzer).box))
        return emitBlockError(block, other.op)
               << "writes at " << str(indices) << " and also uses " << str(other.indices)
               << " of that buffer, but its points run in any order; use a second buffer, or a "
                  "tir.for";
    }
  }
  return success();
}

/// Reports a buffer that is read, or left as a result, with no write to it anywhere before.
static LogicalResult checkWritten(FuncOp function) {
  DenseSet<Value> written(llvm::from_range, function.getInputs());
  for (Operation &statement : *function.getBody()) {
    // A loop may read what its earlier iterations wrote, so all that fills counts first.
    statement.walk([&](Operation *op) {
      if (auto block = dyn_cast<BlockOp>(op);
          isa<CallOp, CallExternOp, WriteSizesOp, ResizeOp>(op) || (block && !block.getCombiner()))
        written.insert_range(Effects(op).writes);
      if (isa<ConstantOp>(op))
        written.insert(op->getResult(0));
    });
    WalkResult result = statement.walk([&](BlockOp block) -> WalkResult {
      for (const Access &access : block.getAccesses()) {
        if (written.contains(getUnderlyingBuffer(access.buffer)))
          continue;
        return emitBlockError(block, access.op)
               << (access.isWrite ? "accumulates into " : "reads ") << describeBuffer(access.buffer)
               << " before any block fills it; put a block before it that yields the first value";
      }
      return success();
    });
    auto checkLet = [&](LetElementOp let) -> WalkResult {
      if (written.contains(getUnderlyingBuffer(let.getBuffer())))
        return success();
      return let.emitOpError("reads ")
             << describeBuffer(let.getBuffer()) << " before any block fills it; put one before it";
    };
    if (result.wasInterrupted() || statement.walk(checkLet).wasInterrupted())
      return failure();
  }
  for (Value output : function.getOutputs())
    if (!written.contains(output) && !cast<BufferType>(output.getType()).getNumElements().is(0))
      return function.emitError("@")
             << function.getSymName() << " never writes its output " << describeBuffer(output);
  return success();
}

static void checkIterations(ForOp loop) {
  if (Value buffer = loop.isParallel() ? findRace(loop) : Value()) {
    loop.emitWarning("loop ") << loop.getSymbol().str() << " runs in series: its iterations might "
                              << "share elements of " << describeBuffer(buffer);
    loop.setKind(LoopKind::Serial);
  }
}

LogicalResult checkRaces(FuncOp function) {
  FactCount facts(function);
  auto inUse = facts.use();
  WalkResult result = function.walk<WalkOrder::PreOrder>([](Operation *op) -> WalkResult {
    if (auto loop = dyn_cast<ForOp>(op))
      checkIterations(loop);
    auto block = dyn_cast<BlockOp>(op);
    return block ? checkPoints(block) : success();
  });
  return result.wasInterrupted() ? failure() : checkWritten(function);
}

} // namespace tir
