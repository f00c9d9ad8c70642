// Builds the statements of a kernel and the common pieces of their bodies.

#include "lowering/operators/kernel_builder.h"

#include "llvm/ADT/STLExtras.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include "ir/tir/syntax.h"

using namespace mlir;

namespace tir {

KernelBuilder::KernelBuilder(FuncOp function, StringRef name, ArrayRef<Expr> sizes)
    : ImplicitLocOpBuilder(function.getLoc(), function.getContext()), function(function),
      name(name) {
  for (Expr size : sizes)
    names.reserve(size.getName());
}

void KernelBuilder::nameInputs(ArrayRef<StringRef> inputNames) {
  for (auto [position, inputName] : llvm::enumerate(inputNames))
    setArgumentName(function, position, inputName);
}

ArrayRef<Expr> KernelBuilder::getShape(Value buffer) {
  return cast<BufferType>(buffer.getType()).getShape();
}

Type KernelBuilder::getElementType(Value buffer) {
  return cast<BufferType>(buffer.getType()).getElementType();
}

Expr KernelBuilder::getVariable(const Twine &hint) {
  Expr &variable = variablesByHint[hint.str()];
  if (!variable)
    variable = Expr::symbol(getContext(), names.claim(hint));
  return variable;
}

Indices KernelBuilder::getVariables(Value buffer) {
  constexpr StringLiteral letters = "ijkl";
  size_t rank = getShape(buffer).size();
  return llvm::map_to_vector(llvm::seq(rank), [&](size_t dim) {
    return rank <= letters.size() ? getVariable(Twine(letters[dim]))
                                  : getVariable("i" + Twine(dim));
  });
}

/// Moves the builder past the kernel's leading ops of these kinds.
template <typename... Ops>
static void insertAfterLeading(OpBuilder &builder, FuncOp function) {
  Block &body = function.getRegion().front();
  builder.setInsertionPoint(&body, llvm::find_if_not(body, llvm::IsaPred<Ops...>));
}

void KernelBuilder::assertThat(ConditionAttr condition, StringRef message) {
  InsertionGuard guard(*this);
  insertAfterLeading<AssertOp>(*this, function);
  AssertOp::create(*this, condition, getStringAttr(message));
}

Value KernelBuilder::allocate(ArrayRef<Expr> shape, Type elementType) {
  InsertionGuard guard(*this);
  insertAfterLeading<AssertOp, AllocOp>(*this, function);
  return AllocOp::create(*this, BufferType::get(shape, elementType));
}

static SmallVector<AxisAttr> makeAxes(ArrayRef<Expr> variables, ArrayRef<Expr> extents,
                                      bool reducing) {
  SmallVector<AxisAttr> axes;
  for (auto [variable, extent] : llvm::zip(variables, extents))
    axes.push_back(AxisAttr::get(variable, Range::upTo(extent), reducing));
  return axes;
}

void KernelBuilder::yieldFrom(Block *block, Body body) {
  InsertionGuard guard(*this);
  setInsertionPointToEnd(block);
  YieldOp::create(*this, ValueRange(body()));
}

void KernelBuilder::addBlock(const Twine &blockName, ArrayRef<AxisAttr> axes, Value into,
                             ArrayRef<Expr> variables, std::optional<Combiner> combiner,
                             Body body) {
  analyzer = Analyzer();
  for (AxisAttr axis : axes)
    analyzer.bind(axis.getVar(), axis.getRange());
  setInsertionPointToEnd(&function.getRegion().front());
  yieldFrom(BlockOp::create(*this, blockName, axes, into, variables, combiner).getBody(), body);
}

void KernelBuilder::compute(const Twine &blockName, Value into, ArrayRef<Expr> variables,
                            Body body) {
  addBlock(blockName, makeAxes(variables, getShape(into), /*reducing=*/false), into, variables,
           std::nullopt, body);
}

void KernelBuilder::reduce(const Twine &blockName, Value into, ArrayRef<Expr> variables,
                           ArrayRef<Expr> reducing, ArrayRef<Expr> extents, Combiner combiner,
                           Body body) {
  if (reducing.empty())
    return compute(blockName, into, variables, body);
  compute(blockName + ".init", into, variables,
          [&] { return constant(getIdentity(combiner, getElementType(into))); });
  SmallVector<AxisAttr> axes = makeAxes(variables, getShape(into), /*reducing=*/false);
  axes.append(makeAxes(reducing, extents, /*reducing=*/true));
  addBlock(blockName, axes, into, variables, combiner, body);
}

Value KernelBuilder::load(Value buffer, ArrayRef<Expr> indices) {
  return LoadOp::create(*this, getElementType(buffer), buffer, indices);
}

Value KernelBuilder::constant(TypedAttr value) { return arith::ConstantOp::create(*this, value); }

Value KernelBuilder::constant(Type type, double value) {
  if (isa<FloatType>(type))
    return constant(getFloatAttr(type, value));
  return constant(getIntegerAttr(type, static_cast<int64_t>(value)));
}

Value KernelBuilder::multiply(Value a, Value b) {
  return combine(*this, getLoc(), Combiner::Mul, a, b);
}

Value KernelBuilder::evaluate(Expr expr, Type type) {
  if (std::optional<int64_t> value = expr.getConstant())
    return isa<FloatType>(type) ? constant(type, *value) : constant(getIntegerAttr(type, *value));
  Value index = IndexOp::create(*this, getI64Type(), expr);
  if (isa<FloatType>(type))
    return arith::SIToFPOp::create(*this, type, index);
  return type.isInteger(64) ? index : arith::TruncIOp::create(*this, type, index);
}

Value KernelBuilder::choose(ArrayRef<Expr> nonNegative, Type type, Body ifSo, Body otherwise) {
  if (nonNegative.empty())
    return ifSo();
  auto branch = IfOp::create(*this, TypeRange(type), ConditionAttr::get(getContext(), nonNegative));
  yieldFrom(branch.getThen(), ifSo);
  yieldFrom(branch.getElse(), otherwise);
  return branch.getResult(0);
}

Indices join(std::initializer_list<ArrayRef<Expr>> lists) {
  Indices joined;
  for (ArrayRef<Expr> list : lists)
    llvm::append_range(joined, list);
  return joined;
}

Indices getBroadcastIndices(ArrayRef<Expr> shape, ArrayRef<Expr> resultShape,
                            ArrayRef<Expr> variables) {
  if (shape == resultShape)
    return Indices(variables);
  Indices indices;
  for (auto [size, resultSize, variable] :
       llvm::zip(shape, resultShape.take_back(shape.size()), variables.take_back(shape.size()))) {
    if (size.is(1))
      indices.push_back(size.withValue(0));
    else if (size == resultSize || Analyzer().areEqual(size, size.withValue(1)) == false)
      indices.push_back(variable);
    else
      indices.push_back(min(variable, size - 1));
  }
  return indices;
}

void computePadded(KernelBuilder &kernel, Value input, Value into, ArrayRef<Expr> variables,
                   ArrayRef<Expr> before, TypedAttr value) {
  Indices indices;
  SmallVector<Expr> inside;
  for (auto [variable, offset, size, paddedSize] :
       llvm::zip(variables, before, kernel.getShape(input), kernel.getShape(into))) {
    indices.push_back(variable - offset);
    if (!Analyzer().proveNonNegative(-offset))
      inside.push_back(indices.back());
    if (!Analyzer().proveLessEqual(paddedSize, offset + size))
      inside.push_back(size - 1 - indices.back());
  }
  kernel.compute("pad", into, variables, [&] {
    return kernel.choose(
        inside, value.getType(), [&] { return kernel.load(input, indices); },
        [&] { return kernel.constant(value); });
  });
}

} // namespace tir
