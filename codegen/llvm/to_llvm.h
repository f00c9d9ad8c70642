// Takes a module of upstream dialects to LLVM IR, and that to the code of a machine.

#ifndef TIR_CODEGEN_LLVM_TO_LLVM_H_
#define TIR_CODEGEN_LLVM_TO_LLVM_H_

#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "mlir/IR/BuiltinOps.h"

namespace tir {

/// Loads all that translateToLLVM needs, after which threads may call that at once.
void prepareForLLVM(mlir::MLIRContext &context);
/// Buffers are passed as bare pointers. Returns null after an error.
std::unique_ptr<llvm::Module> translateToLLVM(mlir::ModuleOp module, llvm::LLVMContext &context);
void runOptimizer(llvm::Module &module, llvm::TargetMachine &machine,
                  const llvm::PipelineTuningOptions &tuning, llvm::OptimizationLevel level);
llvm::SmallVector<char, 0> emitCode(llvm::Module &module, llvm::TargetMachine &machine,
                                    llvm::CodeGenFileType type);

} // namespace tir

#endif // TIR_CODEGEN_LLVM_TO_LLVM_H_
