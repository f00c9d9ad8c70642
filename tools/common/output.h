// Writes output files whole or not at all.

#ifndef TIR_TOOLS_COMMON_OUTPUT_H_
#define TIR_TOOLS_COMMON_OUTPUT_H_

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace tir {

/// Replaces the file `path` with `contents` in one step. "-" is standard output.
llvm::Error writeOutput(llvm::StringRef path, llvm::StringRef contents);

} // namespace tir

#endif // TIR_TOOLS_COMMON_OUTPUT_H_
