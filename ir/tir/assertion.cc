// Finds the assertions and the reads of sizes that precede an op.

#include "ir/tir/assertion.h"

namespace tir {
using namespace mlir;

static thread_local FactCount *countInUse = nullptr;

static bool isFact(Operation &op) { return isa<AssertOp, ReadSizesOp>(op); }

SmallVector<Operation *> getFactsBefore(Block &body, Block::iterator end) {
  size_t most = countInUse && countInUse->body == &body ? countInUse->count : SIZE_MAX;
  SmallVector<Operation *> facts;
  for (auto op = body.begin(); op != end && facts.size() < most; ++op)
    if (isFact(*op))
      facts.push_back(&*op);
  return facts;
}

FactCount::FactCount(FuncOp function)
    : body(function.getBody()), count(llvm::count_if(*body, isFact)) {}

llvm::SaveAndRestore<FactCount *> FactCount::use() { return {countInUse, this}; }

void FactCount::add(Operation *statement) {
  if (countInUse && countInUse->body == statement->getBlock() && isFact(*statement))
    ++countInUse->count;
}

} // namespace tir
