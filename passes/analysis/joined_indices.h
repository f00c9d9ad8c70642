// Sees several indices that are the digits of one number as that number.
//
// After `reindex`, a block may write `y[m floordiv 7, c, m mod 7]`. No box around a tile of `m`
// keeps clear of the next tile's. But with the first and last dimensions joined it writes `y[m,
// c]`. Joining is one to one on the buffer's elements, so what is apart after it was apart before.

#ifndef TIR_PASSES_ANALYSIS_JOINED_INDICES_H_
#define TIR_PASSES_ANALYSIS_JOINED_INDICES_H_

#include "ir/tir/ops.h"

namespace tir {

/// Sets of dimensions, each in order.
using DimSets = llvm::SmallVector<llvm::SmallVector<int64_t, 4>, 4>;

/// Puts two dimensions in one set if their indices share a variable. Every dimension is in a set.
DimSets findJoinedDims(const Access &access);
/// An index for each set, simplified by what holds at the access.
llvm::SmallVector<Expr> joinIndices(const Access &access, const DimSets &sets);

} // namespace tir

#endif // TIR_PASSES_ANALYSIS_JOINED_INDICES_H_
