// How a call gets from the runtime's arrays of arguments to the code of a function.

#ifndef TIR_CODEGEN_CPU_ENTRY_H_
#define TIR_CODEGEN_CPU_ENTRY_H_

#include "llvm/IR/Module.h"

#include "lowering/upstream/manifest.h"

namespace tir::cpu {

/// LLVM's time grows with the square of a function's arguments. So an entry point that has very
/// many takes the runtime's arrays themselves, and reads each pointer or size where it is used.
/// Its scalars and its workspace stay arguments, and the arrays follow them.
void passArraysToLongEntries(mlir::ModuleOp module, const Manifest &manifest);

/// The TirEntry that calls the function's own code, which `module` declares.
llvm::Function *createEntry(llvm::Module &module, const Manifest::Function &function);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_ENTRY_H_
