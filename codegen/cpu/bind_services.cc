// Implements the calls that stand for the runtime's services, in terms of the TirCall.

#include <cstddef>
#include <utility>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include "codegen/cpu/abi_fields.h"
#include "codegen/cpu/services.h"
#include "lowering/upstream/manifest.h"
#include "runtime/abi.h"

using namespace llvm;

namespace tir::cpu {
namespace {

constexpr std::pair<StringLiteral, size_t> kMembers[] = {
    {kReserveFunction, offsetof(TirCall, reserve)},
    {kResizeOutputFunction, offsetof(TirCall, resize_output)},
    {kReserveScratchFunction, offsetof(TirCall, reserve_scratch)},
    {kPrintFunction, offsetof(TirCall, print)},
    {kCallExternalFunction, offsetof(TirCall, call_external)},
    {kLaunchFunction, offsetof(TirCall, launch)},
    {kReadDeviceFunction, offsetof(TirCall, read_device)},
    {kWriteDeviceFunction, offsetof(TirCall, write_device)},
    {kCountThreadsFunction, offsetof(TirCall, count_threads)},
};

SmallVector<CallInst *> getCallsOf(Function *function) {
  if (!function)
    return {};
  return map_to_vector(function->users(), [](User *user) { return cast<CallInst>(user); });
}

Value *getTirCall(CallInst *call) { return call->getArgOperand(call->arg_size() - 2); }

/// Leaves the builder in a new block that runs, rarely, just before `next`.
void startIf(IRBuilder<> &builder, Value *condition, Instruction *next) {
  MDNode *rarely = MDBuilder(builder.getContext()).createUnlikelyBranchWeights();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, next, /*Unreachable=*/false, rarely));
}

void returnInsteadOfJoining(IRBuilder<> &builder) {
  ReplaceInstWithInst(&*builder.GetInsertPoint(), ReturnInst::Create(builder.getContext()));
}

void returnIfFailed(Value *tirCall, Instruction *next) {
  IRBuilder<> builder(next);
  LoadInst *failure = loadPointer(builder, tirCall, offsetof(TirCall, failure));
  failure->setAtomic(AtomicOrdering::Monotonic);
  startIf(builder, builder.CreateIsNotNull(failure), next);
  returnInsteadOfJoining(builder);
}

void bindCheck(CallInst *check, ArrayRef<std::string> messages) {
  IRBuilder<> builder(check);
  startIf(builder, builder.CreateNot(check->getArgOperand(0)), check);
  Value *message = builder.CreateGlobalString(
      messages[cast<ConstantInt>(check->getArgOperand(1))->getZExtValue()]);
  Value *failure = fieldAddress(builder, getTirCall(check), offsetof(TirCall, failure));
  builder.CreateStore(message, failure)->setAtomic(AtomicOrdering::Monotonic);
  returnInsteadOfJoining(builder);
  check->eraseFromParent();
}

/// Returns the functions that may fail. Code that cannot fail pays nothing.
SetVector<Function *> bindChecks(Module &module, const Services &services) {
  SetVector<Function *> fallible;
  for (const std::string &name : services.fallible)
    fallible.insert(module.getFunction(name));
  for (CallInst *check : getCallsOf(module.getFunction(kCheckFunction))) {
    fallible.insert(check->getFunction());
    bindCheck(check, services.failureMessages);
  }
  for (size_t next = 0; next < fallible.size(); ++next) {
    for (CallInst *call : getCallsOf(fallible[next])) {
      fallible.insert(call->getFunction());
      returnIfFailed(getTirCall(call), call->getNextNode());
    }
  }
  return fallible;
}

void bindOnKernel(CallInst *call) {
  IRBuilder<> builder(call);
  Value *hook = loadPointer(builder, getTirCall(call), offsetof(TirCall, on_kernel));
  startIf(builder, builder.CreateIsNotNull(hook), call);
  auto *type =
      FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), builder.getInt64Ty()}, false);
  builder.CreateCall(type, hook, {getTirCall(call), call->getArgOperand(0)});
  call->eraseFromParent();
}

void bindShow(CallInst *call) {
  IRBuilder<> builder(call);
  Value *shown = fieldAddress(builder, getTirCall(call), offsetof(TirCall, shown));
  builder.CreateStore(call->getArgOperand(1),
                      builder.CreateGEP(builder.getInt64Ty(), shown, call->getArgOperand(0)));
  call->eraseFromParent();
}

