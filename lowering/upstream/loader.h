// Emits a pipeline in which one warp only loads; see ir/gpu/tensor_copy.h.
//
// Each stage has two `mbarrier`s. The loader waits until a stage is *empty*, and asks TMA to fill
// it. TMA counts its bytes on the stage's *full* barrier, for which the other warps wait. Each of
// them arrives at the empty one when it is done with the stage. So no warp waits for a slower one,
// unless that is a whole pipeline behind.

#ifndef TIR_LOWERING_UPSTREAM_LOADER_H_
#define TIR_LOWERING_UPSTREAM_LOADER_H_

#include "ir/gpu/tensor_copy.h"
#include "lowering/upstream/scope.h"

namespace tir::upstream {

class Loader {
public:
  /// On the host, before the launch: makes the tensor maps.
  Loader(Scope &host, LoaderLoop found);

  /// At the start of the launch. `emitRest` emits the group's statements for the other warps.
  void emitWarps(Scope &scope, llvm::function_ref<void(Scope &)> emitRest);
  /// Emits the loop for the other warps.
  void emitLoop(Scope &scope, llvm::function_ref<void(Scope &, mlir::Operation *)> emitStatement);

  ForOp getLoop() const { return found.loop; }

private:
  /// Runs `body` for each iteration, with its stage, and the parity of that stage's uses before it.
  void forEachIteration(Scope &scope,
                        llvm::function_ref<void(Scope &, Expr stage, Expr parity)> body);
  void emitRequests(Scope &scope, Expr stage, Expr parity);
  /// Calls a service on the full or the empty barrier of a stage.
  void call(Scope &scope, llvm::StringRef service, Expr stage, bool isFull,
            llvm::ArrayRef<mlir::Value> rest = {});

  Emitter &emitter;
  LoaderLoop found;
  int64_t stages;
  Values maps;
  mlir::Value barriers;
};

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_LOADER_H_
