// Checks and converts the values of annotations.

#include "ir/annotations/value_types.h"

#include <optional>
#include <string>

#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

#include "ir/annotations/wording.h"

using namespace mlir;

namespace tir::annotation {

template <typename... Kinds>
static std::optional<Mismatch> checkKind(const ValueType *type, Attribute value) {
  if (isa_and_present<Kinds...>(value))
    return std::nullopt;
  return Mismatch{type, value};
}

static Mismatch inside(const std::string &part, Mismatch mismatch) {
  mismatch.path += mismatch.path.empty() ? part : " of " + part;
  return mismatch;
}

/// Attributes may be unsigned or wider than 64 bits, and must not wrap into range.
static llvm::APSInt getExact(IntegerAttr integer) {
  return llvm::APSInt(integer.getValue(), integer.getType().isUnsignedInteger());
}

std::optional<Mismatch> Int::check(Attribute value) const {
  auto integer = dyn_cast_if_present<IntegerAttr>(value);
  if (!integer || isa<BoolAttr>(integer))
    return Mismatch{this, value};
  if (getExact(integer) < min || getExact(integer) > max)
    return Mismatch{this, value, /*outOfRange=*/true};
  return std::nullopt;
}

std::string Int::describe(Wording wording) const {
  std::string noun = wording.plural ? "integers" : "an integer";
  bool hasMin = min != Limits::min(), hasMax = max != Limits::max();
  if (!wording.withRange || (!hasMin && !hasMax))
    return noun;
  if (hasMin && hasMax)
    return llvm::formatv("{0} from {1} to {2}", noun, min, max);
  return llvm::formatv("{0} of at {1} {2}", noun, hasMin ? "least" : "most", hasMin ? min : max);
}

int64_t Int::read(Attribute value) const {
  return getExact(cast<IntegerAttr>(value)).getExtValue();
}

Attribute Int::write(MLIRContext *context, int64_t value) const {
  return Builder(context).getI64IntegerAttr(value);
}

std::optional<Mismatch> Float::check(Attribute value) const {
  std::optional<Mismatch> mismatch = checkKind<FloatAttr>(this, value);
  if (mismatch && !Int().check(value))
    mismatch->fix = llvm::formatv("write it with a point: {0}.0", Int().read(value));
  return mismatch;
}

std::string Float::describe(Wording wording) const { return wording.plural ? "floats" : "a float"; }

double Float::read(Attribute value) const { return cast<FloatAttr>(value).getValueAsDouble(); }

Attribute Float::write(MLIRContext *context, double value) const {
  return Builder(context).getF64FloatAttr(value);
}

std::optional<Mismatch> Bool::check(Attribute value) const {
  std::optional<Mismatch> mismatch = checkKind<BoolAttr, UnitAttr>(this, value);
  if (mismatch)
    mismatch->fix = "write true or false";
  return mismatch;
}

std::string Bool::describe(Wording wording) const {
  return wording.plural ? "booleans" : "a boolean";
}

bool Bool::read(Attribute value) const {
  return isa<UnitAttr>(value) || cast<BoolAttr>(value).getValue();
}

Attribute Bool::write(MLIRContext *context, bool value) const {
  return BoolAttr::get(context, value);
}

std::optional<Mismatch> String::check(Attribute value) const {
  return checkKind<StringAttr>(this, value);
}

std::string String::describe(Wording wording) const {
  return wording.plural ? "strings" : "a string";
}

StringRef String::read(Attribute value) const { return cast<StringAttr>(value).getValue(); }

Attribute String::write(MLIRContext *context, StringRef value) const {
  return StringAttr::get(context, value);
}

namespace detail {

std::optional<Mismatch> EnumBase::check(Attribute value) const {
  auto name = dyn_cast_if_present<StringAttr>(value);
  if (name && llvm::is_contained(names, name.getValue()))
    return std::nullopt;
  Mismatch mismatch{this, value};
  if (std::optional<StringRef> nearest = name ? findNearest(name, names) : std::nullopt)
    mismatch.fix = llvm::formatv("did you mean \"{0}\"?", *nearest);
  return mismatch;
}

std::string EnumBase::describe(Wording) const {
  return joinAlternatives(
      llvm::map_to_vector(names, [](StringRef name) { return '"' + name.str() + '"'; }));
}

size_t EnumBase::readIndex(Attribute value) const {
  return llvm::find(names, cast<StringAttr>(value).getValue()) - names.begin();
}

Attribute EnumBase::writeIndex(MLIRContext *context, size_t index) const {
  // A value with no name stays a number, which the check then reports.
  return index < names.size() ? String().write(context, names[index])
                              : Int().write(context, static_cast<int64_t>(index));
}

std::optional<Mismatch> checkList(const ValueType &list, const ValueType &element,
                                  Attribute value) {
  auto items = dyn_cast_if_present<ArrayAttr>(value);
  if (!items)
    return Mismatch{&list, value};
  for (auto [index, item] : llvm::enumerate(items))
    if (std::optional<Mismatch> mismatch = element.check(item))
      return inside("element " + std::to_string(index), *mismatch);
  return std::nullopt;
}

std::optional<Mismatch> checkRecord(const ValueType &record, const Fields &fields,
                                    Attribute value) {
  auto entries = dyn_cast_if_present<DictionaryAttr>(value);
  if (!entries)
    return Mismatch{&record, value};
  auto names = llvm::to_vector_of<StringRef>(llvm::make_first_range(fields));
  for (NamedAttribute entry : entries) {
    StringRef name = entry.getName();
    if (llvm::is_contained(names, name))
      continue;
    Mismatch mismatch{&record, value};
    mismatch.detail = llvm::formatv(" with the unknown field '{0}'", name);
    if (std::optional<StringRef> nearest = findNearest(name, names))
      mismatch.fix = llvm::formatv("did you mean '{0}'?", *nearest);
    return mismatch;
  }
  for (auto [name, type] : fields)
    if (std::optional<Mismatch> mismatch = type->check(entries.get(name)))
      return inside("field '" + name.str() + "'", *mismatch);
  return std::nullopt;
}

std::string describeRecord(const Fields &fields, Wording wording) {
  auto entries = llvm::map_to_vector(fields, [&](auto field) {
    return field.first.str() + " = " + field.second->describe({.withRange = wording.withRange});
  });
  return (wording.plural ? "records {" : "a record {") + llvm::join(entries, ", ") + "}";
}

bool isNone(Attribute value) { return !value || value == getNone(value.getContext()); }

Attribute getNone(MLIRContext *context) { return TypeAttr::get(NoneType::get(context)); }

} // namespace detail
} // namespace tir::annotation
