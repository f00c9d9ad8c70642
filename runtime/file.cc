// A file that is open for reading.

#include "runtime/file.h"

#include <cerrno>
#include <cstring>
#include <sys/stat.h>

namespace tir::runtime {

Result<File> File::open(const std::string &path) {
  // Opening a pipe would wait for its writer.
  struct stat info;
  if (stat(path.c_str(), &info) == 0 && !S_ISREG(info.st_mode))
    return error("cannot open the file: this is ",
                 S_ISDIR(info.st_mode) ? "a folder" : "not a regular file");
  File file;
  file.stream.reset(std::fopen(path.c_str(), "rbe"));
  if (!file.stream || fstat(fileno(file.stream.get()), &info) != 0)
    return error("cannot open the file: ", std::strerror(errno));
  file.bytes = info.st_size;
  return file;
}

bool File::read(uint64_t offset, void *to, uint64_t count) const {
  return count == 0 || (fseeko(stream.get(), off_t(offset), SEEK_SET) == 0 &&
                        std::fread(to, count, 1, stream.get()) == 1);
}

std::string File::readToEnd() const {
  std::string text;
  for (int letter; (letter = std::fgetc(stream.get())) != EOF;)
    text += char(letter);
  return text;
}

} // namespace tir::runtime
