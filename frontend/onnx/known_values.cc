// Evaluates relax operators on known elements, one at a time.

#include "frontend/onnx/known_values.h"

#include <cstdint>
#include <cstring>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/MathExtras.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include "frontend/onnx/element_rules.h"
#include "ir/relax/ops.h"
#include "ir/relax/symbols.h"
#include "ir/tir/constants.h"

using namespace mlir;

namespace tir::onnx {
namespace {

using Index = SmallVector<int64_t>;

struct KnownTensor {
  Index shape;
  KnownElements elements;

  /// The element that broadcasting puts at `index`.
  KnownElement at(ArrayRef<int64_t> index) const {
    int64_t position = 0;
    for (auto [size, i] : llvm::zip(shape, index.take_back(shape.size())))
      position = position * size + (size == 1 ? 0 : i);
    return elements[position];
  }
};

/// The number of elements, if the value is a tensor small enough to follow.
std::optional<int64_t> countIfSmall(Value value) {
  auto type = dyn_cast_if_present<relax::TensorType>(value ? value.getType() : Type());
  if (!type || !type.getStaticShape())
    return std::nullopt;
  std::optional<int64_t> count = type.getNumElements().getConstant();
  return count <= KnownValues::kMaxElements ? count : std::nullopt;
}

APInt readBits(ArrayRef<char> bytes, int64_t position, Type type) {
  uint64_t bits = 0;
  int64_t width = getElementBytes(type);
  std::memcpy(&bits, &bytes[position * width], width);
  return {type.getIntOrFloatBitWidth(), bits};
}

KnownElement readElement(const APInt &bits, Type type) {
  MLIRContext *context = type.getContext();
  if (auto real = dyn_cast<FloatType>(type))
    return {Expr::constant(context, 1), APFloat(real.getFloatSemantics(), bits).convertToDouble()};
  if (!isUnsignedElement(type))
    return {Expr::constant(context, bits.getSExtValue())};
  if (bits.getActiveBits() == 64)
    return {};
  return {Expr::constant(context, static_cast<int64_t>(bits.getZExtValue()))};
}

KnownElement evaluateConcat(relax::ConcatOp op, ArrayRef<KnownTensor> parts, Index index) {
  size_t axis = llvm::mod(op.getAxis(), std::ssize(index));
  for (; index[axis] >= parts.front().shape[axis]; parts = parts.drop_front())
    index[axis] -= parts.front().shape[axis];
  return parts.front().at(index);
}

KnownElement evaluateSlice(relax::SliceOp op, const KnownTensor &input, Index index) {
  for (auto [i, begin, step, size] : llvm::zip(index, op.getBegins(), op.getSteps(), input.shape)) {
    std::optional<int64_t> source = (begin + begin.withValue(i) * step).getConstant();
    if (!source || *source < 0 || *source >= size)
      return {};
    i = *source;
  }
  return input.at(index);
}

KnownElement evaluateTranspose(relax::TransposeOp op, const KnownTensor &input,
                               const Index &index) {
  Index source(index.size());
  for (auto [i, axis] : llvm::zip(index, op.getAxes()))
    source[llvm::mod(axis, std::ssize(index))] = i;
  return input.at(source);
}

KnownElement evaluateTake(relax::TakeOp op, const KnownTensor &input, const KnownTensor &indices,
                          ArrayRef<int64_t> index) {
  size_t axis = llvm::mod(op.getAxis(), std::ssize(input.shape));
  Expr taken = indices.at(index.slice(axis, indices.shape.size())).expr;
  std::optional<int64_t> i = taken ? taken.getConstant() : std::nullopt;
  int64_t size = input.shape[axis];
  if (!i || *i < -size || *i >= size)
    return {};
  Index source(index.take_front(axis));
  source.push_back(llvm::mod(*i, size));
  llvm::append_range(source, index.drop_front(axis + indices.shape.size()));
  return input.at(source);
}

/// The result's element at `index`, which is `position` in row-major order.
KnownElement evaluateAt(Operation *op, ArrayRef<KnownTensor> in, const Index &index,
                        int64_t position, const Analyzer &analyzer) {
  using namespace relax;
  return llvm::TypeSwitch<Operation *, KnownElement>(op)
      .Case([&](SizeOp size) { return KnownElement{size.getValue()}; })
      .Case([&](IotaOp iota) { return KnownElement{iota.getSize().withValue(position)}; })
      .Case([&](ReshapeOp) { return in[0].elements[position]; })
      .Case([&](BroadcastToOp) { return in[0].at(index); })
      .Case([&](ConcatOp concat) { return evaluateConcat(concat, in, index); })
      .Case([&](SliceOp slice) { return evaluateSlice(slice, in[0], index); })
      .Case([&](TransposeOp transpose) { return evaluateTranspose(transpose, in[0], index); })
      .Case([&](TakeOp take) { return evaluateTake(take, in[0], in[1], index); })
      .Case<SumOp, ProductOp, MaxOp, MinOp>([&](auto reduction) {
        return reduction.getType().getNumElements().is(1) ? reduceElements(op, in[0].elements)
                                                          : KnownElement();
      })
      .Case<CastOp, NegativeOp, AbsOp, ReluOp, FloorOp, CeilOp, SqrtOp, NotOp, AddOp, SubtractOp,
            MultiplyOp, DivideOp, RemainderOp, ModuloOp, MaximumOp, MinimumOp, EqualOp, NotEqualOp,
            LessOp, LessEqualOp, AndOp, OrOp, XorOp, SelectOp>([&](auto) {
        auto operands = llvm::map_to_vector(in, [&](const KnownTensor &x) { return x.at(index); });
        return computeElement(op, operands, analyzer);
      })
      .Default([](Operation *) { return KnownElement(); });
}

bool isKnown(const KnownElement &element) { return static_cast<bool>(element.expr); }

/// A weight whose value shapes the graph cannot be replaced later, so it loses its name.
void pinWeightsBehind(Value tensor) {
  llvm::SetVector<Value> seen;
  seen.insert(tensor);
  for (size_t i = 0; i < seen.size(); ++i) {
    Operation *op = seen[i].getDefiningOp();
    if (!op || !countIfSmall(seen[i]) || !relax::getTensorType(seen[i]).getElementType().isFloat())
      continue;
    if (auto constant = dyn_cast<relax::ConstantOp>(op))
      constant.removeNameAttr();
    else if (relax::isOperator(op))
      seen.insert_range(relax::getDataOperands(op));
  }
}

} // namespace

KnownValues::Scope::~Scope() {
  for (; values.changes.size() > changes; values.changes.pop_back()) {
    auto &[tensor, before] = values.changes.back();
    if (before.empty())
      values.known.erase(tensor);
    else
      values.known[tensor] = std::move(before);
  }
  values.analyzer = std::move(analyzer);
}

KnownElements KnownValues::get(Value tensor) const {
  std::optional<int64_t> count = countIfSmall(tensor);
  if (!count)
    return {};
  if (auto found = known.find(tensor); found != known.end())
    return found->second;
  KnownElements elements(*count);
  if (auto constant = tensor.getDefiningOp<relax::ConstantOp>()) {
    Type type = constant.getType().getElementType();
    ArrayRef<char> bytes = getConstantBytes(constant.getValue());
    for (int64_t position = 0; position < *count; ++position)
      elements[position] = readElement(readBits(bytes, position, type), type);
  }
  return elements;
}

void KnownValues::record(Value tensor, KnownElements elements) {
  changes.emplace_back(tensor, std::exchange(known[tensor], std::move(elements)));
}

void KnownValues::set(Value tensor, ArrayRef<Expr> elements) {
  record(tensor, llvm::map_to_vector(elements, [](Expr expr) { return KnownElement{expr}; }));
}

void KnownValues::evaluate(Value tensor) {
  std::optional<int64_t> count = countIfSmall(tensor);
  Operation *op = tensor.getDefiningOp();
  OperandRange inputs = relax::getDataOperands(op);
  if (!count || *count == 0 || !llvm::all_of(inputs, countIfSmall))
    return;
  SmallVector<KnownTensor, 2> operands;
  for (Value input : inputs)
    operands.push_back({*relax::getTensorType(input).getStaticShape(), get(input)});

  KnownElements elements;
  Index strides = computeStrides(*relax::getTensorType(tensor).getStaticShape());
  for (int64_t position = 0; position < *count; ++position)
    elements.push_back(
        evaluateAt(op, operands, delinearize(position, strides), position, analyzer));
  if (llvm::none_of(elements, isKnown))
    return;
  record(tensor, std::move(elements));
  if (relax::getTensorType(tensor).getElementType().isInteger())
    llvm::for_each(inputs, pinWeightsBehind);
}

Exprs KnownValues::lookupSome(Value tensor) const {
  if (!countIfSmall(tensor) || !relax::getTensorType(tensor).getElementType().isInteger())
    return {};
  return llvm::map_to_vector(get(tensor), [](const KnownElement &element) { return element.expr; });
}

std::optional<Exprs> KnownValues::lookup(Value tensor) const {
  if (!countIfSmall(tensor) || !relax::getTensorType(tensor).getElementType().isInteger())
    return std::nullopt;
  Exprs elements = lookupSome(tensor);
  return llvm::is_contained(elements, Expr()) ? std::nullopt : std::optional(elements);
}

std::optional<SmallVector<double>> KnownValues::lookupNumbers(Value tensor) const {
  if (!countIfSmall(tensor))
    return std::nullopt;
  SmallVector<double> numbers;
  for (auto [expr, scale] : get(tensor)) {
    std::optional<int64_t> factor = expr ? getInteger(expr) : std::nullopt;
    if (!factor)
      return std::nullopt;
    numbers.push_back(scale * static_cast<double>(*factor));
  }
  pinWeightsBehind(tensor);
  return numbers;
}

SmallVector<BlockArgument> KnownValues::findArgumentsBehind(Value tensor) const {
  SmallVector<BlockArgument> arguments;
  llvm::SetVector<Value> seen;
  seen.insert(tensor);
  for (size_t i = 0; i < seen.size(); ++i) {
    if (Operation *op = seen[i].getDefiningOp()) {
      for (Value operand : relax::getDataOperands(op))
        if (!countIfSmall(operand) || !llvm::all_of(get(operand), isKnown))
          seen.insert(operand);
    } else if (auto argument = cast<BlockArgument>(seen[i]);
               isa<relax::FuncOp>(argument.getOwner()->getParentOp())) {
      arguments.push_back(argument);
    }
  }
  return arguments;
}

std::optional<int64_t> getInteger(Expr element) {
  return element.isTooLarge() ? INT64_MIN : element.getConstant();
}

TypedAttr getConstantScalar(Value tensor) {
  auto constant = tensor.getDefiningOp<relax::ConstantOp>();
  if (!constant || !constant.getType().getNumElements().is(1))
    return {};
  pinWeightsBehind(tensor);
  Type type = constant.getType().getElementType();
  APInt bits = readBits(getConstantBytes(constant.getValue()), 0, type);
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat(real.getFloatSemantics(), bits));
  return IntegerAttr::get(type, bits);
}

} // namespace tir::onnx
