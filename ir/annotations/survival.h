// What becomes of annotations when the ops that carry them are lowered, fused or inlined.

#ifndef TIR_IR_ANNOTATIONS_SURVIVAL_H_
#define TIR_IR_ANNOTATIONS_SURVIVAL_H_

#include "llvm/Support/LogicalResult.h"
#include "mlir/IR/Operation.h"

#include "ir/annotations/site.h"

namespace tir {

/// How the op that has annotations relates to the op that receives them.
enum class Change {
  /// `to` replaces `from`, by lowering or rewriting. Keys move if `to` may carry them, and
  /// otherwise stay for the next call: carry to an operator's main block first, and then to its
  /// call.
  Lowering,
  /// `from` lives on inside the group that `to` stands for.
  Fusion,
  /// `from` dissolves: a call into the op `to` of its callee, or a block into its reader `to`.
  Inlining,
};

/// Applies each key's `Survival` rule. A value that `to` already has wins. Fails, after an error,
/// only if members of a fused group disagree.
llvm::LogicalResult carryAnnotations(Site from, Site to, Change change = Change::Lowering);

/// Whether `a` and `b` may be in one fused group: they agree on every key that spreads.
bool annotationsAgree(Site a, Site b);

/// Warns of each annotation on or inside `root`, and removes it. A pass removes the annotations
/// that it honours, so once all have run, or if `root` is about to be erased, these had no effect.
void warnUnusedAnnotations(mlir::Operation *root);

} // namespace tir

#endif // TIR_IR_ANNOTATIONS_SURVIVAL_H_
