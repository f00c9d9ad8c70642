// Writes kernels as C.

#ifndef MYCOMPILER_EMITTER_H_
#define MYCOMPILER_EMITTER_H_

#include "mlir/IR/BuiltinOps.h"

#include "codegen/device_code.h"

/// The source defines `kernels`, an array of `void (*)(int64_t group, const uint64_t *words)`.
mlir::LogicalResult writeC(mlir::ModuleOp kernels, tir::DeviceCode &device);

#endif // MYCOMPILER_EMITTER_H_
