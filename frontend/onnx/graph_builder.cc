// Makes the types, constants and small compositions that the operators' converters share.

#include "frontend/onnx/graph_builder.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/tir/constants.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// A constant of up to so many elements, such as a bias, is written again under a new shape.
constexpr int64_t kMaxReshapedElements = 1 << 14;

void appendElement(SmallVectorImpl<char> &bytes, uint64_t bits, Type type) {
  for (int64_t i = 0; i < getElementBytes(type); ++i)
    bytes.push_back(static_cast<char>(bits >> (8 * i)));
}

} // namespace

GraphBuilder::GraphBuilder(MLIRContext *context, StringRef modelPath,
                           std::shared_ptr<const void> storage)
    : builder(context), subject{builder.getUnknownLoc(), ""},
      reader(std::make_shared<TensorReader>(modelPath, std::move(storage))),
      handler(context, [this](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
          return mlir::failure();
        record(diagnostic.str());
        return success();
      }) {}

void GraphBuilder::record(const std::string &message) {
  if (!hasFailed())
    failure = subject.description.empty() ? message : subject.description + ": " + message;
}

// The ops that a known tensor no longer needs are erased at the end.
Value GraphBuilder::track(Value tensor) {
  if (!tensor)
    return {};
  known.evaluate(tensor);
  std::optional<Exprs> elements = known.lookup(tensor);
  if (!elements)
    return tensor;
  relax::TensorType type = relax::getTensorType(tensor);
  SmallVector<char> bytes;
  for (Expr element : *elements) {
    std::optional<int64_t> value = getInteger(element);
    if (value)
      appendElement(bytes, *value, type.getElementType());
    else if (type.getRank() == 0 && type.getElementType().isSignlessInteger(64) &&
             !tensor.getDefiningOp<relax::SizeOp>())
      return sizeScalar(element);
    else
      return tensor;
  }
  return constantOfBytes(*type.getStaticShape(), type.getElementType(), bytes);
}

Exprs GraphBuilder::sizes(ArrayRef<int64_t> values) {
  return llvm::map_to_vector(values, [&](int64_t value) { return size(value); });
}

Expr GraphBuilder::makeSymbol(const Twine &hint) {
  return Expr::symbol(builder.getContext(), symbols.claim(hint));
}

Type GraphBuilder::getElementType(DataType type, StringRef what) {
  switch (type) {
  case DataType::Double:
    return builder.getF64Type();
  case DataType::Float:
    return builder.getF32Type();
  case DataType::Float16:
    return builder.getF16Type();
  case DataType::Bfloat16:
    return builder.getBF16Type();
  case DataType::Bool:
    return builder.getI1Type();
  case DataType::Int8:
    return builder.getI8Type();
  case DataType::Int16:
    return builder.getI16Type();
  case DataType::Int32:
    return builder.getI32Type();
  case DataType::Int64:
    return builder.getI64Type();
  case DataType::Uint8:
    return builder.getIntegerType(8, /*isSigned=*/false);
  case DataType::Uint16:
    return builder.getIntegerType(16, /*isSigned=*/false);
  case DataType::Uint32:
    return builder.getIntegerType(32, /*isSigned=*/false);
  case DataType::Uint64:
    return builder.getIntegerType(64, /*isSigned=*/false);
  default:
    fail("{0} has the unsupported element type {1}; convert it to bool, an integer of 8 to 64 "
         "bits, float16, bfloat16, float or double",
         what, getName(type));
    return {};
  }
}

relax::TensorType GraphBuilder::getTensorType(ArrayRef<Expr> shape, Type elementType) {
  if (hasFailed() ||
      failed(verifyShape([&] { return emitError(subject.location); }, shape, elementType)))
    return {};
  return relax::TensorType::get(shape, elementType);
}

Value GraphBuilder::constantOfBytes(ArrayRef<int64_t> shape, Type type, ArrayRef<char> bytes) {
  relax::TensorType tensorType = getTensorType(sizes(shape), type);
  if (!tensorType)
    return {};
  return relax::ConstantOp::create(builder, subject.location, tensorType,
                                   makeConstant(shape, type, bytes));
}

Value GraphBuilder::constant(const StoredTensor &tensor, StringRef what) {
  if (tensor.isSparse)
    return fail("{0} is sparse, which is not supported; store it densely", what);
  Type type = getElementType(tensor.type, what);
  if (!type)
    return {};
  llvm::Expected<ArrayRef<char>> bytes = reader->read(tensor, getElementBytes(type));
  if (!bytes)
    return fail("{0} {1}", what, llvm::toString(bytes.takeError()));
  relax::TensorType tensorType = getTensorType(sizes(tensor.dims), type);
  if (!tensorType)
    return {};
  return relax::ConstantOp::create(builder, subject.location, tensorType,
                                   adoptConstant(tensor.dims, type, *bytes, reader));
}

