// Holds the bytes of the large constants of a context, and maps them from their side files.

#include "ir/tir/weight_store.h"

#include <sys/mman.h>

#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

#include "ir/tir/constants.h"

using namespace mlir;

namespace tir {
namespace {

constexpr StringLiteral kHowToRestore =
    "keep an IR file together with the side file that was written with it, or import the model "
    "again";

constexpr int64_t kSpareBytes = 128 << 20;
/// So much more is moved to a file than must be, so that there are few files.
constexpr int64_t kExtraBytesToMove = 32 << 20;

/// For the bytes of a mapped file. LLVM's own hint does nothing with glibc.
void dropPagesOf(ArrayRef<char> bytes) {
  size_t intoPage =
      reinterpret_cast<uintptr_t>(bytes.data()) % llvm::sys::Process::getPageSizeEstimate();
  madvise(const_cast<char *>(bytes.data() - intoPage), intoPage + bytes.size(), MADV_DONTNEED);
}

uint64_t hashOf(ArrayRef<char> bytes) {
  return llvm::xxh3_64bits(StringRef(bytes.data(), bytes.size()));
}

/// The aligned parts in a file that has no name. Null if there is no room for one.
std::unique_ptr<llvm::MemoryBuffer> mapTemporaryCopy(ArrayRef<ArrayRef<char>> parts) {
  int descriptor = -1;
  SmallString<128> path;
  if (llvm::sys::fs::createTemporaryFile("tir", "weights", descriptor, path))
    return nullptr;
  (void)llvm::sys::fs::remove(path);
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  for (ArrayRef<char> bytes : parts)
    stream.write(bytes.data(), bytes.size())
        .write_zeros(llvm::offsetToAlignment(bytes.size(), llvm::Align(kWeightsAlignment)));
  stream.flush();
  if (stream.has_error()) {
    stream.clear_error();
    return nullptr;
  }
  auto file = llvm::MemoryBuffer::getOpenFileSlice(descriptor, path, stream.tell(), /*Offset=*/0);
  // LLVM reads a file that it cannot map, which would free nothing.
  bool isMapped = file && (*file)->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap;
  return isMapped ? std::move(*file) : nullptr;
}

} // namespace

WeightStore &WeightStore::get(MLIRContext *context) {
  return *context->getOrLoadDialect<TirDialect>()->getRegisteredInterface<WeightStore>();
}

void WeightStore::setBaseFolders(std::vector<std::string> folders) {
  std::scoped_lock lock(mutex);
  baseFolders = std::move(folders);
}

WeightsAttr WeightStore::add(ArrayRef<char> bytes, std::shared_ptr<const void> owner) {
  auto weights = WeightsAttr::get(getContext(), "", 0, bytes.size(), hashOf(bytes));
  std::scoped_lock lock(mutex);
  insert(weights, {bytes, std::move(owner), {}});
  return weights;
}

void WeightStore::insert(WeightsAttr weights, Entry entry) {
  auto file = mapped.upper_bound(entry.bytes.data());
  entry.isMapped = file != mapped.end() && file->second->getBufferStart() <= entry.bytes.data();
  if (entry.isMapped)
    dropPagesOf(entry.bytes); // They were read for their hash.
  auto [place, isNew] = entries.try_emplace(keyOf(weights), std::move(entry));
  if (!isNew)
    return;
  (place->second.isMapped ? bytesFromFiles : bytesInMemory) += weights.getBytes();
  if (!place->second.isMapped)
    inMemory.push_back(&place->second);
}

void WeightStore::noteFile(std::shared_ptr<const llvm::MemoryBuffer> file) {
  std::scoped_lock lock(mutex);
  noteFileLocked(std::move(file));
}

void WeightStore::noteFileLocked(std::shared_ptr<const llvm::MemoryBuffer> file) {
  if (const char *end = file->getBufferEnd();
      file->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap)
    mapped[end] = std::move(file);
}

FailureOr<StringRef> WeightStore::map(StringRef path,
                                      function_ref<InFlightDiagnostic()> emitError) {
  if (auto known = files.find(path); known != files.end())
    return known->second->getBuffer();

  if (llvm::sys::fs::exists(path) && !llvm::sys::fs::is_regular_file(path))
    return emitError() << "takes its weights from '" << path << "', which is not a regular file";
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false,
                                          /*IsVolatile=*/false, llvm::Align(kWeightsAlignment));
  if (!file)
    return emitError() << "cannot open the weights file '" << path
                       << "': " << file.getError().message() << "; " << kHowToRestore;

  StringRef contents = (*file)->getBuffer();
  if (!kWeightsMagic.starts_with(contents.take_front(kWeightsMagic.size())))
    return emitError() << "takes its weights from '" << path << "', which is not a weights file; "
                       << kHowToRestore;
  if (contents.size() < kWeightsAlignment)
    return emitError() << "finds the weights file '" << path << "' truncated: it has only "
                       << contents.size() << " bytes; copy it again";
  uint32_t version = llvm::support::endian::read32le(contents.data() + kWeightsMagic.size());
  if (version != kWeightsVersion)
    return emitError() << "finds that the weights file '" << path << "' has version " << version
                       << ", but this release reads version " << kWeightsVersion
                       << "; use the release of tir that wrote it, or import the model again";
  noteFileLocked(files[path] = std::move(*file));
  return contents;
}

