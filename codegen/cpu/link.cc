// Makes a shared library with lld in this process, or a static archive with its header.

#include "codegen/cpu/link.h"

#include <mutex>
#include <system_error>

#include "lld/Common/Driver.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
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

static Error linkLibrary(ArrayRef<std::string> objects, const std::string &library) {
  std::vector<const char *> command = {
      "ld.lld",       "-shared", "--threads=1", "--eh-frame-hdr",    "--build-id=fast",
      "-z",           "now",     "-z",          "lrodata-after-bss", "-o",
      library.c_str()};
  for (const std::string &object : objects)
    command.push_back(object.c_str());
  static std::mutex linkerIsGlobal;
  std::scoped_lock lock(linkerIsGlobal);
  std::string messages;
  raw_string_ostream stream(messages);
  lld::Result result = lld::lldMain(command, stream, stream, {{lld::Gnu, &lld::elf::link}});
  return result.retCode == 0 ? Error::success() : createStringError(StringRef(messages).trim());
}

static Error packArchive(ArrayRef<std::string> objects, const std::string &archive) {
  std::vector<NewArchiveMember> members(objects.size());
  for (auto [member, object] : zip(members, objects)) {
    if (Error error = NewArchiveMember::getFile(object, /*Deterministic=*/true).moveInto(member))
      return error;
    member.MemberName = sys::path::filename(object);
  }
  return writeArchive(archive, members, SymtabWritingMode::NormalSymtab, object::Archive::K_GNU,
                      /*Deterministic=*/true, /*Thin=*/false);
}

static void writeHeader(StringRef symbol, raw_ostream &stream) {
  stream << formatv(
      R"(// Written by tir-compile. Link the archive of this name, and then tir_runtime.

#pragma once

#include "tir/runtime/c_api.h"

#ifdef __cplusplus
extern "C" {{
#endif

/// For tirOpen, or tir::api::Module.
extern const TirModel {0};

#ifdef __cplusplus
}
#endif
)",
      symbol);
}

Exports getExports(StringRef path) {
  if (!path.ends_with(".a"))
    return {};
  std::string name;
  for (char letter : sys::path::stem(path))
    name += isAlnum(letter)   ? std::string(1, letter)
            : isASCII(letter) ? "_"
                              : toHex(StringRef(&letter, 1));
  return {Exports::Form::Archive, "tir_model_" + name, "tir_weights_" + name};
}

Error linkArtifact(ArrayRef<Unit> units, bool isArm, const std::string &path) {
  // Beside the result, so that the last step is a rename within one file system.
  SmallString<128> prefix(sys::path::parent_path(path)), folder;
  sys::path::append(prefix, ".tir-link");
  if (std::error_code code = sys::fs::make_absolute(prefix))
    return errorCodeToError(code);
  if (std::error_code code = sys::fs::createUniqueDirectory(prefix, folder))
    return errorCodeToError(code);
  scope_exit cleanUp([&] { (void)sys::fs::remove_directories(folder); });

  std::vector<std::string> objects;
  auto addObject = [&](StringRef name, function_ref<void(raw_ostream &)> write) {
    return writeFile(
        objects.emplace_back(formatv("{0}/{1}{2}.o", folder, name, objects.size() / 2)), write);
  };
  for (const Unit &unit : units) {
    if (Error error = addObject("code", [&](raw_ostream &to) { to << unit.code->getBuffer(); }))
      return error;
    if (Error error = addObject("weights", [&](raw_ostream &to) {
          writeWeightsObject(unit.manifest, unit.exports.weights, isArm, to);
        }))
      return error;
  }

  const Exports &exports = units.front().exports;
  bool isArchive = exports.form == Exports::Form::Archive;
  std::string draft = (folder + "/artifact").str();
  if (Error error = isArchive ? packArchive(objects, draft) : linkLibrary(objects, draft))
    return error;
  if (isArchive)
    if (Error error = writeToOutput(path.substr(0, path.size() - 1) + "h", [&](raw_ostream &to) {
          writeHeader(exports.descriptor, to);
          return Error::success();
        }))
      return error;
  return errorCodeToError(sys::fs::rename(draft, path));
}

} // namespace tir::cpu
