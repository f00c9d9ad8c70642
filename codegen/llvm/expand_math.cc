// Chooses the code for the floating-point ops that are more than one instruction.

#include "codegen/llvm/expand_math.h"

#include <utility>

#include "llvm/ADT/FloatingPointMode.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace tir {

static bool isPositiveZero(Value value) {
  if (auto broadcast = value.getDefiningOp<vector::BroadcastOp>())
    value = broadcast.getSource();
  return matchPattern(value, m_PosZeroFloat());
}

/// x86 has no maximum that both keeps NaN and orders the two zeros, so LLVM spends three
/// instructions on a ReLU. An unordered comparison gives the same bits in two.
static LogicalResult selectForRelu(arith::MaximumFOp maximum, PatternRewriter &rewriter) {
  Value value = maximum.getLhs(), zero = maximum.getRhs();
  if (isPositiveZero(value))
    std::swap(value, zero);
  if (!isPositiveZero(zero))
    return rewriter.notifyMatchFailure(maximum, "no operand is zero");
  Value keep =
      arith::CmpFOp::create(rewriter, maximum.getLoc(), arith::CmpFPredicate::UGT, value, zero);
  rewriter.replaceOpWithNewOp<arith::SelectOp>(maximum, keep, value, zero);
  return success();
}

template <typename Op, llvm::FPClassTest classes>
static LogicalResult testClass(Op test, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<LLVM::IsFPClass>(test, test.getType(), test.getOperand(), classes);
  return success();
}

/// MLIR's own expansion swaps the two bounds.
static LogicalResult expandClamp(math::ClampFOp clamp, PatternRewriter &rewriter) {
  Value below =
      arith::MinimumFOp::create(rewriter, clamp.getLoc(), clamp.getValue(), clamp.getMax());
  rewriter.replaceOpWithNewOp<arith::MaximumFOp>(clamp, below, clamp.getMin());
  return success();
}

void splitSineAndCosine(ModuleOp module) {
  module.walk([](math::SincosOp both) {
    ImplicitLocOpBuilder builder(both.getLoc(), both);
    both.getSin().replaceAllUsesWith(math::SinOp::create(builder, both.getOperand()));
    both.getCos().replaceAllUsesWith(math::CosOp::create(builder, both.getOperand()));
    both.erase();
  });
}

LogicalResult expandMath(ModuleOp module) {
  splitSineAndCosine(module);
  MLIRContext *context = module.getContext();
  RewritePatternSet patterns(context);
  patterns.add(selectForRelu);
  // The stock conversion lacks these three.
  patterns.add(testClass<math::IsInfOp, llvm::fcInf>);
  patterns.add(testClass<math::IsNormalOp, llvm::fcNormal>);
  patterns.add(expandClamp);
  walkAndApplyPatterns(module, std::move(patterns));

  // The stock conversion would compute expm1 and log1p with `exp` and `log`, and lose small values.
  ConversionTarget target(*context);
  target.addIllegalOp<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp, math::ErfOp,
                      math::ErfcOp, math::ExpM1Op, math::Log1pOp>();
  auto findIllegal = [&](Operation *op) { return WalkResult(failure(target.isIllegal(op))); };
  if (!module.walk(findIllegal).wasInterrupted())
    return success();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  RewritePatternSet libm(context);
  populateMathToLibmConversionPatterns(libm);
  return applyPartialConversion(module, target, std::move(libm));
}

} // namespace tir
