// Saves or prints the results of a call.

#include "tools/run/outputs.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <set>
#include <system_error>
#include <unistd.h>

#include "runtime/npy.h"
#include "runtime/signature.h"
#include "runtime/text.h"
#include "tools/run/elements.h"

namespace tir::run {
namespace {

namespace fs = std::filesystem;
using runtime::error;
using runtime::Status;
using runtime::Tensor;

/// Where a write to `path` lands, once links are followed.
fs::path resolve(const std::string &path) {
  std::error_code code;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path, code), code);
  return code ? fs::path(path) : resolved;
}

/// A device, a pipe or a link that leads to no named file is written to, and never replaced.
bool isReplaceable(const std::string &path) {
  std::error_code ignored;
  fs::file_status status = fs::symlink_status(resolve(path), ignored);
  return !fs::exists(status) || fs::is_regular_file(status);
}

/// A file that is written beside its destination, and removed unless it is committed.
class PendingFile {
public:
  PendingFile(const std::string &path, size_t number) : path(path) {
    if (isReplaceable(path))
      temporary =
          resolve(path).replace_filename(runtime::concat(".tir-run-", getpid(), "-", number));
  }
  PendingFile(const PendingFile &) = delete;
  ~PendingFile() { unlink(temporary.c_str()); }

  Status write(const Tensor &tensor) const {
    if (tensor.type().code == kDLBfloat) {
      runtime::Result<Tensor> wide = widenBfloat16(tensor);
      return wide.ok() ? write(*wide) : wide.status();
    }
    std::ofstream stream(temporary.empty() ? path : temporary, std::ios::binary);
    if (!stream)
      return failure();
    TIR_RETURN_IF_ERROR(runtime::writeNpy(tensor, stream));
    stream.close();
    return stream ? Status() : failure();
  }

  Status commit() const {
    bool done = temporary.empty() || std::rename(temporary.c_str(), resolve(path).c_str()) == 0;
    return done ? Status() : failure();
  }

private:
  Status failure() const { return error("cannot write '", path, "': ", std::strerror(errno)); }

  std::string path;
  std::string temporary;
};

} // namespace

Status checkOutputPaths(const TirFunction &function, std::span<const std::string> paths) {
  if (!paths.empty() && paths.size() != size_t(function.num_outputs))
    return error("'", function.name, "' returns ",
                 runtime::paramsText(runtime::outputsOf(function)), ", but was given ",
                 runtime::counted(paths.size(), "output file"),
                 "; pass one --output for each result, or none for a summary");
  std::set<fs::path> seen;
  for (const std::string &path : paths)
    if (isReplaceable(path) && !seen.insert(resolve(path)).second)
      return error("two outputs would go to '", path, "'; give each a file of its own");
  return {};
}

Status saveOutputs(std::span<const Tensor> outputs, std::span<const std::string> paths) {
  std::deque<PendingFile> files;
  for (size_t index = 0; index < paths.size(); ++index)
    TIR_RETURN_IF_ERROR(files.emplace_back(paths[index], index).write(outputs[index]));
  for (const PendingFile &file : files)
    TIR_RETURN_IF_ERROR(file.commit());
  return {};
}

std::string summariseOutputs(const TirFunction &function, std::span<const Tensor> outputs) {
  std::string text;
  for (size_t index = 0; index < outputs.size(); ++index)
    text += runtime::concat(function.outputs[index].name, ": ",
                            runtime::typeText(outputs[index].view()), " = ",
                            summarise(outputs[index]), "\n");
  return text;
}

} // namespace tir::run
