// The large constants of some IR, laid out as one side file.

#ifndef TIR_DRIVER_SIDE_FILE_H_
#define TIR_DRIVER_SIDE_FILE_H_

#include <string>

#include "llvm/ADT/MapVector.h"

#include "ir/tir/weight_store.h"
#include "support/output.h"

namespace tir {

class SideFile {
public:
  explicit SideFile(mlir::MLIRContext *context) : context(context) {}

  /// What the writer must know of a side file at `path`.
  static OutputFile at(std::string path);
  /// The path of the side file that goes with the IR at `path`.
  static std::string getPathBeside(llvm::StringRef path);

  /// What constants with equal bytes have in common.
  static std::pair<uint64_t, int64_t> getKey(WeightsAttr weights);

  /// They must be loaded. Equal ones are saved once.
  void add(WeightsAttr weights);
  bool empty() const { return parts.empty(); }

  std::string getNameFromContents() const;
  /// The same weights, as a part of this file under the name `fileName`.
  WeightsAttr locate(WeightsAttr weights, llvm::StringRef fileName) const;

  /// Whether the file at `path` has exactly these bytes.
  bool isSavedAt(llvm::StringRef path) const;
  void write(llvm::raw_ostream &stream) const;

private:
  void forEachPiece(llvm::function_ref<void(llvm::StringRef)> take) const;

  mlir::MLIRContext *context;
  llvm::MapVector<std::pair<uint64_t, int64_t>, int64_t> offsets;
  llvm::SmallVector<llvm::ArrayRef<char>> parts;
  int64_t end = kWeightsAlignment;
};

} // namespace tir

#endif // TIR_DRIVER_SIDE_FILE_H_
