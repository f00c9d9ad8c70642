// Makes the types, constants and small compositions that the operators' converters share.

#include "frontend/onnx/graph_builder.h"

#include "ir/tir/constants.h"

using namespace mlir;

namespace tir::onnx {

/// A constant of up to so many elements, such as a bias, is written again under a new shape.
constexpr int64_t kMaxReshapedElements = 1 << 14;

GraphBuilder::GraphBuilder(MLIRContext *context, StringRef modelPath)
    : builder(context), location(builder.getUnknownLoc()), reader(modelPath),
      handler(context, [this](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
          return mlir::failure();
        record(diagnostic.str());
        return success();
      }) {}

void GraphBuilder::setSubject(Location newLocation, std::string description) {
  location = newLocation;
  subject = std::move(description);
}

void GraphBuilder::record(const std::string &message) {
  if (!hasFailed())
    failure = subject + ": " + message;
}

Value GraphBuilder::track(Value tensor) {
  if (tensor)
    known.evaluate(tensor);
  return tensor;
}

Exprs GraphBuilder::sizes(ArrayRef<int64_t> values) {
  return llvm::map_to_vector(values, [&](int64_t value) { return size(value); });
}

Type GraphBuilder::getElementType(DataType type, StringRef what) {
  switch (type) {
  case DataType::Float:
    return builder.getF32Type();
  case DataType::Double:
    return builder.getF64Type();
  case DataType::Int8:
    return builder.getI8Type();
  case DataType::Int16:
    return builder.getI16Type();
  case DataType::Int32:
    return builder.getI32Type();
  case DataType::Int64:
    return builder.getI64Type();
  default:
    fail("{0} has the unsupported element type {1}; convert it to float, double, int8, int16, "
         "int32 or int64",
         what, getName(type));
    return {};
  }
}

relax::TensorType GraphBuilder::getTensorType(ArrayRef<Expr> shape, Type elementType) {
  if (hasFailed() || failed(verifyShape([&] { return emitError(location); }, shape, elementType)))
    return {};
  return relax::TensorType::get(shape, elementType);
}

Value GraphBuilder::constantOfBytes(ArrayRef<int64_t> shape, Type type, ArrayRef<char> bytes) {
  relax::TensorType tensorType = getTensorType(sizes(shape), type);
  if (!tensorType)
    return {};
  return track(
      relax::ConstantOp::create(builder, location, tensorType, makeConstant(shape, type, bytes)));
}

Value GraphBuilder::constant(const StoredTensor &tensor, StringRef what) {
  bool isBool = tensor.type == DataType::Bool;
  Type type = getElementType(isBool ? DataType::Int8 : tensor.type, what);
  if (!type)
    return {};
  llvm::Expected<ArrayRef<char>> bytes = reader.read(tensor, getElementBytes(type));
  if (!bytes)
    return fail("{0} {1}", what, llvm::toString(bytes.takeError()));
  Value value = constantOfBytes(tensor.dims, type, *bytes);
  if (value && isBool)
    booleans.insert(value);
  return value;
}

Value GraphBuilder::scalar(double value, Type type) {
  if (type.isF32())
    return constant<float>({}, type, static_cast<float>(value));
  if (type.isF64())
    return constant<double>({}, type, value);
  APSInt whole(type.getIntOrFloatBitWidth(), /*isUnsigned=*/false);
  bool isExact = false;
  if (APFloat(value).convertToInteger(whole, APFloat::rmTowardZero, &isExact) != APFloat::opOK)
    return fail("needs the number {0:e}, which is no {1}; cast the inputs to float", value, type);
  return cast(integer(whole.getSExtValue()), type);
}

Value GraphBuilder::integer(int64_t value) {
  return constant<int64_t>({}, builder.getI64Type(), value);
}

Value GraphBuilder::reshape(Value tensor, ArrayRef<Expr> shape) {
  if (!hasFailed() && relax::getShapeOf(tensor) == shape)
    return tensor;
  Value reshaped = create<relax::ReshapeOp>(tensor, shape);
  auto source = reshaped ? tensor.getDefiningOp<relax::ConstantOp>() : nullptr;
  if (!source)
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

Value GraphBuilder::countUpTo(Expr end) {
  return create<relax::SumOp>(broadcast(integer(1), end), ArrayRef<int64_t>{0}, /*keepDims=*/true);
}

// No operator turns a size into data, but a sum of that many ones does. Nearly every such vector is
// read only through KnownValues, and its ops are then erased.
Value GraphBuilder::sizeVector(ArrayRef<Expr> elements) {
  SmallVector<int64_t> constants;
  for (Expr element : elements)
    if (std::optional<int64_t> value = element.getConstant())
      constants.push_back(*value);
  if (constants.size() == elements.size())
    return constant<int64_t>(static_cast<int64_t>(constants.size()), builder.getI64Type(),
                             constants);

  auto parts = llvm::map_to_vector(elements, [&](Expr element) {
    return element.getConstant() ? sizeVector(element) : countUpTo(element);
  });
  Value vector = create<relax::ConcatOp>(parts, int64_t{0});
  if (vector)
    known.set(vector, elements);
  return vector;
}

} // namespace tir::onnx
