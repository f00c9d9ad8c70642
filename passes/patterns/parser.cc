// Parses patterns by recursive descent.
//
//   pattern := term ('|' term)*
//   term    := primary ('!' | ':' type)*
//   primary := '_' | 'const' ('(' number (',' number)? ')')? | '%' name ('=' term)?
//            | '(' pattern ')' | op '?'? ('(' pattern,* ')')? ('{' (name '=' numbers),* '}')?
//   type    := element-type? ('[' (integer | name),* ']')?

#include "passes/patterns/parser.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "mlir/AsmParser/AsmParser.h"

#include "ir/annotations/wording.h"

using namespace mlir;

namespace tir::pattern {
namespace {

/// Bounds the recursion of the parser and of the matcher.
constexpr unsigned kMaxParts = 256;

template <unsigned... counts>
std::optional<size_t> getArity(OperationName op) {
  std::optional<size_t> arity;
  if (op.hasTrait<OpTrait::OneOperand>())
    arity = 1;
  ((arity = op.hasTrait<OpTrait::NOperands<counts>::template Impl>() ? counts : arity), ...);
  return arity;
}

class Parser {
public:
  Parser(StringRef text, MLIRContext *context) : text(text), rest(text), context(context) {
    rest.consume_front("\xEF\xBB\xBF");
    context->getOrLoadDialect<relax::RelaxDialect>();
  }

  FailureOr<GraphPattern> parseWhole() {
    FailureOr<GraphPattern> pattern = parseAlternatives();
    if (succeeded(pattern) && !here().empty())
      return fail(here(), "expected the end of the pattern");
    return pattern;
  }

  FailureOr<std::vector<NamedPattern>> parseDefinitions() {
    std::vector<NamedPattern> patterns;
    do {
      StringRef start = here(), name = takeWord();
      if (name.empty() || !take("="))
        return fail(start, "expected a name and '=', as in dense=relu(matmul(_, const))");
      captures.clear();
      numParts = 0;
      FailureOr<GraphPattern> pattern = parseAlternatives();
      if (failed(pattern))
        return failure();
      patterns.push_back({name.str(), *pattern});
    } while (take(";") && !here().empty());
    if (!here().empty())
      return fail(here(), "expected ';' or the end of the pattern");
    return patterns;
  }

private:
  StringRef here() { return rest = rest.ltrim(); }
  bool take(StringRef token) { return here().starts_with(token) && rest.consume_front(token); }

  StringRef takeWord(StringRef symbols = "_.") {
    StringRef word =
        here().take_while([&](char c) { return llvm::isAlnum(c) || symbols.contains(c); });
    rest = rest.drop_front(word.size());
    return word;
  }

  LogicalResult fail(StringRef at, const Twine &message) const {
    StringRef before = text.take_front(at.data() - text.data());
    size_t lineStart = before.rfind('\n') + 1, column = before.size() - lineStart;
    Location loc = FileLineColLoc::get(context, "<pattern>", before.count('\n') + 1, column + 1);
    InFlightDiagnostic error = emitError(loc, message);
    error.attachNote() << text.drop_front(lineStart).split('\n').first.rtrim().str();
    error.attachNote() << std::string(column, ' ') + "^";
    return error;
  }

  LogicalResult expect(StringRef token) {
    return take(token) ? success() : fail(here(), "expected '" + token + "'");
  }

  LogicalResult countPart() {
    if (++numParts <= kMaxParts)
      return success();
    return fail(here(), "a pattern may have at most " + Twine(kMaxParts) + " parts; split it");
  }

  /// What follows an opening bracket.
  LogicalResult parseList(StringRef close, function_ref<LogicalResult()> parseItem) {
    if (take(close))
      return success();
    do {
      if (failed(parseItem()))
        return failure();
    } while (take(","));
    return take(close) ? success() : fail(here(), "expected ',' or '" + close + "'");
  }

  LogicalResult parseNumber(double &number) {
    StringRef start = here(), word = takeWord("+-.");
    if (word == "true" || word == "false")
      number = word == "true";
    else if (word.empty() || word.getAsDouble(number))
      return fail(start, "expected a number");
    return success();
  }

  FailureOr<GraphPattern> parseAlternatives() {
    FailureOr<GraphPattern> pattern = parseTerm();
    while (succeeded(pattern) && take("|")) {
      FailureOr<GraphPattern> other = parseTerm();
      pattern = failed(other) ? other : *pattern | *other;
    }
    return pattern;
  }

  FailureOr<GraphPattern> parseTerm() {
    if (failed(countPart()))
      return failure();
    FailureOr<GraphPattern> pattern = parsePrimary();
    while (succeeded(pattern) && (here().starts_with("!") || here().starts_with(":"))) {
      if (failed(countPart()))
        return failure();
      pattern = take(":") ? parseType(*pattern) : (take("!"), pattern->withOneUse());
    }
    return pattern;
  }

  FailureOr<GraphPattern> parsePrimary() {
    if (take("(")) {
      FailureOr<GraphPattern> pattern = parseAlternatives();
      if (failed(pattern) || failed(expect(")")))
        return failure();
      return pattern;
    }
    if (take("%"))
      return parseCapture();
    StringRef word = takeWord();
    if (word.empty())
      return fail(here(), "expected an op, '_', 'const' or a name such as %x");
    if (word == "_")
      return any();
    return word == "const" ? parseConstant() : parseOp(word);
  }

