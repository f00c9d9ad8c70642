// Checks that a module is of the form that lowering/upstream/manifest.h describes.

#include "codegen/cpu/check_input.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

#include "lowering/upstream/manifest.h"

using namespace mlir;

namespace tir::cpu {
namespace {

bool isInContract(scf::ParallelOp loop) {
  return loop.getNumLoops() == 1 && loop.getNumResults() == 0 &&
         matchPattern(loop.getLowerBound()[0], m_Zero()) &&
         matchPattern(loop.getStep()[0], m_One()) && !loop->getParentOfType<scf::ParallelOp>();
}

/// It vanishes in LLVM IR, where pointers have no types.
bool isPointerCast(Operation *op) {
  return isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
         op->getNumResults() == 1 && isa<MemRefType>(op->getOperand(0).getType()) &&
         isa<MemRefType>(op->getResult(0).getType());
}

LogicalResult checkOp(Operation *op) {
  if (!isPointerCast(op) &&
      !isa_and_nonnull<arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect,
                       math::MathDialect, memref::MemRefDialect, scf::SCFDialect, ub::UBDialect,
                       vector::VectorDialect>(op->getDialect()))
    return emitError(op->getLoc()) << "no stage of the compiler lowers '" << op->getName()
                                   << "'; remove it, or load a plugin that lowers it";
  if (auto function = dyn_cast<func::FuncOp>(op);
      function && function.isExternal() &&
      function.getFunctionType() != getServiceType(op->getContext(), function.getName()))
    return emitError(op->getLoc()) << "'" << function.getName() << "' has no body, and artifacts "
                                   << "link against nothing; define it, or use 'relax.extern'";
  if (auto global = dyn_cast<memref::GlobalOp>(op); global && !global.getConstant())
    return emitError(op->getLoc(), "a global must be constant, since calls may run at once; keep "
                                   "the value in the workspace");
  if (auto loop = dyn_cast<scf::ParallelOp>(op); loop && !isInContract(loop))
    return emitError(op->getLoc(), "a parallel loop must have one dimension, run from 0 by 1, and "
                                   "have no results and no parallel loop around it");
  return success();
}

} // namespace

LogicalResult checkInput(ModuleOp module) {
  auto check = [](Operation *op) { return WalkResult(checkOp(op)); };
  return failure(module.getBody()->walk<WalkOrder::PreOrder>(check).wasInterrupted());
}

} // namespace tir::cpu
