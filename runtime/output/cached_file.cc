// Reads and writes an entry of a cache. A file holds a line with the format's version and a hash of
// the contents, then the whole key, and then the contents.

#include "runtime/output/cached_file.h"

#include <cstdlib>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/file.h"
#include "runtime/output/output_set.h"

namespace tir::runtime {

static std::string hashText(std::string_view text) {
  return formatted("%zx", std::hash<std::string_view>()(text));
}

std::string cacheFolder(std::string_view name) {
  if (const char *cache = std::getenv("XDG_CACHE_HOME"); cache && *cache)
    return concat(cache, "/tir/", name);
  const char *home = std::getenv("HOME");
  return home && *home ? concat(home, "/.cache/tir/", name) : "";
}

CachedFile::CachedFile(const std::string &folder, std::string key) : key(std::move(key)) {
  // LLVM's pruning removes only files with this prefix.
  if (!folder.empty())
    path = concat(folder, "/llvmcache-", hashText(this->key), ".bin");
}

std::string CachedFile::getHeader(std::string_view contents) const {
  return concat("tir program 1 ", hashText(contents), "\n", key);
}

std::optional<std::string> CachedFile::read() const {
  Result<File> opened = File::open(path);
  std::string file(opened.ok() ? opened->size() : 0, '\0');
  if (!opened.ok() || !opened->read(0, file.data(), file.size()))
    return std::nullopt;
  size_t start = file.find('\n') + 1 + key.size();
  if (start >= file.size() || !file.starts_with(getHeader(std::string_view(file).substr(start))))
    return std::nullopt;
  return file.substr(start);
}

void CachedFile::write(const std::string &contents) const {
  if (!isEnabled())
    return;
  for (size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1))
    mkdir(path.substr(0, end).c_str(), 0777);
  unlink(path.c_str()); // Whatever is there is damaged, and may be a link or a pipe.
  OutputSet outputs;
  if (outputs.write({path}, [&](Sink &sink) { sink.write(getHeader(contents) + contents); }).ok())
    (void)outputs.commit();
}

} // namespace tir::runtime
