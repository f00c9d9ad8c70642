// Moves a graph's buffers from its workspace to slots of the heap.

#include "codegen/opencl/split_workspace.h"

#include "mlir/IR/SymbolTable.h"

#include "ir/tir/ops.h"
#include "ir/tir/queries.h"
#include "passes/kernel/memory/liveness.h"
#include "passes/kernel/memory/packing.h"

using namespace mlir;

namespace tir::opencl {
namespace {

int64_t countSlots(ModuleOp module) {
  int64_t count = 0;
  auto note = [&](Expr slot) { count = std::max(count, slot.getConstant().value_or(0) + 1); };
  module.walk([&](Operation *op) {
    if (auto alloc = dyn_cast<AllocOp>(op); alloc && alloc.getMemory() == Memory::Heap)
      note(alloc.getOffsetAttr());
    if (auto call = dyn_cast<CallOp>(op); call && call.getInHeap())
      note(call.getOffsetAttr());
  });
  return count;
}

/// Returns the next free slot.
int64_t split(FuncOp graph, SymbolTable &symbols, int64_t firstSlot) {
  Liveness liveness(graph);
  SmallVector<Request> requests;
  for (AllocOp alloc : collectOps<AllocOp>(graph)) {
    if (alloc.getMemory() != Memory::Workspace)
      continue;
    alloc.setMemory(Memory::Heap);
    // A slot may move when it is reserved, so it is taken from there on.
    requests.push_back({alloc,
                        alloc.getType().getSizeInBytes(),
                        {liveness.getSpan(alloc).first, liveness.getLifetime(alloc).last}});
  }
  for (CallOp call : collectOps<CallOp>(graph)) {
    if (call.getInHeap())
      continue;
    call.setOffsetAttr(graph.getWorkspaceAttr());
    call.setInHeap(!symbols.lookup<FuncOp>(call.getCallee()).getWorkspaceAttr().is(0));
    if (call.getInHeap())
      requests.push_back({call, Expr(), liveness.getSpan(call)});
  }
  int64_t nextSlot = assignSlots(graph.getContext(), requests, firstSlot);
  for (const Request &request : requests) {
    if (auto call = dyn_cast<CallOp>(request.op))
      call.setOffsetAttr(request.offset);
    else
      cast<AllocOp>(request.op).setOffsetAttr(request.offset);
  }
  return nextSlot;
}

struct SplitWorkspace : PassWrapper<SplitWorkspace, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SplitWorkspace)

  StringRef getArgument() const override { return "opencl-split-workspace"; }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    // No two functions share a slot, so a kernel keeps its workspace, which its callers place.
    SmallVector<FuncOp> graphs;
    for (FuncOp function : module.getOps<FuncOp>()) {
      if (!function.getWorkspace() || collectOps<CallOp>(function).empty())
        continue;
      function.setWorkspaceAttr(Expr::constant(&getContext(), 0));
      graphs.push_back(function);
    }
    SymbolTable symbols(module);
    int64_t numSlots = countSlots(module);
    for (FuncOp graph : graphs)
      numSlots = split(graph, symbols, numSlots);
  }
};

} // namespace

std::unique_ptr<Pass> createSplitWorkspace() { return std::make_unique<SplitWorkspace>(); }

} // namespace tir::opencl
