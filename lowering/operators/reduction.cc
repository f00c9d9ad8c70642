// Lowers sums, means, maxima and minima along axes.

#include "mlir/Dialect/Arith/IR/Arith.h"

#include "lowering/operators/lowerings.h"

using namespace mlir;

namespace tir {
namespace {

/// The variables of the input's dimensions, sorted by their part in the reduction.
struct Axes {
  template <typename Adaptor>
  Axes(KernelBuilder &kernel, Adaptor op) : input(kernel.getVariables(op.getInput())) {
    SmallVector<int64_t> reduced = relax::getDimensions(op.getAxes(), input.size());
    for (auto [dim, variable, size] : llvm::enumerate(input, kernel.getShape(op.getInput()))) {
      if (!llvm::is_contained(reduced, int64_t(dim))) {
        result.push_back(variable);
        continue;
      }
      reducing.push_back(variable);
      extents.push_back(size);
      if (op.getKeepDims())
        result.push_back(kernel.getVariable("u" + Twine(dim)));
    }
  }

  Indices input, result, reducing;
  SmallVector<Expr> extents;
};

} // namespace

template <typename Op, Combiner combiner>
static void lowerReduction(KernelBuilder &kernel, typename Op::Adaptor op) {
  Axes axes(kernel, op);
  kernel.reduce(kernel.getName(), kernel.getOutput(), axes.result, axes.reducing, axes.extents,
                combiner, [&] { return kernel.load(op.getInput(), axes.input); });
}

/// Integers are summed in 64 bits, since a mean fits the element type where the sum may not.
static void lowerMean(KernelBuilder &kernel, relax::MeanOp::Adaptor op) {
  Axes axes(kernel, op);
  Type type = kernel.getElementType(op.getInput());
  Type sumType = isa<FloatType>(type) ? type : kernel.getI64Type();
  Value sums = kernel.allocate(kernel.getShape(kernel.getOutput()), sumType);
  kernel.reduce("mean", sums, axes.result, axes.reducing, axes.extents, Combiner::Add, [&] {
    Value x = kernel.load(op.getInput(), axes.input);
    return type == sumType ? x : arith::ExtSIOp::create(kernel, sumType, x);
  });
  kernel.compute("mean.divide", kernel.getOutput(), axes.result, [&]() -> Value {
    Value sum = kernel.load(sums, axes.result);
    Value count = kernel.evaluate(product(kernel.getContext(), axes.extents), sumType);
    if (isa<FloatType>(type))
      return arith::DivFOp::create(kernel, sum, count);
    Value mean = arith::DivSIOp::create(kernel, sum, count);
    return type == sumType ? mean : arith::TruncIOp::create(kernel, type, mean);
  });
}

void detail::addReductionLowerings(Lowerings &lowerings) {
  lowerings.add<relax::SumOp>(lowerReduction<relax::SumOp, Combiner::Add>);
  lowerings.add<relax::MaxOp>(lowerReduction<relax::MaxOp, Combiner::Max>);
  lowerings.add<relax::MinOp>(lowerReduction<relax::MinOp, Combiner::Min>);
  lowerings.add<relax::MeanOp>(lowerMean);
}

} // namespace tir
