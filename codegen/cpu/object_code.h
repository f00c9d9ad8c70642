// Compiles what `tir-to-upstream` leaves into object files, for the linker or a JIT.

#ifndef TIR_CODEGEN_CPU_OBJECT_CODE_H_
#define TIR_CODEGEN_CPU_OBJECT_CODE_H_

#include <string>
#include <vector>

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Support/Timing.h"

#include "codegen/cpu/processor.h"
#include "codegen/cpu/provenance.h"
#include "codegen/target.h"
#include "lowering/upstream/manifest.h"

namespace tir::cpu {

struct ObjectOptions : EmitOptions {
  /// Whether the code is for one call, so that compiling and running it count alike.
  bool runsOnce = false;
};

/// One object for each function, and a last one with the descriptor, which is the only symbol that
/// is not hidden. They need the weights, under their name in the exports, and functions of libc and
/// libm. The module is used up.
mlir::FailureOr<std::vector<std::string>>
compileObjects(mlir::ModuleOp module, const Manifest &manifest, const Processor &processor,
               const Provenance &provenance, const ObjectOptions &options,
               mlir::TimingScope &timing);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_OBJECT_CODE_H_
