// Names, writes and compares side files.

#include "driver/side_file.h"

#include <climits>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;

namespace tir {

constexpr StringLiteral kSuffix = ".weights";

std::pair<uint64_t, int64_t> SideFile::getKey(WeightsAttr weights) {
  return {weights.getHash(), weights.getBytes()};
}

static std::string nameByHash(StringRef text) {
  return llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true, /*Width=*/16) + kSuffix.str();
}

OutputFile SideFile::at(std::string path) {
  return {std::move(path), FileKind::SideFile,
          [](std::string_view start) { return start.starts_with(kWeightsMagic); }};
}

std::string SideFile::getPathBeside(StringRef path) {
  StringRef name = llvm::sys::path::filename(path);
  if (name.size() + kSuffix.size() <= NAME_MAX)
    return (path + kSuffix).str();
  return path.drop_back(name.size()).str() + nameByHash(name);
}

void SideFile::add(WeightsAttr weights) {
  ArrayRef<char> bytes = WeightStore::get(context).getBytes(weights);
  if (!offsets.try_emplace(getKey(weights), end).second)
    return;
  parts.push_back(bytes);
  end += llvm::alignTo(bytes.size(), kWeightsAlignment);
}

std::string SideFile::getNameFromContents() const {
  std::string keys;
  for (auto [key, offset] : offsets)
    keys += llvm::utohexstr(key.first) + ':' + llvm::utostr(key.second) + ' ';
  return nameByHash(keys);
}

WeightsAttr SideFile::locate(WeightsAttr weights, StringRef fileName) const {
  return WeightsAttr::get(context, fileName, offsets.lookup(getKey(weights)), weights.getBytes(),
                          weights.getHash());
}

void SideFile::forEachPiece(function_ref<void(StringRef)> take) const {
  static constexpr char kZeros[kWeightsAlignment] = {};
  char version[sizeof kWeightsVersion];
  llvm::support::endian::write32le(version, kWeightsVersion);
  take(kWeightsMagic);
  take({version, sizeof version});
  size_t last = kWeightsMagic.size() + sizeof version;
  for (ArrayRef<char> bytes : parts) {
    take({kZeros, llvm::offsetToAlignment(last, llvm::Align(kWeightsAlignment))});
    take({bytes.data(), bytes.size()});
    last = bytes.size();
  }
}

bool SideFile::isSavedAt(StringRef path) const {
  if (!llvm::sys::fs::is_regular_file(path))
    return false;
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return false;
  StringRef rest = (*file)->getBuffer();
  bool isEqual = true;
  forEachPiece([&](StringRef piece) { isEqual = isEqual && rest.consume_front(piece); });
  return isEqual && rest.empty();
}

void SideFile::write(raw_ostream &stream) const {
  forEachPiece([&](StringRef piece) { stream << piece; });
}

} // namespace tir
