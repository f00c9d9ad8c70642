// Emits a launch as a `gpu.launch`, whose body every thread runs.

#ifndef TIR_LOWERING_UPSTREAM_LAUNCH_H_
#define TIR_LOWERING_UPSTREAM_LAUNCH_H_

#include "lowering/upstream/scope.h"

namespace tir::upstream {

class Loader;

/// The state of the launch that is being emitted.
struct Kernel {
  mlir::Operation *launch;
  /// The resolved number of the running thread, and how many the group has.
  Expr thread;
  int64_t threads;
  /// Whether some block reads shared memory by `wgmma`.
  bool hasWgmma;
  int64_t sharedBytes = 0;
  /// Whether the statements are one thread's own, rather than the whole group's.
  bool isInThread = false;
  /// Null unless the threads are those beside a warp that only loads.
  Loader *loader = nullptr;
  /// The shared memory through which threads exchange partial results, by its type.
  llvm::DenseMap<mlir::Type, mlir::Value> exchanges = llvm::DenseMap<mlir::Type, mlir::Value>();
};

using EmitStatements = llvm::function_ref<void(Scope &, mlir::Block &)>;

/// Reports a launch that exceeds the target's limits.
void emitLaunch(Scope &scope, ForOp launch, EmitStatements emitStatements);
void emitThreadLoops(Scope &scope, ForOp outermost, EmitStatements emitStatements);
void emitInFirstThread(Scope &scope, llvm::function_ref<void(Scope &)> body);
void emitBarrier(Emitter &emitter);
mlir::Value allocateShared(Emitter &emitter, int64_t elements, mlir::Type storageType);

/// Emits a statement that has checks in a region of its own, which is all that a failure skips.
void isolateFailures(Scope &scope, mlir::Operation *statement,
                     llvm::function_ref<void(Scope &)> body);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_LAUNCH_H_
