// The values of constant tensors and buffers: small ones in the text, large ones in a side file.

#include "ir/tir/constants.h"

#include "llvm/Support/MathExtras.h"

#include "ir/tir/weight_store.h"

using namespace mlir;

namespace tir {
namespace {

constexpr size_t kMaxDenseBytes = 128;
/// A splat is a few characters of text, but is written out in full when it is compiled.
constexpr int64_t kMaxSplatBytes = int64_t{1} << 31;

/// The builtin type of a constant, whose size in bytes is known to fit 64 bits.
FailureOr<RankedTensorType> getStaticType(function_ref<InFlightDiagnostic()> emitError,
                                          ArrayRef<Expr> shape, Type elementType) {
  SmallVector<int64_t> sizes;
  int64_t bytes = getElementBytes(elementType);
  for (Expr size : shape) {
    std::optional<int64_t> value = size.getConstant();
    if (!value || *value < 0)
      return emitError() << "needs a shape of fixed sizes, but has " << str(shape);
    if (llvm::MulOverflow(bytes, *value, bytes))
      return emitError() << "has the shape " << str(shape) << ", whose size overflows 64 bits";
    sizes.push_back(*value);
  }
  return RankedTensorType::get(sizes, elementType);
}

} // namespace

Attribute makeConstant(ArrayRef<int64_t> shape, Type elementType, ArrayRef<char> bytes) {
  return adoptConstant(shape, elementType, std::vector<char>(bytes.begin(), bytes.end()));
}

Attribute adoptConstant(ArrayRef<int64_t> shape, Type elementType, std::vector<char> bytes) {
  auto owner = std::make_shared<const std::vector<char>>(std::move(bytes));
  return adoptConstant(shape, elementType, *owner, owner);
}

Attribute adoptConstant(ArrayRef<int64_t> shape, Type elementType, ArrayRef<char> bytes,
                        std::shared_ptr<const void> owner) {
  if (bytes.size() > kMaxDenseBytes)
    return WeightStore::get(elementType.getContext()).add(bytes, std::move(owner));
  auto type = RankedTensorType::get(shape, elementType);
  if (elementType.isInteger(1))
    return DenseElementsAttr::get(type, SmallVector<bool>(bytes.begin(), bytes.end()));
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}

ArrayRef<char> getConstantBytes(Attribute value) {
  WeightStore &store = WeightStore::get(value.getContext());
  if (auto weights = dyn_cast<WeightsAttr>(value))
    return store.getBytes(weights);
  auto dense = cast<DenseElementsAttr>(value);
  bool isPacked =
      dense.getElementType().isInteger(1) || (dense.isSplat() && dense.getNumElements() != 1);
  return isPacked ? store.expand(dense) : dense.getRawData();
}

LogicalResult verifyConstant(Operation *op, Attribute value, ArrayRef<Expr> shape,
                             Type elementType) {
  auto emitError = [&] { return op->emitOpError(); };
  FailureOr<RankedTensorType> type = getStaticType(emitError, shape, elementType);
  if (failed(type))
    return failure();
  int64_t bytes = type->getNumElements() * getElementBytes(elementType);

  if (auto weights = dyn_cast<WeightsAttr>(value)) {
    if (weights.getBytes() != bytes)
      return emitError() << "needs " << bytes << " bytes for " << str(shape) << " of "
                         << elementType << ", but its weights have " << weights.getBytes();
    return WeightStore::get(op->getContext()).load(weights, emitError);
  }
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value);
  if (!dense)
    return emitError() << "needs a value written 'dense<...>' or '#tir.weights<...>', but has "
                       << value;
  if (dense.getType() != *type)
    return emitError() << "needs a value of type " << *type << ", but has one of type "
                       << dense.getType();
  if (dense.isSplat() && bytes > kMaxSplatBytes)
    return emitError() << "repeats one value over " << bytes << " bytes, past the limit of "
                       << kMaxSplatBytes << "; broadcast a scalar instead";
  return success();
}

ParseResult parseConstant(AsmParser &parser, ArrayRef<Expr> shape, Type elementType,
                          Attribute &value) {
  SMLoc loc = parser.getCurrentLocation();
  FailureOr<RankedTensorType> type =
      getStaticType([&] { return parser.emitError(loc, "a constant "); }, shape, elementType);
  if (failed(type))
    return failure();
  return parser.parseAttribute(value, *type);
}

void printConstant(AsmPrinter &printer, Attribute value) {
  printer.printAttributeWithoutType(value);
}

void addWeightStore(TirDialect &dialect) { dialect.addInterface<WeightStore>(); }

} // namespace tir
