// Lowers the operators that take indices from tensors. `tir.let` checks each index.

#include <string>

#include "mlir/Dialect/Arith/IR/Arith.h"

#include "lowering/operators/lowerings.h"
#include "lowering/operators/number.h"

using namespace mlir;

namespace tir {

/// The index as an i64, counted from the start of a dimension of this size. One that lies outside
/// stays as it is, for the error to show.
static Number fromStart(Number given, Expr size) {
  KernelBuilder &kernel = given.getKernel();
  Number index = given.to(kernel.getI64Type());
  if (given.isUnsigned())
    return index;
  Number limit = index.like(size), wrapped = index + limit;
  Value fits = arith::CmpIOp::create(kernel, arith::CmpIPredicate::ult, wrapped, limit);
  return select(Number(kernel, fits, kernel.getI1Type()), wrapped, index);
}

static std::string describeBadIndex(KernelBuilder &kernel, Value input, size_t dim) {
  std::string text =
      llvm::formatv("'relax.{0}' is given an index outside dimension {1}", kernel.getName(), dim);
  std::optional<int64_t> size = kernel.getShape(input)[dim].getConstant();
  return text + (size ? ", whose size is " + std::to_string(*size) + "; the index is {}"
                      : "; the index is {}, and the size {}");
}

static Expr getIndexVariable(KernelBuilder &kernel, size_t dim) {
  return kernel.getVariable("at" + Twine(dim));
}

/// `input[before, given, after]`
static Value loadAt(KernelBuilder &kernel, Value input, ArrayRef<Expr> before,
                    ArrayRef<Number> given, ArrayRef<Expr> after) {
  if (given.empty())
    return kernel.load(input, join({before, after}));
  size_t dim = before.size();
  Expr at = getIndexVariable(kernel, dim), size = kernel.getShape(input)[dim];
  return kernel.let(at, fromStart(given.front(), size), size, describeBadIndex(kernel, input, dim),
                    kernel.getElementType(input), [&] {
                      return loadAt(kernel, input, join({before, at}), given.drop_front(), after);
                    });
}

static void lowerTake(KernelBuilder &kernel, relax::TakeOp::Adaptor op) {
  kernel.nameInputs({"x", "indices"});
  Indices variables = kernel.getVariables(kernel.getOutput());
  ArrayRef<Expr> i = variables;
  size_t axis = relax::getDimension(op.getAxis(), kernel.getShape(op.getInput()).size());
  size_t count = kernel.getShape(op.getIndices()).size();
  kernel.compute("take", kernel.getOutput(), i, [&] {
    Number index = Number::load(kernel, op.getIndices(), i.slice(axis, count));
    return loadAt(kernel, op.getInput(), i.take_front(axis), index, i.drop_front(axis + count));
  });
}

static void lowerTakeAlong(KernelBuilder &kernel, relax::TakeAlongOp::Adaptor op) {
  kernel.nameInputs({"x", "indices"});
  Indices variables = kernel.getVariables(kernel.getOutput());
  ArrayRef<Expr> i = variables;
  size_t axis = relax::getDimension(op.getAxis(), i.size());
  kernel.compute("take_along", kernel.getOutput(), i, [&] {
    Number index = Number::load(kernel, op.getIndices(), i);
    return loadAt(kernel, op.getInput(), i.take_front(axis), index, i.drop_front(axis + 1));
  });
}

static void lowerGather(KernelBuilder &kernel, relax::GatherOp::Adaptor op) {
  Indices variables = kernel.getVariables(kernel.getOutput());
  ArrayRef<Expr> i = variables;
  size_t sliceRank = kernel.getShape(op.getInput()).size() - op.getIndices().size();
  ArrayRef<Expr> shape = kernel.getShape(kernel.getOutput()).drop_back(sliceRank);
  kernel.compute("gather", kernel.getOutput(), i, [&] {
    auto given = llvm::map_to_vector<4>(op.getIndices(), [&](Value indices) {
      return Number::load(kernel, indices, shape, i.drop_back(sliceRank));
    });
    return loadAt(kernel, op.getInput(), {}, given, i.take_back(sliceRank));
  });
}

/// The shape that the buffers broadcast to, which the kernel has asserted that they do.
static Indices getBroadcastShape(KernelBuilder &kernel, ValueRange buffers) {
  relax::ShapeRule rule(kernel.getName(), std::nullopt, {});
  Indices shape;
  for (Value buffer : buffers)
    shape = rule.broadcast(shape, kernel.getShape(buffer));
  return shape;
}

/// Indices may repeat, so the updates run in loops, one slice after another.
static void scatterInto(KernelBuilder &kernel, relax::ScatterOp::Adaptor op, Value into) {
  ArrayRef<Expr> input = kernel.getShape(op.getInput());
  SmallVector<Value> places;
  for (auto [indices, size] : llvm::zip(op.getIndices(), input)) {
    Indices i = kernel.getVariables(indices);
    places.push_back(kernel.allocate(kernel.getShape(indices), kernel.getI64Type()));
    kernel.compute("scatter.place" + Twine(places.size() - 1), places.back(), i,
                   [&] { return fromStart(Number::load(kernel, indices, i), size); });
  }
  Indices all = kernel.getVariables(into);
  kernel.compute("scatter.copy", into, all, [&] { return kernel.load(op.getInput(), all); });

  Indices shape = getBroadcastShape(kernel, op.getIndices()), update, at;
  for (size_t dim : llvm::seq(shape.size()))
    update.push_back(kernel.getVariable("u" + Twine(dim)));
  ArrayRef<Expr> slice = ArrayRef(all).drop_front(places.size());
  ArrayRef<Expr> sliceShape = input.drop_front(places.size());
  kernel.loop(update, shape, LoopKind::Serial, [&] {
    for (auto [dim, place] : llvm::enumerate(places)) {
      at.push_back(getIndexVariable(kernel, dim));
      kernel.enterLet(at.back(), place, getBroadcastIndices(kernel.getShape(place), shape, update),
                      input[dim], describeBadIndex(kernel, into, dim));
    }
    Indices source = getBroadcastIndices(kernel.getShape(op.getUpdates()),
                                         join({shape, sliceShape}), join({update, slice}));
    kernel.update("scatter", into, join({at, slice}), slice, sliceShape, op.getCombiner(),
                  [&] { return kernel.load(op.getUpdates(), source); });
  });
}

static void lowerScatter(KernelBuilder &kernel, relax::ScatterOp::Adaptor op) {
  kernel.nameInputs({"updates", "x"});
  if (op.getCombiner() != Combiner::Add && op.getCombiner() != Combiner::Mul)
    return scatterInto(kernel, op, kernel.getOutput());
  kernel.accumulate(kernel.getOutput(), kernel.getVariables(kernel.getOutput()),
                    [&](Value totals) { scatterInto(kernel, op, totals); });
}

void detail::addIndexingLowerings(Lowerings &lowerings) {
  lowerings.add<relax::TakeOp>(lowerTake);
  lowerings.add<relax::TakeAlongOp>(lowerTakeAlong);
  lowerings.add<relax::GatherOp>(lowerGather);
  lowerings.add<relax::ScatterOp>(lowerScatter);
}

} // namespace tir
