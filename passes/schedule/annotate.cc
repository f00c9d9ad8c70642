// The primitives that attach and remove annotations.

#include "ir/annotations/verify.h"
#include "passes/schedule/schedule.h"

namespace tir {
using namespace mlir;

LogicalResult Schedule::annotate(Operation *op, StringRef key, Attribute value) {
  if (failed(setAnnotation(op, key, value)))
    return refuse(op, "annotation '" + key + "' is not valid here");
  if (isa<BlockOp, ForOp>(op))
    record("annotate", {op}, {{"key", StringAttr::get(op->getContext(), key)}, {"value", value}});
  return success();
}

void Schedule::removeAnnotation(BlockOp block, StringAttr key) {
  block->removeDiscardableAttr(key);
  record("remove_annotation", {block}, {{"key", key}});
}

} // namespace tir
