// Lowers batch norm and layer norm.

#include "lowering/operators/lowerings.h"
#include "lowering/operators/number.h"

using namespace mlir;

namespace tir {

static void lowerBatchNorm(KernelBuilder &kernel, relax::BatchNormOp::Adaptor op) {
  kernel.nameInputs({"x", "scale", "bias", "mean", "variance"});
  Indices i = kernel.getVariables(op.getInput());
  kernel.compute("batch_norm", kernel.getOutput(), i, [&] {
    auto ofChannel = [&](Value buffer) { return Number::load(kernel, buffer, i[1]); };
    Number x = Number::load(kernel, op.getInput(), i);
    Number scale = ofChannel(op.getScale()), bias = ofChannel(op.getBias());
    Number mean = ofChannel(op.getMean()), variance = ofChannel(op.getVariance());
    Number deviation = squareRoot(variance + x.like(op.getEpsilon()));
    return (x - mean) / deviation * scale + bias;
  });
}

/// The variance is that of the centred elements: `E[x^2] - E[x]^2` would cancel.
static void lowerLayerNorm(KernelBuilder &kernel, relax::LayerNormOp::Adaptor op) {
  kernel.nameInputs({"x", "scale", "bias"});
  ArrayRef<Expr> shape = kernel.getShape(op.getInput());
  size_t axis = relax::getDimension(op.getAxis(), shape.size());
  Indices i = kernel.getVariables(op.getInput());
  ArrayRef<Expr> row = ArrayRef(i).take_front(axis), within = ArrayRef(i).drop_front(axis);
  ArrayRef<Expr> extents = shape.drop_front(axis);
  auto allocateRows = [&] {
    return kernel.allocate(shape.take_front(axis),
                           getComputeType(kernel.getElementType(op.getInput())));
  };
  Value sums = allocateRows(), means = allocateRows();
  Value squares = allocateRows(), factors = allocateRows();
  auto average = [&](Value totals) {
    Number total = Number::load(kernel, totals, row);
    return total / total.like(product(kernel.getContext(), extents));
  };
  auto centre = [&] {
    Number x = Number::load(kernel, op.getInput(), i);
    return x - Number::load(kernel, means, row);
  };

  kernel.reduce("layer_norm.sum", sums, row, within, extents, Combiner::Add,
                [&] { return Number::load(kernel, op.getInput(), i); });
  kernel.compute("layer_norm.mean", means, row, [&] { return average(sums); });
  kernel.reduce("layer_norm.squares", squares, row, within, extents, Combiner::Add, [&] {
    Number centred = centre();
    return centred * centred;
  });
  kernel.compute("layer_norm.factor", factors, row, [&] {
    Number variance = average(squares);
    Number deviation = squareRoot(variance + variance.like(op.getEpsilon()));
    return deviation.like(1) / deviation;
  });
  kernel.compute("layer_norm", kernel.getOutput(), i, [&] {
    Number y = centre();
    y = y * Number::load(kernel, factors, row);
    if (!op.getAffine().empty())
      y = y * Number::load(kernel, op.getAffine()[0], shape, i);
    if (op.getAffine().size() > 1)
      y = y + Number::load(kernel, op.getAffine()[1], shape, i);
    return y;
  });
}

void detail::addNormalizationLowerings(Lowerings &lowerings) {
  lowerings.add<relax::BatchNormOp>(lowerBatchNorm);
  lowerings.add<relax::LayerNormOp>(lowerLayerNorm);
}

} // namespace tir
