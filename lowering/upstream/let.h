// Emits `tir.let`: a check of a value from the data, and the code that indexes with it.

#ifndef TIR_LOWERING_UPSTREAM_LET_H_
#define TIR_LOWERING_UPSTREAM_LET_H_

#include "lowering/upstream/scope.h"

namespace tir::upstream {

/// Ends the call unless the let's scalar is in range, and runs `body` with the symbol bound to it.
Values emitLet(Scope &scope, LetOp let, Scope::Branch body);

/// Whether each let of the block has one value and one limit for all values of `axis`.
bool areLetsUniform(BlockOp block, Expr axis);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_LET_H_
