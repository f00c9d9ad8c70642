// Sums a few neighbouring products of narrow integers in each lane with one `vector.contract`.

#ifndef TIR_LOWERING_UPSTREAM_DOT_PRODUCT_H_
#define TIR_LOWERING_UPSTREAM_DOT_PRODUCT_H_

#include "lowering/upstream/lanes.h"

namespace tir::upstream {

struct DotProduct {
  BlockOp block;
  /// The factor that is the same in all lanes, and the other.
  LoadOp scalars;
  LoadOp panel;
  /// The reducing axis, which has `depth` values.
  AxisAttr axis;
  int64_t depth;

  /// Nothing unless the block has a vector mark and the target has an instruction for it.
  static std::optional<DotProduct> match(const Scope &scope, BlockOp block);

  /// Adds the products at all values of `axis` to `total`.
  mlir::Value accumulate(Scope &scope, const Lanes &lanes, mlir::Value total);

private:
  bool isPanelInterleaved(Scope &scope, const Lanes &lanes);
};

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_DOT_PRODUCT_H_