/// Calls the function at this offset of the TirCall instead.
void bindMember(CallInst *call, size_t offset) {
  IRBuilder<> builder(call);
  SmallVector<Value *> arguments{getTirCall(call)};
  append_range(arguments, drop_end(call->args(), 2));
  auto *type = FunctionType::get(
      call->getType(), map_to_vector(arguments, [](Value *value) { return value->getType(); }),
      /*isVarArg=*/false);
  call->replaceAllUsesWith(
      builder.CreateCall(type, loadPointer(builder, getTirCall(call), offset), arguments));
  call->eraseFromParent();
}

/// The TirTask for `task`, which takes (captures..., begin, end, call, scratch). The closure holds
/// the captures and then the TirCall.
Function *createUnpacker(Function *task, StructType *closureType, bool mayFail) {
  IRBuilder<> builder(task->getContext());
  Type *pointer = builder.getPtrTy(), *integer = builder.getInt64Ty();
  auto *unpacker =
      Function::Create(FunctionType::get(builder.getVoidTy(), {pointer, integer, integer, pointer},
                                         /*isVarArg=*/false),
                       Function::InternalLinkage, task->getName() + ".start", task->getParent());
  builder.SetInsertPoint(BasicBlock::Create(task->getContext(), "", unpacker));

  SmallVector<Value *> arguments;
  for (auto [position, type] : enumerate(closureType->elements()))
    arguments.push_back(builder.CreateLoad(
        type, builder.CreateStructGEP(closureType, unpacker->getArg(0), position)));
  Value *tirCall = arguments.pop_back_val();
  arguments.append({unpacker->getArg(1), unpacker->getArg(2), tirCall, unpacker->getArg(3)});
  CallInst *run = builder.CreateCall(task, arguments);
  builder.CreateRetVoid();
  if (mayFail)
    returnIfFailed(tirCall, run);
  return unpacker;
}

void bindParallelLoop(CallInst *call, bool mayFail) {
  Value *tirCall = getTirCall(call);
  Value *count = call->getArgOperand(call->arg_size() - 3);
  SmallVector<Value *> fields(drop_end(call->args(), 4));
  fields.push_back(tirCall);
  auto *closureType = StructType::get(
      call->getContext(), map_to_vector(fields, [](Value *field) { return field->getType(); }));

  IRBuilder<> builder(call);
  builder.SetInsertPointPastAllocas(call->getFunction());
  Value *closure = builder.CreateAlloca(closureType);
  builder.SetInsertPoint(call);
  for (auto [position, field] : enumerate(fields))
    builder.CreateStore(field, builder.CreateStructGEP(closureType, closure, position));

  Type *pointer = builder.getPtrTy();
  auto *type = FunctionType::get(builder.getVoidTy(), {pointer, pointer, pointer, count->getType()},
                                 /*isVarArg=*/false);
  Function *unpacker = createUnpacker(call->getCalledFunction(), closureType, mayFail);
  builder.CreateCall(type, loadPointer(builder, tirCall, offsetof(TirCall, parallel_for)),
                     {tirCall, unpacker, closure, count});
  // The runtime hands this thread's scratch memory to the task, unseen by LLVM.
  Function *parent = call->getFunction();
  parent->removeParamAttr(parent->arg_size() - 1, Attribute::NoAlias);
  call->eraseFromParent();
}

} // namespace

void bindServices(Module &module, const Services &services) {
  SetVector<Function *> fallible = bindChecks(module, services);
  for (CallInst *call : getCallsOf(module.getFunction(kOnKernelFunction)))
    bindOnKernel(call);
  for (CallInst *call : getCallsOf(module.getFunction(kShowFunction)))
    bindShow(call);
  for (auto [name, offset] : kMembers)
    for (CallInst *call : getCallsOf(module.getFunction(name)))
      bindMember(call, offset);
  for (CallInst *call : getCallsOf(module.getFunction(kScratchFunction))) {
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(loadPointer(builder, getTirCall(call), offsetof(TirCall, scratch)));
    call->eraseFromParent();
  }
  for (const std::string &name : services.tasks)
    for (CallInst *call : getCallsOf(module.getFunction(name)))
      bindParallelLoop(call, fallible.contains(call->getCalledFunction()));
}

} // namespace tir::cpu
