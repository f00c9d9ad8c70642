// The registry of keys, and the check of one value against its key.

#include "ir/annotations/annotation.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "mlir/IR/Diagnostics.h"

#include "ir/annotations/wording.h"

using namespace mlir;

namespace tir {

/// Written only while the program or a plugin is being loaded, so readers need no lock.
static std::vector<const AnnotationKey *> &getRegistry() {
  static std::vector<const AnnotationKey *> keys;
  return keys;
}

AnnotationKey::AnnotationKey(StringRef name, std::vector<StringRef> carriers, Survival survival,
                             StringRef doc)
    : name(name), carriers(std::move(carriers)), survival(survival), doc(doc) {
  // A plugin that hides its symbols has its own copy of each key whose header it includes.
  if (const AnnotationKey *twin = find(name); twin && twin->doc == doc)
    return;
  auto comesFirst = [&](const AnnotationKey *key) { return key->name <= name; };
  getRegistry().insert(llvm::partition_point(getRegistry(), comesFirst), this);
}

AnnotationKey::~AnnotationKey() { llvm::erase(getRegistry(), this); }

ArrayRef<const AnnotationKey *> AnnotationKey::getAll() { return getRegistry(); }

const AnnotationKey *AnnotationKey::find(StringRef name) {
  auto found = llvm::partition_point(getRegistry(),
                                     [&](const AnnotationKey *key) { return key->name < name; });
  return found != getRegistry().end() && (*found)->name == name ? *found : nullptr;
}

std::string AnnotationKey::describeCarriers() const {
  return annotation::joinAlternatives(llvm::map_to_vector(carriers, [](StringRef carrier) {
    return carrier.consume_back(".*") ? carrier.str() + " operators" : carrier.str();
  }));
}

bool AnnotationKey::mayStandOn(Site site) const {
  return llvm::any_of(carriers, [&](StringRef carrier) { return site.matches(carrier); });
}

LogicalResult AnnotationKey::verify(Site site, Attribute value) const {
  if (!mayStandOn(site))
    return emitError(site.getLoc()) << "annotation '" << name << "' belongs on "
                                    << describeCarriers() << ", but is on " << site.describe();
  std::optional<annotation::Mismatch> mismatch = getType().check(value);
  if (!mismatch)
    return success();
  InFlightDiagnostic error = emitError(site.getLoc());
  error << "annotation '" << name << "' on " << site.describe() << " must be "
        << getType().describe({.withRange = mismatch->outOfRange}) << ", but "
        << annotation::describeFound(*mismatch);
  if (std::string fix = annotation::suggestFix(*mismatch); !fix.empty())
    error.attachNote() << fix;
  return error;
}

} // namespace tir
