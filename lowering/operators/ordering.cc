// Lowers argmax, argmin and argsort.

#include "lowering/operators/lowerings.h"
#include "lowering/operators/number.h"

using namespace mlir;

namespace tir {

/// Finds the extremum and then its place, in two reductions that may each run in any order.
template <typename Op, Combiner combiner>
static void lowerArgExtremum(KernelBuilder &kernel, typename Op::Adaptor op) {
  Value input = op.getInput(), output = kernel.getOutput();
  Indices i = kernel.getVariables(input);
  size_t axis = relax::getDimension(op.getAxis(), i.size());
  Indices row = op.getKeepDims() ? replace(i, axis, kernel.getVariable("u")) : without(i, axis);
  Expr size = kernel.getShape(input)[axis];

  Value extrema =
      kernel.allocate(kernel.getShape(output), getComputeType(kernel.getElementType(input)));
  kernel.reduce(kernel.getName() + ".value", extrema, row, i[axis], size, combiner,
                [&] { return Number::load(kernel, input, i); });
  kernel.reduce(kernel.getName(), output, row, i[axis], size,
                op.getLast() ? Combiner::Max : Combiner::Min, [&] {
                  Number x = Number::load(kernel, input, i);
                  Number wins = isEqual(x, Number::load(kernel, extrema, row));
                  if (x.isFloat())
                    wins = wins | isNan(x);
                  Number place = Number::of(kernel, i[axis]);
                  return select(wins, place, op.getLast() ? place.like(0) : place.like(size));
                });
}

/// An unsigned integer of the element's width, whose order is that of the sort.
static Number getSortKey(Number x, bool descending) {
  unsigned width = x.getWidth();
  if (x.isUnsigned())
    return descending ? ~x : x;
  Number bits = x.reinterpretAs(x.getKernel().getIntegerType(width, /*isSigned=*/false));
  Number sign = bits.like(APInt::getSignMask(width));
  if (!x.isFloat())
    return descending ? ~(bits ^ sign) : bits ^ sign;
  // Both zeros get one key.
  Number value = x.to(getComputeType(x.getType()));
  Number isNegative = isLess(value, value.like(0));
  Number flipped = ~bits;
  Number key = select(isNegative, flipped, bits | sign);
  if (descending)
    key = ~key;
  Number isLast = isNan(value);
  return select(isLast, key.like(APInt::getAllOnes(width)), key);
}

namespace {

/// Sorts one row by each digit of its keys, from the lowest. That is stable and takes linear time,
/// and unlike a sort by comparisons it needs no loop whose length depends on the data.
class RadixSort {
public:
  /// `variables` index the row, but for that of the axis, which is free.
  RadixSort(KernelBuilder &kernel, relax::ArgsortOp::Adaptor op, ArrayRef<Expr> variables,
            size_t axis)
      : kernel(kernel), op(op), variables(variables), axis(axis), i(variables[axis]),
        size(kernel.getShape(op.getInput())[axis]), pass(kernel.getVariable("pass")),
        digit(kernel.getVariable("digit")), at(kernel.getVariable("at")),
        digitBits(size.getConstant().value_or(INT64_MAX) <= kShortRow ? 4 : 8),
        radix(kernel.getExpr(int64_t(1) << digitBits)),
        order(kernel.allocate(size, kernel.getI64Type())),
        digits(kernel.allocate(size, kernel.getIntegerType(8, /*isSigned=*/false))),
        starts(kernel.allocate(radix + 1, kernel.getI64Type())) {}

  void build() {
    kernel.update("argsort.init", kernel.getOutput(), variables, i, size, std::nullopt,
                  [&] { return Number::of(kernel, i); });
    int64_t width = kernel.getElementType(op.getInput()).getIntOrFloatBitWidth();
    kernel.loop(pass, ceilDiv(kernel.getExpr(width), digitBits), LoopKind::Serial, [&] {
      findDigits();
      findStarts();
      distribute();
    });
  }

private:
  /// Up to this length, a pass costs more for its 256 counters than for its elements.
  static constexpr int64_t kShortRow = 64;
  static constexpr StringLiteral kNeverFails = "the input of 'relax.argsort' changed as it ran";

  void findDigits() {
    Value input = op.getInput();
    Type type = kernel.getElementType(input);
    kernel.compute("argsort.order", order, i,
                   [&] { return kernel.load(kernel.getOutput(), variables); });
    kernel.compute("argsort.digit", digits, i, [&] {
      Value x = kernel.let(at, kernel.load(order, i), size, kNeverFails, type,
                           [&] { return kernel.load(input, replace(variables, axis, at)); });
      Number key = getSortKey({kernel, x, type}, op.getDescending()).to(kernel.getI64Type());
      Number shifted = key >> key.like(pass * digitBits);
      return (shifted & key.like(radix - 1)).to(kernel.getElementType(digits));
    });
  }

  /// `starts[digit]` becomes the number of elements with a lower digit.
  void findStarts() {
    kernel.compute("argsort.count.init", starts, digit, [&] { return getNumber(0); });
    forEachElement([&] { add("argsort.count", digit + 1, [&] { return getNumber(1); }); });
    kernel.loop(digit, radix, LoopKind::Serial, [&] {
      add("argsort.start", digit + 1, [&] { return kernel.load(starts, digit); });
    });
  }

  void distribute() {
    forEachElement([&] {
      kernel.enterLet(at, starts, digit, size, kNeverFails);
      kernel.update("argsort", kernel.getOutput(), replace(variables, axis, at), {}, {},
                    std::nullopt, [&] { return kernel.load(order, i); });
      add("argsort.advance", digit, [&] { return getNumber(1); });
    });
  }

  void forEachElement(function_ref<void()> body) {
    kernel.loop(i, size, LoopKind::Serial, [&] {
      kernel.enterLet(digit, digits, i, radix, kNeverFails);
      body();
    });
  }

  void add(StringRef name, Expr counter, KernelBuilder::Body amount) {
    kernel.update(name, starts, counter, {}, {}, Combiner::Add, amount);
  }

  Value getNumber(int64_t value) { return Number::of(kernel, kernel.getExpr(value)); }

  KernelBuilder &kernel;
  relax::ArgsortOp::Adaptor op;
  ArrayRef<Expr> variables;
  size_t axis;
  Expr i, size, pass, digit, at;
  int64_t digitBits;
  Expr radix;
  Value order, digits, starts;
};

} // namespace

static void lowerArgsort(KernelBuilder &kernel, relax::ArgsortOp::Adaptor op) {
  Indices i = kernel.getVariables(op.getInput());
  size_t axis = relax::getDimension(op.getAxis(), i.size());
  kernel.loop(without(i, axis), without(kernel.getShape(op.getInput()), axis), LoopKind::Parallel,
              [&] { RadixSort(kernel, op, i, axis).build(); });
}

void detail::addOrderingLowerings(Lowerings &lowerings) {
  lowerings.add<relax::ArgmaxOp>(lowerArgExtremum<relax::ArgmaxOp, Combiner::Max>);
  lowerings.add<relax::ArgminOp>(lowerArgExtremum<relax::ArgminOp, Combiner::Min>);
  lowerings.add<relax::ArgsortOp>(lowerArgsort);
}

} // namespace tir
