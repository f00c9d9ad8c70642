// Runs the command without a shell, and reads its first error.

#include "tools/reduce/command.h"

#include <cstdlib>
#include <system_error>
#include <utility>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "mlir/IR/OwningOpRef.h"

#include "driver/ir_files.h"
#include "tools/common/tool.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

namespace tir {

static std::string replaceAll(StringRef text, StringRef from, StringRef to) {
  SmallVector<StringRef> parts;
  text.split(parts, from);
  return llvm::join(parts, to);
}

/// The first error, without its location and with `#` for each number.
static std::optional<std::string> findFirstError(StringRef output, StringRef input) {
  size_t start = output.find("error:");
  if (start == StringRef::npos)
    return std::nullopt;
  std::string line = replaceAll(output.substr(start).split('\n').first, input, "{}");
  llvm::Regex number(R"(-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?)");
  while (number.match(line))
    line = number.sub("#", line);
  return line;
}

Command::Command(CommandOptions options)
    : options(std::move(options)), pattern(this->options.pattern, llvm::Regex::Newline) {}

Command::~Command() {
  if (!folder.empty())
    (void)fs::remove_directories(folder);
}

bool Command::namesInput(StringRef word) const {
  return word == options.input || fs::equivalent(word, options.input);
}

LogicalResult Command::start() {
  if (std::string problem; !options.pattern.empty() && !pattern.isValid(problem))
    return reportError("--match is not a regular expression: " + problem);
  if (llvm::none_of(ArrayRef(options.words).drop_front(),
                    [&](StringRef word) { return namesInput(word) || word.contains("{}"); }))
    return reportError("the command does not read the input; put '" + options.input +
                       "' or {} among its arguments");
  llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(options.words.front());
  if (!found || !fs::can_execute(*found))
    return reportError("cannot find the program '" + options.words.front() + "'");
  program = *found;
  if (std::error_code error = fs::createUniqueDirectory("tir-reduce", folder))
    return reportError("cannot create a temporary folder: " + error.message());
  // Each run of a command that crashes leaves a reproducer there.
  setenv("TMPDIR", folder.c_str(), /*overwrite=*/1);

  std::optional<std::string> original = run(options.input);
  if (!original)
    return reportError("the command does not fail on '" + options.input + "'" +
                       (options.pattern.empty() ? "" : " with output that --match accepts") +
                       ", so there is nothing to reduce");
  failure = *original;
  return success();
}

bool Command::stillFails(ModuleOp candidate) {
  std::string path = (folder + "/candidate" + llvm::sys::path::extension(options.input)).str();
  // Writing makes a module name its side file.
  OwningOpRef<ModuleOp> copy = candidate.clone();
  return succeeded(writeModule(*copy, path)) && run(path) == failure;
}

std::optional<std::string> Command::run(StringRef input) {
  ++numRuns;
  std::vector<std::string> words;
  words.reserve(options.words.size());
  for (StringRef word : options.words)
    words.push_back(namesInput(word) ? input.str() : replaceAll(word, "{}", input));
  std::string log = (folder + "/output.txt").str(), ending;
  (void)fs::remove(log);
  int status = llvm::sys::ExecuteAndWait(program, llvm::to_vector_of<StringRef>(words), {},
                                         {StringRef(), StringRef(log), StringRef(log)},
                                         options.timeoutSeconds, /*MemoryLimit=*/0, &ending);
  auto output = llvm::MemoryBuffer::getFile(log);
  if (status == 0 || status == -1 || !output)
    return std::nullopt;
  StringRef text = (*output)->getBuffer();
  if (!options.pattern.empty())
    return pattern.match(text) ? std::optional(options.pattern) : std::nullopt;
  // A signal, or the time limit.
  if (status < 0)
    return StringRef(ending).rtrim(": ").str();
  return findFirstError(text, input).value_or("exit status " + std::to_string(status));
}

} // namespace tir
