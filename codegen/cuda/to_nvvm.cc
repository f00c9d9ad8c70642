// Rewrites kernels so that the conversions which serve the host take them to NVVM.

#include "codegen/cuda/to_nvvm.h"

#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/NVGPUToNVVM/NVGPUToNVVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

#include "codegen/cuda/narrow_integers.h"
#include "codegen/llvm/approximate_math.h"
#include "codegen/llvm/expand_math.h"

using namespace mlir;

namespace tir::cuda {
namespace {

template <typename Id, typename Register>
LogicalResult readRegister(Id id, PatternRewriter &rewriter) {
  auto range =
      LLVM::ConstantRangeAttr::get(id.getContext(), 32, 0, id.getUpperBound()->getSExtValue());
  Value number = Register::create(rewriter, id.getLoc(), rewriter.getI32Type(), range);
  rewriter.replaceOpWithNewOp<arith::IndexCastUIOp>(id, id.getType(), number);
  return success();
}

LogicalResult convertBarrier(mlir::gpu::BarrierOp barrier, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<NVVM::Barrier0Op>(barrier);
  return success();
}

/// Every shuffle is a butterfly of a whole warp.
LogicalResult convertShuffle(mlir::gpu::ShuffleOp shuffle, PatternRewriter &rewriter) {
  ImplicitLocOpBuilder builder(shuffle.getLoc(), rewriter);
  Value allLanes = arith::ConstantIntOp::create(builder, -1, 32);
  Value lastLane = arith::ConstantIntOp::create(builder, 31, 32);
  Value other =
      NVVM::ShflOp::create(builder, shuffle.getValue().getType(), allLanes, shuffle.getValue(),
                           shuffle.getOffset(), lastLane, NVVM::ShflKind::bfly, UnitAttr());
  rewriter.replaceOp(shuffle, {other, arith::ConstantIntOp::create(builder, 1, 1)});
  return success();
}

/// PTX has no such op, and LLVM's own code for it is exact only for small quotients.
void callLibrary(Operation *op, StringRef name) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Type type = getElementTypeOrSelf(op->getResult(0));
  Type wide = type.isF64() ? type : builder.getF32Type();
  std::string function = (name + (type.isF64() ? "" : "f")).str();
  if (auto module = op->getParentOfType<ModuleOp>(); !module.lookupSymbol(function)) {
    auto top = ImplicitLocOpBuilder::atBlockBegin(op->getLoc(), module.getBody());
    func::FuncOp::create(top, function, top.getFunctionType({wide, wide}, wide)).setPrivate();
  }
  auto vector = dyn_cast<VectorType>(op->getResult(0).getType());
  SmallVector<Value> lanes;
  for (int64_t lane : llvm::seq(vector ? vector.getNumElements() : 1)) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value x) -> Value {
      x = vector ? vector::ExtractOp::create(builder, x, lane) : x;
      if (x.getType().isInteger())
        return arith::SIToFPOp::create(builder, wide, x);
      return type == wide ? x : arith::ExtFOp::create(builder, wide, x);
    });
    Value result = func::CallOp::create(builder, function, wide, operands).getResult(0);
    lanes.push_back(type == wide ? result : arith::TruncFOp::create(builder, type, result));
  }
  op->getResult(0).replaceAllUsesWith(
      vector ? vector::FromElementsOp::create(builder, vector, lanes) : lanes.front());
  op->erase();
}

Value createPowerOfTwo(ImplicitLocOpBuilder &builder, Value x, bool flushes) {
  if (auto vector = dyn_cast<VectorType>(x.getType())) {
    SmallVector<Value> lanes;
    for (int64_t lane : llvm::seq(vector.getNumElements()))
      lanes.push_back(
          createPowerOfTwo(builder, vector::ExtractOp::create(builder, x, lane), flushes));
    return vector::FromElementsOp::create(builder, vector, lanes);
  }
  StringAttr name =
      builder.getStringAttr(flushes ? "llvm.nvvm.ex2.approx.ftz" : "llvm.nvvm.ex2.approx");
  return LLVM::CallIntrinsicOp::create(builder, x.getType(), name, ValueRange(x)).getResult(0);
}

LogicalResult callMathLibrary(ModuleOp kernels) {
  approximateMathForGpu(kernels, createPowerOfTwo);
  kernels.walk([](arith::RemFOp op) { callLibrary(op, "fmod"); });
  kernels.walk([](math::FPowIOp op) { callLibrary(op, "pow"); });
  ConversionTarget target(*kernels.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  target.addIllegalOp<math::AcosOp, math::AsinOp, math::Atan2Op, math::AtanOp, math::CosOp,
                      math::CoshOp, math::Exp2Op, math::ExpOp, math::Log10Op, math::Log2Op,
                      math::LogOp, math::PowFOp, math::SinOp, math::SinhOp, math::TanOp,
                      math::TanhOp>();
  RewritePatternSet patterns(kernels.getContext());
  populateMathToLibmConversionPatterns(patterns);
  return failure(failed(applyPartialConversion(kernels, target, std::move(patterns))) ||
                 failed(expandMath(kernels)));
}

} // namespace

LogicalResult convertToNvvm(ModuleOp kernels) {
  MLIRContext *context = kernels.getContext();
  context->loadDialect<LLVM::LLVMDialect, math::MathDialect, nvgpu::NVGPUDialect, NVVM::NVVMDialect,
                       ub::UBDialect, vector::VectorDialect>();
  if (failed(selectInstructions(kernels)))
    return failure();
  for (auto kernel : kernels.getOps<func::FuncOp>())
    if (failed(narrowIntegers(kernel)))
      return failure();
  if (failed(callMathLibrary(kernels)))
    return failure();

  RewritePatternSet patterns(context);
  patterns.add(readRegister<mlir::gpu::ThreadIdOp, NVVM::ThreadIdXOp>);
  patterns.add(readRegister<mlir::gpu::BlockIdOp, NVVM::BlockIdXOp>);
  patterns.add(convertBarrier);
  patterns.add(convertShuffle);
  walkAndApplyPatterns(kernels, std::move(patterns));

  PassManager passes(context);
  passes.addPass(createConvertNVGPUToNVVMPass());
  return passes.run(kernels);
}

} // namespace tir::cuda
