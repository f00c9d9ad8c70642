// The passes behind the options of tir-compile.

#ifndef TIR_DRIVER_PASSES_H_
#define TIR_DRIVER_PASSES_H_

#include <string>

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

#include "ir/tir/types.h"

namespace tir {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "driver/passes.h.inc"

} // namespace tir

#endif // TIR_DRIVER_PASSES_H_
