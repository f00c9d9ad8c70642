// Looks keys up by name and checks their values.

#include "ir/annotations/verify.h"

#include <optional>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/annotations/annotation.h"
#include "ir/annotations/wording.h"

using namespace mlir;

namespace tir {

static StringRef dropPrefix(StringRef name) {
  return name.contains('.') ? name.split('.').second : name;
}

/// Compares names without their prefixes, which would make all short names look alike, and which
/// are as easy to get wrong as the rest.
static const AnnotationKey *findNearestKey(StringRef name) {
  ArrayRef<const AnnotationKey *> keys = AnnotationKey::getAll();
  auto stems = llvm::map_to_vector(keys, [](auto *key) { return dropPrefix(key->getName()); });
  std::optional<StringRef> nearest = annotation::findNearest(dropPrefix(name), stems);
  return nearest ? keys[llvm::find(stems, *nearest) - stems.begin()] : nullptr;
}

void noteNearestAnnotation(InFlightDiagnostic &error, StringRef name) {
  if (const AnnotationKey *nearest = findNearestKey(name))
    error.attachNote() << "did you mean '" << nearest->getName() << "'?";
  else
    error.attachNote() << "'tir-opt --list-annotations' lists the known keys; a plugin's keys need "
                          "--plugin=FILE";
}

static LogicalResult verifyByName(Site site, StringRef name, Attribute value) {
  if (const AnnotationKey *key = AnnotationKey::find(name))
    return key->verify(site, value);
  InFlightDiagnostic error = emitError(site.getLoc());
  error << "unknown annotation '" << name << "' on " << site.describe();
  noteNearestAnnotation(error, name);
  return error;
}

LogicalResult verifyAnnotation(Site site, NamedAttribute attribute) {
  return verifyByName(site, attribute.getName(), attribute.getValue());
}

LogicalResult verifyAnnotations(Operation *op) {
  bool valid = true;
  for (Site site : Site::allOf(op))
    for (NamedAttribute attribute : site.getAttrs())
      valid &= succeeded(verifyAnnotation(site, attribute));
  return success(valid);
}

LogicalResult setAnnotation(Site site, StringRef name, Attribute value) {
  if (failed(verifyByName(site, name, value)))
    return failure();
  site.setAttr(name, value);
  return success();
}

} // namespace tir
