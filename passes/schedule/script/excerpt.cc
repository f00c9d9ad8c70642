// Finds what some statements of a function depend on, and copies just those.

#include "passes/schedule/script/excerpt.h"

#include "llvm/ADT/SetVector.h"

#include "ir/tir/assertion.h"

namespace tir::steps {
using namespace mlir;

SmallVector<Operation *> getSharers(BlockOp block) {
  SmallVector<Operation *> sharers;
  for (const Access &access : block.getAccesses())
    if (access.isWrite || access.buffer.getDefiningOp<AllocOp>())
      llvm::append_range(sharers, access.buffer.getUsers());
  return sharers;
}

FuncOp copyExcerpt(FuncOp function, ArrayRef<Operation *> ops, IRMapping &copies) {
  // A function that finds sizes is not valid without the statements that resize its outputs.
  if (ops.empty() || function.getFindsAttr())
    return cast<FuncOp>(function->clone(copies));

  Block &body = *function.getBody();
  llvm::SetVector<Operation *> kept;
  auto keep = [&](Operation *op) {
    if (op)
      kept.insert(body.findAncestorOpInBlock(*op));
  };
  llvm::for_each(ops, keep);
  kept.insert_range(getFactsBefore(body, body.end()));
  for (size_t next = 0; next < kept.size(); ++next) // NOLINT(modernize-loop-convert): it grows
    kept[next]->walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        keep(operand.getDefiningOp());
    });
  auto statements = kept.takeVector();
  llvm::sort(statements,
             [](Operation *a, Operation *b) { return a != b && a->isBeforeInBlock(b); });

  auto excerpt = cast<FuncOp>(function->cloneWithoutRegions(copies));
  Block &copiedBody = excerpt.getRegion().emplaceBlock();
  for (BlockArgument argument : body.getArguments())
    copies.map(argument, copiedBody.addArgument(argument.getType(), argument.getLoc()));
  for (Operation *statement : statements)
    copiedBody.push_back(statement->clone(copies));
  return excerpt;
}

} // namespace tir::steps
