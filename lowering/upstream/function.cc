// Emits the statements of a `tir.func` as the body of a `func.func`.

#include "lowering/upstream/function.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include "ir/gpu/tile_buffers.h"
#include "ir/tir/assertion.h"
#include "ir/tir/queries.h"
#include "lowering/upstream/arithmetic.h"
#include "lowering/upstream/blocks.h"
#include "lowering/upstream/checks.h"
#include "lowering/upstream/distributed.h"
#include "lowering/upstream/frame_buffers.h"
#include "lowering/upstream/host.h"
#include "lowering/upstream/launch.h"
#include "lowering/upstream/let.h"
#include "lowering/upstream/places.h"
#include "lowering/upstream/work.h"

using namespace mlir;

namespace tir::upstream {
namespace {

/// A parallel loop, and a resolved bound of its extent that holds for all those around it.
struct ParallelLevel {
  ForOp loop;
  Expr bound;
};

bool followsFromArguments(ArrayRef<Expr> sizes, const DenseSet<Expr> &symbols) {
  llvm::SetVector<Expr> used;
  for (Expr size : sizes)
    size.collectSymbols(used);
  return llvm::set_is_subset(used, symbols) &&
         llvm::none_of(sizes, [](Expr size) { return size.isTooLarge(); });
}

class FunctionEmitter {
public:
  FunctionEmitter(Program &program, FuncOp source, std::vector<Manifest::KernelCall> *kernelCalls)
      : program(program), source(source), kernelCalls(kernelCalls),
        emitter(source, program.target, program.reference),
        ownSymbols(llvm::from_range, source.getSymbols()) {}

  LogicalResult emit(func::FuncOp function);

private:
  Values emitStatements(Scope &scope, Block &body);
  void emitInBody(Scope &scope, Operation *op);
  void emitStatement(Scope &scope, Operation *op);
  void emitForGpu(Scope &scope, Operation *op);
  void emitLoop(Scope &scope, ForOp loop);
  void emitParallelLoops(Scope &scope, ForOp outermost);
  void emitParallelBody(Scope &scope, ArrayRef<ParallelLevel> levels, Value iteration);
  void emitBranch(Scope &scope, IfOp branch);
  void emitAlloc(Scope &scope, AllocOp alloc);
  void emitConstant(Scope &scope, ConstantOp constant);
  void emitCall(Scope &scope, CallOp call);
  void announceKernel(Operation *op, FuncOp kernel, const Substitution &symbols);
  Value emitWorkspaceOf(Scope &scope, CallOp call, FuncOp callee, const Substitution &symbols);

