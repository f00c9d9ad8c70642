// Gives every allocation a place on the stack, in per-thread scratch memory, in the workspace or,
// if its size depends on data, in the heap.
//
// Buffers share memory unless they are live together. Say that four calls compute x -> a -> b -> c
// -> y, where each is a `buffer<[n, 1024], f32>` and x and y are the caller's:
//
//   buffer   live in calls   place in the workspace
//   a        1 and 2         at 0
//   b        2 and 3         at n * 4096
//   c        3 and 4         at 0, which a has left
//
// So the function gets `workspace(n * 8192)`, a formula that the runtime evaluates before each
// call. A callee's workspace is one more request, which is live during its call.

#include "llvm/ADT/SetOperations.h"
#include "mlir/IR/SymbolTable.h"

#include "ir/gpu/tile_buffers.h"
#include "ir/tir/ops.h"
#include "ir/tir/queries.h"
#include "ir/tir/scope.h"
#include "passes/analysis/call_order.h"
#include "passes/kernel/memory/arena.h"
#include "passes/kernel/memory/liveness.h"
#include "passes/kernel/memory/packing.h"
#include "passes/kernel/memory/passes.h"
#include "support/statistics.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_TIRPLANMEMORY
#include "passes/kernel/memory/passes.h.inc"

namespace {

constexpr int64_t kMaxStackBufferInLoop = 64 << 10;
constexpr int64_t kMaxStackBuffer = 4 << 10;
constexpr int64_t kStackBudget = 192 << 10;

/// The bytes of stack that each planned function uses, with its callees.
using StackUse = DenseMap<Operation *, int64_t>;

/// Plans one function, whose callees are planned.
class Planner {
public:
  Planner(FuncOp function, SymbolTable &symbols, StackUse &stackUse, int64_t &numSlots,
          const GpuDescription *gpu)
      : function(function), symbols(symbols), stackUse(stackUse), numSlots(numSlots), gpu(gpu),
        liveness(function), sizes(llvm::from_range, function.getSymbols()) {}

