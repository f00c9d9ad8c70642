// Finds and checks the bytes of stored tensors, in the model's file or beside it.

#ifndef TIR_FRONTEND_ONNX_TENSOR_READER_H_
#define TIR_FRONTEND_ONNX_TENSOR_READER_H_

#include <memory>
#include <string>
#include <utility>

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/MemoryBuffer.h"

#include "frontend/onnx/model.h"

namespace tir {
class WeightStore;
} // namespace tir

namespace tir::onnx {

class TensorReader {
public:
  TensorReader(llvm::StringRef modelPath, std::shared_ptr<const void> modelStorage,
               WeightStore &store)
      : modelPath(modelPath), modelStorage(std::move(modelStorage)), store(store) {}

  /// The elements in row-major order, perhaps unaligned. They live as long as the reader.
  /// An error's message reads on from the tensor's name: "has 3 bytes, but ...".
  llvm::Expected<llvm::ArrayRef<char>> read(const StoredTensor &tensor, size_t elementBytes);

private:
  llvm::Expected<llvm::ArrayRef<char>> readExternal(const StoredTensor &tensor, uint64_t bytes);
  llvm::Expected<llvm::StringRef> mapFile(llvm::StringRef location);
  llvm::ArrayRef<char> narrow(llvm::ArrayRef<char> items, size_t itemBytes, size_t elementBytes);

  std::string modelPath;
  std::shared_ptr<const void> modelStorage;
  WeightStore &store;
  llvm::StringMap<std::shared_ptr<const llvm::MemoryBuffer>> files;
  llvm::BumpPtrAllocator narrowed;
};

/// Keeps outputs from replacing the model's external data, also that of tensors that it never uses.
void noteExternalFiles(const Model &model, llvm::StringRef modelPath);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_TENSOR_READER_H_
