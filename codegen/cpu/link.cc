// Makes a shared library with lld in this process, or a static archive with its header.

#include "codegen/cpu/link.h"

#include <fcntl.h>
#include <list>
#include <mutex>
#include <unistd.h>

#include "lld/Common/Driver.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/thread.h"
#include "llvm/Support/xxhash.h"

#include "codegen/cpu/elf_files.h"
#include "ir/tir/weight_store.h"
#include "support/output.h"

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace tir::cpu {

constexpr char kDescriptors[] = "/proc/self/fd/";

/// Makes a pipe that has a path, and returns its two ends. Without /proc, that takes a named one.
static Error openPipe(int (&ends)[2], std::optional<runtime::TemporaryPath> &name) {
  if (access(kDescriptors, X_OK) == 0)
    return pipe2(ends, O_CLOEXEC) == 0 ? Error::success() : errorCodeToError(errnoAsErrorCode());
  name.emplace(runtime::uniqueName(runtime::temporaryFolder() + "/tir-link-"));
  const char *path = name->str().c_str();
  if (mkfifo(path, 0600) != 0 || (ends[0] = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) < 0 ||
      (ends[1] = open(path, O_WRONLY | O_CLOEXEC)) < 0 || fcntl(ends[0], F_SETFL, 0) != 0)
    return createFileError(path, errnoAsErrorCode());
  return Error::success();
}

/// lld writes only to a path. Given a file's, it makes drafts and handles signals of its own, and
/// dies on a full disk. So `write` gets the path of a pipe, which leads to `stream`.
static Error writeThroughPipe(raw_ostream &stream, function_ref<Error(const std::string &)> write) {
  constexpr int kBlockBytes = 1 << 20;
  int ends[2];
  std::optional<runtime::TemporaryPath> name;
  if (Error error = openPipe(ends, name))
    return error;
  fcntl(ends[0], F_SETPIPE_SZ, kBlockBytes);
  std::vector<char> block(kBlockBytes);
  std::error_code failure;
  llvm::thread reader([&] {
    ssize_t size = 0;
    while ((size = sys::RetryAfterSignal(-1, ::read, ends[0], block.data(), block.size())) > 0)
      stream.write(block.data(), size);
    failure = size < 0 ? errnoAsErrorCode() : std::error_code();
    close(ends[0]);
  });
  Error error = write(name ? name->str() : kDescriptors + itostr(ends[1]));
  close(ends[1]);
  reader.join();
  return joinErrors(std::move(error), errorCodeToError(failure));
}

static Error runLinker(ArrayRef<std::string> arguments, const std::string &library) {
  std::vector<const char *> command = {"ld.lld", "-shared", "--threads=1", "--eh-frame-hdr",
                                       "-z",     "now",     "-o",          library.c_str()};
  for (const std::string &argument : arguments)
    command.push_back(argument.c_str());
  static std::mutex linkerIsGlobal;
  std::scoped_lock lock(linkerIsGlobal);
  std::string messages;
  raw_string_ostream stream(messages);
  lld::Result result = lld::lldMain(command, stream, stream, {{lld::Gnu, &lld::elf::link}});
  return result.retCode == 0 ? Error::success() : createStringError(StringRef(messages).trim());
}

static Error packArchive(ArrayRef<StringRef> objects, raw_ostream &stream) {
  std::list<std::string> names;
  std::vector<NewArchiveMember> members;
  for (StringRef object : objects)
    members.emplace_back(MemoryBufferRef(object, names.emplace_back(utostr(names.size()) + ".o")));
  return writeArchiveToStream(stream, members, SymtabWritingMode::NormalSymtab,
                              object::Archive::K_GNU, /*Deterministic=*/true, /*Thin=*/false);
}

namespace {

class Linker {
public:
  /// Files on the way go to `folder`.
  Linker(ArrayRef<Unit> units, const Triple &triple, std::string folder)
      : units(units), triple(triple), folder(std::move(folder)) {
    for (const Unit &unit : units)
      append_range(objects, unit.objects);
  }

  Error writeArchive(raw_ostream &stream) {
    std::vector<std::unique_ptr<MemoryBuffer>> files;
    for (const Unit &unit : units) {
      Expected<std::string> path = addDraft([&](raw_ostream &to) {
        to << startWeightsObject(unit.manifest, unit.exports.getWeights(), triple,
                                 /*isRoom=*/false);
        writeWeights(unit.manifest, to);
      });
      if (!path)
        return path.takeError();
      auto file = MemoryBuffer::getFile(*path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
      if (!file)
        return errorCodeToError(file.getError());
      objects.push_back(files.emplace_back(std::move(*file))->getBuffer());
    }
    return packArchive(objects, stream);
  }

  /// lld would hold two more copies of the weights. So it only leaves room for them among the
  /// addresses, and they are added to the end of its file.
  Error writeLibrary(raw_ostream &stream) {
    std::list<std::string> rooms;
    for (const Unit &unit : units)
      objects.push_back(rooms.emplace_back(
          startWeightsObject(unit.manifest, unit.exports.getWeights(), triple, /*isRoom=*/true)));
    std::string code, library;
    raw_string_ostream codeStream(code), libraryStream(library);
    if (Error error = packArchive(objects, codeStream))
      return error;

    std::vector<std::string> inputs = makeSystemLibraryStubs(triple);
    inputs.insert(inputs.begin(), {code, getWeightsScript()});
    std::vector<std::string> arguments = {"--build-id=0x" + getBuildId(code), "--whole-archive"};
    for (const std::string &input : inputs)
      if (Error error =
              addDraft([&](raw_ostream &to) { to << input; }).moveInto(arguments.emplace_back()))
        return error;
    if (Error error = writeThroughPipe(
            libraryStream, [&](const std::string &pipe) { return runLinker(arguments, pipe); }))
      return error;

    expectWeightsAtEnd(library);
    stream << library;
    uint64_t written = 0;
    for (const Unit &unit : units) {
      stream.write_zeros(offsetToAlignment(written, Align(kWeightsSectionAlignment)));
      writeWeights(unit.manifest, stream);
      written = alignTo(written, kWeightsSectionAlignment) + unit.manifest.getWeightsBytes();
    }
    return Error::success();
  }

private:
  Expected<std::string> addDraft(WriteStream write) {
    runtime::Draft &draft = drafts.emplace_back(folder);
    if (runtime::Status status = draft.write(std::nullopt, 0600, streamed(write)); !status.ok())
      return createStringError(status.message());
    // To lld, a path that starts with '-' or '@' is a flag.
    return (draft.path().starts_with('/') ? "" : "./") + draft.path();
  }

  std::string getBuildId(StringRef code) const {
    std::vector<uint64_t> hashes = {xxh3_64bits(code)};
    for (const Unit &unit : units)
      for (const Manifest::Constant &constant : unit.manifest.constants)
        hashes.push_back(hashConstant(constant.value));
    return formatv("{0:x-16}", xxh3_64bits(StringRef(reinterpret_cast<const char *>(hashes.data()),
                                                     hashes.size() * sizeof(uint64_t))));
  }

  ArrayRef<Unit> units;
  const Triple &triple;
  std::string folder;
  std::vector<StringRef> objects;
  std::list<runtime::Draft> drafts;
};

} // namespace

// A header is these two, with the model's symbol between them.
constexpr StringLiteral kHeaderStart =
    R"(// Written by tir-compile. Link the archive of this name, and then tir_runtime.

#pragma once

#include "tir/runtime/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/// For tirOpen, or tir::api::Module.
extern const TirModel )";
constexpr StringLiteral kHeaderEnd = R"(;

#ifdef __cplusplus
}
#endif
)";

