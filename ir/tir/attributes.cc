// The attributes of the tir dialect: axes, conditions and layouts.

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"

#include "ir/symbolic/expr_storage.h"
#include "ir/tir/syntax.h"
#include "ir/tir/types.h"

#define GET_ATTRDEF_CLASSES
#include "ir/tir/attributes.cc.inc"

#define GET_TYPEDEF_CLASSES
#include "ir/tir/types.cc.inc"

namespace tir {
using namespace mlir;

void TirDialect::registerAttributesAndTypes() {
  addAttributes<Expr,
#define GET_ATTRDEF_LIST
#include "ir/tir/attributes.cc.inc"
                >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "ir/tir/types.cc.inc"
      >();
}

Attribute TirDialect::parseAttribute(DialectAsmParser &parser, Type type) const {
  SMLoc loc = parser.getCurrentLocation();
  StringRef mnemonic;
  Attribute attribute;
  if (generatedAttributeParser(parser, &mnemonic, type, attribute).has_value())
    return attribute;
  if (mnemonic != "expr") {
    parser.emitError(loc, "unknown attribute '#tir.") << mnemonic << "'";
    return {};
  }
  Expr expr;
  return parser.parseLess() || parseExpr(parser, expr) || parser.parseGreater() ? Expr() : expr;
}

void TirDialect::printAttribute(Attribute attribute, DialectAsmPrinter &printer) const {
  if (failed(generatedAttributePrinter(attribute, printer)))
    printer << "expr<" << cast<Expr>(attribute).str() << '>';
}

// MLIR finds the end of an attribute by matching angle brackets, so these spellings, which serve
// the generic form and bytecode, have no comparisons in them.

template <typename ListAttr>
static Attribute parseList(AsmParser &parser) {
  SmallVector<Expr> exprs;
  if (parser.parseLess() || parseExprs(parser, exprs) || parser.parseGreater())
    return {};
  return ListAttr::get(parser.getContext(), exprs);
}

Attribute ExprListAttr::parse(AsmParser &parser, Type) { return parseList<ExprListAttr>(parser); }
void ExprListAttr::print(AsmPrinter &printer) const { printer << '<' << str(getValue()) << '>'; }

Attribute AxisAttr::parse(AsmParser &parser, Type) {
  Expr var;
  Range range;
  if (parser.parseLess() || parseSymbol(parser, var) || parser.parseComma() ||
      parseExpr(parser, range.begin) || parser.parseComma() || parseExpr(parser, range.end))
    return {};
  bool reducing = succeeded(parser.parseOptionalKeyword("reducing"));
  return parser.parseGreater() ? AxisAttr() : get(var, range, reducing);
}

void AxisAttr::print(AsmPrinter &printer) const {
  printer << '<' << getVar().str() << ", " << getBegin().str() << ", " << getEnd().str()
          << (getReducing() ? " reducing>" : ">");
}

Attribute ConditionAttr::parse(AsmParser &parser, Type) { return parseList<ConditionAttr>(parser); }

void ConditionAttr::print(AsmPrinter &printer) const {
  printer << '<' << tir::str(getNonNegative()) << '>';
}

ConditionAttr ConditionAttr::simplify(const Analyzer &analyzer) const {
  llvm::SetVector<Expr> open;
  for (Expr expr : getNonNegative())
    if (!analyzer.proveNonNegative(expr))
      open.insert(expr);
  return get(getContext(), open.getArrayRef());
}

bool ConditionAttr::isProvablyFalse(const Analyzer &analyzer) const {
  return llvm::any_of(getNonNegative(),
                      [&](Expr expr) { return analyzer.proveNonNegative(-expr - 1); });
}

/// `expr >= 0` or `expr == 0`, with each term on the side where it is positive.
static std::string describeComparison(Expr expr, bool equality) {
  Expr less = expr.withValue(0), more = less;
  for (const Term &term : expr.getTerms()) {
    Expr &side = term.coefficient > 0 ? more : less;
    side = side + term.monomial * std::abs(term.coefficient);
  }
  int64_t offset = expr.getOffset();
  if (equality && more.is(0))
    return less.str() + " == " + (more + offset).str();
  if (equality)
    return more.str() + " == " + (less - offset).str();
  if (less.is(0))
    return (less - offset).str() + " <= " + more.str();
  if (offset < 0)
    return (less - offset - 1).str() + " < " + more.str();
  if (more.is(0) && offset != INT64_MAX)
    return less.str() + " < " + (more + offset + 1).str();
  return less.str() + " <= " + (more + offset).str();
}

std::string ConditionAttr::str() const {
  SmallVector<std::string> parts;
  for (ArrayRef<Expr> rest = getNonNegative(); !rest.empty();) {
    bool equality = rest.size() > 1 && rest[1] == -rest[0];
    parts.push_back(describeComparison(rest.front(), equality));
    rest = rest.drop_front(equality ? 2 : 1);
  }
  return parts.empty() ? "true" : llvm::join(parts, " and ");
}

Expr LayoutDim::getIndex(Expr logicalIndex) const {
  return part == Inner ? mod(logicalIndex, block) : floorDiv(logicalIndex, block);
}

Expr LayoutDim::getSize(Expr logicalSize) const {
  return part == Inner ? logicalSize.withValue(block) : ceilDiv(logicalSize, block);
}

LayoutAttr LayoutAttr::blocked(MLIRContext *context, int64_t rank, int64_t dim, int64_t size) {
  SmallVector<LayoutDim> dims;
  for (int64_t i = 0; i < rank; ++i)
    dims.push_back(i == dim ? LayoutDim{i, LayoutDim::Outer, size} : LayoutDim{i});
  dims.push_back({dim, LayoutDim::Inner, size});
  return get(context, dims);
}

int64_t LayoutAttr::getRank() const {
  return llvm::count_if(getDims(), [](LayoutDim dim) { return dim.part != LayoutDim::Inner; });
}

bool LayoutAttr::isIdentity() const {
  return llvm::all_of(llvm::enumerate(getDims()), [](auto entry) {
    return entry.value() == LayoutDim{static_cast<int64_t>(entry.index())};
  });
}

std::string LayoutAttr::str() const {
  auto describe = [](LayoutDim dim) {
    std::string name = "d" + std::to_string(dim.dim);
    if (dim.part == LayoutDim::Whole)
      return name;
    return name + (dim.part == LayoutDim::Outer ? " floordiv " : " mod ") +
           std::to_string(dim.block);
  };
  return "[" + llvm::join(llvm::map_range(getDims(), describe), ", ") + "]";
}

LogicalResult LayoutAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 ArrayRef<LayoutDim> dims) {
  int64_t rank = llvm::count_if(dims, [](LayoutDim dim) { return dim.part != LayoutDim::Inner; });
  for (LayoutDim dim : dims) {
    LayoutDim other{dim.dim, dim.part == LayoutDim::Outer ? LayoutDim::Inner : LayoutDim::Outer,
                    dim.block};
    bool whole = dim.part == LayoutDim::Whole;
    int64_t uses = llvm::count_if(dims, [&](LayoutDim x) { return x.dim == dim.dim; });
    if (dim.dim < 0 || dim.dim >= rank || dim.block < 1 || uses != (whole ? 1 : 2) ||
        (!whole && !llvm::is_contained(dims, other)))
      return emitError() << "a layout names each dimension from d0 up once, or as both "
                         << "'dN floordiv B' and 'dN mod B' with one positive B; check d"
                         << dim.dim;
  }
  return success();
}

Attribute LayoutAttr::parse(AsmParser &parser, Type) {
  LayoutAttr layout;
  return parser.parseLess() || parseLayout(parser, layout) || parser.parseGreater() ? LayoutAttr()
                                                                                    : layout;
}

void LayoutAttr::print(AsmPrinter &printer) const { printer << '<' << str() << '>'; }

} // namespace tir
