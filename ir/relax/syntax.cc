// The text of a graph's types, and the pieces of assembly format that its ops share.

#include "ir/relax/syntax.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ScopedPrinter.h"
#include "mlir/IR/Builders.h"

#include "ir/relax/lattice.h"
#include "ir/tir/syntax.h"

using namespace mlir;

namespace tir::relax {

/// What follows the keyword of a tensor or shape.
static std::string spellParameters(Type type) {
  std::string text = "*";
  if (std::optional<ArrayRef<Expr>> sizes = getKnownSizes(type)) {
    auto spell = [](Expr size) { return size ? size.str() : "?"; };
    text = "[" + llvm::join(llvm::map_to_vector(*sizes, spell), ", ") + "]";
  }
  Type element = getTensorElementType(type);
  return "<" + text + (element ? ", " + llvm::to_string(element) : "") + ">";
}

static std::string spellGraphType(Type type) {
  if (auto tuple = dyn_cast<TupleType>(type))
    return "tuple<" + (tuple.size() > 0 ? spellGraphTypes(tuple.getTypes()) : "") + ">";
  if (isa<AnyType>(type))
    return "any";
  if (isa<ShapeType>(type))
    return "shape" + spellParameters(type);
  return getTensorElementType(type) ? "tensor" + spellParameters(type) : llvm::to_string(type);
}

std::string spellGraphTypes(TypeRange types) {
  return types.empty() ? "()" : llvm::join(llvm::map_to_vector(types, spellGraphType), ", ");
}

std::string TensorType::str() const { return spellGraphType(*this); }

void TensorType::print(AsmPrinter &printer) const { printer << spellParameters(*this); }
void PartialTensorType::print(AsmPrinter &printer) const { printer << spellParameters(*this); }
void UnrankedType::print(AsmPrinter &printer) const { printer << spellParameters(*this); }
void ShapeType::print(AsmPrinter &printer) const { printer << spellParameters(*this); }

static ParseResult parsePartialSizes(AsmParser &parser, SmallVectorImpl<Expr> &sizes) {
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&]() -> ParseResult {
    sizes.emplace_back();
    return succeeded(parser.parseOptionalQuestion()) ? success() : parseExpr(parser, sizes.back());
  });
}

/// A tensor of any of the three kinds.
Type TensorType::parse(AsmParser &parser) {
  SMLoc location = parser.getCurrentLocation();
  if (parser.parseLess())
    return {};
  bool isRanked = failed(parser.parseOptionalStar());
  if (isRanked && *parser.getCurrentLocation().getPointer() != '[') {
    parser.emitError(location,
                     "expected a type such as tensor<[n, 784], f32>, with the sizes in brackets");
    return {};
  }
  SmallVector<Expr> shape;
  Type element;
  if ((isRanked && parsePartialSizes(parser, shape)) || parser.parseComma() ||
      parser.parseType(element) || parser.parseGreater() ||
      failed(PartialTensorType::verify([&] { return parser.emitError(location); }, shape, element)))
    return {};
  return isRanked ? getRankedType(shape, element) : UnrankedType::get(parser.getContext(), element);
}

Type PartialTensorType::parse(AsmParser &parser) { return TensorType::parse(parser); }
Type UnrankedType::parse(AsmParser &parser) { return TensorType::parse(parser); }

Type ShapeType::parse(AsmParser &parser) {
  SMLoc location = parser.getCurrentLocation();
  SmallVector<Expr> sizes;
  if (parser.parseLess() || parsePartialSizes(parser, sizes) || parser.parseGreater() ||
      failed(verify([&] { return parser.emitError(location); }, sizes)))
    return {};
  return get(parser.getContext(), sizes);
}

static ParseResult parseTypeWithin(AsmParser &parser, Type &type, int64_t depth) {
  StringRef keyword;
  if (failed(parser.parseOptionalKeyword(&keyword, {"tensor", "shape", "any", "tuple"})))
    return parser.parseType(type);
  if (keyword != "tuple") {
    type = keyword == "tensor"  ? TensorType::parse(parser)
           : keyword == "shape" ? ShapeType::parse(parser)
                                : AnyType::get(parser.getContext());
    return success(type != nullptr);
  }
  if (depth == 0)
    return parser.emitError(parser.getCurrentLocation(), "tuples may nest at most ")
           << kMaxNesting << " deep";
  SmallVector<Type> fields;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater, [&] {
        return parseTypeWithin(parser, fields.emplace_back(), depth - 1);
      }))
    return failure();
  type = TupleType::get(parser.getContext(), fields);
  return success();
}

ParseResult parseGraphType(AsmParser &parser, Type &type) {
  return parseTypeWithin(parser, type, kMaxNesting);
}

ParseResult parseTensor(AsmParser &parser, Type &type) {
  SMLoc location = parser.getCurrentLocation();
  if (parseGraphType(parser, type))
    return failure();
  if (isa<PartialTensorType, UnrankedType, AnyType>(type))
    return parser.emitError(location, "needs a tensor of exact shape, but is given ")
           << spellGraphType(type) << "; name its sizes with 'relax.match_cast' first";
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

void printGraphType(AsmPrinter &printer, Type type) { printer << spellGraphType(type); }

void printTensor(AsmPrinter &printer, Operation *, Type type) { printGraphType(printer, type); }

void printGraphTypes(AsmPrinter &printer, Operation *, TypeRange types) {
  printer << spellGraphTypes(types);
}

ParseResult parseClause(OpAsmParser &parser, StringRef keyword,
                        SmallVectorImpl<OpAsmParser::UnresolvedOperand> &values,
                        SmallVectorImpl<Type> &types) {
  if (failed(parser.parseOptionalKeyword(keyword)))
    return success();
  return failure(parser.parseLParen() || parser.parseOperandList(values) || parser.parseColon() ||
                 parseGraphTypes(parser, types) || parser.parseRParen());
}

void printClause(OpAsmPrinter &printer, StringRef keyword, ValueRange values) {
  if (!values.empty())
    printer << ' ' << keyword << '(' << values << " : " << spellGraphTypes(values.getTypes())
            << ')';
}

ParseResult parseBinds(AsmParser &parser, ExprListAttr &symbols) {
  if (succeeded(parser.parseOptionalKeyword("binds")))
    return parseExprList(parser, symbols);
  symbols = ExprListAttr::get(parser.getContext(), {});
  return success();
}

void printBinds(AsmPrinter &printer, Operation *, ExprListAttr symbols) {
  if (!symbols.getValue().empty())
    printer << " binds " << str(symbols.getValue());
}

ParseResult parseSignature(AsmParser &parser, TypeAttr &signature) {
  SmallVector<Type> inputs, results;
  if (parser.parseCommaSeparatedList(
          AsmParser::Delimiter::Paren,
          [&] { return parseGraphType(parser, inputs.emplace_back()); }) ||
      (succeeded(parser.parseOptionalArrow()) && parseGraphTypes(parser, results)))
    return failure();
  signature = TypeAttr::get(FunctionType::get(parser.getContext(), inputs, results));
  return success();
}

void printSignature(AsmPrinter &printer, Operation *, TypeAttr signature) {
  auto type = cast<FunctionType>(signature.getValue());
  printer << '(' << (type.getNumInputs() > 0 ? spellGraphTypes(type.getInputs()) : "") << ')';
  if (type.getNumResults() > 0)
    printer << " -> " << spellGraphTypes(type.getResults());
}

} // namespace tir::relax