LogicalResult WeightStore::load(WeightsAttr weights, function_ref<InFlightDiagnostic()> emitError) {
  std::scoped_lock lock(mutex);
  if (entries.contains(keyOf(weights)))
    return success();
  if (weights.getFile().empty())
    return emitError() << "has weights that were never saved, as in a dump taken between passes; "
                          "write the IR with 'tir-opt -o', which saves them";
  int64_t offset = weights.getOffset();
  if (offset < kWeightsAlignment || offset % kWeightsAlignment != 0 || weights.getBytes() < 0)
    return emitError() << "has weights at offset " << offset
                       << ", which is not a positive multiple of " << kWeightsAlignment;

  auto emitNothing = [&] {
    InFlightDiagnostic diagnostic = emitError();
    diagnostic.abandon();
    return diagnostic;
  };
  // An error is about the first file that there is.
  SmallString<256> blamed;
  for (const std::string &folder : baseFolders) {
    SmallString<256> path(llvm::sys::path::is_relative(weights.getFile()) ? folder : "");
    llvm::sys::path::append(path, weights.getFile());
    if (baseFolders.size() > 1 && succeeded(loadFrom(path, weights, emitNothing)))
      return success();
    if (blamed.empty() || (!llvm::sys::fs::exists(blamed) && llvm::sys::fs::exists(path)))
      blamed = path;
  }
  return loadFrom(blamed, weights, emitError);
}

LogicalResult WeightStore::loadFrom(StringRef file, WeightsAttr weights,
                                    function_ref<InFlightDiagnostic()> emitError) {
  int64_t offset = weights.getOffset();
  SmallString<256> path(file);
  if (std::error_code error = llvm::sys::fs::make_absolute(path))
    return emitError() << "cannot locate the weights file '" << path << "': " << error.message();
  llvm::sys::path::remove_dots(path);

  FailureOr<StringRef> contents = map(path, emitError);
  if (failed(contents))
    return failure();
  uint64_t end = static_cast<uint64_t>(offset) + static_cast<uint64_t>(weights.getBytes());
  if (end > contents->size())
    return emitError() << "finds the weights file '" << path << "' truncated: it has "
                       << contents->size() << " bytes, and this constant ends at byte " << end
                       << "; copy it again";
  ArrayRef<char> bytes(contents->data() + offset, weights.getBytes());
  if (hashOf(bytes) != weights.getHash())
    return emitError() << "finds that the weights file '" << path
                       << "' has changed since this IR was written: the bytes at offset " << offset
                       << " have another hash; " << kHowToRestore;

  auto source = WeightsAttr::get(getContext(), path, offset, weights.getBytes(), weights.getHash());
  insert(weights, {bytes, nullptr, source});
  return success();
}

ArrayRef<char> WeightStore::getBytes(WeightsAttr weights) {
  std::scoped_lock lock(mutex);
  return entries.at(keyOf(weights)).bytes;
}

WeightsAttr WeightStore::getSource(WeightsAttr weights) {
  std::scoped_lock lock(mutex);
  return entries.at(keyOf(weights)).source;
}

void WeightStore::limitMemory() {
  std::scoped_lock lock(mutex);
  for (const auto &[end, file] : mapped)
    dropPagesOf({file->getBufferStart(), end});
  int64_t excess = bytesInMemory - bytesFromFiles - kSpareBytes;
  if (excess <= 0)
    return;

  SmallVector<ArrayRef<char>> parts;
  int64_t total = 0;
  for (; total < excess + kExtraBytesToMove; total += std::ssize(parts.back()))
    parts.push_back(inMemory[parts.size()]->bytes);
  std::shared_ptr<llvm::MemoryBuffer> file = mapTemporaryCopy(parts);
  if (!file)
    return;
  const char *next = file->getBufferStart();
  for (ArrayRef<char> bytes : parts) {
    Entry &entry = *inMemory.front();
    entry = {{next, bytes.size()}, file, entry.source, /*isMapped=*/true};
    inMemory.pop_front();
    next += llvm::alignTo(bytes.size(), kWeightsAlignment);
  }
  bytesInMemory -= total;
  noteFileLocked(std::move(file));
}

void WeightStore::dropPages(WeightsAttr weights) {
  std::scoped_lock lock(mutex);
  if (const Entry &entry = entries.at(keyOf(weights)); entry.isMapped)
    dropPagesOf(entry.bytes);
}

ArrayRef<char> WeightStore::expand(DenseElementsAttr packed) {
  std::scoped_lock lock(mutex);
  auto [entry, isNew] = expanded.try_emplace(packed);
  if (isNew && packed.getElementType().isInteger(1)) {
    llvm::append_range(entry->second, packed.getValues<bool>());
  } else if (isNew) {
    ArrayRef<char> element = packed.getRawData();
    entry->second.resize(packed.getNumElements() * element.size());
    for (size_t at = 0; at < entry->second.size(); at += element.size())
      llvm::copy(element, entry->second.data() + at);
  }
  return entry->second;
}

uint64_t hashConstant(Attribute value) {
  auto weights = dyn_cast<WeightsAttr>(value);
  return weights ? weights.getHash() : hashOf(getConstantBytes(value));
}

} // namespace tir