  Program &program;
  FuncOp source;
  std::vector<Manifest::KernelCall> *kernelCalls;
  Emitter emitter;
  DenseSet<Expr> ownSymbols;
  Value workspace;
  bool isInParallelLoop = false;
  /// The copies of a statement in unrolled loops share these.
  DenseMap<std::pair<Operation *, Block *>, Buffer> stackBuffers;
  DenseMap<Operation *, int64_t> kernelIndices;
};

LogicalResult FunctionEmitter::emit(func::FuncOp function) {
  emitter.frame = function.addEntryBlock();
  emitter.setInsertionPointToEnd(emitter.frame);
  Scope scope(emitter);

  ArrayRef<BlockArgument> arguments = function.getArguments();
  for (auto [from, to] : llvm::zip_first(source.getArguments(), arguments)) {
    if (auto type = dyn_cast<BufferType>(from.getType()))
      emitter.buffers[from] = {to, type};
    else
      emitter.scalars.map(from, fromStorage(emitter, to, from.getType()));
  }
  for (auto [symbol, value] :
       llvm::zip_first(source.getSymbols(), arguments.drop_front(source.getNumArguments())))
    scope.bindSymbol(symbol, value);
  workspace = arguments.back();

  // A function that calls no kernel is one itself.
  if (collectOps<CallOp>(source).empty())
    announceKernel(source, source, Substitution());
  emitStatements(scope, source.getRegion().front());
  func::ReturnOp::create(emitter);
  return failure(emitter.hasFailed);
}

Values FunctionEmitter::emitStatements(Scope &scope, Block &body) {
  for (Operation &op : body)
    emitInBody(scope, &op);
  return {};
}

void FunctionEmitter::emitInBody(Scope &scope, Operation *op) {
  Location outer = emitter.getLoc();
  emitter.setLoc(op->getLoc());
  if (emitter.kernel)
    isolateFailures(scope, op, [&](Scope &inner) { emitForGpu(inner, op); });
  else if (emitter.target.gpu)
    emitForGpu(scope, op);
  else
    emitStatement(scope, op);
  emitter.setLoc(outer);
}

void FunctionEmitter::emitForGpu(Scope &scope, Operation *op) {
  auto emitBody = [&](Scope &inner, Block &body) { emitStatements(inner, body); };
  auto block = dyn_cast<BlockOp>(op);
  Kernel *kernel = emitter.kernel;
  if (!kernel && getGpuId(op))
    emitLaunch(scope, cast<ForOp>(op), emitBody);
  else if (kernel && !kernel->isInThread && isThreadLoop(op))
    emitThreadLoops(scope, cast<ForOp>(op), emitBody);
  else if (kernel && block && Distribution::of(block))
    emitDistributedBlock(scope, block);
  else if (kernel && !kernel->isInThread && block)
    emitInFirstThread(scope, [&](Scope &inner) { emitStatement(inner, op); });
  else if (auto loop = dyn_cast<ForOp>(op); kernel && loop && !getPipelinedCopies(loop).empty())
    emitPipeline(scope, loop,
                 [&](Scope &inner, Operation *statement) { emitInBody(inner, statement); });
  else
    emitStatement(scope, op);
}

void FunctionEmitter::emitStatement(Scope &scope, Operation *op) {
  if (!program.reference && (!emitter.kernel || emitter.kernel->isInThread))
    if (std::optional<VectorNest> nest = matchVectorNest(op))
      return emitVectorNest(scope, *nest);
  auto emitBody = [&](Scope &inner) { return emitStatements(inner, op->getRegion(0).front()); };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](BlockOp block) { emitScalarBlock(scope, block); })
      .Case([&](ForOp loop) { emitLoop(scope, loop); })
      .Case([&](WhileOp loop) { emitWhile(scope, loop, emitBody); })
      .Case([&](SlicesOp slices) { emitSlices(scope, slices, emitBody); })
      .Case([&](IfOp branch) { emitBranch(scope, branch); })
      .Case([&](LetOp let) { emitLet(scope, let, emitBody); })
      .Case([&](AssertOp assertion) { emitAssertion(scope, assertion); })
      .Case([&](BarrierOp) { emitBarrier(emitter); })
      .Case([&](AllocOp alloc) { emitAlloc(scope, alloc); })
      .Case([&](ConstantOp constant) { emitConstant(scope, constant); })
      .Case([&](CallOp call) { emitCall(scope, call); })
      .Case([&](ViewOp view) { emitView(scope, view); })
      .Default([&](Operation *other) {
        if (other->hasTrait<HostOnly>())
          emitHostStatement(program, scope, other);
        else
          emitArithmetic(emitter, other);
      });
}

void FunctionEmitter::emitLoop(Scope &scope, ForOp loop) {
  if (loop.isParallel() && !program.reference && !isInParallelLoop && !emitter.target.gpu &&
      scope.resolve(loop.getExtent()).getConstant().value_or(2) > 1)
    return emitParallelLoops(scope, loop);
  bool unroll = loop.getKind() == LoopKind::Unrolled && !program.reference;
  scope.loop(loop.getSymbol(), loop.getRange(), unroll, {},
             [&](Scope &inner, const Values &) { return emitStatements(inner, *loop.getBody()); });
}

void FunctionEmitter::emitParallelLoops(Scope &scope, ForOp outermost) {
  SmallVector<ParallelLevel> levels;
  Analyzer analyzer = getAnalyzerAt(outermost);
  unsigned depth = analyzer.getDepth();
  Expr count = emitter.lane.withValue(1);
  for (ForOp loop = outermost; loop && loop.isParallel();) {
    std::optional<Range> extents = analyzer.getRange(loop.getExtent(), depth);
    if (!extents && loop != outermost)
      break;
    Expr bound = loop == outermost ? loop.getExtent() : extents->end - 1;
    levels.push_back({loop, scope.resolve(max(bound, 0))});
    count = count * levels.back().bound;
    analyzer.bind(loop.getSymbol(), loop.getRange());
    loop = getNestedLoop(loop);
  }
  if (count.is(0))
    return;

  Value zero = scope.emit(0);
  Value end = scope.emit(count);
  auto parallel = scf::ParallelOp::create(emitter, zero, end, scope.emit(1));
  OpBuilder::InsertionGuard guard(emitter);
  emitter.setInsertionPointToStart(parallel.getBody());
  llvm::SaveAndRestore frame(emitter.frame, parallel.getBody());
  llvm::SaveAndRestore inside(isInParallelLoop, true);
  Scope inner = scope.nest();
  emitParallelBody(inner, levels, parallel.getInductionVars().front());
}

