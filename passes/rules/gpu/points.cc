// Axes of a block that count as one, and what its values read along them.

#include "passes/rules/gpu/points.h"

#include "ir/tir/scope.h"

namespace tir::gpu {
using namespace mlir;

namespace {

/// What is known in one run of `width` points, whose members differ in `lane`.
struct Run {
  Run(BlockOp block, const Points &along, int64_t width)
      : analyzer(getAnalyzerIn(block.getRegion())),
        lane(Expr::symbol(block.getContext(), "\x01lane")) {
    Expr number = Expr::symbol(block.getContext(), "\x01run");
    for (AxisAttr axis : along.getAxes())
      analyzer.assumeNonNegative(axis.getExtent() - 1);
    analyzer.bind(number, Range::upTo(ceilDiv(along.getCount(), width)));
    analyzer.bind(lane, Range::upTo(lane.withValue(width)));
    point = along.locate(number * width + lane, getFixedAxes(block));
  }

  Expr resolve(Expr expr) const { return analyzer.simplify(expr.substitute(point)); }

  Analyzer analyzer;
  Expr lane;
  Substitution point;
};

} // namespace

Points::Points(BlockOp block, ArrayRef<AxisAttr> all)
    : count(Expr::constant(block.getContext(), 1)) {
  // Sizes that are known only at run time are seldom all large at once.
  static constexpr int64_t kUnknownPoints = 512;
  Analyzer analyzer = getAnalyzerAt(block);
  double known = 1, unknown = 1;
  for (AxisAttr axis : all) {
    if (axis.getExtent().is(1))
      continue;
    axes.push_back(axis);
    count = count * analyzer.simplify(max(axis.getExtent(), 0));
    (axis.getExtent().getConstant() ? known : unknown) *= estimateExtent(block, axis.getVar());
  }
  estimated = int64_t(std::min(known * std::min<double>(unknown, kUnknownPoints), 0x1p50));
}

Points Points::ofLast(BlockOp block, ArrayRef<AxisAttr> axes) {
  Points points(block, axes);
  return points.isSimple() ? points : ofLast(block, axes.drop_front());
}

bool Points::contains(Expr variable) const {
  return llvm::any_of(axes, [&](AxisAttr axis) { return axis.getVar() == variable; });
}

Substitution Points::locate(Expr position, Substitution point) const {
  for (AxisAttr axis : llvm::reverse(axes)) {
    point[axis.getVar()] =
        axis.getBegin() + (axis == axes.front() ? position : mod(position, axis.getExtent()));
    position = floorDiv(position, axis.getExtent());
  }
  return point;
}

int64_t getMaxWidth(Type elementType) {
  static constexpr int64_t kVectorBytes = 16;
  return std::clamp<int64_t>(kVectorBytes / getElementBytes(elementType), 1, 8);
}

int64_t findWidth(BlockOp block, const Points &along, Value buffer, ArrayRef<Expr> indices,
                  int64_t most) {
  for (int64_t width = most; width > 1; width /= 2) {
    Run run(block, along, width);
    Expr first = run.resolve(getElementOffset(buffer, indices)) - run.lane;
    if (!first.uses(run.lane) && mod(first, width).is(0))
      return width;
  }
  return 1;
}

int64_t findWidth(BlockOp block, const Points &along, ValueRange values, int64_t most) {
  LoadOp load = findMainLoad(getLoadsOf(values));
  while (!along.isMultipleOf(most))
    most /= 2;
  int64_t width = load ? findWidth(block, along, load.getBuffer(), load.getIndices(), most) : 1;
  return isUniform(block, along, values, width) ? width : 1;
}

bool isUniform(BlockOp block, const Points &along, ValueRange values, int64_t width) {
  Run run(block, along, width);
  bool differs = false;
  auto check = [&](Expr expr) { differs |= run.resolve(expr).uses(run.lane); };
  for (Operation *op : getNeededOps(values)) {
    op->walk([&](Operation *inner) {
      if (isa<IfOp>(inner))
        forEachExpr(inner, check);
      if (auto load = dyn_cast<LoadOp>(inner))
        differs |= load.getChecked();
      auto let = dyn_cast<LetOp>(inner);
      if (!let)
        return;
      differs |= let->getParentOp() != block;
      for (Operation *source : getNeededOps(let.getSource()))
        source->walk([&](Operation *part) { forEachExpr(part, check); });
    });
  }
  return !differs;
}

} // namespace tir::gpu
