// The one writer of every tool's outputs.

#ifndef TIR_RUNTIME_OUTPUT_OUTPUT_SET_H_
#define TIR_RUNTIME_OUTPUT_OUTPUT_SET_H_

#include <functional>
#include <list>
#include <string>
#include <string_view>

#include "runtime/output/draft.h"
#include "runtime/output/place.h"
#include "runtime/status.h"

namespace tir::runtime {

/// An output may replace an input only if both are of one kind, and that is not Other. A stream
/// never may, since it would add to the file.
enum class FileKind { Other, Ir, SideFile, Array };

/// Says that this process reads the file. "-" is standard input.
void noteInput(const std::string &path, FileKind kind = FileKind::Other);

/// Says that this process has mapped the file, and may read from it until it ends.
void noteMapped(const std::string &path);
/// Fails if one of those files was written to since. One that was replaced as a whole is no harm.
Status checkMappedFiles();

struct OutputFile {
  /// "-" is standard output.
  std::string path;
  FileKind kind = FileKind::Other;
  /// For a file that the user did not name: whether tir wrote one that starts with these bytes.
  /// Any other is not replaced.
  bool (*isOurs)(std::string_view start) = nullptr;
  bool isExecutable = false;
  /// Whether writing it again replaces what was written before, in place of being an error.
  bool lastWriteWins = false;
  /// If there is no old file, the new one takes the owner and the mode of this one.
  std::optional<struct stat> like;
};

/// Fails if writing the file would spoil one that was noted as an input.
Status checkSparesInputs(const OutputFile &file);

/// Files that appear together or not at all. Links are followed, and a file that is replaced keeps
/// its mode. A device, a pipe or an open descriptor is written to at once, and cannot be taken
/// back.
class OutputSet {
public:
  OutputSet();
  OutputSet(const OutputSet &) = delete;
  /// Drops what was not committed.
  ~OutputSet();

  /// Finds the faults that can be known before the work is done, and keeps every other output of
  /// the process from the file. It need not precede `write`.
  Status claim(const OutputFile &file);
  Status write(const OutputFile &file, const WriteContents &contents);

  /// For a `file` that names `part`, the last file written, when both replace older ones. Neither
  /// could go first, since the old file does not open with the new part, nor the new with the old.
  /// So the commit takes these steps:
  ///
  ///   1. The new part gets a second name.    3. The new part replaces the old one.
  ///   2. `file` gets `contents`, which use   4. `file` gets what `write` is given next.
  ///      that second name.                   5. The second name is removed.
  Status bridge(const OutputFile &file,
                const std::function<void(Sink &, const std::string &secondName)> &contents);

  /// Puts the files in place, in the order in which they were written, or after an error puts the
  /// old ones back. Either way, the set is then empty.
  Status commit();
  void discard();

private:
  struct Entry;

  Result<Entry *> findOrClaim(const OutputFile &file);
  Status putInPlace();

  std::list<Entry> entries;
  /// All sets of the process form a list.
  OutputSet *next;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_OUTPUT_OUTPUT_SET_H_
