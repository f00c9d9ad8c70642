// The target `cpu`, which is also the host of every other.

#ifndef TIR_CODEGEN_CPU_CPU_TARGET_H_
#define TIR_CODEGEN_CPU_CPU_TARGET_H_

#include "codegen/cpu/device_code.h"
#include "codegen/cpu/processor.h"
#include "lowering/upstream/manifest.h"

namespace tir {

void registerCpuTarget();

namespace cpu {

/// Compiles and links a module that has only the host's code left, and uses it up.
mlir::LogicalResult writeArtifact(mlir::ModuleOp module, const Manifest &manifest,
                                  const Processor &processor, const Provenance &provenance,
                                  const EmitOptions &options, mlir::TimingScope &timing);

} // namespace cpu
} // namespace tir

#endif // TIR_CODEGEN_CPU_CPU_TARGET_H_
