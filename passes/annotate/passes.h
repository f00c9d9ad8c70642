// Declares the passes of passes.td.

#ifndef TIR_PASSES_ANNOTATE_PASSES_H_
#define TIR_PASSES_ANNOTATE_PASSES_H_

#include "mlir/Pass/Pass.h"

namespace tir {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "passes/annotate/passes.h.inc"

} // namespace tir

#endif // TIR_PASSES_ANNOTATE_PASSES_H_
