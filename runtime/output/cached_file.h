// Keeps compiled code on disk, so that the next process need not compile it again.

#ifndef TIR_RUNTIME_OUTPUT_CACHED_FILE_H_
#define TIR_RUNTIME_OUTPUT_CACHED_FILE_H_

#include <optional>
#include <string>

namespace tir::runtime {

/// The folder `tir/NAME` of the user's cache. Empty if the environment names none.
std::string cacheFolder(std::string_view name);

/// One entry, which any number of processes may read and write at once. The cache only saves time,
/// so a folder that cannot be written, or a file that is damaged, is no error.
class CachedFile {
public:
  /// `key` holds all that the contents depend on. With an empty `folder`, nothing is kept.
  CachedFile(const std::string &folder, std::string key);

  bool isEnabled() const { return !path.empty(); }
  std::optional<std::string> read() const;
  void write(const std::string &contents) const;

private:
  std::string getHeader(std::string_view contents) const;

  std::string key;
  std::string path;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_OUTPUT_CACHED_FILE_H_
