// Puts a barrier wherever threads of a group might otherwise meet in an element of a buffer.

#include "ir/gpu/tensor_copy.h"
#include "ir/tir/scope.h"
#include "passes/kernel/passes.h"
#include "support/statistics.h"

namespace tir {
using namespace mlir;

#define GEN_PASS_DEF_TIRINSERTBARRIERS
#include "passes/kernel/passes.h.inc"

namespace {

struct Touch {
  Value buffer;
  bool isWrite;
  /// The first index, if it is `x mod c` and the same in all threads. So are the stages of a tile.
  Expr stage;
  /// Whether the first index is the thread's number.
  bool isOwn;
};
using Touches = SmallVector<Touch>;

/// `x mod c` and `y mod c` differ if `x - y` is a constant that `c` does not divide.
bool areStagesApart(Expr a, Expr b) {
  if (!a || !b || a.getOperands()[1] != b.getOperands()[1])
    return false;
  return mod(a.getOperands()[0] - b.getOperands()[0], a.getOperands()[1]).getConstant().value_or(0);
}

bool conflict(ArrayRef<Touch> earlier, ArrayRef<Touch> later) {
  return llvm::any_of(earlier, [&](const Touch &a) {
    return llvm::any_of(later, [&](const Touch &b) {
      return a.buffer == b.buffer && (a.isWrite || b.isWrite) && !(a.isOwn && b.isOwn) &&
             !areStagesApart(a.stage, b.stage);
    });
  });
}

void addTouch(Touches &touches, const Access &access, Operation *statement) {
  Value buffer = getUnderlyingBuffer(access.buffer);
  auto alloc = buffer.getDefiningOp<AllocOp>();
  if (alloc &&
      (alloc.getMemory() == Memory::Registers || getThreadLoop(alloc) || countStages(alloc) > 1))
    return;
  Expr first = access.indices.empty() || buffer != access.buffer || (alloc && alloc.getOrigin())
                   ? Expr()
                   : access.indices.front();
  bool isStage =
      first && first.getKind() == Expr::Kind::Mod && first.getOperands()[1].getConstant();
  for (Operation *op = access.op; isStage && statement->isAncestor(op); op = op->getParentOp())
    for (auto [variable, range] : getBoundVariables(op))
      isStage &= !first.uses(variable);
  touches.push_back({buffer, access.isWrite, isStage ? first : Expr(),
                     first && first == getThreadNumber(access.op)});
}

Touches getTouches(Operation *statement) {
  Touches touches;
  statement->walk([&](Operation *op) {
    if (auto block = dyn_cast<BlockOp>(op))
      for (const Access &access : block.getAccesses())
        addTouch(touches, access, statement);
    if (auto let = dyn_cast<LetElementOp>(op))
      addTouch(touches, let.getAccess(), statement);
  });
  return touches;
}

/// Outside the op that binds its variables, a stage tells nothing.
Touches forgetStages(Touches touches) {
  for (Touch &touch : touches)
    touch.stage = {};
  return touches;
}

void separate(Operation *statement, ArrayRef<Touch> touches, Touches &pending) {
  if (!conflict(pending, touches))
    return;
  OpBuilder builder(statement);
  BarrierOp::create(builder, statement->getLoc());
  countStatistic("barriers");
  pending.clear();
}

Touches protect(Block &statements, Touches pending);

/// Returns what may have happened since the last barrier, when the loop ends.
Touches protectLoop(ForOp loop) {
  Touches last = protect(*loop.getBody(), {});
  // A pipeline without a loader starts each iteration with a barrier of its own.
  if (!getPipelinedCopies(loop).empty() && !kLoader.isOn(loop))
    return forgetStages(last);
  // Unless each iteration passes a barrier, all the earlier ones are pending too.
  auto carry = [&] {
    Touches carried = last;
    for (Touch &touch : carried)
      if (touch.stage)
        touch.stage = touch.stage.substitute(loop.getSymbol(), loop.getSymbol() - 1);
    return carried;
  };
  Touches after = protect(*loop.getBody(), carry());
  if (loop.getOps<BarrierOp>().empty())
    after = protect(*loop.getBody(), forgetStages(last));
  return forgetStages(after);
}

/// `pending` is what threads may have done since the last barrier. Returns the same for the end.
Touches protect(Block &statements, Touches pending) {
  for (Operation &op : statements) {
    if (isa<BarrierOp>(op))
      pending.clear();
    if (op.getNumRegions() == 0)
      continue;
    Touches touches = getTouches(&op);
    separate(&op, touches, pending);
    if (isa<BlockOp>(op) || isThreadLoop(&op)) {
      pending.append(touches);
    } else if (auto loop = dyn_cast<ForOp>(op)) {
      pending.append(protectLoop(loop));
    } else {
      Touches own;
      if (auto let = dyn_cast<LetElementOp>(op))
        addTouch(own, let.getAccess(), &op);
      for (Region &region : op.getRegions())
        pending.append(forgetStages(protect(region.front(), own)));
    }
  }
  return pending;
}

struct TirInsertBarriers : impl::TirInsertBarriersBase<TirInsertBarriers> {
  void runOnOperation() override {
    getOperation().walk([](BarrierOp barrier) { barrier.erase(); });
    FailureOr<TargetDescription> target = TargetDescription::ofOrDefault(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (!target->gpu) // Loops are bound to threads only within the limits that it states.
      return;
    getOperation().walk<WalkOrder::PreOrder>([](ForOp loop) {
      if (!getGpuId(loop))
        return WalkResult::advance();
      if (SmallVector<ForOp> groups = getGroupLoops(loop);
          !groups.empty() && countThreads(loop) > 1)
        protect(*groups.back().getBody(), {});
      return WalkResult::skip();
    });
  }
};

} // namespace
} // namespace tir
