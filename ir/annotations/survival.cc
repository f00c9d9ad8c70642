// Carries annotations from op to op, and reports those that are lost.

#include "ir/annotations/survival.h"

#include <string>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/raw_ostream.h"
#include "mlir/IR/Diagnostics.h"

#include "ir/annotations/annotation.h"
#include "ir/annotations/wording.h"

using namespace mlir;

namespace tir {

using annotation::spell;

static SmallVector<const AnnotationKey *> getKeysOn(Site site) {
  SmallVector<const AnnotationKey *> keys;
  for (NamedAttribute attribute : site.getAttrs())
    if (const AnnotationKey *key = AnnotationKey::find(attribute.getName()))
      keys.push_back(key);
  return keys;
}

/// Compares spellings, since `4 : i32` and `4 : i64` are one value, as are `true` and a bare key.
static bool disagree(const AnnotationKey &key, Site a, Site b) {
  if (!key.isOn(a) || !key.isOn(b))
    return false;
  auto spellFully = [&](Site site) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    site.getAttr(key.getName()).print(stream, /*elideType=*/true);
    return text == "unit" ? "true" : text;
  };
  return spellFully(a) != spellFully(b);
}

static void drop(const AnnotationKey &key, Site site, const Twine &reason) {
  if (key.getSurvival() != Survival::Stays)
    emitWarning(site.getLoc()) << "annotation '" << key.getName() << "' on " << site.describe()
                               << " had no effect: " << reason;
  site.removeAttr(key.getName());
}

static void copyIfAbsent(const AnnotationKey &key, Site from, Site to) {
  if (key.mayStandOn(to) && !key.isOn(to))
    to.setAttr(key.getName(), from.getAttr(key.getName()));
}

static void move(const AnnotationKey &key, Site from, Site to) {
  if (!key.mayStandOn(to))
    return;
  if (disagree(key, from, to))
    return drop(key, from, "it became " + to.describe() + ", which has a value of its own");
  copyIfAbsent(key, from, to);
  from.removeAttr(key.getName());
}

LogicalResult carryAnnotations(Site from, Site to, Change change) {
  for (const AnnotationKey *key : getKeysOn(from)) {
    bool spreads = key->getSurvival() == Survival::Spreads;
    if (spreads && change == Change::Fusion && disagree(*key, from, to))
      return emitError(from.getLoc())
             << "annotation '" << key->getName() << "' on " << from.describe() << " is "
             << spell(from.getAttr(key->getName())) << ", but the group that it is fused into has "
             << spell(to.getAttr(key->getName()));
    if (change == Change::Lowering)
      move(*key, from, to);
    else if (spreads)
      copyIfAbsent(*key, from, to);
    else if (change == Change::Inlining)
      drop(*key, from, "it was inlined");
  }
  return success();
}

bool annotationsAgree(Site a, Site b) {
  return llvm::none_of(getKeysOn(a), [&](const AnnotationKey *key) {
    return key->getSurvival() == Survival::Spreads && disagree(*key, a, b);
  });
}

void warnUnusedAnnotations(Operation *root) {
  root->walk<WalkOrder::PreOrder>([](Operation *op) {
    for (Site site : Site::allOf(op))
      for (const AnnotationKey *key : getKeysOn(site))
        if (key->getSurvival() != Survival::Stays)
          drop(*key, site, "no pass honoured it");
  });
}

} // namespace tir
