// The list of the files that tir has dumped into a folder, so that a later run can remove them.

#ifndef TIR_DRIVER_DUMP_INDEX_H_
#define TIR_DRIVER_DUMP_INDEX_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include "runtime/status.h"

namespace tir {

/// The folder's file `.tir-dumps` has the hash and the name of each dump. A name alone would not
/// tell a dump from a file that the user has made or edited.
class DumpIndex {
public:
  /// Reads what earlier runs have listed.
  explicit DumpIndex(std::string folder);

  /// Lists these files of the folder, which this run has written.
  runtime::Status add(llvm::ArrayRef<std::string> paths);
  /// Removes the files of earlier runs, but for those that have changed, that are inputs of this
  /// one, or that hold the weights of IR which stays.
  runtime::Status removeStale();

  /// The paths of the folder's files whose names start so, whoever wrote them.
  std::vector<std::string> findFiles(llvm::StringRef start) const;

private:
  /// By name.
  using Hashes = std::map<std::string, uint64_t>;

  runtime::Status save() const;

  std::string folder;
  Hashes earlier, current;
};

} // namespace tir

#endif // TIR_DRIVER_DUMP_INDEX_H_
