// The types of a graph's values.

#include "ir/relax/types.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;

#define GET_TYPEDEF_CLASSES
#include "ir/relax/types.cc.inc"

namespace tir::relax {

void RelaxDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "ir/relax/types.cc.inc"
      >();
}

LogicalResult TensorType::verify(function_ref<InFlightDiagnostic()> emitError, ArrayRef<Expr> shape,
                                 Type elementType) {
  return verifyShape(emitError, shape, elementType);
}

LogicalResult PartialTensorType::verify(function_ref<InFlightDiagnostic()> emitError,
                                        ArrayRef<Expr> shape, Type elementType) {
  Expr one = Expr::constant(elementType.getContext(), 1);
  return verifyShape(emitError, llvm::map_to_vector(shape, [&](Expr x) { return x ? x : one; }),
                     elementType);
}

LogicalResult ShapeType::verify(function_ref<InFlightDiagnostic()> emitError,
                                ArrayRef<Expr> sizes) {
  if (std::ssize(sizes) > kMaxRank)
    return emitError() << "a shape has at most " << kMaxRank << " sizes";
  for (Expr size : sizes)
    if (size && failed(verifyShape(emitError, size, IntegerType::get(size.getContext(), 8))))
      return failure();
  return success();
}

TensorType TensorType::getStatic(ArrayRef<int64_t> shape, Type elementType) {
  auto toExpr = [&](int64_t size) { return Expr::constant(elementType.getContext(), size); };
  return get(llvm::map_to_vector(shape, toExpr), elementType);
}

std::optional<SmallVector<int64_t>> TensorType::getStaticShape() const {
  SmallVector<int64_t> sizes;
  for (Expr size : getShape()) {
    std::optional<int64_t> constant = size.getConstant();
    if (!constant)
      return std::nullopt;
    sizes.push_back(*constant);
  }
  return sizes;
}

Type getKernelType(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor ? tensor.getBufferType() : type;
}

static bool isGraphTypeWithin(Type type, int64_t depth) {
  auto tuple = dyn_cast<TupleType>(type);
  if (!tuple)
    return isa<RelaxDialect>(type.getDialect()) || isElementType(type);
  return depth > 0 && llvm::all_of(tuple, [&](Type x) { return isGraphTypeWithin(x, depth - 1); });
}

bool isGraphType(Type type) { return isGraphTypeWithin(type, kMaxNesting); }

bool holdsOneInteger(Type type, unsigned width) {
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor)
    return type.isSignlessInteger(width);
  return tensor.getElementType().isSignlessInteger(width) && tensor.getNumElements().is(1);
}

bool isCountType(Type type) {
  auto shape = dyn_cast<ShapeType>(type);
  return shape ? shape.getSizes().size() == 1 : holdsOneInteger(type, 64);
}

} // namespace tir::relax
