// The passes over graphs.

#ifndef TIR_PASSES_RELAX_PASSES_H_
#define TIR_PASSES_RELAX_PASSES_H_

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

#include "ir/tir/types.h"

namespace tir {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "passes/relax/passes.h.inc"

} // namespace tir

#endif // TIR_PASSES_RELAX_PASSES_H_
