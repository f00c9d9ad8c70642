// Writes a module's constants as an object file of their own, so that they never pass through LLVM.

#ifndef TIR_CODEGEN_CPU_WEIGHTS_OBJECT_H_
#define TIR_CODEGEN_CPU_WEIGHTS_OBJECT_H_

#include "llvm/Support/raw_ostream.h"

#include "lowering/upstream/manifest.h"

namespace tir::cpu {

/// The object has one read-only section, at the hidden symbol kWeightsGlobal.
void writeWeightsObject(const Manifest &manifest, llvm::StringRef symbol, bool isArm,
                        llvm::raw_ostream &stream);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_WEIGHTS_OBJECT_H_
