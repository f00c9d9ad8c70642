// Gives every allocation a place on the stack, in per-thread scratch memory or in the workspace.

#include "mlir/IR/SymbolTable.h"

#include "ir/tir/ops.h"
#include "ir/tir/scope.h"
#include "passes/memory/arena.h"
#include "passes/memory/liveness.h"
#include "passes/memory/passes.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_TIRPLANMEMORY
#include "passes/memory/passes.h.inc"

namespace {

constexpr int64_t kMaxStackBufferInLoop = 64 << 10;
constexpr int64_t kMaxStackBuffer = 4 << 10;
constexpr int64_t kStackBudget = 192 << 10;

/// The bytes of stack that each planned function uses, with its callees.
using StackUse = DenseMap<Operation *, int64_t>;

/// Memory that an allocation or a call needs.
struct Request {
  Operation *op;
  Expr bytes;
  Lifetime lifetime;
  Expr offset = {};
};

/// Sets the offset of each request, and returns the size of the memory that holds them all.
Expr assignOffsets(MLIRContext *context, MutableArrayRef<Request> requests) {
  struct Event {
    unsigned time;
    bool isRelease;
    int64_t request;
    /// Earlier requests lie lower and are released last, which draws reuse to the low addresses.
    auto getOrder() const { return std::tuple(time, isRelease, isRelease ? -request : request); }
    bool operator<(const Event &other) const { return getOrder() < other.getOrder(); }
  };
  SmallVector<Event> events;
  for (int64_t index : llvm::seq<int64_t>(requests.size())) {
    Request &request = requests[index];
    request.offset = Expr::constant(context, 0);
    if (!request.bytes.is(0))
      events.append({{request.lifetime.first, false, index}, {request.lifetime.last, true, index}});
  }
  llvm::sort(events);

  Arena arena(context);
  SmallVector<Arena::Handle> chunks(requests.size());
  for (auto [time, isRelease, index] : events) {
    if (isRelease) {
      arena.release(chunks[index]);
      continue;
    }
    chunks[index] = arena.acquire(requests[index].bytes);
    requests[index].offset = Arena::getOffset(chunks[index]);
  }
  return arena.getSize();
}

/// A bound of a size over all iterations of the loops around `op`. It is never negative, since the
/// memory is sized before any assertion runs, and even if a loop does not run at all.
FailureOr<Expr> getBound(Operation *op, Expr size) {
  Analyzer analyzer;
  bool varies = false;
  for (ForOp loop : getEnclosingLoops(op)) {
    analyzer.bind(loop.getSymbol(), loop.getRange());
    varies |= size.uses(loop.getSymbol());
  }
  if (!varies)
    return getPositivePart(size);
  if (std::optional<Range> range = analyzer.getRange(size, /*depth=*/0))
    return getPositivePart(range->end - 1);
  return op->emitOpError() << "needs memory of size " << size.str()
                           << ", for which no bound over the enclosing loops was found; use a size "
                              "that does not depend on their variables";
}

/// Plans one function, whose callees are planned.
class Planner {
public:
  Planner(FuncOp function, SymbolTable &symbols, StackUse &stackUse)
      : function(function), symbols(symbols), stackUse(stackUse), liveness(function) {}

  LogicalResult run() {
    SmallVector<AllocOp> allocs;
    SmallVector<CallOp> calls;
    function.walk([&](AllocOp alloc) { allocs.push_back(alloc); });
    function.walk([&](CallOp call) { calls.push_back(call); });

    int64_t stack = 0;
    for (CallOp call : calls)
      stack = std::max(stack, stackUse.lookup(getCallee(call)));
    stackUse[function] = fillStack(allocs, stack);

    // Calls come last, so that their brief memory lies above the results that outlive them.
    for (AllocOp alloc : allocs)
      if (!alloc.getMemory() && failed(request(alloc)))
        return failure();
    for (CallOp call : calls)
      if (failed(request(call)))
        return failure();
    return commit();
  }

private:
  FuncOp getCallee(CallOp call) { return symbols.lookup<FuncOp>(call.getCallee()); }

  /// Serves buffers in loops first, and small ones before large ones, since those are the
  /// accumulators that end up in registers. Returns the bytes of stack in use.
  static int64_t fillStack(MutableArrayRef<AllocOp> allocs, int64_t used) {
    struct Candidate {
      bool outsideLoops;
      int64_t bytes;
      size_t position;
      auto operator<=>(const Candidate &) const = default;
    };
    SmallVector<Candidate> candidates;
    for (auto [position, alloc] : llvm::enumerate(allocs)) {
      alloc.removeMemoryAttr();
      alloc.removeOffsetAttr();
      bool outsideLoops = !alloc->getParentOfType<ForOp>();
      std::optional<int64_t> bytes = alloc.getType().getSizeInBytes().getConstant();
      if (bytes && *bytes >= 0 &&
          *bytes <= (outsideLoops ? kMaxStackBuffer : kMaxStackBufferInLoop))
        candidates.push_back(
            {outsideLoops, llvm::divideCeilSigned(*bytes, kAlignment) * kAlignment, position});
    }
    llvm::sort(candidates);
    for (Candidate &candidate : candidates) {
      if (used + candidate.bytes >= kStackBudget)
        continue;
      used += candidate.bytes;
      allocs[candidate.position].setMemory(Memory::Stack);
    }
    return used;
  }

