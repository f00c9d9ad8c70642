// Reads a square of elements along its contiguous direction, and transposes it in registers.

#ifndef TIR_LOWERING_UPSTREAM_TRANSPOSITION_H_
#define TIR_LOWERING_UPSTREAM_TRANSPOSITION_H_

#include "lowering/upstream/access.h"

namespace tir::upstream {

/// If the lanes of each of `vectors` lie far apart, but each vector lies one element after the one
/// before, loads them all so that `loadOnce` finds them.
void preloadTransposed(Scope &scope, llvm::MutableArrayRef<Elements> vectors);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_TRANSPOSITION_H_
