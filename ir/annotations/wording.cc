// Puts values, and what is wrong with them, into words.

#include "ir/annotations/wording.h"

#include <algorithm>
#include <optional>
#include <string>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/raw_ostream.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;

namespace tir::annotation {

constexpr size_t kLongestSpelling = 100;

std::string spell(Attribute value) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  value.print(stream, /*elideType=*/isa<IntegerAttr, FloatAttr>(value));
  return text.size() > kLongestSpelling ? text.substr(0, kLongestSpelling) + "..." : text;
}

static std::string describeValue(Attribute value) {
  if (!value)
    return "missing";
  if (isa<UnitAttr>(value))
    return "given no value";
  StringRef kind = llvm::TypeSwitch<Attribute, StringRef>(value)
                       .Case([](BoolAttr) { return "boolean"; })
                       .Case([](IntegerAttr) { return "integer"; })
                       .Case([](FloatAttr) { return "float"; })
                       .Case([](StringAttr) { return "string"; })
                       .Case([](ArrayAttr) { return "list"; })
                       .Case([](DictionaryAttr) { return "record"; })
                       .Default(StringRef("attribute"));
  return "the " + kind.str() + " " + spell(value);
}

std::string describeFound(const Mismatch &mismatch) {
  std::string subject = mismatch.path.empty() ? "" : mismatch.path + " ";
  return subject + "is " + describeValue(mismatch.found) + mismatch.detail;
}

static bool isOfKind(Attribute value, const ValueType &type) {
  std::optional<Mismatch> mismatch = type.check(value);
  return !mismatch || mismatch->outOfRange;
}

static bool fitsUnquoted(StringRef text, const ValueType &type) {
  if (text.size() > kLongestSpelling)
    return false;
  // Verifiers run in parallel, so silencing the parser in their context would silence them too.
  MLIRContext scratch(MLIRContext::Threading::DISABLED);
  ScopedDiagnosticHandler silence(&scratch, [](Diagnostic &) {});
  Attribute parsed = parseAttribute(text, &scratch);
  return parsed && isOfKind(parsed, type);
}

/// The list that was meant by a single value or by one of MLIR's dense arrays.
static ArrayAttr asList(Attribute value) {
  Builder builder(value.getContext());
  if (auto array = dyn_cast<DenseI64ArrayAttr>(value))
    return builder.getI64ArrayAttr(array);
  if (auto array = dyn_cast<DenseI32ArrayAttr>(value))
    return builder.getI64ArrayAttr(llvm::to_vector_of<int64_t>(array.asArrayRef()));
  return builder.getArrayAttr(value);
}

std::string suggestFix(const Mismatch &mismatch) {
  Attribute found = mismatch.found;
  if (!found || mismatch.outOfRange)
    return mismatch.fix;
  const ValueType &expected = *mismatch.expected;
  if (auto text = dyn_cast<StringAttr>(found); text && fitsUnquoted(text, expected))
    return "remove the quotes: " + text.str();
  if (isOfKind(asList(found), expected))
    return "write it as a list: " + spell(asList(found));
  if (auto list = dyn_cast<ArrayAttr>(found);
      list && list.size() == 1 && isOfKind(list[0], expected))
    return "remove the brackets: " + spell(list[0]);
  return mismatch.fix;
}

std::string joinAlternatives(ArrayRef<std::string> words) {
  if (words.size() < 2)
    return llvm::join(words, "");
  return llvm::join(words.drop_back(), ", ") + " or " + words.back();
}

std::optional<StringRef> findNearest(StringRef word, ArrayRef<StringRef> candidates) {
  std::optional<StringRef> nearest;
  size_t bound = std::max<size_t>(2, word.size() / 2);
  for (StringRef candidate : candidates) {
    size_t distance = word.edit_distance_insensitive(candidate);
    if (distance < bound || (distance == bound && !nearest)) {
      nearest = candidate;
      bound = distance;
    }
  }
  return nearest;
}

} // namespace tir::annotation
