// Emits the statements that all threads of a group run together; see ir/gpu/distribution.h.

#ifndef TIR_LOWERING_UPSTREAM_DISTRIBUTED_H_
#define TIR_LOWERING_UPSTREAM_DISTRIBUTED_H_

#include "lowering/upstream/share.h"

namespace tir::upstream {

void emitDistributedBlock(Scope &scope, BlockOp block);
/// False if the block does not ask for tensor cores.
bool emitMatrixProduct(Scope &scope, BlockOp block);

/// A block that fills a tile, in two halves. The latency of memory passes between them.
class TileCopy {
public:
  TileCopy(Emitter &emitter, BlockOp block);

  /// Whether `start` does it all, and the thread must then await its copies.
  bool isAsync() const { return async; }
  void start(Scope &scope);
  void finish(Scope &scope);

  BlockOp block;

private:
  bool async;
  /// What the thread has loaded and not yet stored.
  std::optional<Slots> held;
};

/// Gives each thread, in each of its first `count` slots, the combination of that slot over all
/// threads that differ from it only along the block's reducing axes.
void combineAcrossThreads(Scope &scope, BlockOp block, const Slots &slots, int64_t count);

/// Emits a loop that has pipelined copies. `emitStatement` emits the rest of its body.
void emitPipeline(Scope &scope, ForOp loop,
                  llvm::function_ref<void(Scope &, mlir::Operation *)> emitStatement);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_DISTRIBUTED_H_