  FailureOr<GraphPattern> parseConstant() {
    if (!take("("))
      return constant();
    double value = 0, tolerance = 0;
    if (failed(parseNumber(value)) || (take(",") && failed(parseNumber(tolerance))) ||
        failed(expect(")")))
      return failure();
    return splat(value, tolerance);
  }

  FailureOr<GraphPattern> parseCapture() {
    StringRef name = takeWord();
    if (name.empty())
      return fail(name, "expected a name after '%'");
    bool isDefinition = take("=");
    FailureOr<GraphPattern> pattern = isDefinition ? parseTerm() : any();
    if (failed(pattern))
      return failure();
    auto [known, isNew] = captures.try_emplace(name, pattern->named(name.str()));
    if (isDefinition && !isNew)
      return fail(name, "%" + name + " is in use already; define it where it first appears");
    return known->second;
  }

  LogicalResult failUnknown(StringRef word, const Twine &what, ArrayRef<StringRef> known) const {
    std::optional<StringRef> nearest = annotation::findNearest(word, known);
    return fail(word, "'" + word + "' is not " + what +
                          (nearest ? "; did you mean '" + nearest->str() + "'?" : ""));
  }

  FailureOr<RegisteredOperationName> findOp(StringRef word) const {
    std::string name = (word.contains('.') ? word : "relax." + word).str();
    context->getOrLoadDialect(StringRef(name).split('.').first);
    if (auto found = RegisteredOperationName::lookup(name, context))
      return *found;
    SmallVector<StringRef> known = {"const"};
    for (RegisteredOperationName op : context->getRegisteredOperations())
      if (op.hasTrait<relax::Operator>())
        known.push_back(word.contains('.') ? op.getStringRef() : op.stripDialect());
    return failUnknown(word, "an operator", known);
  }

  FailureOr<GraphPattern> parseOp(StringRef word) {
    FailureOr<RegisteredOperationName> name = findOp(word);
    if (failed(name))
      return failure();
    bool isOptional = take("?"), hasOperands = take("(");
    std::vector<GraphPattern> operands;
    auto parseOperand = [&]() -> LogicalResult {
      FailureOr<GraphPattern> operand = parseAlternatives();
      if (succeeded(operand))
        operands.push_back(*operand);
      return operand;
    };
    if (hasOperands && failed(parseList(")", parseOperand)))
      return failure();
    std::optional<size_t> arity = getArity<2, 3, 4, 5, 6>(*name);
    if (hasOperands && arity && *arity != operands.size())
      return fail(word, "'" + word + "' takes " + Twine(*arity) +
                            (*arity == 1 ? " operand" : " operands") + ", but has " +
                            Twine(operands.size()));
    if (isOptional && operands.empty())
      return fail(word, "an optional op needs the operand that stands for it, as in relu?(matmul)");

    GraphPattern pattern = op(name->getStringRef(), operands);
    if (take("{") && failed(parseList("}", [&] { return parseAttribute(*name, pattern); })))
      return failure();
    return isOptional ? pattern | operands.front() : pattern;
  }

  LogicalResult parseAttribute(OperationName op, GraphPattern &pattern) {
    SmallVector<StringRef> known(op.getAttributeNames().begin(), op.getAttributeNames().end());
    StringRef name = takeWord();
    if (name.empty())
      return fail(name, "expected the name of an attribute");
    if (!llvm::is_contained(known, name))
      return failUnknown(name, "an attribute of '" + op.getStringRef() + "'", known);
    std::vector<double> numbers;
    auto parseItem = [&] { return parseNumber(numbers.emplace_back()); };
    if (failed(countPart()) || failed(expect("=")) ||
        failed(take("[") ? parseList("]", parseItem) : parseItem()))
      return failure();
    pattern = pattern.withAttr(name.str(), std::move(numbers));
    return success();
  }

  Type parseElementType(StringRef word) const {
    ScopedDiagnosticHandler silence(context, [](Diagnostic &) {});
    Type type = mlir::parseType(word, context);
    return type && isElementType(type) ? type : nullptr;
  }

  FailureOr<GraphPattern> parseType(GraphPattern pattern) {
    if (!here().starts_with("[")) {
      StringRef word = takeWord();
      Type type = parseElementType(word);
      if (!type)
        return fail(word, "expected a type such as f32, [n, 128] or f32[_, _]");
      pattern = pattern.withElementType(type);
    }
    if (!take("["))
      return pattern;
    std::vector<Size> shape;
    if (failed(parseList("]", [&] { return parseSize(shape.emplace_back()); })))
      return failure();
    return pattern.withShape(std::move(shape));
  }

  LogicalResult parseSize(Size &size) {
    StringRef word = takeWord();
    if (int64_t number = 0; !word.getAsInteger(10, number))
      size = number;
    else if (!word.empty() && !llvm::isDigit(word.front()))
      size = word.str();
    else
      return fail(word, "expected a size: a whole number, a name or '_'");
    return success();
  }

  StringRef text, rest;
  MLIRContext *context;
  llvm::StringMap<GraphPattern> captures;
  unsigned numParts = 0;
};

} // namespace

FailureOr<GraphPattern> parsePattern(StringRef text, MLIRContext *context) {
  return Parser(text, context).parseWhole();
}

FailureOr<std::vector<NamedPattern>> parseNamedPatterns(StringRef text, MLIRContext *context) {
  return Parser(text, context).parseDefinitions();
}

} // namespace tir::pattern