  LogicalResult request(AllocOp alloc) {
    BufferType type = alloc.getType();
    Expr bytes = Expr::constant(alloc.getContext(), getElementBytes(type.getElementType()));
    for (Expr size : type.getPhysicalShape()) {
      FailureOr<Expr> bound = getBound(alloc, size);
      if (failed(bound))
        return failure();
      bytes = bytes * *bound;
    }
    bool perThread =
        llvm::any_of(getEnclosingLoops(alloc), [](ForOp loop) { return loop.isParallel(); });
    alloc.setMemory(perThread ? Memory::Scratch : Memory::Workspace);
    (perThread ? scratch : workspace).push_back({alloc, bytes, liveness.getLifetime(alloc)});
    return success();
  }

  LogicalResult request(CallOp call) {
    FuncOp callee = getCallee(call);
    FailureOr<Substitution> values =
        callee.bindSymbols(call, call->getOperandTypes(), call.getSizes());
    if (failed(values))
      return failure();
    for (auto [requests, size] : {std::pair(&workspace, callee.getWorkspaceAttr()),
                                  std::pair(&scratch, callee.getScratchAttr())}) {
      FailureOr<Expr> bytes = getBound(call, size.substitute(*values));
      if (failed(bytes))
        return failure();
      requests->push_back({call, *bytes, liveness.getSpan(call)});
    }
    return success();
  }

  LogicalResult commit() {
    Expr workspaceBytes = assignOffsets(function.getContext(), workspace);
    Expr scratchBytes = assignOffsets(function.getContext(), scratch);
    if (workspaceBytes.isTooLarge() || scratchBytes.isTooLarge())
      return function.emitError() << "the memory that @" << function.getName()
                                  << " needs overflows 64 bits or depends on too many distinct "
                                     "sizes; check its shapes, or fix some with '--dim'";
    function.setWorkspaceAttr(workspaceBytes);
    function.setScratchAttr(scratchBytes);
    // No scratch memory is live around a call, which stands outside parallel loops.
    for (const Request &request : workspace)
      if (auto call = dyn_cast<CallOp>(request.op))
        call.setOffsetAttr(request.offset);
    for (const Request &request : llvm::concat<Request>(workspace, scratch))
      if (auto alloc = dyn_cast<AllocOp>(request.op))
        alloc.setOffsetAttr(request.offset);
    return success();
  }

  static constexpr int64_t kAlignment = Arena::kAlignment;

  FuncOp function;
  SymbolTable &symbols;
  StackUse &stackUse;
  Liveness liveness;
  SmallVector<Request> workspace;
  SmallVector<Request> scratch;
};

/// Every function after those that it calls.
FailureOr<SmallVector<FuncOp>> orderCalleesFirst(ModuleOp module, SymbolTable &symbols) {
  struct Frame {
    FuncOp function;
    SmallVector<CallOp> calls;
  };
  SmallVector<FuncOp> order;
  SmallVector<Frame> path;
  DenseMap<Operation *, bool> isOnPath;
  auto enter = [&](FuncOp function) {
    if (!isOnPath.try_emplace(function, true).second)
      return;
    path.push_back({function, {}});
    function.walk([&](CallOp call) { path.back().calls.push_back(call); });
  };
  for (FuncOp root : module.getOps<FuncOp>()) {
    enter(root);
    while (!path.empty()) {
      if (path.back().calls.empty()) {
        order.push_back(path.pop_back_val().function);
        isOnPath[order.back()] = false;
        continue;
      }
      CallOp call = path.back().calls.pop_back_val();
      auto callee = symbols.lookup<FuncOp>(call.getCallee());
      if (isOnPath.lookup(callee))
        return call.emitError() << "@" << callee.getName()
                                << " calls itself through this call, so its memory has no bound; "
                                   "write the recursion as a loop";
      enter(callee);
    }
  }
  return order;
}

struct PlanMemory : impl::TirPlanMemoryBase<PlanMemory> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (Operation &op : *module.getBody()) {
      if (op.getName().getDialectNamespace() == "relax") {
        op.emitError("the memory of a graph cannot be planned; run 'relax-bufferize' first");
        return signalPassFailure();
      }
    }
    SymbolTable symbols(module);
    FailureOr<SmallVector<FuncOp>> order = orderCalleesFirst(module, symbols);
    if (failed(order))
      return signalPassFailure();
    StackUse stackUse;
    for (FuncOp function : *order)
      if (failed(Planner(function, symbols, stackUse).run()))
        return signalPassFailure();
  }
};

} // namespace
} // namespace tir
