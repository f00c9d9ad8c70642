// Lowers reductions along axes, and running sums and products.

#include "lowering/operators/lowerings.h"
#include "lowering/operators/number.h"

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
  Type type = kernel.getElementType(op.getInput()), sumType = getComputeType(type);
  if (type.isInteger())
    sumType = type.isUnsignedInteger() ? kernel.getIntegerType(64, /*isSigned=*/false)
                                       : kernel.getI64Type();
  Value sums = kernel.allocate(kernel.getShape(kernel.getOutput()), sumType);
  kernel.reduce("mean", sums, axes.result, axes.reducing, axes.extents, Combiner::Add,
                [&] { return Number::load(kernel, op.getInput(), axes.input).to(sumType); });
  kernel.compute("mean.divide", kernel.getOutput(), axes.result, [&] {
    Number sum = Number::load(kernel, sums, axes.result);
    return (sum / sum.like(product(kernel.getContext(), axes.extents))).to(type);
  });
}

/// The dimensions before the axis are shared among threads, and each step along it is one block.
template <typename Op, Combiner combiner>
static void lowerCumulative(KernelBuilder &kernel, typename Op::Adaptor op) {
  ArrayRef<Expr> shape = kernel.getShape(op.getInput());
  size_t axis = relax::getDimension(op.getAxis(), shape.size());
  Indices variables = kernel.getVariables(op.getInput());
  ArrayRef<Expr> i = variables;
  auto step = [&](Value totals) {
    Number x = Number::load(kernel, op.getInput(), i);
    auto extend = [&] {
      Value before = kernel.load(totals, replace(i, axis, i[axis] - 1));
      return combine(kernel, kernel.getLoc(), combiner, before, x);
    };
    return kernel.choose(i[axis] - 1, x.getType(), extend, [&] { return x; });
  };
  kernel.accumulate(kernel.getOutput(), i, [&](Value totals) {
    kernel.loop(i.take_front(axis), shape.take_front(axis), LoopKind::Parallel, [&] {
      kernel.loop(i[axis], shape[axis], LoopKind::Serial, [&] {
        kernel.update(kernel.getName(), totals, i, i.drop_front(axis + 1),
                      shape.drop_front(axis + 1), std::nullopt, [&] { return step(totals); });
      });
    });
  });
}

void detail::addReductionLowerings(Lowerings &lowerings) {
  lowerings.add<relax::SumOp>(lowerReduction<relax::SumOp, Combiner::Add>);
  lowerings.add<relax::ProductOp>(lowerReduction<relax::ProductOp, Combiner::Mul>);
  lowerings.add<relax::MaxOp>(lowerReduction<relax::MaxOp, Combiner::Max>);
  lowerings.add<relax::MinOp>(lowerReduction<relax::MinOp, Combiner::Min>);
  lowerings.add<relax::MeanOp>(lowerMean);
  lowerings.add<relax::CumsumOp>(lowerCumulative<relax::CumsumOp, Combiner::Add>);
  lowerings.add<relax::CumprodOp>(lowerCumulative<relax::CumprodOp, Combiner::Mul>);
}

} // namespace tir
