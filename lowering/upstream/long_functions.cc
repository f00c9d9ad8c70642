// Finds the long runs of statements in a lowered function, and outlines them.

#include "lowering/upstream/long_functions.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/RegionUtils.h"

#include "lowering/upstream/manifest.h"

using namespace mlir;

namespace tir::upstream {
namespace {

/// Roughly what each takes to compile, where an access to memory weighs 1. A run is split if it
/// weighs as much as two parts.
constexpr int64_t kCallWeight = 8;
constexpr int64_t kLoopWeight = 32;
constexpr int64_t kPartWeight = 1024;
/// A value that is read further away than this many ops is passed to the parts that need it.
constexpr size_t kMaxReach = 256;

using Statements = SmallVector<Operation *>;

bool canRepeat(Operation *op) {
  if (auto call = dyn_cast_if_present<func::CallOp>(op))
    return call.getCallee() == kScratchFunction;
  return op && op->getNumResults() > 0 && op->getNumRegions() == 0 && isMemoryEffectFree(op);
}

/// The other services return memory that may move, or read it on their caller's stack.
bool isPlainService(func::CallOp call) {
  return llvm::is_contained({kOnKernelFunction, kShowFunction, kScratchFunction}, call.getCallee());
}

bool isCallOrCheck(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  return call ? isPlainService(call) || !getServiceType(op->getContext(), call.getCallee())
              : isa<cf::AssertOp>(op);
}

/// Unlike a GPU's host code, it may hand its stack buffers to other functions.
bool worksAlone(func::FuncOp function) {
  WalkResult result = function.walk([](Operation *op) -> WalkResult {
    auto call = dyn_cast<func::CallOp>(op);
    return success(call ? isPlainService(call) : !isa<gpu::LaunchOp>(op));
  });
  return !result.wasInterrupted();
}

bool canMove(Operation *op, bool movesLoops) {
  return movesLoops ? !isa<memref::AllocaOp, func::ReturnOp>(op) : isCallOrCheck(op);
}

/// For each op, the position of the last that needs its results, also through ops that are
/// repeated.
DenseMap<Operation *, size_t> findReaches(Block &block) {
  DenseMap<Operation *, size_t> positions, reaches;
  for (auto [position, op] : llvm::enumerate(block))
    positions[&op] = position;
  for (Operation &op : llvm::reverse(block)) {
    size_t reach = positions[&op];
    for (Operation *user : op.getUsers()) {
      Operation *statement = block.findAncestorOpInBlock(*user);
      reach = std::max(reach, (canRepeat(statement) ? reaches : positions).lookup(statement));
    }
    reaches[&op] = reach;
  }
  return reaches;
}

/// Adds the parts of the block's long runs. A part ends only where none of its values is needed
/// any more, since it returns nothing.
void findParts(Block &block, bool movesLoops, SmallVectorImpl<Statements> &parts) {
  if (!llvm::hasNItemsOrMore(block, 2 * kPartWeight / kLoopWeight))
    return;
  DenseMap<Operation *, size_t> reaches = findReaches(block);
  SmallVector<Statements> run(1);
  Statements open;
  size_t openReach = 0;
  int64_t weight = 0;
  for (auto [position, op] : llvm::enumerate(block)) {
    if (canRepeat(&op))
      continue;
    bool isPassed = reaches[&op] > position + kMaxReach &&
                    llvm::none_of(op.getResultTypes(), llvm::IsaPred<VectorType, FloatType>);
    if (isPassed || !canMove(&op, movesLoops)) {
      if (run.size() > 2)
        llvm::copy_if(run, std::back_inserter(parts), std::not_fn(&Statements::empty));
      run.assign(1, {});
      open.clear();
      weight = 0;
      continue;
    }
    // What follows may need values that an earlier break has left in the function.
    bool mustStay = open.empty() && openReach >= position;
    openReach = std::max(openReach, reaches[&op]);
    if (mustStay)
      continue;
    open.push_back(&op);
    weight += op.getNumRegions() > 0 ? kLoopWeight : isCallOrCheck(&op) ? kCallWeight : 1;
    if (openReach > position)
      continue;
    run.back().append(std::exchange(open, {}));
    if (weight >= kPartWeight) {
      run.emplace_back();
      weight = 0;
    }
  }
}

/// Copies `op` to the end of `body`, after what computes its operands. A value that cannot be
/// computed again becomes an argument of `body`, and is added to `captured`.
void copyWithOperands(Operation *op, Block &body, IRMapping &copies, SmallVector<Value> &captured) {
  SmallVector<Operation *> pending{op};
  while (!pending.empty()) {
    size_t depth = pending.size();
    SetVector<Value> operands(llvm::from_range, pending.back()->getOperands());
    getUsedValuesDefinedAbove(pending.back()->getRegions(), operands);
    for (Value operand : operands) {
      if (copies.contains(operand))
        continue;
      if (canRepeat(operand.getDefiningOp())) {
        pending.push_back(operand.getDefiningOp());
      } else {
        copies.map(operand, body.addArgument(operand.getType(), operand.getLoc()));
        captured.push_back(operand);
      }
    }
    if (pending.size() > depth)
      continue;
    if (Operation *ready = pending.pop_back_val(); !copies.contains(ready))
      body.push_back(ready->clone(copies));
  }
}

/// The function's arguments and its stack buffers do not alias each other.
void markNoAlias(func::FuncOp part, ArrayRef<Value> captured) {
  Builder builder(part);
  auto noAlias = builder.getDictionaryAttr({{"llvm.noalias", builder.getUnitAttr()}});
  SmallVector<DictionaryAttr> attributes;
  for (Value value : captured) {
    bool isMemory = isa<MemRefType>(value.getType());
    bool isArgument =
        isa<BlockArgument>(value) && isa<func::FuncOp>(value.getParentBlock()->getParentOp());
    if (isMemory && !isArgument && !value.getDefiningOp<memref::AllocaOp>())
      return;
    attributes.push_back(isMemory ? noAlias : DictionaryAttr());
  }
  part.setAllArgAttrs(attributes);
}

void outline(ArrayRef<Operation *> statements, func::FuncOp parent, const Twine &name) {
  OpBuilder builder(parent);
  Location loc = statements.front()->getLoc();
  auto part = func::FuncOp::create(builder, loc, name.str(), builder.getFunctionType({}, {}));
  part.setPrivate();
  Block &body = *part.addEntryBlock();
  IRMapping copies;
  SmallVector<Value> captured;
  for (Operation *statement : statements)
    copyWithOperands(statement, body, copies, captured);
  part.setType(builder.getFunctionType(body.getArgumentTypes(), {}));
  if (!llvm::all_of(statements, isCallOrCheck))
    markNoAlias(part, captured);
  builder.setInsertionPointToEnd(&body);
  func::ReturnOp::create(builder, loc);

  builder.setInsertionPoint(statements.back());
  func::CallOp::create(builder, loc, part, captured);
}

} // namespace

void splitLongFunction(func::FuncOp function) {
  SmallVector<Statements> parts;
  DenseSet<Operation *> moved;
  function.walk<WalkOrder::PreOrder>([&](Block *block) {
    Operation *parent = block->getParentOp();
    if (isa<scf::ParallelOp, gpu::LaunchOp>(parent) || moved.contains(parent))
      return WalkResult::skip();
    size_t numOld = parts.size();
    findParts(*block, parent == function && worksAlone(function), parts);
    for (const Statements &part : llvm::drop_begin(parts, numOld))
      moved.insert_range(part);
    return WalkResult::advance();
  });
  if (parts.empty())
    return;
  for (auto [number, part] : llvm::enumerate(parts))
    outline(part, function, function.getName() + "_part" + Twine(number));
  function.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (moved.contains(op) || (canRepeat(op) && op->use_empty()))
      op->erase();
  });
}

} // namespace tir::upstream
