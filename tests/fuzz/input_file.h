// Hands a fuzzer's bytes to a reader that takes a path.

#ifndef TIR_TESTS_FUZZ_INPUT_FILE_H_
#define TIR_TESTS_FUZZ_INPUT_FILE_H_

#include <cstdint>
#include <cstdlib>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

namespace tir::testing {

/// The file is in memory, in a folder where nothing that it might name can be made.
inline std::string saveInput(const uint8_t *data, size_t size) {
  static int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != ssize_t(size))
    std::abort();
  return "/proc/self/fd/" + std::to_string(file);
}

} // namespace tir::testing

#endif // TIR_TESTS_FUZZ_INPUT_FILE_H_
