// Keeps what a driver has built, so that the next process need not build it again.

#ifndef TIR_RUNTIME_DEVICE_PROGRAM_CACHE_H_
#define TIR_RUNTIME_DEVICE_PROGRAM_CACHE_H_

#include <optional>
#include <string>

namespace tir::runtime {

/// One entry. The cache only saves time, so a folder that cannot be written, or a file that is
/// damaged, is no error.
class CachedProgram {
public:
  /// `folder` is that of LinkOptions. `key` holds all that the program depends on.
  CachedProgram(const std::string &folder, std::string key);

  bool isEnabled() const { return !path.empty(); }
  std::optional<std::string> read() const;
  void write(const std::string &binary) const;

private:
  std::string getHeader(std::string_view binary) const;

  std::string key;
  std::string path;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_DEVICE_PROGRAM_CACHE_H_