/// One that the user has added to is theirs.
static bool isOurHeader(std::string_view contents) {
  StringRef symbol = contents;
  return symbol.consume_front(kHeaderStart) && symbol.consume_back(kHeaderEnd) &&
         all_of(symbol, [](char letter) { return isAlnum(letter) || letter == '_'; });
}

Exports getExports(StringRef path) {
  if (!path.ends_with(".a"))
    return {};
  std::string name;
  for (char letter : sys::path::stem(path))
    name += isAlnum(letter)   ? std::string(1, letter)
            : isASCII(letter) ? "_"
                              : toHex(StringRef(&letter, 1));
  return {Exports::Form::Archive, "tir_model_" + name, "." + name};
}

runtime::Status linkArtifact(ArrayRef<Unit> units, const Triple &triple, const std::string &path) {
  auto refuse = [&](const std::string &why) {
    return runtime::error("cannot write '", path, "': ", why);
  };
  const Exports &exports = units.front().exports;
  bool isArchive = exports.form == Exports::Form::Archive;
  auto writeHeader = [&](raw_ostream &to) {
    to << kHeaderStart << exports.descriptor << kHeaderEnd;
  };
  if (isArchive)
    TIR_RETURN_IF_ERROR(
        getResults().write({.path = path.substr(0, path.size() - 1) + "h", .isOurs = isOurHeader},
                           streamed(writeHeader)));

  // The objects go beside the result, since the folder for temporary files may be small.
  runtime::Result<runtime::Place> place = runtime::Place::find(path);
  if (!place.ok())
    return refuse(place.status().message());
  Linker linker(units, triple,
                place->isStream ? runtime::temporaryFolder() + "/"
                                : runtime::folderOf(place->path));
  std::optional<std::string> problem;
  auto writeArtifact = [&](raw_ostream &to) {
    if (Error error = isArchive ? linker.writeArchive(to) : linker.writeLibrary(to))
      problem = toString(std::move(error));
  };
  TIR_RETURN_IF_ERROR(
      getResults().write({.path = path, .isExecutable = !isArchive}, streamed(writeArtifact)));
  return problem ? refuse(*problem) : commitResults();
}

} // namespace tir::cpu
