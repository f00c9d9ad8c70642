// The buffer type, and how its elements lie in memory.

#include "llvm/ADT/SmallVectorExtras.h"
#include "mlir/Support/DebugStringHelper.h"

#include "ir/tir/syntax.h"
#include "ir/tir/types.h"

namespace tir {
using namespace mlir;

bool isElementType(Type type) {
  return type.isF64() || type.isF32() || type.isF16() || type.isBF16() ||
         type.isSignlessInteger(1) ||
         ((type.isSignlessInteger() || type.isUnsignedInteger()) &&
          llvm::is_contained({8U, 16U, 32U, 64U}, type.getIntOrFloatBitWidth()));
}

int64_t getElementBytes(Type type) { return (type.getIntOrFloatBitWidth() + 7) / 8; }

Type getValueType(Type elementType) {
  if (!elementType.isUnsignedInteger())
    return elementType;
  return IntegerType::get(elementType.getContext(), elementType.getIntOrFloatBitWidth());
}

bool isUnsignedElement(Type elementType) {
  return elementType.isUnsignedInteger() || elementType.isInteger(1);
}

LogicalResult verifyShape(function_ref<InFlightDiagnostic()> emitError, ArrayRef<Expr> shape,
                          Type elementType) {
  if (!isElementType(elementType))
    return emitError() << "elements cannot be " << elementType << "; use " << kElementTypeNames;
  if (shape.size() > kMaxRank)
    return emitError() << "a shape has at most " << kMaxRank << " dimensions, but this has "
                       << shape.size();
  // Sizes of 0 are left out, since the strides of the other dimensions must still fit.
  Expr bytes = Expr::constant(elementType.getContext(), getElementBytes(elementType));
  for (Expr size : shape) {
    if (size.getConstant().value_or(0) < 0)
      return emitError() << "the shape " << str(shape) << " has a negative size";
    bytes = size.is(0) ? bytes : bytes * size;
  }
  if (bytes.isTooLarge() || bytes.getConstant().value_or(0) > int64_t{1} << 48)
    return emitError() << "the shape " << str(shape) << " is too large; the limit is 2^48 bytes";
  return success();
}

LogicalResult BufferType::verify(function_ref<InFlightDiagnostic()> emitError, ArrayRef<Expr> shape,
                                 Type elementType, LayoutAttr layout) {
  if (failed(verifyShape(emitError, shape, elementType)))
    return failure();
  if (!layout)
    return success();
  if (layout.getRank() != static_cast<int64_t>(shape.size()))
    return emitError() << "the layout " << layout.str() << " is for " << layout.getRank()
                       << " dimensions, but the shape " << tir::str(shape) << " has "
                       << shape.size();
  auto physical = llvm::map_to_vector(layout.getDims(),
                                      [&](LayoutDim dim) { return dim.getSize(shape[dim.dim]); });
  return verifyShape(emitError, physical, elementType);
}

SmallVector<LayoutDim> BufferType::getLayoutDims() const {
  if (getLayout())
    return SmallVector<LayoutDim>(getLayout().getDims());
  SmallVector<LayoutDim> dims;
  for (int64_t dim = 0; dim < getRank(); ++dim)
    dims.push_back({dim});
  return dims;
}

SmallVector<Expr> BufferType::getPhysicalShape() const {
  return llvm::map_to_vector(getLayoutDims(),
                             [&](LayoutDim dim) { return dim.getSize(getShape()[dim.dim]); });
}

Expr BufferType::getOffsetOf(ArrayRef<Expr> indices) const {
  Expr offset = Expr::constant(getContext(), 0);
  for (LayoutDim dim : getLayoutDims())
    offset = offset * dim.getSize(getShape()[dim.dim]) + dim.getIndex(indices[dim.dim]);
  return offset;
}

Expr BufferType::getNumElements() const { return product(getContext(), getPhysicalShape()); }

Expr BufferType::getSizeInBytes() const {
  return getNumElements() * getElementBytes(getElementType());
}

BufferType BufferType::withSize(int64_t dim, Expr size) const {
  SmallVector<Expr> shape(getShape());
  shape[dim] = size;
  return get(shape, getElementType(), getLayout());
}

std::string BufferType::str() const {
  return "buffer<" + tir::str(getShape()) + ", " + debugString(getElementType()) +
         (getLayout() ? ", " + getLayout().str() : "") + ">";
}

Type BufferType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<Expr> shape;
  Type elementType;
  LayoutAttr layout;
  if (parser.parseLess() || parseExprs(parser, shape) || parser.parseComma() ||
      parser.parseType(elementType) ||
      (succeeded(parser.parseOptionalComma()) && parseLayout(parser, layout)) ||
      parser.parseGreater() ||
      failed(verify([&] { return parser.emitError(loc); }, shape, elementType, layout)))
    return {};
  return get(shape, elementType, layout);
}

void BufferType::print(AsmPrinter &printer) const {
  printer << StringRef(str()).drop_front(getMnemonic().size());
}

} // namespace tir
