// The tensor type, and its text.

#include "ir/relax/types.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/ScopedPrinter.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"

#include "ir/relax/syntax.h"
#include "ir/symbolic/expr_text.h"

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

static std::string spellParameters(TensorType type) {
  return "<" + tir::str(type.getShape()) + ", " + llvm::to_string(type.getElementType()) + ">";
}

std::string TensorType::str() const { return "tensor" + spellParameters(*this); }

void TensorType::print(AsmPrinter &printer) const { printer << spellParameters(*this); }

Type TensorType::parse(AsmParser &parser) {
  SMLoc location = parser.getCurrentLocation();
  SmallVector<Expr> shape;
  Type elementType;
  if (parser.parseLess())
    return {};
  if (*parser.getCurrentLocation().getPointer() != '[') {
    parser.emitError(location,
                     "expected a type such as tensor<[n, 784], f32>, with the sizes in brackets");
    return {};
  }
  if (parseExprs(parser, shape) || parser.parseComma() || parser.parseType(elementType) ||
      parser.parseGreater() ||
      failed(verify([&] { return parser.emitError(location); }, shape, elementType)))
    return {};
  return get(shape, elementType);
}

ParseResult parseGraphType(AsmParser &parser, Type &type) {
  if (failed(parser.parseOptionalKeyword("tensor")))
    return parser.parseType(type);
  type = TensorType::parse(parser);
  return success(type != nullptr);
}

ParseResult parseTensor(AsmParser &parser, Type &type) {
  SMLoc location = parser.getCurrentLocation();
  if (parseGraphType(parser, type))
    return failure();
  if (!isa<TensorType>(type))
    return parser.emitError(location, "expected a type such as tensor<[n, 784], f32>, but found ")
           << type;
  return success();
}

ParseResult parseGraphTypes(AsmParser &parser, SmallVectorImpl<Type> &types) {
  if (succeeded(parser.parseOptionalLParen()))
    return parser.parseRParen();
  return parser.parseCommaSeparatedList(
      [&] { return parseGraphType(parser, types.emplace_back()); });
}

std::string spellGraphTypes(TypeRange types) {
  auto spell = [](Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    return tensor ? tensor.str() : llvm::to_string(type);
  };
  return types.empty() ? "()" : llvm::join(llvm::map_to_vector(types, spell), ", ");
}

void printGraphType(AsmPrinter &printer, Type type) { printer << spellGraphTypes(type); }

void printTensor(AsmPrinter &printer, Operation *, Type type) { printGraphType(printer, type); }

void printGraphTypes(AsmPrinter &printer, Operation *, TypeRange types) {
  printer << spellGraphTypes(types);
}

} // namespace tir::relax
