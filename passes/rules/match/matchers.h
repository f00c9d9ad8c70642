// The structures that rules recognise among blocks. A matcher only says what is there. Whether that
// suits a processor is for the rules of each family to decide.

#ifndef TIR_PASSES_RULES_MATCH_MATCHERS_H_
#define TIR_PASSES_RULES_MATCH_MATCHERS_H_

#include "ir/tir/body_values.h"
#include "passes/rules/match/extents.h"

namespace tir {

/// The load that sweeps the most memory, or null if there is none.
LoadOp findMainLoad(llvm::ArrayRef<LoadOp> loads);

/// A block that sums products over its reducing axes, which together are K. In
/// `c[i, j] += a[i, k] * b[k, j]`, the left operand has the axis `i` and the right one `j`.
struct Product {
  struct Operand {
    mlir::Value value;
    /// Null unless both operands are loads, perhaps widened; see getFactors.
    LoadOp load;
    /// The spatial axes along which it varies.
    llvm::SmallVector<AxisAttr> axes;
  };
  Operand left, right;

  static std::optional<Product> match(BlockOp block);
};

/// A load whose elements lie in order along another axis than the one that is written in order.
struct Transposition {
  LoadOp load;
  AxisAttr read;

  /// The block's loads outside branches that vary along both axes, if each axis has at least
  /// `minExtent` values.
  static std::vector<Transposition> findAll(BlockOp block, Expr written, int64_t minExtent);
};

/// A block, and the later ones that read what it or they wrote. A softmax or a norm is such a
/// chain: a reduction, and the blocks that go on with its rows.
llvm::SmallVector<BlockOp> findChain(BlockOp first);
inline bool reduces(BlockOp block) { return block.getCombiner().has_value(); }
/// Whether neither a vector mark nor an annotation says how the block is to run.
inline bool isUnmarked(BlockOp block) {
  return !block.getVectorAxis() && block->getDiscardableAttrs().empty();
}

/// A chain that starts with a product, the scores, and has a second product after some reduction.
struct Attention {
  llvm::SmallVector<BlockOp> chain;
  /// The blocks after the first that reduce. With a softmax, they start with its maximum, its sum,
  /// and the product of its weights and the values.
  llvm::SmallVector<BlockOp> reductions;

  static std::optional<Attention> match(BlockOp first);
};

} // namespace tir

#endif // TIR_PASSES_RULES_MATCH_MATCHERS_H_
