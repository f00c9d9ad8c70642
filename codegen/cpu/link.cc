// Makes a shared library with lld in this process, or a static archive with its header. Either ends
// with the weights. lld and LLVM's archiver would hold copies of those, so they make only the
// start.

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

/// With the code, and last the start of the weights' object.
static Expected<std::string> packArchive(ArrayRef<Unit> units, StringRef weights) {
  std::list<std::string> names;
  std::vector<NewArchiveMember> members;
  for (const Unit &unit : units)
    for (const std::string &object : unit.objects)
      members.emplace_back(
          MemoryBufferRef(object, names.emplace_back(formatv("code{0}.o", names.size()))));
  members.emplace_back(MemoryBufferRef(weights, "weights.o"));
  std::string archive;
  raw_string_ostream stream(archive);
  if (Error error = writeArchiveToStream(stream, members, SymtabWritingMode::NormalSymtab,
                                         object::Archive::K_GNU, /*Deterministic=*/true,
                                         /*Thin=*/false))
    return error;
  return archive;
}

static Expected<std::string> startArchive(ArrayRef<Unit> units, const WeightsSection &weights,
                                          const Triple &triple) {
  std::string start = weights.startObject(triple, /*isRoom=*/false);
  Expected<std::string> archive = packArchive(units, start);
  if (!archive)
    return archive;
  auto *header = reinterpret_cast<object::UnixArMemHdrType *>(
      archive->data() + archive->size() - start.size() - sizeof(object::UnixArMemHdrType));
  // Members have even sizes.
  std::string size = utostr(start.size() + alignTo(weights.getSize(), 2));
  if (size.size() > sizeof header->Size)
    return createStringError("an archive cannot hold 10 GB of weights; write a shared library");
  llvm::copy(size, header->Size);
  return archive;
}

static std::string getBuildId(StringRef code, ArrayRef<Unit> units) {
  std::string hashes = utostr(xxh3_64bits(code));
  for (const Unit &unit : units)
    for (const Manifest::Constant &constant : unit.manifest.constants)
      hashes += " " + utostr(hashConstant(constant.value));
  return formatv("{0:x-16}", xxh3_64bits(hashes));
}

/// lld's inputs go to `folder`.
static Expected<std::string> startLibrary(ArrayRef<Unit> units, const WeightsSection &weights,
                                          const Triple &triple, const std::string &folder) {
  Expected<std::string> code = packArchive(units, weights.startObject(triple, /*isRoom=*/true));
  if (!code)
    return code;
  std::vector<std::string> inputs = makeSystemLibraryStubs(triple);
  inputs.insert(inputs.begin(), {*code, getWeightsScript()});
  std::vector<std::string> arguments = {"--build-id=0x" + getBuildId(*code, units),
                                        "--whole-archive"};
  std::list<runtime::Draft> drafts;
  for (const std::string &input : inputs) {
    runtime::Draft &draft = drafts.emplace_back(folder);
    auto write = [&](runtime::Sink &sink) { sink.write(input); };
    if (runtime::Status status = draft.write(std::nullopt, 0600, write); !status.ok())
      return createStringError(status.message());
    // To lld, a path that starts with '-' or '@' is a flag.
    arguments.push_back((draft.path().starts_with('/') ? "" : "./") + draft.path());
  }

  std::string library;
  raw_string_ostream stream(library);
  auto link = [&](const std::string &pipe) { return runLinker(arguments, pipe); };
  if (Error error = writeThroughPipe(stream, link))
    return error;
  expectWeightsAtEnd(library);
  return library;
}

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
  std::string folder =
      place->isStream ? runtime::temporaryFolder() + "/" : runtime::folderOf(place->path);
  WeightsSection weights;
  for (const Unit &unit : units)
    weights.add(unit.manifest, unit.exports.getWeights());
  Expected<std::string> start = isArchive ? startArchive(units, weights, triple)
                                          : startLibrary(units, weights, triple, folder);
  if (!start)
    return refuse(toString(start.takeError()));

  auto writeArtifact = [&](raw_ostream &to) {
    weights.write(to << *start);
    to.write_zeros(isArchive ? weights.getSize() % 2 : 0);
  };
  TIR_RETURN_IF_ERROR(
      getResults().write({.path = path, .isExecutable = !isArchive}, streamed(writeArtifact)));
  return commitResults();
}

} // namespace tir::cpu
