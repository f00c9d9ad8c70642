// Turns what needs the runtime into plain calls, which the stock conversions carry to LLVM IR.

#include "llvm/ADT/StringSet.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include "codegen/cpu/outline_parallel.h"
#include "codegen/cpu/services.h"
#include "lowering/upstream/manifest.h"

using namespace mlir;

namespace tir::cpu {

static std::vector<std::string> replaceAssertions(ModuleOp module) {
  auto builder = OpBuilder::atBlockBegin(module.getBody());
  auto check = func::FuncOp::create(
      builder, module.getLoc(), kCheckFunction,
      builder.getFunctionType({builder.getI1Type(), builder.getI64Type()}, {}));
  check.setPrivate();

  std::vector<std::string> messages;
  module.walk([&](cf::AssertOp assertion) {
    builder.setInsertionPoint(assertion);
    Value message = arith::ConstantIntOp::create(builder, assertion.getLoc(), messages.size(), 64);
    func::CallOp::create(builder, assertion.getLoc(), check, {assertion.getArg(), message});
    messages.push_back(assertion.getMsg().str());
    assertion.erase();
  });
  return messages;
}

/// If `scratchMoves`, the function asks for the calling thread's scratch memory at each use, and
/// does not trust its argument.
static void passCallAndScratch(func::FuncOp function, bool scratchMoves) {
  Builder builder(function);
  Type callType = LLVM::LLVMPointerType::get(function.getContext());
  Type scratchType = MemRefType::get({0}, builder.getI8Type());
  auto noAlias = builder.getDictionaryAttr(
      builder.getNamedAttr(LLVM::LLVMDialect::getNoAliasAttrName(), builder.getUnitAttr()));
  (void)function.insertArgument(function.getNumArguments(), callType, {}, function.getLoc());
  (void)function.insertArgument(function.getNumArguments(), scratchType, noAlias,
                                function.getLoc());

  function.walk([&](func::CallOp call) {
    SmallVector<Value> added(function.getArguments().take_back(2));
    if (scratchMoves && !getServiceType(call.getContext(), call.getCallee()) &&
        call.getCallee() != kCheckFunction) {
      OpBuilder here(call);
      added.back() = func::CallOp::create(here, call.getLoc(), kScratchFunction, scratchType, added)
                         .getResult(0);
    }
    if (scratchMoves || call.getCallee() != kScratchFunction)
      return call.getOperandsMutable().append(added);
    call.getResult(0).replaceAllUsesWith(added.back());
    call.erase();
  });
}

Services callServices(ModuleOp module) {
  Services services{{}, outlineParallelLoops(module), replaceAssertions(module)};
  llvm::StringSet<> tasks(llvm::from_range, services.tasks);
  bool scratchMoves = module.lookupSymbol(kReserveScratchFunction);
  if (scratchMoves && !module.lookupSymbol(kScratchFunction)) {
    auto builder = OpBuilder::atBlockBegin(module.getBody());
    func::FuncOp::create(builder, module.getLoc(), kScratchFunction,
                         getServiceType(module.getContext(), kScratchFunction))
        .setPrivate();
  }
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function->removeAttr(kMayFailAttribute))
      services.fallible.push_back(function.getName().str());
    passCallAndScratch(function, scratchMoves && !tasks.contains(function.getName()));
  }
  return services;
}

} // namespace tir::cpu
