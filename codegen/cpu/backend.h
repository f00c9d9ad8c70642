// LLVM's optimiser and instruction selection, set up for one processor.

#ifndef TIR_CODEGEN_CPU_BACKEND_H_
#define TIR_CODEGEN_CPU_BACKEND_H_

#include <memory>

#include "llvm/IR/Module.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Target/TargetMachine.h"

#include "codegen/cpu/processor.h"

namespace tir::cpu {

class Backend {
public:
  enum class Effort {
    None,      ///< For code that takes less time to run than it would to optimise.
    Reference, ///< Quick, and the code stays scalar.
    Full,
  };

  /// This thread's. Making one takes as long as compiling a small kernel.
  static const Backend &get(const Processor &processor, Effort effort);
  /// All that tells one from another.
  static std::string getKey(const Processor &processor, Effort effort);

  /// Gives the module the processor's triple and data layout.
  void adopt(llvm::Module &module) const;
  void optimize(llvm::Module &module) const;
  /// An object file or assembly text. It changes the module, which cannot be emitted again.
  std::string emit(llvm::Module &module, llvm::CodeGenFileType type) const;

private:
  Backend(const Processor &processor, Effort effort);

  Processor processor;
  Effort effort;
  std::unique_ptr<llvm::TargetMachine> machine;
};

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_BACKEND_H_
