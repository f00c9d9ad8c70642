// Reads and writes a folder's list of dumps, and removes the stale ones.

#include "driver/dump_index.h"

#include <optional>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include "support/output.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace tir {
namespace {

constexpr char kIndexName[] = ".tir-dumps";
constexpr StringLiteral kHeader =
    "# tir-compile --dump-dir wrote these files. Its next run removes those that are unchanged.\n";

/// Null for a link, a pipe or the like, which tir has not made.
std::unique_ptr<MemoryBuffer> readPlainFile(const std::string &path) {
  if (fs::get_file_type(path, /*Follow=*/false) != fs::file_type::regular_file)
    return nullptr;
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  return file ? std::move(*file) : nullptr;
}

std::optional<uint64_t> hashFile(const std::string &path) {
  std::unique_ptr<MemoryBuffer> file = readPlainFile(path);
  return file ? std::optional(xxh3_64bits(file->getBuffer())) : std::nullopt;
}

} // namespace

DumpIndex::DumpIndex(std::string folder) : folder(std::move(folder) + "/") {
  std::unique_ptr<MemoryBuffer> file = readPlainFile(this->folder + kIndexName);
  StringRef text = file ? file->getBuffer() : "";
  if (!text.consume_front(kHeader))
    return;
  for (StringRef line : split(text, '\n')) {
    auto [digits, name] = line.split(' ');
    if (uint64_t hash = 0; to_integer(digits, hash, 16) && !name.contains('/'))
      earlier[name.str()] = hash;
  }
}

runtime::Status DumpIndex::add(ArrayRef<std::string> paths) {
  for (const std::string &path : paths) {
    std::string name = sys::path::filename(path).str();
    earlier.erase(name);
    if (std::optional<uint64_t> hash = hashFile(path))
      current[name] = *hash;
  }
  return save();
}

runtime::Status DumpIndex::removeStale() {
  // One that has to stay is still listed, for a later run.
  auto removeIf = [&](function_ref<bool(StringRef)> isDue) {
    std::erase_if(earlier, [&](const auto &entry) {
      std::string path = folder + entry.first;
      return isDue(entry.first) && (hashFile(path) != entry.second ||
                                    (runtime::checkSparesInputs({path}).ok() && !fs::remove(path)));
    });
  };
  removeIf([](StringRef name) { return !name.ends_with(".weights"); });
  // A dump that the user has edited or copied needs its side files.
  std::vector<std::unique_ptr<MemoryBuffer>> kept;
  for (const std::string &path : findFiles(""))
    if (sys::path::filename(path).contains(".mlir") && !path.ends_with(".weights"))
      kept.push_back(readPlainFile(path));
  removeIf([&](StringRef name) {
    return none_of(kept,
                   [&](const auto &file) { return file && file->getBuffer().contains(name); });
  });
  return save();
}

std::vector<std::string> DumpIndex::findFiles(StringRef start) const {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator next(folder, error), end; !error && next != end;
       next.increment(error))
    if (sys::path::filename(next->path()).starts_with(start))
      paths.push_back(next->path());
  return paths;
}

runtime::Status DumpIndex::save() const {
  OutputFile file{folder + kIndexName, FileKind::Other,
                  [](std::string_view start) { return start.starts_with(kHeader); }};
  return writeNow(file, [&](raw_ostream &stream) {
    stream << kHeader;
    for (const auto &[name, hash] : concat<const Hashes::value_type>(earlier, current))
      stream << utohexstr(hash, /*LowerCase=*/true, /*Width=*/16) << ' ' << name << '\n';
  });
}

} // namespace tir
