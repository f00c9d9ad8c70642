// Keeps the kinds of target, and splits a spec into a kind and its options.

#include "codegen/target.h"

#include <optional>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include "ir/annotations/wording.h"

using namespace mlir;

namespace tir {

static std::vector<TargetKind> &getKinds() {
  static std::vector<TargetKind> kinds;
  return kinds;
}

void registerTarget(TargetKind kind) { getKinds().push_back(std::move(kind)); }

llvm::Error unknownInSpec(StringRef what, StringRef word, ArrayRef<StringRef> known) {
  std::string message = ("unknown " + what + " '" + word + "'").str();
  if (known.empty())
    return llvm::createStringError(message + "; there are none");
  if (std::optional<StringRef> nearest = annotation::findNearest(word, known))
    message += (" (did you mean '" + *nearest + "'?)").str();
  return llvm::createStringError(message + "; choose from: " + llvm::join(known, ", "));
}

static llvm::Expected<const TargetKind &> findKind(StringRef name) {
  SmallVector<StringRef> names;
  for (const TargetKind &kind : llvm::reverse(getKinds())) {
    if (kind.name == name || llvm::is_contained(kind.aliases, name))
      return kind;
    names.push_back(kind.name);
    llvm::append_range(names, kind.aliases);
  }
  llvm::sort(names);
  return unknownInSpec("target", name, names);
}

static llvm::Expected<TargetOptions> parseOptions(const TargetKind &kind,
                                                  ArrayRef<StringRef> words) {
  TargetOptions options;
  for (StringRef word : words) {
    auto [name, value] = word.ltrim('-').split('=');
    if (!word.starts_with('-') || value.empty())
      return llvm::createStringError("'" + word + "' in the target is not of the form -NAME=VALUE");
    if (!llvm::is_contained(kind.options, name))
      return unknownInSpec(kind.name + " option", name,
                           llvm::to_vector_of<StringRef>(kind.options));
    if (!options.try_emplace(name, value.str()).second)
      return llvm::createStringError("the target gives -" + name + " twice; keep one");
  }
  return options;
}

llvm::Expected<std::unique_ptr<Target>> parseTarget(StringRef spec) {
  SmallVector<StringRef> words;
  llvm::SplitString(spec, words);
  if (words.empty())
    return llvm::createStringError("the target is empty; name one, such as 'cpu'");
  llvm::Expected<const TargetKind &> kind = findKind(words.front());
  if (!kind)
    return kind.takeError();
  llvm::Expected<TargetOptions> options = parseOptions(*kind, ArrayRef(words).drop_front());
  if (!options)
    return options.takeError();
  return kind->create(*options);
}

} // namespace tir
