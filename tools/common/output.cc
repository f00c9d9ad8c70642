// Writes a file under a temporary name and renames it.

#include "tools/common/output.h"

#include <system_error>

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

using llvm::StringRef;
namespace fs = llvm::sys::fs;

namespace tir {

static std::error_code writeInPlace(StringRef path, StringRef contents) {
  std::error_code error;
  llvm::raw_fd_ostream stream(path, error);
  if (error)
    return error;
  stream << contents;
  stream.flush();
  error = stream.error();
  stream.clear_error();
  return error;
}

static std::error_code writeAndRename(StringRef path, StringRef contents) {
  llvm::SmallString<128> temporary;
  fs::createUniquePath("-%%%%%%%%.tmp", temporary, /*MakeAbsolute=*/false);
  temporary.insert(temporary.begin(), path.begin(), path.end());
  std::error_code error = writeInPlace(temporary, contents);
  if (!error)
    error = fs::rename(temporary, path);
  if (error)
    (void)fs::remove(temporary);
  return error;
}

llvm::Error writeOutput(StringRef path, StringRef contents) {
  // Renaming would replace a device, a pipe or a link, where the user meant to write through it.
  fs::file_status status;
  bool special =
      path == "-" || (!fs::status(path, status, /*follow=*/false) && !is_regular_file(status));
  if (std::error_code error =
          special ? writeInPlace(path, contents) : writeAndRename(path, contents))
    return llvm::createStringError("cannot write '" + path + "': " + error.message());
  return llvm::Error::success();
}

} // namespace tir
