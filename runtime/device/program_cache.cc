// Keeps what a driver has built, so that the next process need not build it again. A file holds a
// line with the format's version and a hash of the binary, then the whole key, and then the binary.

#include "runtime/device/program_cache.h"

#include <cstdlib>
#include <fstream>
#include <thread>
#include <unistd.h>

#include "runtime/text.h"

namespace tir::runtime {
namespace fs = std::filesystem;

static std::string hashText(std::string_view text) {
  return concat(std::hex, std::hash<std::string_view>()(text));
}

static fs::path getUsualFolder() {
  if (const char *cache = std::getenv("XDG_CACHE_HOME"); cache && *cache)
    return fs::path(cache) / "tir/opencl";
  const char *home = std::getenv("HOME");
  return home && *home ? fs::path(home) / ".cache/tir/opencl" : fs::path();
}

CachedProgram::CachedProgram(const std::string &folder, std::string key) : key(std::move(key)) {
  fs::path parent = folder.empty() ? getUsualFolder() : fs::path(folder);
  if (folder != "none" && !parent.empty())
    path = parent / (hashText(this->key) + ".bin");
}

std::string CachedProgram::getHeader(std::string_view binary) const {
  return concat("tir program 1 ", hashText(binary), "\n", key);
}

std::optional<std::string> CachedProgram::read() const {
  std::string file = concat(std::ifstream(path, std::ios::binary).rdbuf());
  size_t start = file.find('\n') + 1 + key.size();
  if (start >= file.size() || !file.starts_with(getHeader(std::string_view(file).substr(start))))
    return std::nullopt;
  return file.substr(start);
}

void CachedProgram::write(const std::string &binary) const {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  fs::path draft = concat(path.string(), ".", getpid(), ".", std::this_thread::get_id());
  if (std::ofstream(draft, std::ios::binary) << getHeader(binary) << binary << std::flush)
    fs::rename(draft, path, ignored);
  fs::remove(draft, ignored);
}

} // namespace tir::runtime
