// Watches the rewrites of passes that call MLIR's drivers directly: upstream's and plugins'.
//
// A release build of MLIR tells only a driver's caller why a pattern was refused, and its actions
// carry neither the reason nor the outcome. So a program that links this library defines two of
// libMLIR's functions itself, and the dynamic linker binds every call to these wrappers.

#ifndef TIR_SUPPORT_INTERPOSE_H_
#define TIR_SUPPORT_INTERPOSE_H_

#include "llvm/Support/raw_ostream.h"

namespace tir {

/// Prints to `stream` each pattern that any driver applies or refuses, until it is called with
/// null. Passes must run on one thread meanwhile.
void traceRewritesTo(llvm::raw_ostream *stream);

} // namespace tir

#endif // TIR_SUPPORT_INTERPOSE_H_
