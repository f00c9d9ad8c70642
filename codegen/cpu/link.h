// Links code and weights into a shared library, with lld in this process.

#ifndef TIR_CODEGEN_CPU_LINK_H_
#define TIR_CODEGEN_CPU_LINK_H_

#include <string>

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include "lowering/upstream/manifest.h"

namespace tir::cpu {

/// The library names no other file. It replaces the one at `path` in one step, or not at all.
llvm::Error linkSharedLibrary(llvm::StringRef object, const Manifest &manifest,
                              const std::string &path);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_LINK_H_
