// The types that an annotation's value can have. Each checks an attribute, and converts between an
// attribute that passed the check and its C++ `Value`.

#ifndef TIR_IR_ANNOTATIONS_VALUE_TYPES_H_
#define TIR_IR_ANNOTATIONS_VALUE_TYPES_H_

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace tir::annotation {

class ValueType;

/// The first part of a value that does not fit its type.
struct Mismatch {
  const ValueType *expected;
  /// Null for a missing field.
  mlir::Attribute found;
  /// The value is of the right kind, but outside the range.
  bool outOfRange = false;
  /// Where in the whole value, as in "element 1". Empty for the whole.
  std::string path;
  /// What is wrong with `found`, where its kind does not show it: " with the unknown field 'x'".
  std::string detail;
  /// What to do about it, where only the type can tell.
  std::string fix;
};

/// How a type is put into words.
struct Wording {
  bool plural = false;
  bool withRange = true;
};

class ValueType {
public:
  virtual ~ValueType() = default;
  virtual std::optional<Mismatch> check(mlir::Attribute value) const = 0;
  /// As in "a list of integers from 0 to 3".
  virtual std::string describe(Wording wording = {}) const = 0;
};

/// An integer from `min` to `max`, both included.
class Int : public ValueType {
public:
  using Value = int64_t;
  using Limits = std::numeric_limits<Value>;
  Int(Value min = Limits::min(), Value max = Limits::max()) : min(min), max(max) {}

  std::optional<Mismatch> check(mlir::Attribute value) const override;
  std::string describe(Wording wording = {}) const override;
  Value read(mlir::Attribute value) const;
  mlir::Attribute write(mlir::MLIRContext *context, Value value) const;

private:
  Value min, max;
};

class Float : public ValueType {
public:
  using Value = double;
  std::optional<Mismatch> check(mlir::Attribute value) const override;
  std::string describe(Wording wording = {}) const override;
  Value read(mlir::Attribute value) const;
  mlir::Attribute write(mlir::MLIRContext *context, Value value) const;
};

/// `true` or `false`. A key written with no value is true.
class Bool : public ValueType {
public:
  using Value = bool;
  std::optional<Mismatch> check(mlir::Attribute value) const override;
  std::string describe(Wording wording = {}) const override;
  Value read(mlir::Attribute value) const;
  mlir::Attribute write(mlir::MLIRContext *context, Value value) const;
};

class String : public ValueType {
public:
  /// What is read lives as long as the context.
  using Value = llvm::StringRef;
  std::optional<Mismatch> check(mlir::Attribute value) const override;
  std::string describe(Wording wording = {}) const override;
  Value read(mlir::Attribute value) const;
  mlir::Attribute write(mlir::MLIRContext *context, Value value) const;
};

namespace detail {

class EnumBase : public ValueType {
public:
  EnumBase(std::initializer_list<llvm::StringRef> names) : names(names) {}
  std::optional<Mismatch> check(mlir::Attribute value) const override;
  std::string describe(Wording wording = {}) const override;

protected:
  size_t readIndex(mlir::Attribute value) const;
  mlir::Attribute writeIndex(mlir::MLIRContext *context, size_t index) const;

private:
  std::vector<llvm::StringRef> names;
};

using Fields = llvm::SmallVector<std::pair<llvm::StringRef, const ValueType *>>;

std::optional<Mismatch> checkList(const ValueType &list, const ValueType &element,
                                  mlir::Attribute value);
std::optional<Mismatch> checkRecord(const ValueType &record, const Fields &fields,
                                    mlir::Attribute value);
std::string describeRecord(const Fields &fields, Wording wording);
bool isNone(mlir::Attribute value);
mlir::Attribute getNone(mlir::MLIRContext *context);

} // namespace detail

/// One of some strings, given in the order of the enumerators of `E`, which count from 0.
template <typename E>
class Enum : public detail::EnumBase {
public:
  using Value = E;
  using EnumBase::EnumBase;

  Value read(mlir::Attribute value) const { return static_cast<E>(readIndex(value)); }
  mlir::Attribute write(mlir::MLIRContext *context, Value value) const {
    return writeIndex(context, static_cast<size_t>(value));
  }
};

/// `[a, b, ...]`.
template <typename Element>
class List : public ValueType {
public:
  using Value = std::vector<typename Element::Value>;
  List(Element element = {}) : element(std::move(element)) {}

  std::optional<Mismatch> check(mlir::Attribute value) const override {
    return detail::checkList(*this, element, value);
  }
  std::string describe(Wording wording = {}) const override {
    return (wording.plural ? "lists of " : "a list of ") +
           element.describe({.plural = true, .withRange = wording.withRange});
  }
  Value read(mlir::Attribute value) const {
    Value values;
    for (mlir::Attribute item : llvm::cast<mlir::ArrayAttr>(value))
      values.push_back(element.read(item));
    return values;
  }
  mlir::Attribute write(mlir::MLIRContext *context, const Value &values) const {
    llvm::SmallVector<mlir::Attribute> items;
    for (const auto &item : values)
      items.push_back(element.write(context, item));
    return mlir::ArrayAttr::get(context, items);
  }

private:
  Element element;
};

/// A value or `none`. A record may also leave such a field out.
template <typename Present>
class Optional : public ValueType {
public:
  using Value = std::optional<typename Present::Value>;
  Optional(Present present = {}) : present(std::move(present)) {}

  std::optional<Mismatch> check(mlir::Attribute value) const override {
    return detail::isNone(value) ? std::nullopt : present.check(value);
  }
  std::string describe(Wording wording = {}) const override {
    return present.describe(wording) + " or none";
  }
  Value read(mlir::Attribute value) const {
    return detail::isNone(value) ? std::nullopt : Value(present.read(value));
  }
  mlir::Attribute write(mlir::MLIRContext *context, const Value &value) const {
    return value ? present.write(context, *value) : detail::getNone(context);
  }

private:
  Present present;
};

template <typename Type>
struct Field {
  llvm::StringRef name;
  Type type = {};
};

/// `{name = value, ...}`, read as a tuple in the order of the fields.
template <typename... Types>
class Record : public ValueType {
public:
  using Value = std::tuple<typename Types::Value...>;
  Record(Field<Types>... fields) : fields(std::move(fields)...) {}

  std::optional<Mismatch> check(mlir::Attribute value) const override {
    return detail::checkRecord(*this, getFields(), value);
  }
  std::string describe(Wording wording = {}) const override {
    return detail::describeRecord(getFields(), wording);
  }
  Value read(mlir::Attribute value) const {
    auto record = llvm::cast<mlir::DictionaryAttr>(value);
    return std::apply(
        [&](auto &...field) { return Value(field.type.read(record.get(field.name))...); }, fields);
  }
  mlir::Attribute write(mlir::MLIRContext *context, const Value &value) const {
    return write(context, value, std::index_sequence_for<Types...>());
  }

private:
  detail::Fields getFields() const {
    return std::apply([](auto &...field) { return detail::Fields{{field.name, &field.type}...}; },
                      fields);
  }
  template <size_t... I>
  mlir::Attribute write(mlir::MLIRContext *context, const Value &value,
                        std::index_sequence<I...>) const {
    llvm::SmallVector<mlir::NamedAttribute> entries = {mlir::NamedAttribute(
        std::get<I>(fields).name, std::get<I>(fields).type.write(context, std::get<I>(value)))...};
    return mlir::DictionaryAttr::get(context, entries);
  }

  std::tuple<Field<Types>...> fields;
};

} // namespace tir::annotation

#endif // TIR_IR_ANNOTATIONS_VALUE_TYPES_H_
