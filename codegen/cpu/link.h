// Puts code and weights together into an artifact.

#ifndef TIR_CODEGEN_CPU_LINK_H_
#define TIR_CODEGEN_CPU_LINK_H_

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include "codegen/cpu/provenance.h"

namespace tir::cpu {

/// What one module has become.
struct Unit {
  std::unique_ptr<llvm::MemoryBuffer> code;
  Manifest manifest;
  Exports exports;
};

/// Those of the artifact at `path`, which is a static archive if that ends in `.a`.
Exports getExports(llvm::StringRef path);

/// The first unit has those exports. An archive gets a header beside it. Files are replaced in one
/// step, and not at all after an error.
llvm::Error linkArtifact(llvm::ArrayRef<Unit> units, bool isArm, const std::string &path);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_LINK_H_
