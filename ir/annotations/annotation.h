// Typed annotations. A key is declared once, as a global, which registers it:
//
//   inline const Annotation<annotation::Int> kDepth{{
//       .name = "mine.depth",
//       .type = {1, 8},
//       .carriers = {"tir.block"},
//       .doc = "How many tiles are fetched ahead.",
//   }};
//
//   FailureOr<std::optional<int64_t>> depth = kDepth.take(block);

#ifndef TIR_IR_ANNOTATIONS_ANNOTATION_H_
#define TIR_IR_ANNOTATIONS_ANNOTATION_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/LogicalResult.h"
#include "mlir/IR/Attributes.h"

#include "ir/annotations/site.h"
#include "ir/annotations/value_types.h"

namespace tir {

/// What becomes of an annotation when its op is lowered, fused or inlined. See survival.h.
enum class Survival {
  /// Describes one computation. It moves to what its op is lowered to, stays on its op inside a
  /// fused group, and is dropped with a warning if its op is inlined.
  Follows,
  /// Describes all that its op does. It moves to what its op is lowered to, and is copied to a
  /// fused group, whose members must agree, and to inlined ops that have no value of their own.
  Spreads,
  /// States a fact, as a name in a signature does. It moves like one that follows, but asks nothing
  /// of any pass, so it is never reported as unused.
  Stays,
};

/// A declared key, whatever its type.
class AnnotationKey {
public:
  /// The key of this name, or null.
  static const AnnotationKey *find(llvm::StringRef name);
  /// Every declared key, sorted by name. A name that was declared twice comes twice.
  static llvm::ArrayRef<const AnnotationKey *> getAll();

  AnnotationKey(const AnnotationKey &) = delete;
  AnnotationKey &operator=(const AnnotationKey &) = delete;
  virtual ~AnnotationKey();

  llvm::StringRef getName() const { return name; }
  llvm::StringRef getDoc() const { return doc; }
  Survival getSurvival() const { return survival; }
  virtual const annotation::ValueType &getType() const = 0;

  /// As in "tir.block or relax operators".
  std::string describeCarriers() const;
  bool mayStandOn(Site site) const;
  bool isOn(Site site) const { return static_cast<bool>(site.getAttr(name)); }

  /// Reports an error at `site` unless it may carry this key with this value.
  llvm::LogicalResult verify(Site site, mlir::Attribute value) const;

protected:
  AnnotationKey(llvm::StringRef name, std::vector<llvm::StringRef> carriers, Survival survival,
                llvm::StringRef doc);

private:
  llvm::StringRef name;
  std::vector<llvm::StringRef> carriers;
  Survival survival;
  llvm::StringRef doc;
};

/// A key whose values have the type `Type`, one of those in value_types.h.
template <typename Type>
class Annotation : public AnnotationKey {
public:
  using Value = typename Type::Value;

  struct Declaration {
    /// With a prefix, as in "mine.depth".
    llvm::StringRef name;
    Type type = {};
    /// Where the key may stand, as `Site::matches` reads them.
    std::vector<llvm::StringRef> carriers;
    Survival survival = Survival::Follows;
    /// One sentence.
    llvm::StringRef doc;
  };

  explicit Annotation(Declaration declared)
      : AnnotationKey(declared.name, std::move(declared.carriers), declared.survival, declared.doc),
        type(std::move(declared.type)) {}

  const Type &getType() const override { return type; }

  /// The value, nothing if there is none, or failure after an error at `site`.
  llvm::FailureOr<std::optional<Value>> get(Site site) const {
    mlir::Attribute value = site.getAttr(getName());
    if (!value)
      return std::optional<Value>();
    if (failed(verify(site, value)))
      return llvm::failure();
    return std::optional<Value>(type.read(value));
  }

  /// The value, `fallback` if there is none, or failure after an error at `site`.
  llvm::FailureOr<Value> getOr(Site site, Value fallback) const {
    llvm::FailureOr<std::optional<Value>> value = get(site);
    if (failed(value))
      return llvm::failure();
    return (*value).value_or(std::move(fallback));
  }

  /// Like `get`, for the pass that honours the annotation: removing it is what marks it as used.
  llvm::FailureOr<std::optional<Value>> take(Site site) const {
    llvm::FailureOr<std::optional<Value>> value = get(site);
    if (succeeded(value) && *value)
      site.removeAttr(getName());
    return value;
  }

  /// Attaches `value`, or reports an error and changes nothing.
  llvm::LogicalResult set(Site site, const Value &value) const {
    mlir::Attribute attribute = type.write(site.getContext(), value);
    if (failed(verify(site, attribute)))
      return llvm::failure();
    site.setAttr(getName(), attribute);
    return llvm::success();
  }

private:
  Type type;
};

} // namespace tir

#endif // TIR_IR_ANNOTATIONS_ANNOTATION_H_
