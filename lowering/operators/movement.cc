// Lowers the operators that move elements: one block that loads each from where it comes from.

#include <utility>

#include "lowering/operators/lowerings.h"

using namespace mlir;

namespace tir {

/// `output[i] = input[getSource(i)]`
static void copy(KernelBuilder &kernel, function_ref<Indices(ArrayRef<Expr>)> getSource) {
  Indices i = kernel.getVariables(kernel.getOutput());
  kernel.compute(kernel.getName(), kernel.getOutput(), i,
                 [&] { return kernel.load(kernel.getInputs().front(), getSource(i)); });
}

/// The lengths of the shortest prefixes of two shapes that have as many elements, else of both.
static std::pair<size_t, size_t> findGroup(MLIRContext *context, ArrayRef<Expr> from,
                                           ArrayRef<Expr> to) {
  for (size_t a = 0; a <= from.size(); ++a)
    for (size_t b = a == 0 ? 1 : 0; b <= to.size(); ++b)
      if (product(context, from.take_front(a)) == product(context, to.take_front(b)))
        return {a, b};
  return {from.size(), to.size()};
}

/// Dimensions mix only within a group, so most indices need no division. Nothing if one would be
/// divided by a dynamic size.
static std::optional<Indices> getReshapeSource(MLIRContext *context, ArrayRef<Expr> from,
                                               ArrayRef<Expr> to, ArrayRef<Expr> i) {
  Expr zero = Expr::constant(context, 0);
  if (product(context, from).is(0) || product(context, to).is(0))
    return Indices(from.size(), zero);
  Indices source;
  while (!from.empty()) {
    auto [fromCount, toCount] = findGroup(context, from, to);
    Expr offset = zero;
    for (size_t dim : llvm::seq(toCount))
      offset = offset * to[dim] + i[dim];
    for (size_t dim : llvm::seq(fromCount)) {
      Expr stride = product(context, from.slice(dim + 1, fromCount - dim - 1));
      if (!stride.getConstant())
        return std::nullopt;
      Expr index = floorDiv(offset, stride);
      source.push_back(dim == 0 ? index : mod(index, from[dim]));
    }
    from = from.drop_front(fromCount);
    to = to.drop_front(toCount);
    i = i.drop_front(toCount);
  }
  return source;
}

static void lowerReshape(KernelBuilder &kernel, relax::ReshapeOp::Adaptor op) {
  Value input = op.getInput(), output = kernel.getOutput();
  Indices i = kernel.getVariables(output);
  std::optional<Indices> source =
      getReshapeSource(kernel.getContext(), kernel.getShape(input), op.getShape(), i);
  if (!source) {
    kernel.setInsertionPointToEnd(input.getParentBlock());
    input = ViewOp::create(kernel, output.getType(), input);
  }
  kernel.compute(kernel.getName(), output, i, [&] {
    return kernel.load(
        input,
        source ? llvm::map_to_vector(*source, [&](Expr index) { return kernel.simplify(index); })
               : i);
  });
}

static void lowerTranspose(KernelBuilder &kernel, relax::TransposeOp::Adaptor op) {
  copy(kernel, [&](ArrayRef<Expr> i) {
    Indices source(i.size());
    for (auto [axis, variable] : llvm::zip(op.getAxes(), i))
      source[relax::getDimension(axis, i.size())] = variable;
    return source;
  });
}

static void lowerBroadcastTo(KernelBuilder &kernel, relax::BroadcastToOp::Adaptor op) {
  copy(kernel, [&](ArrayRef<Expr> i) {
    return getBroadcastIndices(kernel.getShape(op.getInput()), op.getShape(), i);
  });
}

static void lowerSlice(KernelBuilder &kernel, relax::SliceOp::Adaptor op) {
  copy(kernel, [&](ArrayRef<Expr> i) {
    Indices source;
    for (auto [begin, variable, step] : llvm::zip(op.getBegins(), i, op.getSteps()))
      source.push_back(begin + variable * step);
    return source;
  });
}

/// Element `i` of the inputs joined along `axis`, found by halving them.
static Value loadJoined(KernelBuilder &kernel, ValueRange inputs, size_t axis, Indices i) {
  if (inputs.size() == 1)
    return kernel.load(inputs.front(), i);
  ValueRange front = inputs.take_front(inputs.size() / 2), back = inputs.drop_front(front.size());
  Indices inBack = i;
  for (Value input : front)
    inBack[axis] = inBack[axis] - kernel.getShape(input)[axis];
  return kernel.choose(
      -inBack[axis] - 1, kernel.getElementType(inputs.front()),
      [&] { return loadJoined(kernel, front, axis, i); },
      [&] { return loadJoined(kernel, back, axis, inBack); });
}

/// A kernel, placed before `caller`, that copies a buffer of one type into one of the other, from
/// an offset along the axis on. It takes the offset and then the `sizes`.
static FuncOp createPartKernel(FuncOp caller, BufferType from, BufferType to, size_t axis,
                               ArrayRef<Expr> sizes) {
  std::string name = (caller.getName() + "_part").str();
  while (SymbolTable::lookupSymbolIn(caller->getParentOp(), name))
    name += "_";
  OpBuilder builder(caller);
  Expr offset = Expr::symbol(caller.getContext(), "offset");
  auto callee = FuncOp::create(builder, caller.getLoc(), name, TypeRange(from), TypeRange(to),
                               join({offset, sizes}));
  callee.setPrivate();

  KernelBuilder kernel(callee, "concat", callee.getSymbols());
  Indices room;
  for (auto [dim, part, whole] : llvm::enumerate(from.getShape(), to.getShape()))
    if (part != whole)
      room.push_back(dim == axis ? whole - offset - part : whole - part);
  kernel.assertThat(ConditionAttr::get(caller.getContext(), room), "a part lies outside the whole");
  Indices i = kernel.getVariables(kernel.getOutput());
  kernel.update("concat", kernel.getOutput(), replace(i, axis, i[axis] + offset), i,
                from.getShape(), std::nullopt,
                [&] { return kernel.load(kernel.getInputs().front(), i); });
  return callee;
}

/// Calls a kernel for each input. Those of one form share it, so it is compiled once.
static void concatByCalls(KernelBuilder &kernel, ArrayRef<Value> inputs, size_t axis) {
  Value output = kernel.getOutput();
  auto caller = cast<FuncOp>(output.getParentRegion()->getParentOp());
  DenseMap<std::pair<Type, Type>, FuncOp> callees;
  Expr offset = kernel.getExpr(0);
  for (Value input : inputs) {
    Indices from, to, symbols, sizes = {offset};
    for (auto [dim, part, whole] :
         llvm::enumerate(kernel.getShape(input), kernel.getShape(output))) {
      bool isShared = dim != axis && part == whole;
      from.push_back(isShared && part.getConstant()
                         ? part
                         : Expr::symbol(kernel.getContext(), "part" + Twine(dim)));
      to.push_back(isShared ? from.back()
                            : Expr::symbol(kernel.getContext(), "whole" + Twine(dim)));
      if (!isShared) {
        symbols.push_back(to.back());
        sizes.push_back(whole);
      }
    }
    Type type = kernel.getElementType(output);
    BufferType fromType = BufferType::get(from, type), toType = BufferType::get(to, type);
    FuncOp &callee = callees[{fromType, toType}];
    if (!callee)
      callee = createPartKernel(caller, fromType, toType, axis, symbols);
    kernel.setInsertionPointToEnd(caller.getBody());
    CallOp::create(kernel, callee.getName(), ValueRange(input), ValueRange(output), sizes, Expr());
    offset = offset + kernel.getShape(input)[axis];
  }
}

static void lowerConcat(KernelBuilder &kernel, relax::ConcatOp::Adaptor op) {
  Indices i = kernel.getVariables(kernel.getOutput());
  size_t axis = relax::getDimension(op.getAxis(), i.size());
  SmallVector<Value> inputs = llvm::filter_to_vector(
      op.getInputs(), [&](Value input) { return !kernel.getShape(input)[axis].is(0); });
  if (inputs.empty())
    inputs.push_back(op.getInputs().front());
  // Among many parts whose places are known only at run time, no element should search for its own.
  static constexpr size_t kMaxPartsToSearch = 4;
  auto isDynamic = [&](Value input) { return !kernel.getShape(input)[axis].getConstant(); };
  // Fusion takes no kernel with more blocks than this, so calls in their place lose nothing.
  static constexpr size_t kMaxPartsAsBlocks = 64;
  if (inputs.size() > kMaxPartsAsBlocks && llvm::any_of(inputs, isDynamic))
    return concatByCalls(kernel, inputs, axis);
  // On a GPU a block is a launch, and OpenCL promises room for only 64 buffers among its arguments.
  static constexpr size_t kMaxPartsInBlock = 56;
  size_t step =
      inputs.size() > kMaxPartsToSearch && llvm::any_of(inputs, isDynamic) ? 1 : kMaxPartsInBlock;
  if (inputs.size() > step) {
    Indices to = i;
    for (size_t position = 0; position < inputs.size(); position += step) {
      ArrayRef<Value> parts = ArrayRef(inputs).drop_front(position).take_front(step);
      Expr length = kernel.getExpr(0);
      for (Value part : parts)
        length = length + kernel.getShape(part)[axis];
      kernel.update(position == 0 ? "concat" : "concat.part" + std::to_string(position),
                    kernel.getOutput(), to, i,
                    replace(kernel.getShape(kernel.getOutput()), axis, length), std::nullopt,
                    [&] { return loadJoined(kernel, parts, axis, i); });
      to[axis] = to[axis] + length;
    }
    return;
  }
  kernel.compute("concat", kernel.getOutput(), i,
                 [&] { return loadJoined(kernel, inputs, axis, i); });
}

static TypedAttr convertNumber(TypedAttr number, Type type) {
  if (auto real = dyn_cast<FloatAttr>(number))
    return FloatAttr::get(type, real.getValueAsDouble());
  llvm::APSInt integer = relax::getInteger(cast<IntegerAttr>(number));
  auto floatType = dyn_cast<FloatType>(type);
  if (!floatType)
    return IntegerAttr::get(getValueType(type), integer.extOrTrunc(type.getIntOrFloatBitWidth()));
  APFloat real(floatType.getFloatSemantics());
  real.convertFromAPInt(integer, integer.isSigned(), APFloat::rmNearestTiesToEven);
  return FloatAttr::get(type, real);
}

static void lowerPad(KernelBuilder &kernel, relax::PadOp::Adaptor op) {
  computePadded(kernel, op.getInput(), kernel.getOutput(), kernel.getVariables(op.getInput()),
                op.getBefore(), convertNumber(op.getValue(), kernel.getElementType(op.getInput())));
}

// Each of these brings an index into a dimension. `isNear` says that it lies less than the
// dimension's size outside, which spares a division.

static Expr clampIndex(Expr index, Expr size, bool isNear) { return min(max(index, 0), size - 1); }

static Expr wrapIndex(Expr index, Expr size, bool isNear) { return mod(index, size); }

static Expr reflectIndex(Expr index, Expr size, bool isNear) {
  Expr period = size * 2 - 2;
  Expr phase = isNear ? max(index, -index) : mod(index, period);
  // The clamp changes nothing, but shows that the index is in bounds.
  return clampIndex(min(phase, period - phase), size, isNear);
}

template <typename Op, Expr (*bringInside)(Expr, Expr, bool)>
static void lowerPadFromInput(KernelBuilder &kernel, typename Op::Adaptor op) {
  Indices i = kernel.getVariables(kernel.getOutput()), near, far, nearIf;
  for (auto [variable, size, before, after] :
       llvm::zip(i, kernel.getShape(op.getInput()), op.getBefore(), op.getAfter())) {
    Expr index = variable - before, widest = max(before, after);
    bool isInside = Analyzer().proveNonNegative(-widest);
    far.push_back(isInside ? index : bringInside(index, size, Analyzer().proveLess(widest, size)));
    bool mayBeNear = !isInside && !Analyzer().proveLessEqual(size, widest);
    near.push_back(mayBeNear ? bringInside(index, size, true) : far.back());
    if (near.back() != far.back())
      nearIf.append({size - before - 1, size - after - 1});
  }
  auto reading = [&](const Indices &source) {
    return [&] { return kernel.load(op.getInput(), source); };
  };
  kernel.compute(kernel.getName(), kernel.getOutput(), i, [&] {
    return kernel.choose(nearIf, kernel.getElementType(op.getInput()), reading(near), reading(far));
  });
}

static void lowerWindows(KernelBuilder &kernel, relax::WindowsOp::Adaptor op) {
  copy(kernel, [&](ArrayRef<Expr> i) {
    size_t count = op.getWindow().size();
    Indices source(i.drop_back(2 * count));
    for (auto [position, stride, tap, dilation] :
         llvm::zip(i.take_back(2 * count), op.getStrides(), i.take_back(count), op.getDilations()))
      source.push_back(position * stride + tap * dilation);
    return source;
  });
}

void detail::addMovementLowerings(Lowerings &lowerings) {
  lowerings.add<relax::ReshapeOp>(lowerReshape);
  lowerings.add<relax::TransposeOp>(lowerTranspose);
  lowerings.add<relax::BroadcastToOp>(lowerBroadcastTo);
  lowerings.add<relax::SliceOp>(lowerSlice);
  lowerings.add<relax::ConcatOp>(lowerConcat);
  lowerings.add<relax::PadOp>(lowerPad);
  lowerings.add<relax::PadEdgeOp>(lowerPadFromInput<relax::PadEdgeOp, clampIndex>);
  lowerings.add<relax::PadReflectOp>(lowerPadFromInput<relax::PadReflectOp, reflectIndex>);
  lowerings.add<relax::PadWrapOp>(lowerPadFromInput<relax::PadWrapOp, wrapIndex>);
  lowerings.add<relax::WindowsOp>(lowerWindows);
}

} // namespace tir
