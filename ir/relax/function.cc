// Graph functions: their text, their symbols and their names.

#include "llvm/ADT/StringSet.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionImplementation.h"

#include "ir/annotations/site.h"
#include "ir/annotations/verify.h"
#include "ir/relax/effects.h"
#include "ir/relax/lattice.h"
#include "ir/relax/symbols.h"
#include "ir/relax/syntax.h"
#include "ir/tir/syntax.h"

using namespace mlir;

namespace tir::relax {

void FuncOp::build(OpBuilder &builder, OperationState &state, StringRef name, TypeRange inputs,
                   TypeRange results, ArrayRef<Expr> sizes) {
  auto &properties = state.getOrAddProperties<Properties>();
  properties.sym_name = builder.getStringAttr(name);
  properties.function_type = TypeAttr::get(builder.getFunctionType(inputs, results));
  properties.sizes = ExprListAttr::get(builder.getContext(), sizes);
  state.addRegion()->emplaceBlock().addArguments(
      inputs, SmallVector<Location>(inputs.size(), state.location));
}

ReturnOp FuncOp::getReturn() { return cast<ReturnOp>(getBody()->back()); }

void FuncOp::updateType() {
  llvm::SetVector<Expr> local = getLocalSymbols(*this);
  auto results = llvm::map_to_vector(getReturn().getValues().getTypes(),
                                     [&](Type type) { return forget(type, local); });
  setFunctionType(FunctionType::get(getContext(), getBody()->getArgumentTypes(), results));
}

StringRef FuncOp::getResultName(unsigned position) {
  return Site::result(*this, position).getName();
}

void FuncOp::getAsmBlockArgumentNames(Region &, OpAsmSetValueNameFn setName) {
  nameArguments(*this, setName);
}

static llvm::SetVector<Expr> getSymbolsBoundByArguments(FuncOp function) {
  llvm::SetVector<Expr> symbols;
  for (Type type : function.getArgumentTypes())
    forEachSize(type, [&](Expr size) {
      if (size.isSymbol())
        symbols.insert(size);
    });
  return symbols;
}

SmallVector<Expr> FuncOp::getSymbols() {
  llvm::SetVector<Expr> symbols = getSymbolsBoundByArguments(*this);
  symbols.insert_range(getSizes());
  return llvm::to_vector(symbols);
}

void FuncOp::inferSizes() {
  llvm::SetVector<Expr> used = getSymbolsIn(getArgumentTypes());
  getRegion().walk([&](Operation *op) { collectMentionedSymbols(op, used); });
  llvm::SetVector<Expr> bound = getLocalSymbols(*this);
  bound.insert_range(getSymbolsBoundByArguments(*this));
  used.remove_if([&](Expr symbol) { return bound.contains(symbol); });
  setSizesAttr(ExprListAttr::get(getContext(), used.getArrayRef()));
}

/// `"name": TYPE {ATTRIBUTES}`, where only the type is needed.
static ParseResult parseResult(OpAsmParser &parser, Type &type, DictionaryAttr &dictionary) {
  NamedAttrList attributes;
  std::string name;
  bool isNamed = succeeded(parser.parseOptionalString(&name));
  if ((isNamed && parser.parseColon()) || parseGraphType(parser, type) ||
      parser.parseOptionalAttrDict(attributes))
    return failure();
  if (isNamed)
    attributes.set(kNameAttribute, parser.getBuilder().getStringAttr(name));
  dictionary = attributes.getDictionary(parser.getContext());
  return success();
}

static ParseResult parseResults(OpAsmParser &parser, SmallVectorImpl<Type> &types,
                                SmallVectorImpl<DictionaryAttr> &attributes) {
  if (failed(parser.parseOptionalArrow()))
    return success();
  if (failed(parser.parseOptionalLParen()))
    return parseGraphType(parser, types.emplace_back());
  if (succeeded(parser.parseOptionalRParen()))
    return success();
  auto parseOne = [&] {
    return parseResult(parser, types.emplace_back(), attributes.emplace_back());
  };
  return failure(parser.parseCommaSeparatedList(parseOne) || parser.parseRParen());
}

ParseResult FuncOp::parse(OpAsmParser &parser, OperationState &state) {
  Builder &builder = parser.getBuilder();
  auto &properties = state.getOrAddProperties<Properties>();
  (void)impl::parseOptionalVisibilityKeyword(parser, state.attributes);
  if (succeeded(parser.parseOptionalKeyword("pure")))
    properties.pure = builder.getUnitAttr();

  SmallVector<OpAsmParser::Argument> arguments;
  auto parseArgument = [&] {
    return parseNamedArgument(parser, arguments.emplace_back(),
                              [&](Type &type) { return parseGraphType(parser, type); });
  };
  SmallVector<Type> results;
  SmallVector<DictionaryAttr> resultAttributes;
  if (parser.parseSymbolName(properties.sym_name) ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, parseArgument) ||
      parseResults(parser, results, resultAttributes) || parseSizes(parser, properties.sizes) ||
      parser.parseOptionalAttrDictWithKeyword(state.attributes))
    return failure();

