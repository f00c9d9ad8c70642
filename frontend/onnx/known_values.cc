// Evaluates relax operators on expressions, one element at a time.

#include "frontend/onnx/known_values.h"

#include <cstdint>

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/MathExtras.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include "ir/relax/ops.h"
#include "ir/symbolic/analyzer.h"
#include "ir/tir/constants.h"

using namespace mlir;

namespace tir::onnx {
namespace {

using Index = SmallVector<int64_t>;

struct KnownTensor {
  Index shape;
  Exprs elements;

  /// The element that broadcasting puts at `index`.
  Expr at(ArrayRef<int64_t> index) const {
    int64_t position = 0;
    for (auto [size, i] : llvm::zip(shape, index.take_back(shape.size())))
      position = position * size + (size == 1 ? 0 : i);
    return elements[position];
  }
};

DenseElementsAttr getDense(relax::ConstantOp constant) {
  relax::TensorType type = relax::getTensorType(constant);
  return DenseElementsAttr::getFromRawBuffer(
      RankedTensorType::get(*type.getStaticShape(), type.getElementType()),
      getConstantBytes(constant.getValue()));
}

/// Rounds towards 0. Null if the divisor may be negative or is 0.
Expr divide(Expr a, Expr b) {
  Analyzer analyzer;
  if (analyzer.proveLess(b, b.withValue(0))) {
    a = -a;
    b = -b;
  }
  if (b.is(0) || !analyzer.proveNonNegative(b))
    return {};
  if (analyzer.proveNonNegative(a))
    return floorDiv(a, b);
  return floorDiv(max(a, 0), b) - floorDiv(max(-a, 0), b);
}

Expr evaluateConcat(relax::ConcatOp op, ArrayRef<KnownTensor> parts, Index index) {
  size_t axis = llvm::mod(op.getAxis(), static_cast<int64_t>(index.size()));
  for (; index[axis] >= parts.front().shape[axis]; parts = parts.drop_front())
    index[axis] -= parts.front().shape[axis];
  return parts.front().at(index);
}

Expr evaluateSlice(relax::SliceOp op, const KnownTensor &input, Index index) {
  for (auto [i, begin, step, size] : llvm::zip(index, op.getBegins(), op.getSteps(), input.shape)) {
    std::optional<int64_t> source = (begin + begin.withValue(i) * step).getConstant();
    if (!source || *source < 0 || *source >= size)
      return {};
    i = *source;
  }
  return input.at(index);
}

Expr evaluateTranspose(relax::TransposeOp op, const KnownTensor &input, const Index &index) {
  Index source(index.size());
  for (auto [i, axis] : llvm::zip(index, op.getAxes()))
    source[llvm::mod(axis, static_cast<int64_t>(index.size()))] = i;
  return input.at(source);
}

/// The result's element at `index`, which is `position` in row-major order, or null.
Expr evaluateAt(Operation *op, ArrayRef<KnownTensor> in, const Index &index, int64_t position) {
  auto operand = [&](size_t i) { return in[i].at(index); };
  return llvm::TypeSwitch<Operation *, Expr>(op)
      .Case([&](relax::ReshapeOp) { return in[0].elements[position]; })
      .Case<relax::CastOp, relax::BroadcastToOp>([&](auto) { return operand(0); })
      .Case([&](relax::ConcatOp concat) { return evaluateConcat(concat, in, index); })
      .Case([&](relax::SliceOp slice) { return evaluateSlice(slice, in[0], index); })
      .Case(
          [&](relax::TransposeOp transpose) { return evaluateTranspose(transpose, in[0], index); })
      .Case([&](relax::NegativeOp) { return -operand(0); })
      .Case([&](relax::AbsOp) { return max(operand(0), -operand(0)); })
      .Case([&](relax::AddOp) { return operand(0) + operand(1); })
      .Case([&](relax::SubtractOp) { return operand(0) - operand(1); })
      .Case([&](relax::MultiplyOp) { return operand(0) * operand(1); })
      .Case([&](relax::DivideOp) { return divide(operand(0), operand(1)); })
      .Case([&](relax::MaximumOp) { return max(operand(0), operand(1)); })
      .Case([&](relax::MinimumOp) { return min(operand(0), operand(1)); })
      .Default([](Operation *) { return Expr(); });
}

/// Expressions do not wrap around, so one that might is left for run time. Models that keep sizes
/// in 32 bits rely on their fitting.
bool fits(Expr element, unsigned bits) {
  if (std::optional<int64_t> value = element.getConstant())
    return llvm::isIntN(bits, *value);
  return bits >= 32 && !element.isTooLarge();
}

} // namespace

void KnownValues::evaluate(Value tensor) {
  relax::TensorType type = relax::getTensorType(tensor);
  std::optional<Index> shape = type.getStaticShape();
  std::optional<int64_t> count = type.getNumElements().getConstant();
  if (!type.getElementType().isInteger() || !shape || !count || *count > kMaxElements)
    return;
  if (*count == 0)
    return set(tensor, {});

  Exprs elements;
  Operation *op = tensor.getDefiningOp();
  if (auto constant = dyn_cast<relax::ConstantOp>(op)) {
    for (const APInt &value : getDense(constant).getValues<APInt>())
      elements.push_back(Expr::constant(type.getContext(), value.getSExtValue()));
    return set(tensor, elements);
  }

  SmallVector<KnownTensor, 2> operands;
  for (Value operand : op->getOperands()) {
    std::optional<Exprs> operandElements = lookup(operand);
    if (!operandElements)
      return;
    operands.push_back({*relax::getTensorType(operand).getStaticShape(), *operandElements});
  }
  bool onlyMoves = isa<relax::BroadcastToOp, relax::ConcatOp, relax::ReshapeOp, relax::SliceOp,
                       relax::TransposeOp>(op);
  unsigned bits = type.getElementType().getIntOrFloatBitWidth();
  Index strides = computeStrides(*shape);
  for (int64_t position = 0; position < *count; ++position) {
    Expr element = evaluateAt(op, operands, delinearize(position, strides), position);
    if (!element || (!onlyMoves && !fits(element, bits)))
      return;
    elements.push_back(element);
  }
  set(tensor, elements);
}

std::optional<Exprs> KnownValues::lookup(Value tensor) const {
  auto found = known.find(tensor);
  return found == known.end() ? std::nullopt : std::optional(found->second);
}

BlockArgument KnownValues::findArgumentBehind(Value tensor) const {
  llvm::SetVector<Value> seen;
  seen.insert(tensor);
  for (size_t i = 0; i < seen.size(); ++i) {
    if (auto argument = dyn_cast<BlockArgument>(seen[i]))
      return argument;
    for (Value operand : seen[i].getDefiningOp()->getOperands())
      if (!known.contains(operand))
        seen.insert(operand);
  }
  return {};
}

std::optional<int64_t> getInteger(Expr element) {
  return element.isTooLarge() ? INT64_MIN : element.getConstant();
}

TypedAttr getConstantScalar(Value tensor) {
  auto constant = tensor.getDefiningOp<relax::ConstantOp>();
  if (!constant || !relax::getTensorType(tensor).getNumElements().is(1))
    return {};
  return cast<TypedAttr>(getDense(constant).getSplatValue<mlir::Attribute>());
}

} // namespace tir::onnx
