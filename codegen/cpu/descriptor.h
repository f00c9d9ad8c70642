// Writes the TirDescriptor, through which the runtime finds everything else.

#ifndef TIR_CODEGEN_CPU_DESCRIPTOR_H_
#define TIR_CODEGEN_CPU_DESCRIPTOR_H_

#include "llvm/IR/Module.h"

#include "codegen/cpu/processor.h"
#include "codegen/cpu/provenance.h"
#include "lowering/upstream/manifest.h"

namespace tir::cpu {

/// Also adds a TirEntry for each function of the manifest.
void addDescriptor(llvm::Module &module, const Manifest &manifest, const Processor &processor,
                   const Provenance &provenance);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_DESCRIPTOR_H_
