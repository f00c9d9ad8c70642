// LLVM's optimiser and instruction selection, set up for one processor.

#ifndef TIR_CODEGEN_CPU_BACKEND_H_
#define TIR_CODEGEN_CPU_BACKEND_H_

#include <memory>

#include "llvm/IR/Module.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

#include "codegen/cpu/processor.h"

namespace tir::cpu {

class Backend {
public:
  /// Reference code is compiled quickly, and stays scalar.
  Backend(const Processor &processor, bool reference);

  /// Gives the module the processor's triple and data layout.
  void adopt(llvm::Module &module) const;
  void optimize(llvm::Module &module) const;
  /// An object file or assembly text. It changes the module, which cannot be emitted again.
  std::unique_ptr<llvm::MemoryBuffer> emit(llvm::Module &module, llvm::CodeGenFileType type) const;

private:
  Processor processor;
  bool reference;
  std::unique_ptr<llvm::TargetMachine> machine;
};

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_BACKEND_H_
