// Turns what needs the runtime into plain calls, which the stock conversions carry to LLVM IR.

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

static void passCallAndScratch(func::FuncOp function) {
  Builder builder(function);
  Type callType = LLVM::LLVMPointerType::get(function.getContext());
  Type scratchType = MemRefType::get({0}, builder.getI8Type());
  auto noAlias = builder.getDictionaryAttr(
      builder.getNamedAttr(LLVM::LLVMDialect::getNoAliasAttrName(), builder.getUnitAttr()));
  (void)function.insertArgument(function.getNumArguments(), callType, {}, function.getLoc());
  (void)function.insertArgument(function.getNumArguments(), scratchType, noAlias,
                                function.getLoc());

  function.walk([&](func::CallOp call) {
    ValueRange added = function.getArguments().take_back(2);
    if (call.getCallee() != kScratchFunction)
      return call.getOperandsMutable().append(added);
    call.getResult(0).replaceAllUsesWith(added.back());
    call.erase();
  });
}

Services callServices(ModuleOp module) {
  Services services{outlineParallelLoops(module), replaceAssertions(module)};
  for (auto function : module.getOps<func::FuncOp>())
    passCallAndScratch(function);
  return services;
}

} // namespace tir::cpu
