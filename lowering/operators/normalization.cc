// Lowers batch norm and softmax.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include "lowering/operators/lowerings.h"

using namespace mlir;

namespace tir {

static void lowerBatchNorm(KernelBuilder &kernel, relax::BatchNormOp::Adaptor op) {
  kernel.nameInputs({"x", "scale", "bias", "mean", "variance"});
  Indices i = kernel.getVariables(op.getInput());
  kernel.compute("batch_norm", kernel.getOutput(), i, [&] {
    Value x = kernel.load(op.getInput(), i);
    Value scale = kernel.load(op.getScale(), i[1]), bias = kernel.load(op.getBias(), i[1]);
    Value mean = kernel.load(op.getMean(), i[1]), variance = kernel.load(op.getVariance(), i[1]);
    Value epsilon = kernel.constant(x.getType(), op.getEpsilon());
    Value deviation =
        math::SqrtOp::create(kernel, arith::AddFOp::create(kernel, variance, epsilon));
    Value normal = arith::DivFOp::create(kernel, arith::SubFOp::create(kernel, x, mean), deviation);
    return arith::AddFOp::create(kernel, kernel.multiply(normal, scale), bias);
  });
}

static void lowerSoftmax(KernelBuilder &kernel, relax::SoftmaxOp::Adaptor op) {
  ArrayRef<Expr> shape = kernel.getShape(op.getInput());
  size_t axis = relax::getDimension(op.getAxis(), shape.size());
  auto withoutAxis = [&](ArrayRef<Expr> all) {
    return join({all.take_front(axis), all.drop_front(axis + 1)});
  };
  Indices i = kernel.getVariables(op.getInput()), row = withoutAxis(i);
  Type type = kernel.getElementType(op.getInput());
  Value largest = kernel.allocate(withoutAxis(shape), type);
  Value exponentials = kernel.allocate(shape, type);
  Value sums = kernel.allocate(withoutAxis(shape), type);

  kernel.reduce("softmax.max", largest, row, i[axis], shape[axis], Combiner::Max,
                [&] { return kernel.load(op.getInput(), i); });
  kernel.compute("softmax.exp", exponentials, i, [&] {
    Value x = kernel.load(op.getInput(), i);
    return math::ExpOp::create(kernel, arith::SubFOp::create(kernel, x, kernel.load(largest, row)));
  });
  kernel.reduce("softmax.sum", sums, row, i[axis], shape[axis], Combiner::Add,
                [&] { return kernel.load(exponentials, i); });
  kernel.compute("softmax", kernel.getOutput(), i, [&] {
    Value exponential = kernel.load(exponentials, i);
    return arith::DivFOp::create(kernel, exponential, kernel.load(sums, row));
  });
}

void detail::addNormalizationLowerings(Lowerings &lowerings) {
  lowerings.add<relax::BatchNormOp>(lowerBatchNorm);
  lowerings.add<relax::SoftmaxOp>(lowerSoftmax);
}

} // namespace tir
