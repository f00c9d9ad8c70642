// Puts code and weights together into an artifact.

#ifndef TIR_CODEGEN_CPU_LINK_H_
#define TIR_CODEGEN_CPU_LINK_H_

#include "llvm/TargetParser/Triple.h"

#include "codegen/cpu/provenance.h"
#include "runtime/status.h"

namespace tir::cpu {

/// What one module has become.
struct Unit {
  std::vector<std::string> objects;
  Manifest manifest;
  Exports exports;
};

/// Those of the artifact at `path`, which is a static archive if that ends in `.a`.
Exports getExports(llvm::StringRef path);

/// The first unit has those exports. An archive gets a header beside it. They are committed
/// together with the other results of the run.
runtime::Status linkArtifact(llvm::ArrayRef<Unit> units, const llvm::Triple &triple,
                             const std::string &path);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_LINK_H_
