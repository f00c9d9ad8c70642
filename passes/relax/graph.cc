// What several passes need to know about a graph, or do to it.

#include "passes/relax/graph.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "mlir/IR/Iterators.h"

#include "ir/tir/scope.h"

using namespace mlir;

namespace tir {
namespace {

/// Enough for a widening cast, and for the padding that packing adds to a narrow matrix.
constexpr int64_t kMaxGrowthFactor = 16;
constexpr int64_t kMaxFoldedBytes = int64_t{1} << 31;

std::optional<int64_t> getBytes(Value tensor) {
  return relax::getTensorType(tensor).getBufferType().getSizeInBytes().getConstant();
}

bool usesSymbols(Operation *op) {
  SetVector<Expr> symbols;
  collectFreeSymbols(op, symbols);
  return !symbols.empty();
}

} // namespace

Value lookThroughDataflow(Value value) {
  while (auto dataflow = value.getDefiningOp<relax::DataflowOp>())
    value = dataflow.getOutput().getValues()[cast<OpResult>(value).getResultNumber()];
  return value;
}

void eraseDeadOps(relax::FuncOp graph) {
  graph.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != graph && isOpTriviallyDead(op))
      op->erase();
  });
}

SetVector<Operation *> findConstantOps(relax::FuncOp graph, int64_t maxGrowth) {
  // For each constant value, how many of its bytes the written constants account for.
  DenseMap<Value, int64_t> sourceBytes;
  SetVector<Operation *> ops;
  graph.walk([&](Operation *op) {
    if (auto constant = dyn_cast<relax::ConstantOp>(op))
      sourceBytes[constant] = *getBytes(constant);
    if (!relax::isOperator(op) && !isa<relax::CallTirOp>(op))
      return;

    int64_t source = 0;
    llvm::SmallDenseSet<Value> seen;
    for (Value operand : op->getOperands()) {
      auto known = sourceBytes.find(lookThroughDataflow(operand));
      if (known == sourceBytes.end())
        return;
      if (seen.insert(known->first).second)
        source += known->second;
    }
    int64_t limit = std::min(std::max(maxGrowth, source * kMaxGrowthFactor), kMaxFoldedBytes);
    auto fits = [&](Value result) { return getBytes(result).value_or(INT64_MAX) <= limit; };
    if (!llvm::all_of(op->getResults(), fits) || usesSymbols(op))
      return;
    ops.insert(op);
    for (Value result : op->getResults())
      sourceBytes[result] = std::min(source, *getBytes(result));
  });
  return ops;
}

} // namespace tir
