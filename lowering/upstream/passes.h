// The passes that take scheduled kernels to upstream MLIR.

#ifndef TIR_LOWERING_UPSTREAM_PASSES_H_
#define TIR_LOWERING_UPSTREAM_PASSES_H_

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tir {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "lowering/upstream/passes.h.inc"

} // namespace tir

#endif // TIR_LOWERING_UPSTREAM_PASSES_H_