void FunctionEmitter::emitParallelBody(Scope &scope, ArrayRef<ParallelLevel> levels,
                                       Value iteration) {
  Values counters(levels.size());
  for (size_t level = levels.size() - 1; level > 0; --level) {
    if (levels[level].bound.is(1))
      continue;
    Value bound = scope.emit(levels[level].bound);
    counters[level] = arith::RemUIOp::create(emitter, iteration, bound);
    iteration = arith::DivUIOp::create(emitter, iteration, bound);
  }
  counters.front() = iteration;

  SmallVector<Expr> isInRange;
  for (auto [level, counter] : llvm::zip(levels, counters)) {
    ForOp loop = level.loop;
    emitter.define(loop.getSymbol(),
                   counter ? scope.bindCounter(level.bound, counter) : level.bound.withValue(0));
    if (scope.resolve(loop.getExtent()) != level.bound)
      isInRange.push_back(loop.getExtent() - loop.getSymbol() - 1);
  }
  ForOp innermost = levels.back().loop;
  scope.branch(isInRange,
               [&](Scope &inner) { return emitStatements(inner, *innermost.getBody()); });
}

void FunctionEmitter::emitBranch(Scope &scope, IfOp branch) {
  auto emitElse = [&](Scope &inner) { return emitStatements(inner, *branch.getElse()); };
  scope.branch(
      branch.getCondition().getNonNegative(),
      [&](Scope &inner) { return emitStatements(inner, *branch.getThen()); },
      branch.getElse()->empty() ? Scope::Branch() : emitElse);
}

void FunctionEmitter::emitAlloc(Scope &scope, AllocOp alloc) {
  if (!alloc.getOffset()) {
    auto [known, isNew] = stackBuffers.try_emplace({alloc, emitter.frame});
    if (isNew)
      known->second = allocateInFrame(emitter, alloc);
    emitter.buffers[alloc] = known->second;
    return;
  }
  BufferType type = alloc.getType();
  if (alloc.getMemory() == Memory::Heap) {
    Value bytes = emitReserve(scope, alloc, alloc.getOffsetAttr(), type.getSizeInBytes());
    emitter.buffers[alloc] = {emitView(emitter, bytes, scope.emit(0), type.getElementType()), type};
    return;
  }
  Value bytes = workspace;
  if (alloc.getMemory() == Memory::Scratch)
    bytes = func::CallOp::create(emitter, kScratchFunction, workspace.getType()).getResult(0);
  Value offset = scope.emit(scope.resolve(*alloc.getOffset()));
  emitter.buffers[alloc] = {emitView(emitter, bytes, offset, type.getElementType()), type};
}

void FunctionEmitter::emitConstant(Scope &scope, ConstantOp constant) {
  if (constant->use_empty())
    return;
  BufferType type = constant.getType();
  Value weights = memref::GetGlobalOp::create(
      emitter, MemRefType::get(program.weightsBytes, emitter.getI8Type()), kWeightsGlobal);
  Value offset = scope.emit(program.constantOffsets.lookup(constant.getValue()));
  emitter.buffers[constant] = {emitView(emitter, weights, offset, type.getElementType()), type,
                               *type.getNumElements().getConstant()};
}

void FunctionEmitter::emitCall(Scope &scope, CallOp call) {
  auto callee = program.sources.lookup<FuncOp>(call.getCallee());
  FailureOr<Substitution> symbols =
      callee.bindSymbols(call, call->getOperands().getTypes(), call.getSizes());
  if (failed(symbols)) {
    emitter.hasFailed = true;
    return;
  }

  Values arguments;
  for (Value operand : call->getOperands()) {
    auto type = dyn_cast<BufferType>(operand.getType());
    arguments.push_back(type ? emitPointer(emitter, emitter.buffers.lookup(operand).memory)
                             : toStorage(emitter, emitter.scalars.lookup(operand)));
  }
  for (Expr size : call.getSizes())
    emitWithoutOverflow(scope, call, scope.resolve(size));
  for (Expr symbol : callee.getSymbols())
    arguments.push_back(scope.emit(scope.resolve(symbols->lookup(symbol))));
  arguments.push_back(emitWorkspaceOf(scope, call, callee, *symbols));

  announceKernel(call, callee, *symbols);
  func::CallOp::create(emitter, program.callees.lookup(callee), arguments);
}

