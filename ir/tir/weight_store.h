// Holds the bytes of the large constants of a context, and maps them from their side files.

#ifndef TIR_IR_TIR_WEIGHT_STORE_H_
#define TIR_IR_TIR_WEIGHT_STORE_H_

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"
#include "mlir/IR/DialectInterface.h"

#include "ir/tir/types.h"

namespace tir {

/// A side file starts with the magic and a little-endian 32-bit version. Constants follow at
/// multiples of the alignment, which is also the size of the header.
constexpr llvm::StringLiteral kWeightsMagic = "TIRWGHTS";
constexpr uint32_t kWeightsVersion = 1;
constexpr int64_t kWeightsAlignment = 64;

/// Equal bytes are held once, whichever file they came from. Any thread may use the store.
class WeightStore : public mlir::DialectInterface::Base<WeightStore> {
public:
  explicit WeightStore(mlir::Dialect *dialect) : Base(dialect) {}
  static WeightStore &get(mlir::MLIRContext *context);

  /// The folders that relative file names may start from; at first the working directory. The
  /// first whose file has the right bytes is taken.
  void setBaseFolders(std::vector<std::string> folders);

  /// Tells of a file that weights will be added from, so that their pages can be given back.
  void noteFile(std::shared_ptr<const llvm::MemoryBuffer> file);
  /// Names `bytes`, which stay valid while `owner` lives.
  WeightsAttr add(llvm::ArrayRef<char> bytes, std::shared_ptr<const void> owner);
  /// Makes sure that the bytes are here, mapping and checking them if they are not.
  mlir::LogicalResult load(WeightsAttr weights,
                           llvm::function_ref<mlir::InFlightDiagnostic()> emitError);

  /// Of weights that were added or loaded.
  llvm::ArrayRef<char> getBytes(WeightsAttr weights);
  /// The same bytes, named by the absolute path of their file; null if they came from no file.
  WeightsAttr getSource(WeightsAttr weights);
  /// A splat with every element written out, or bools, which MLIR packs, with a byte for each.
  llvm::ArrayRef<char> expand(mlir::DenseElementsAttr packed);

  /// Gives back the pages of files, which return when they are read. Weights in memory may then
  /// take as much room as those from files, and 128 MB. Past that the oldest move to a temporary
  /// file, since a copy of the module may still name them. Bytes that were got before become
  /// invalid.
  void limitMemory();
  /// Gives back the pages of these weights alone, if they are in a file.
  void dropPages(WeightsAttr weights);

private:
  struct Entry {
    llvm::ArrayRef<char> bytes;
    std::shared_ptr<const void> owner;
    WeightsAttr source;
    bool isMapped = false;
  };
  using Key = std::pair<uint64_t, int64_t>;
  static Key keyOf(WeightsAttr weights) { return {weights.getHash(), weights.getBytes()}; }

  void insert(WeightsAttr weights, Entry entry);
  void noteFileLocked(std::shared_ptr<const llvm::MemoryBuffer> file);
  mlir::FailureOr<llvm::StringRef> map(llvm::StringRef path,
                                       llvm::function_ref<mlir::InFlightDiagnostic()> emitError);
  mlir::LogicalResult loadFrom(llvm::StringRef file, WeightsAttr weights,
                               llvm::function_ref<mlir::InFlightDiagnostic()> emitError);

  std::mutex mutex;
  std::vector<std::string> baseFolders{""};
  std::map<Key, Entry> entries;
  /// The entries that are not mapped, oldest first, and their total size.
  std::deque<Entry *> inMemory;
  int64_t bytesInMemory = 0;
  /// The size of the weights that came from files.
  int64_t bytesFromFiles = 0;
  /// Every file that is mapped, by its end.
  std::map<const char *, std::shared_ptr<const llvm::MemoryBuffer>> mapped;
  llvm::StringMap<std::shared_ptr<const llvm::MemoryBuffer>> files;
  llvm::DenseMap<mlir::Attribute, std::vector<char>> expanded;
};

/// Of the value of a constant, without reading large ones again.
uint64_t hashConstant(mlir::Attribute value);

} // namespace tir

#endif // TIR_IR_TIR_WEIGHT_STORE_H_