  auto inputs = llvm::map_to_vector(arguments, [](auto &argument) { return argument.type; });
  properties.function_type = TypeAttr::get(builder.getFunctionType(inputs, results));
  call_interface_impl::addArgAndResultAttrs(builder, state, arguments, resultAttributes,
                                            getArgAttrsAttrName(state.name),
                                            getResAttrsAttrName(state.name));
  Region *body = state.addRegion();
  if (parser.parseRegion(*body, arguments))
    return failure();
  if (body->empty())
    return parser.emitError(parser.getNameLoc(), "must end with 'relax.return'");
  return success();
}

static void printResults(OpAsmPrinter &printer, FuncOp function) {
  ArrayRef<Type> types = function.getResultTypes();
  if (types.empty())
    return;
  printer << " -> ";
  if (types.size() == 1 && function.getResultAttrs(0).empty())
    return printGraphType(printer, types.front());
  printer << '(';
  llvm::interleaveComma(llvm::seq(function.getNumResults()), printer, [&](unsigned position) {
    if (auto name = function.getResultAttrOfType<StringAttr>(position, kNameAttribute)) {
      printer.printString(name);
      printer << ": ";
    }
    printGraphType(printer, types[position]);
    printer.printOptionalAttrDict(function.getResultAttrs(position), {kNameAttribute});
  });
  printer << ')';
}

void FuncOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  if (std::optional<StringRef> visibility = getSymVisibility())
    printer << *visibility << ' ';
  printer << (getPure() ? "pure " : "");
  printer.printSymbolName(getSymName());
  printer << '(';
  llvm::interleaveComma(llvm::seq(getNumArguments()), printer, [&](unsigned position) {
    printNamedArgument(printer, *this, position, [&](Type type) { printGraphType(printer, type); });
  });
  printer << ')';
  printResults(printer, *this);
  printSizes(printer, *this, getSizesAttr());
  printer.printOptionalAttrDictWithKeyword((*this)->getAttrs(), getAttributeNames());
  printer << ' ';
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false);
}

static LogicalResult verifyUniqueNames(FuncOp function, StringRef what, unsigned count,
                                       Site (*getSite)(Operation *, unsigned)) {
  llvm::StringSet<> seen;
  for (unsigned position : llvm::seq(count))
    if (StringRef name = getSite(function, position).getName();
        !name.empty() && !seen.insert(name).second)
      return function.emitOpError("has two ") << what << " named \"" << name << "\"; rename one";
  return success();
}

static LogicalResult verifySizes(FuncOp function) {
  llvm::SetVector<Expr> bound = getSymbolsBoundByArguments(function);
  for (Expr size : function.getSizes()) {
    if (!size.isSymbol())
      return function.emitOpError("lists ")
             << size.str() << " in sizes(...), which takes only names";
    if (!bound.insert(size))
      return function.emitOpError("binds ") << size.str() << " twice; remove it from sizes(...)";
  }
  return success();
}

LogicalResult FuncOp::verify() {
  if (getBody()->empty() || !isa<ReturnOp>(getBody()->back()))
    return emitOpError("must end with 'relax.return'");
  for (auto [position, type] : llvm::enumerate(getArgumentTypes()))
    if (!isGraphType(type))
      return emitOpError("takes tensors, scalars, shapes and tuples, but ")
             << Site::argument(*this, position).describe() << " is " << type;
  return failure(failed(verifyAnnotations(*this)) || failed(verifySizes(*this)) ||
                 failed(verifyUniqueNames(*this, "arguments", getNumArguments(), Site::argument)) ||
                 failed(verifyUniqueNames(*this, "results", getNumResults(), Site::result)));
}

LogicalResult FuncOp::verifyRegions() {
  WalkResult walk = getRegion().walk([&](Operation *op) -> WalkResult {
    if (!isOperator(op) && op->getDialect() != (*this)->getDialect())
      return op->emitOpError("cannot stand in a graph; put it in a 'tir.func', and call that with "
                             "'relax.call_tir'");
    if (getPure() && op->getNumRegions() == 0 && !isa<CallTirOp>(op) && !countsAsPure(op))
      return op->emitOpError("has effects, but @") << getSymName() << " is declared 'pure'";
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted() || failed(verifySymbols(*this)));
}

LogicalResult ReturnOp::verify() {
  auto function = cast<FuncOp>((*this)->getParentOp());
  return failure(
      failed(detail::verifyGives(*this, getValues().getTypes(), "@" + function.getSymName(),
                                 function.getResultTypes())) ||
      failed(verifyAnnotations(*this)));
}

} // namespace tir::relax