Value FunctionEmitter::emitWorkspaceOf(Scope &scope, CallOp call, FuncOp callee,
                                       const Substitution &symbols) {
  Expr offset = call.getOffsetAttr();
  if (call.getInHeap()) {
    if (Expr scratch = callee.getScratchAttr(); !scratch.is(0))
      emitReserveScratch(scope, call, scratch.substitute(symbols));
    return emitReserve(scope, call, offset, callee.getWorkspaceAttr().substitute(symbols));
  }
  if (!offset || offset.is(0))
    return workspace;
  return emitView(emitter, workspace, scope.emit(scope.resolve(offset)), emitter.getI8Type());
}

void FunctionEmitter::announceKernel(Operation *op, FuncOp kernel, const Substitution &symbols) {
  if (!kernelCalls)
    return;
  auto [known, isNew] = kernelIndices.try_emplace(op, kernelCalls->size());
  if (isNew) {
    auto [work, isUncounted] = program.work.try_emplace(kernel);
    if (isUncounted)
      work->second = {countOperations(kernel), countBytes(kernel)};
    SmallVector<Expr> sizes = substitute(work->second, symbols);
    // The time is that of all slices together.
    for (Operation *inner = op; auto slices = inner->getParentOfType<SlicesOp>(); inner = slices)
      sizes = substitute(sizes, {{slices.getCount(), slices.getExtent()}});
    kernelCalls->push_back({kernel.getName().str(), describePlace(op),
                            followsFromArguments(sizes, ownSymbols) ? sizes : SmallVector<Expr>()});
  }
  Value index = arith::ConstantOp::create(emitter, emitter.getI64IntegerAttr(known->second));
  func::CallOp::create(emitter, kOnKernelFunction, TypeRange(), index);
}

} // namespace

MemRefType getPointerType(Type elementType) {
  return MemRefType::get({0}, getStorageType(elementType));
}

Value emitPointer(ImplicitLocOpBuilder &builder, Value memory) {
  MemRefType pointer = getPointerType(cast<MemRefType>(memory.getType()).getElementType());
  if (memory.getType() == pointer)
    return memory;
  return memref::ReinterpretCastOp::create(builder, pointer, memory, /*offset=*/0,
                                           ArrayRef<int64_t>{0}, ArrayRef<int64_t>{1});
}

Value emitView(ImplicitLocOpBuilder &builder, Value bytes, Value offset, Type elementType) {
  return memref::ViewOp::create(builder, getPointerType(elementType), bytes, offset, ValueRange());
}

memref::GlobalOp Program::getLabel(StringAttr text) {
  memref::GlobalOp &global = labels[text];
  if (global)
    return global;
  auto builder = ImplicitLocOpBuilder::atBlockBegin(lowered->getLoc(), lowered->getBody());
  std::string bytes = text.str() + '\0';
  int64_t size = std::ssize(bytes);
  auto value = DenseElementsAttr::get(RankedTensorType::get({size}, builder.getI8Type()),
                                      ArrayRef<char>(bytes.data(), size));
  return global = memref::GlobalOp::create(builder, ("tir_label" + Twine(labels.size())).str(),
                                           builder.getStringAttr("private"),
                                           MemRefType::get({size}, builder.getI8Type()), value,
                                           /*constant=*/true, /*alignment=*/IntegerAttr());
}

func::FuncOp declareFunction(FuncOp source, StringRef name) {
  Builder builder(source.getContext());
  SmallVector<Type> types;
  for (Type type : source.getArgumentTypes()) {
    auto buffer = dyn_cast<BufferType>(type);
    types.push_back(buffer ? getPointerType(buffer.getElementType()) : getStorageType(type));
  }
  types.append(source.getSymbols().size(), builder.getIndexType());
  types.push_back(getPointerType(builder.getI8Type()));

  auto function = func::FuncOp::create(source.getLoc(), name, builder.getFunctionType(types, {}));
  // Inputs may share memory with each other, which the attribute allows as they are only read.
  auto noAlias = builder.getDictionaryAttr({{"llvm.noalias", builder.getUnitAttr()}});
  function.setAllArgAttrs(llvm::map_to_vector(
      types, [&](Type type) { return isa<MemRefType>(type) ? noAlias : DictionaryAttr(); }));
  return function;
}

LogicalResult defineFunction(Program &program, FuncOp source, func::FuncOp function,
                             std::vector<Manifest::KernelCall> *kernelCalls) {
  FactCount facts(source);
  auto inUse = facts.use();
  return FunctionEmitter(program, source, kernelCalls).emit(function);
}

} // namespace tir::upstream
