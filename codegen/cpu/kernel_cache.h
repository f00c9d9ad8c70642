// The cache of compiled functions, which runs of the compiler share.

#ifndef TIR_CODEGEN_CPU_KERNEL_CACHE_H_
#define TIR_CODEGEN_CPU_KERNEL_CACHE_H_

#include <string>

#include "mlir/IR/DialectInterface.h"

#include "runtime/output/cached_file.h"

namespace tir::cpu {

/// A context has none until it is enabled. All code that is then compiled in the context uses it,
/// that which folds constants too.
class KernelCache : public mlir::DialectInterface::Base<KernelCache> {
public:
  explicit KernelCache(mlir::Dialect *dialect);

  /// Also removes old entries, if the cache has grown past its bounds.
  static void enable(mlir::MLIRContext &context);
  /// The compiler's own build is added to `key`, which holds all else that decides the code.
  static runtime::CachedFile getEntry(mlir::MLIRContext &context, const std::string &key);

private:
  std::string folder;
  std::string compiler;
};

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_KERNEL_CACHE_H_
