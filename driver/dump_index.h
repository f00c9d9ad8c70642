// The list of the files that tir has dumped into a folder, so that a later run can remove them.

#ifndef TIR_DRIVER_DUMP_INDEX_H_
#define TIR_DRIVER_DUMP_INDEX_H_

#include <cstdint>
#include <map>
#include <string>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/FileSystem/UniqueID.h"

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
  /// Removes the files of earlier runs, but for those that have changed or are inputs of this one.
  runtime::Status removeStale();

  /// Says that other code is about to write files whose paths start with `prefix`.
  void expect(llvm::StringRef prefix);
  /// Lists those that have appeared since.
  runtime::Status addExpected();

private:
  /// By name.
  using Hashes = std::map<std::string, uint64_t>;
  /// By path. A file that is replaced gets a new identity.
  using Identities = std::map<std::string, llvm::sys::fs::UniqueID>;

  Identities findExpected() const;
  runtime::Status save() const;

  std::string folder;
  Hashes earlier, current;
  std::string expectedName;
  Identities beforeExpected;
};

} // namespace tir

#endif // TIR_DRIVER_DUMP_INDEX_H_
