// Links code and weights into a shared library, with lld in this process.

#include "codegen/cpu/link.h"

#include <mutex>
#include <system_error>

#include "lld/Common/Driver.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include "codegen/cpu/weights_object.h"

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace tir::cpu {

static Error writeFile(const std::string &path, function_ref<void(raw_ostream &)> write) {
  std::error_code code;
  raw_fd_ostream stream(path, code);
  if (code)
    return errorCodeToError(code);
  write(stream);
  stream.close();
  code = stream.error();
  stream.clear_error();
  return errorCodeToError(code);
}

static Error runLinker(const std::string &code, const std::string &weights,
                       const std::string &library) {
  static std::mutex linkerIsGlobal;
  std::scoped_lock lock(linkerIsGlobal);
  std::string messages;
  raw_string_ostream stream(messages);
  lld::Result result = lld::lldMain({"ld.lld", "-shared", "--threads=1", "--eh-frame-hdr",
                                     "--build-id=fast", "-z", "now", "-z", "lrodata-after-bss",
                                     code.c_str(), weights.c_str(), "-o", library.c_str()},
                                    stream, stream, {{lld::Gnu, &lld::elf::link}});
  return result.retCode == 0 ? Error::success() : createStringError(StringRef(messages).trim());
}

Error linkSharedLibrary(StringRef object, const Manifest &manifest, const std::string &path) {
  // Beside the result, so that the last step is a rename within one file system.
  SmallString<128> prefix(sys::path::parent_path(path)), folder;
  sys::path::append(prefix, ".tir-link");
  if (std::error_code code = sys::fs::make_absolute(prefix))
    return errorCodeToError(code);
  if (std::error_code code = sys::fs::createUniqueDirectory(prefix, folder))
    return errorCodeToError(code);
  scope_exit cleanUp([&] { (void)sys::fs::remove_directories(folder); });

  std::string code = (folder + "/code.o").str(), weights = (folder + "/weights.o").str(),
              library = (folder + "/library.so").str();
  if (Error error = writeFile(code, [&](raw_ostream &stream) { stream << object; }))
    return error;
  if (Error error =
          writeFile(weights, [&](raw_ostream &stream) { writeWeightsObject(manifest, stream); }))
    return error;
  if (Error error = runLinker(code, weights, library))
    return error;
  return errorCodeToError(sys::fs::rename(library, path));
}

} // namespace tir::cpu
