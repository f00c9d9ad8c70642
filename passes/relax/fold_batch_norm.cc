// Folds an inference batch norm into the constant weights of the convolution before it. Any other
// becomes a product and a sum with one value for each channel.

#include "mlir/IR/PatternMatch.h"

#include "ir/relax/ops.h"
#include "passes/relax/graph.h"
#include "passes/relax/passes.h"
#include "support/rewrite.h"
#include "support/statistics.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_RELAXFOLDBATCHNORM
#include "passes/relax/passes.h.inc"

namespace relax {

static bool isAnnotated(Operation *op) { return !op->getDiscardableAttrs().empty(); }

/// One value for each channel, shaped to broadcast over `trailing` dimensions after the channels.
static Value spread(OpBuilder &builder, Value perChannel, int64_t trailing) {
  SmallVector<Expr> shape(getShapeOf(perChannel));
  shape.append(trailing, shape.front().withValue(1));
  return ReshapeOp::create(builder, perChannel.getLoc(), perChannel, shape, ValueRange());
}

static Value channelScale(OpBuilder &builder, BatchNormOp norm) {
  Location loc = norm.getLoc();
  Type type = norm.getType().getElementType();
  Attribute value = DenseElementsAttr::get(RankedTensorType::get({}, type),
                                           builder.getFloatAttr(type, norm.getEpsilon()));
  Value epsilon = ConstantOp::create(builder, loc, TensorType::getStatic({}, type), value);
  Value variance = AddOp::create(builder, loc, norm.getVariance(), epsilon);
  return DivideOp::create(builder, loc, norm.getScale(), SqrtOp::create(builder, loc, variance));
}

/// What the norm adds after scaling, if `bias` was added to its input first.
static Value channelShift(OpBuilder &builder, BatchNormOp norm, Value scale, Value bias = {}) {
  Location loc = norm.getLoc();
  int64_t trailing = norm.getType().getRank() - 2;
  Value mean = spread(builder, norm.getMean(), trailing);
  if (bias)
    mean = SubtractOp::create(builder, loc, mean, bias);
  Value scaledMean = MultiplyOp::create(builder, loc, mean, spread(builder, scale, trailing));
  return SubtractOp::create(builder, loc, spread(builder, norm.getBias(), trailing), scaledMean);
}

/// The convolution that only `norm` reads, directly or after adding a constant `bias`.
static ConvOp findConv(BatchNormOp norm, Value &bias) {
  Value input = norm.getInput();
  if (auto add = input.getDefiningOp<AddOp>(); add && add->hasOneUse() && !isAnnotated(add)) {
    input = add.getLhs();
    bias = add.getRhs();
    if (!input.getDefiningOp<ConvOp>())
      std::swap(input, bias);
    if (!isWeight(bias) || input.getType() != add.getType())
      return {};
  }
  return input.hasOneUse() ? input.getDefiningOp<ConvOp>() : ConvOp();
}

static LogicalResult foldIntoConv(BatchNormOp norm, PatternRewriter &rewriter) {
  Value bias;
  ConvOp conv = findConv(norm, bias);
  if (!conv)
    return rewriter.notifyMatchFailure(norm, "input is not a convolution that only this op reads");
  if (conv.getWiderType())
    return rewriter.notifyMatchFailure(norm, "the weights are narrower than the scale");
  if (conv->getBlock() != norm->getBlock())
    return rewriter.notifyMatchFailure(norm, "the convolution is in another region");
  if (!isWeight(conv.getWeight()) || !llvm::all_of(norm.getOperands().drop_front(), isWeight))
    return rewriter.notifyMatchFailure(norm, "the weights or the statistics are not constant");

  Value scale = channelScale(rewriter, norm);
  Value weight = MultiplyOp::create(rewriter, norm.getLoc(), conv.getWeight(),
                                    spread(rewriter, scale, conv.getType().getRank() - 1));
  auto folded = cast<ConvOp>(rewriter.clone(*conv));
  rewriter.modifyOpInPlace(folded, [&] { folded.getWeightMutable().assign(weight); });
  rewriter.replaceOpWithNewOp<AddOp>(norm, folded.getResult(),
                                     channelShift(rewriter, norm, scale, bias));
  countStatistic("batch norms folded into convolutions");
  return success();
}

static void expand(BatchNormOp norm, PatternRewriter &rewriter) {
  Value scale = channelScale(rewriter, norm);
  Value scaled = MultiplyOp::create(rewriter, norm.getLoc(), norm.getInput(),
                                    spread(rewriter, scale, norm.getType().getRank() - 2));
  rewriter.replaceOpWithNewOp<AddOp>(norm, scaled, channelShift(rewriter, norm, scale));
}

static LogicalResult foldBatchNorm(BatchNormOp norm, PatternRewriter &rewriter) {
  if (isAnnotated(norm))
    return rewriter.notifyMatchFailure(norm, "its annotations need a kernel of its own");
  if (norm.getType().getElementType().getIntOrFloatBitWidth() < 32)
    return rewriter.notifyMatchFailure(norm, "its parts would each be rounded to 16 bits");
  // Broadcasting would accept a size of 1, which the norm must refuse.
  auto fitsChannels = [&](Value operand) {
    return getShapeOf(operand)[0] == norm.getType().getSize(1);
  };
  if (!llvm::all_of(norm.getOperands().drop_front(), fitsChannels))
    return rewriter.notifyMatchFailure(norm, "its sizes are checked at run time");
  if (failed(foldIntoConv(norm, rewriter)))
    expand(norm, rewriter);
  return success();
}

} // namespace relax

namespace {

struct RelaxFoldBatchNorm : impl::RelaxFoldBatchNormBase<RelaxFoldBatchNorm> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    addPatterns<relax::foldBatchNorm>(patterns);
    FrozenRewritePatternSet frozen(std::move(patterns));
    for (relax::FuncOp graph : getOperation().getOps<relax::FuncOp>())
      if (failed(applyPatterns(graph, frozen)))
        return signalPassFailure();
  }
};

} // namespace
} // namespace tir