Value GraphBuilder::scalar(double value, Type type) {
  if (hasFailed())
    return {};
  APFloat number(value);
  APInt bits;
  bool unused = false;
  if (auto real = dyn_cast<FloatType>(type)) {
    number.convert(real.getFloatSemantics(), APFloat::rmNearestTiesToEven, &unused);
    bits = number.bitcastToAPInt();
  } else {
    APSInt whole(type.getIntOrFloatBitWidth(), isUnsignedElement(type));
    if (number.convertToInteger(whole, APFloat::rmTowardZero, &unused) != APFloat::opOK)
      return fail("needs the number {0:e}, which is no {1}; cast the inputs to float", value, type);
    bits = whole;
  }
  SmallVector<char> bytes;
  appendElement(bytes, bits.getZExtValue(), type);
  return constantOfBytes({}, type, bytes);
}

Value GraphBuilder::sizeScalar(Expr value) {
  if (std::optional<int64_t> number = value.getConstant())
    return constant<int64_t>({}, builder.getI64Type(), *number);
  return create<relax::SizeOp>(value);
}

Value GraphBuilder::sizeVector(ArrayRef<Expr> elements) {
  SmallVector<int64_t> constants;
  for (Expr element : elements)
    if (std::optional<int64_t> value = element.getConstant())
      constants.push_back(*value);
  if (constants.size() == elements.size())
    return constant<int64_t>(std::ssize(constants), builder.getI64Type(), constants);
  Values parts;
  for (Expr element : elements)
    parts.push_back(reshape(sizeScalar(element), size(1)));
  return concat(parts, 0);
}

Value GraphBuilder::iota(Expr count, int64_t axis, int64_t rank) {
  Exprs shape(rank, size(1));
  shape[axis] = count;
  return reshape(create<relax::IotaOp>(count), shape);
}

Value GraphBuilder::reshape(Value tensor, ArrayRef<Expr> shape) {
  if (!hasFailed() && relax::getShapeOf(tensor) == shape)
    return tensor;
  Value reshaped = create<relax::ReshapeOp>(tensor, shape);
  auto source = reshaped ? tensor.getDefiningOp<relax::ConstantOp>() : nullptr;
  if (!source || source.getName() || reshaped.getDefiningOp<relax::ConstantOp>())
    return reshaped;
  relax::TensorType type = relax::getTensorType(reshaped);
  auto staticShape = type.getStaticShape();
  if (!staticShape || type.getNumElements().getConstant() > kMaxReshapedElements)
    return reshaped;
  return constantOfBytes(*staticShape, type.getElementType(), getConstantBytes(source.getValue()));
}

Value GraphBuilder::broadcast(Value tensor, ArrayRef<Expr> shape) {
  if (!hasFailed() && relax::getShapeOf(tensor) == shape)
    return tensor;
  return create<relax::BroadcastToOp>(tensor, shape);
}

Value GraphBuilder::cast(Value tensor, Type elementType) {
  if (!hasFailed() && relax::getTensorType(tensor).getElementType() == elementType)
    return tensor;
  return create<relax::CastOp>(tensor, elementType);
}

Value GraphBuilder::transpose(Value tensor, ArrayRef<int64_t> axes) {
  if (!hasFailed() && llvm::equal(axes, llvm::seq(relax::getTensorType(tensor).getRank())))
    return tensor;
  return create<relax::TransposeOp>(tensor, axes);
}

Value GraphBuilder::concat(ArrayRef<Value> tensors, int64_t axis) {
  if (!hasFailed() && tensors.size() == 1)
    return tensors.front();
  return create<relax::ConcatOp>(ValueRange(tensors), axis);
}

Value GraphBuilder::slice(Value tensor, int64_t axis, Expr begin, Expr count, int64_t step) {
  if (hasFailed())
    return {};
  Exprs shape(relax::getShapeOf(tensor));
  if (begin.is(0) && step == 1 && count == shape[axis])
    return tensor;
  Exprs begins(shape.size(), size(0));
  SmallVector<int64_t> steps(shape.size(), 1);
  begins[axis] = begin;
  shape[axis] = count;
  steps[axis] = step;
  return create<relax::SliceOp>(tensor, begins, shape, steps);
}

Value GraphBuilder::pick(Value tensor, int64_t axis, Expr index) {
  if (hasFailed())
    return {};
  Exprs shape(relax::getShapeOf(tensor));
  shape.erase(shape.begin() + axis);
  return reshape(slice(tensor, axis, index, size(1)), shape);
}

Value GraphBuilder::unsqueeze(Value tensor, int64_t axis) {
  if (hasFailed())
    return {};
  Exprs shape(relax::getShapeOf(tensor));
  shape.insert(shape.begin() + axis, size(1));
  return reshape(tensor, shape);
}

Value GraphBuilder::moveAxis(Value tensor, int64_t from, int64_t to) {
  if (hasFailed())
    return {};
  auto axes = llvm::to_vector(llvm::seq(relax::getTensorType(tensor).getRank()));
  axes.erase(axes.begin() + from);
  axes.insert(axes.begin() + to, from);
  return transpose(tensor, axes);
}

Value GraphBuilder::flip(Value tensor, int64_t axis) {
  if (hasFailed())
    return {};
  Expr count = relax::getShapeOf(tensor)[axis];
  return count.is(0) || count.is(1) ? tensor : slice(tensor, axis, count - 1, count, -1);
}

} // namespace tir::onnx