  LogicalResult run() {
    SmallVector<AllocOp> allocs = collectOps<AllocOp>(function);
    SmallVector<CallOp> calls = collectOps<CallOp>(function);

    int64_t stack = 0;
    for (CallOp call : calls)
      stack = std::max(stack, stackUse.lookup(getCallee(call)));
    for (AllocOp alloc : allocs) {
      alloc.removeMemoryAttr();
      alloc.removeOffsetAttr();
    }
    if (gpu)
      placeInLaunches(allocs);
    else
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

  /// Counts the workspace, and the least that any plan would need, where symbols have these values.
  void measure(const llvm::StringMap<int64_t> &given) {
    Substitution values;
    for (Expr symbol : sizes) {
      StringRef name = symbol.getName();
      values[symbol] = symbol.withValue(given.contains(name) ? given.lookup(name) : 1);
    }
    auto evaluate = [&](Expr bytes) { return bytes.substitute(values).getConstant().value_or(0); };
    SmallVector<double> bytes;
    for (const Request &request : workspace)
      bytes.push_back(double(evaluate(request.bytes)));
    countStatistic("workspace bytes", evaluate(function.getWorkspaceAttr()));
    countStatistic("peak of live bytes", int64_t(getPeak(getEvents(workspace), bytes)));
  }

private:
  FuncOp getCallee(CallOp call) { return symbols.lookup<FuncOp>(call.getCallee()); }

  /// The host's stack is out of a GPU's reach.
  void placeInLaunches(ArrayRef<AllocOp> allocs) {
    for (AllocOp alloc : allocs) {
      if (getThreadLoop(alloc))
        alloc.setMemory(Memory::Stack);
      else if (getLaunch(alloc))
        alloc.setMemory(isUsedPerThread(alloc) || findRegisterLayout(alloc) ? Memory::Registers
                                                                            : Memory::Shared);
    }
  }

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
      bool outsideLoops = !alloc->getParentOfType<ForOp>();
      std::optional<int64_t> bytes = alloc.getType().getSizeInBytes().getConstant();
      if (bytes && *bytes >= 0 && !isResized(alloc) &&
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

  /// A bound of a size over all values of the loops and lets around `op`, in the function's
  /// symbols, or null. It is never negative, since the memory is sized before any assertion runs,
  /// and even if a loop does not run at all.
  Expr getBound(Operation *op, Expr size) const {
    Analyzer analyzer;
    bool varies = false;
    SmallVector<std::pair<Expr, Range>> variables;
    for (Operation *outer = op->getParentOp(); outer; outer = outer->getParentOp())
      variables.append(getBoundVariables(outer));
    for (auto [variable, range] : llvm::reverse(variables)) {
      analyzer.bind(variable, range);
      varies |= size.uses(variable);
    }
    if (varies) {
      std::optional<Range> range = analyzer.getRange(size, /*depth=*/0);
      if (!range)
        return {};
      size = range->end - 1;
    }
    llvm::SetVector<Expr> used;
    size.collectSymbols(used);
    return llvm::set_is_subset(used, sizes) ? getPositivePart(size) : Expr();
  }

  LogicalResult request(AllocOp alloc) {
    BufferType type = alloc.getType();
    Expr bytes = Expr::constant(alloc.getContext(), getElementBytes(type.getElementType()));
    for (Expr size : type.getPhysicalShape()) {
      Expr bound = getBound(alloc, size);
      bytes = bytes && bound ? bytes * bound : Expr();
    }
    bool perThread = isInParallelLoop(alloc);
    Lifetime lifetime = liveness.getLifetime(alloc);
    if (bytes && !isResized(alloc)) {
      alloc.setMemory(perThread ? Memory::Scratch : Memory::Workspace);
      (perThread ? scratch : workspace).push_back({alloc, bytes, lifetime});
      return success();
    }
    if (perThread)
      return alloc.emitOpError()
             << "needs a " << type.str()
             << " for each thread, for whose size no bound over the enclosing loops was found; use "
                "a size that depends neither on their variables nor on data";
    // A slot may move when it is reserved, so it is taken from here on.
    alloc.setMemory(Memory::Heap);
    heap.push_back({alloc, bytes, {liveness.getSpan(alloc).first, lifetime.last}});
    return success();
  }

  LogicalResult request(CallOp call) {
    FuncOp callee = getCallee(call);
    FailureOr<Substitution> values =
        callee.bindSymbols(call, call->getOperandTypes(), call.getSizes());
    if (failed(values))
      return failure();
    Expr workspaceBytes = getBound(call, callee.getWorkspaceAttr().substitute(*values));
    Expr scratchBytes = getBound(call, callee.getScratchAttr().substitute(*values));
    call.setInHeap(!workspaceBytes || !scratchBytes);
    if (call.getInHeap()) {
      heap.push_back({call, workspaceBytes, liveness.getSpan(call)});
      return success();
    }
    workspace.push_back({call, workspaceBytes, liveness.getSpan(call)});
    scratch.push_back({call, scratchBytes, liveness.getSpan(call)});
    return success();
  }

  /// What an allocation or a call needs for one slice, or null if more than its length decides.
  Expr getSliceBytes(Operation *op, SlicesOp slices) {
    if (op->getParentOp() != slices || isa<SlicesOp>(op))
      return {};
    auto call = dyn_cast<CallOp>(op);
    Expr bytes = call ? getCallee(call).getWorkspaceAttr().substitute(*getCallee(call).bindSymbols(
                            call, call->getOperandTypes(), call.getSizes()))
                      : cast<AllocOp>(op).getType().getSizeInBytes();
    llvm::SetVector<Expr> used;
    bytes.collectSymbols(used);
    used.remove(slices.getCount());
    return llvm::set_is_subset(used, sizes) ? getPositivePart(bytes) : Expr();
  }

  /// Packs the memory of a slice by its own length, so that a short one touches little. Its
  /// requests give way to one for the longest slice.
  void packSlice(SlicesOp slices, SmallVector<Request> &requests) {
    SmallVector<Request> inner, outer;
    for (const Request &request : requests) {
      if (Expr bytes = getSliceBytes(request.op, slices))
        inner.push_back({request.op, bytes, request.lifetime});
      else
        outer.push_back(request);
    }
    if (inner.empty())
      return;
    if (Expr bound = getBound(inner.front().op, assignOffsets(function.getContext(), inner))) {
      requests = outer;
      requests.push_back({slices, bound, liveness.getSpan(slices)});
      inSlices[slices] = inner;
    }
  }

  void place(Operation *op, Expr offset) {
    if (auto call = dyn_cast<CallOp>(op))
      call.setOffsetAttr(offset);
    if (auto alloc = dyn_cast<AllocOp>(op))
      alloc.setOffsetAttr(offset);
    for (const Request &request : inSlices.lookup(op))
      place(request.op, offset + request.offset);
  }

  LogicalResult commit() {
    SmallVector<Request> packed = workspace;
    function.walk([&](SlicesOp slices) { packSlice(slices, packed); });
    Expr workspaceBytes = assignOffsets(function.getContext(), packed);
    Expr scratchBytes = assignOffsets(function.getContext(), scratch);
    if (workspaceBytes.isTooLarge() || scratchBytes.isTooLarge())
      return function.emitError() << "the memory that @" << function.getName()
                                  << " needs overflows 64 bits or depends on too many distinct "
                                     "sizes; check its shapes, or fix some with '--dim'";
    numSlots = assignSlots(function.getContext(), heap, numSlots);
    function.setWorkspaceAttr(workspaceBytes);
    function.setScratchAttr(scratchBytes);
    for (const Request &request : llvm::concat<Request>(packed, heap))
      place(request.op, request.offset);
    // No scratch memory is live around a call, which stands outside parallel loops.
    for (const Request &request : scratch)
      if (isa<AllocOp>(request.op))
        place(request.op, request.offset);
    return success();
  }

  static constexpr int64_t kAlignment = Arena::kAlignment;

  FuncOp function;
  SymbolTable &symbols;
  StackUse &stackUse;
  /// No two functions share a slot of the heap.
  int64_t &numSlots;
  /// Null if the host runs the blocks.
  const GpuDescription *gpu;
  Liveness liveness;
  DenseSet<Expr> sizes;
  SmallVector<Request> workspace;
  SmallVector<Request> scratch;
  SmallVector<Request> heap;
  DenseMap<Operation *, SmallVector<Request>> inSlices;
};

void reportRecursion(Operation *call, ArrayRef<FuncOp> cycle) {
  call->emitError() << "@" << FuncOp(cycle.front()).getName()
                    << " calls itself through this call, so its memory has no bound; write the "
                       "recursion as a loop";
}

struct PlanMemory : impl::TirPlanMemoryBase<PlanMemory> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (Operation &op : *module.getBody()) {
      if (op.getName().getStringRef() == "relax.func") {
        op.emitError("the memory of a graph cannot be planned; run 'relax-bufferize' first");
        return signalPassFailure();
      }
    }
    llvm::StringMap<int64_t> measuredSizes;
    for (StringRef item : measureAt) {
      auto [name, value] = item.rsplit('=');
      if (value.getAsInteger(10, measuredSizes[name]) || measuredSizes[name] < 0) {
        emitError(module.getLoc(), "'measure-at' takes NAME=SIZE, but has '") << item << "'";
        return signalPassFailure();
      }
    }
    SymbolTable symbols(module);
    FailureOr<SmallVector<FuncOp>> order = orderCalleesFirst<FuncOp>(module, reportRecursion);
    FailureOr<TargetDescription> target = TargetDescription::ofOrDefault(module);
    if (failed(order) || failed(target))
      return signalPassFailure();
    StackUse stackUse;
    int64_t numSlots = 0;
    for (FuncOp function : *order) {
      Planner planner(function, symbols, stackUse, numSlots,
                      target->gpu && !reference ? &*target->gpu : nullptr);
      if (failed(planner.run()))
        return signalPassFailure();
      if (function.isPublic())
        planner.measure(measuredSizes);
    }
  }
};

} // namespace
} // namespace tir
