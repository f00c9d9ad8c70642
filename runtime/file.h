// A file that is open for reading.

#ifndef TIR_RUNTIME_FILE_H_
#define TIR_RUNTIME_FILE_H_

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

#include "runtime/status.h"

namespace tir::runtime {

class File {
public:
  /// Only a regular file. Errors do not repeat the path.
  static Result<File> open(const std::string &path);

  uint64_t size() const { return bytes; }
  /// Whether the file had as many bytes there.
  bool read(uint64_t offset, void *to, uint64_t count) const;
  /// For the files of /proc and /sys, which tell no size.
  std::string readToEnd() const;

private:
  std::unique_ptr<FILE, int (*)(FILE *)> stream{nullptr, std::fclose};
  uint64_t bytes = 0;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_FILE_H_
