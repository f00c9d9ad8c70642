// Defines the functions of the C library that kernels call, from LLVM's libclc.

#ifndef TIR_CODEGEN_CUDA_MATH_LIBRARY_H_
#define TIR_CODEGEN_CUDA_MATH_LIBRARY_H_

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace tir::cuda {

/// `path` is that of libclc's bitcode, or empty for where Debian puts it. It is read only if a
/// function is needed.
llvm::Error linkMathLibrary(llvm::Module &module, llvm::StringRef path);

} // namespace tir::cuda

#endif // TIR_CODEGEN_CUDA_MATH_LIBRARY_H_
