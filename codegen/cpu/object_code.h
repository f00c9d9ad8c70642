// Compiles what `tir-to-upstream` leaves into an object file, for the linker or a JIT.

#ifndef TIR_CODEGEN_CPU_OBJECT_CODE_H_
#define TIR_CODEGEN_CPU_OBJECT_CODE_H_

#include <memory>

#include "llvm/Support/MemoryBuffer.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Support/Timing.h"

#include "codegen/cpu/processor.h"
#include "codegen/cpu/provenance.h"
#include "codegen/target.h"
#include "lowering/upstream/manifest.h"

namespace tir::cpu {

/// The object defines the descriptor alone. It needs the weights, under their name in the exports,
/// and functions of libc and libm. The module is used up. Returns null after an error.
std::unique_ptr<llvm::MemoryBuffer>
compileObject(mlir::ModuleOp module, const Manifest &manifest, const Processor &processor,
              const Provenance &provenance, const EmitOptions &options, mlir::TimingScope &timing);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_OBJECT_CODE_H_
