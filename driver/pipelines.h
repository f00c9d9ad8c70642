// The order in which passes run. The passes must be registered.

#ifndef TIR_DRIVER_PIPELINES_H_
#define TIR_DRIVER_PIPELINES_H_

#include "mlir/Pass/PassManager.h"

namespace tir {

/// Each takes IR of any stage before its own end.
enum class Pipeline {
  /// To fused kernels of unscheduled blocks.
  Graph,
  /// On to scheduled kernels with planned memory. The module needs a target.
  Schedule,
  /// On to upstream dialects, for the target's emitter.
  Compile,
  /// To upstream dialects by the plainest path, with every access checked.
  Reference,
  /// The same, but what is proved to be in bounds is not checked.
  Evaluate,
};

void addPipeline(mlir::OpPassManager &manager, Pipeline pipeline);

/// `--relax-to-tir` and `--tir-pipeline`.
void registerPipelines();

} // namespace tir

#endif // TIR_DRIVER_PIPELINES_H_
