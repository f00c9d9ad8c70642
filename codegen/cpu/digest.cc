// Hashes IR without printing it, which would take as long as a good part of compiling it. MLIR's
// own hashes are of addresses. So each name, type and attribute is spelled once, and then numbered.

#include "codegen/cpu/digest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/ScopedPrinter.h"
#include "mlir/IR/BuiltinAttributes.h"

using namespace mlir;

namespace tir::cpu {
namespace {

/// Takes ops with the same name and attributes as one.
struct KindInfo : DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *op) {
    return llvm::hash_combine(op->getName(), op->getRawDictionaryAttrs(), op->hashProperties());
  }
  static bool isEqual(Operation *a, Operation *b) {
    if (llvm::is_contained({a, b}, getEmptyKey()) || llvm::is_contained({a, b}, getTombstoneKey()))
      return a == b;
    return a->getName() == b->getName() &&
           a->getRawDictionaryAttrs() == b->getRawDictionaryAttrs() &&
           (a->getPropertiesStorageSize() == 0 ||
            a->getName().compareOpProperties(a->getPropertiesStorage(), b->getPropertiesStorage()));
  }
};

class Hasher {
public:
  void add(Operation &op) {
    if (addNumber(kinds, &op)) {
      addText(op.getName().getStringRef());
      addAttribute(op.getRawDictionaryAttrs());
      addAttribute(op.getPropertiesAsAttribute());
    }
    words.append(
        {op.getNumOperands(), op.getNumResults(), op.getNumSuccessors(), op.getNumRegions()});
    for (Value operand : op.getOperands())
      addNumber(objects, operand.getAsOpaquePointer());
    for (Block *successor : op.getSuccessors())
      addNumber(objects, successor);
    define(op.getResults());
    for (Region &region : op.getRegions()) {
      words.push_back(region.getBlocks().size());
      for (Block &block : region)
        add(block);
    }
  }

  std::string finish() {
    hash.update({reinterpret_cast<const uint8_t *>(words.data()), words.size_in_bytes()});
    return llvm::toHex(hash.final());
  }

private:
  static constexpr uint32_t kEndOfBlock = ~0U;

  void add(Block &block) {
    addNumber(objects, &block);
    words.push_back(block.getNumArguments());
    define(block.getArguments());
    for (Operation &op : block)
      add(op);
    words.push_back(kEndOfBlock);
  }

  void define(ValueRange values) {
    for (Value value : values) {
      addNumber(objects, value.getAsOpaquePointer());
      if (addNumber(spelled, value.getType().getAsOpaquePointer()))
        addText(llvm::to_string(value.getType()));
    }
  }

  /// The printer leaves out the elements of resources, and others if flags say so.
  void addAttribute(Attribute attribute) {
    if (!addNumber(spelled, attribute.getAsOpaquePointer()))
      return;
    if (auto dictionary = dyn_cast_or_null<DictionaryAttr>(attribute)) {
      addText("{" + llvm::utostr(dictionary.size()));
      for (NamedAttribute entry : dictionary) {
        addText(entry.getName());
        addAttribute(entry.getValue());
      }
      return;
    }
    addText(attribute ? llvm::to_string(attribute) : "");
    auto addBytes = [&](ArrayRef<char> bytes) { addText({bytes.data(), bytes.size()}); };
    if (attribute)
      attribute.walk([&](DenseIntOrFPElementsAttr elements) { addBytes(elements.getRawData()); },
                     [&](DenseResourceElementsAttr elements) { addBytes(elements.getData()); });
  }

  /// Returns whether the number is new.
  template <typename Map>
  bool addNumber(Map &numbers, typename Map::key_type key) {
    auto [entry, isNew] = numbers.try_emplace(key, numbers.size());
    words.push_back(entry->second);
    return isNew;
  }

  void addText(StringRef text) {
    hash.update(llvm::utostr(text.size()) + ":");
    hash.update(text);
  }

  llvm::BLAKE3 hash;
  SmallVector<uint32_t> words;
  DenseMap<Operation *, uint32_t, KindInfo> kinds;
  /// Values and blocks.
  DenseMap<const void *, uint32_t> objects;
  /// Types and attributes.
  DenseMap<const void *, uint32_t> spelled;
};

} // namespace

std::string getDigest(Operation *root) {
  Hasher hasher;
  hasher.add(*root);
  return hasher.finish();
}

} // namespace tir::cpu
