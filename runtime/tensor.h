// Element types, and a dense tensor that owns its memory.

#ifndef TIR_RUNTIME_TENSOR_H_
#define TIR_RUNTIME_TENSOR_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dlpack/dlpack.h"

#include "runtime/memory.h"
#include "runtime/status.h"

inline bool operator==(DLDataType a, DLDataType b) {
  return a.code == b.code && a.bits == b.bits && a.lanes == b.lanes;
}

namespace tir::runtime {

/// DLPack's kDLBool, which its older headers lack. A bool takes eight bits.
constexpr uint8_t kBoolCode = 6;

using Shape = std::vector<int64_t>;

/// Whether functions can take elements of this type.
bool isSupported(DLDataType type);

/// Such as "f32".
std::string typeName(DLDataType type);

/// As NumPy and PyTorch spell it, such as "float32".
std::string longTypeName(DLDataType type);

/// As a safetensors file spells it, such as "F32".
std::string safetensorsName(DLDataType type);

/// Such as "f32[8, 784]", or "f32" for rank 0.
std::string typeText(DLDataType type, std::span<const int64_t> shape);
std::string typeText(const DLTensor &tensor);

/// Nothing if a size is negative, or if the product of those that are not 0 overflows.
std::optional<int64_t> byteSize(DLDataType type, std::span<const int64_t> shape);

inline std::span<const int64_t> shapeOf(const DLTensor &tensor) {
  return {tensor.shape, tensor.shape + tensor.ndim};
}

/// Of a tensor whose sizes are known to be valid.
inline int64_t bytesOf(const DLTensor &tensor) { return *byteSize(tensor.dtype, shapeOf(tensor)); }

/// Pinned memory is the host's, and managed memory counts as the device's.
inline DLDeviceType placeOf(const DLTensor &tensor) {
  DLDeviceType type = tensor.device.device_type;
  return type == kDLCUDAHost ? kDLCPU : type == kDLCUDAManaged ? kDLCUDA : type;
}

inline bool isOnHost(const DLTensor &tensor) { return placeOf(tensor) == kDLCPU; }

/// The address of the first element.
inline std::byte *dataOf(const DLTensor &tensor) {
  return tensor.data ? static_cast<std::byte *>(tensor.data) + tensor.byte_offset : nullptr;
}

/// Views row-major data on the CPU. The data and the shape must outlive the view.
DLTensor denseView(const void *data, DLDataType type, std::span<const int64_t> shape = {});

class Tensor {
public:
  /// The elements are uninitialised.
  static Result<Tensor> allocate(DLDataType type, Shape shape);

  DLDataType type() const { return elementType; }
  const Shape &shape() const { return sizes; }
  int64_t bytes() const { return numBytes; }
  int64_t numElements() const { return numBytes / (elementType.bits / 8); }
  std::byte *data() { return memory.get(); }
  const std::byte *data() const { return memory.get(); }

  /// Stays valid when the tensor is moved.
  DLTensor view() const { return denseView(data(), elementType, sizes); }

  /// Files take any byte but 0 as true, and generated code only 1. Other types stay as they are.
  void normaliseBools();

private:
  Tensor() = default;

  DLDataType elementType{};
  Shape sizes;
  int64_t numBytes = 0;
  Memory memory;
};

using NamedTensors = std::map<std::string, Tensor>;

std::vector<DLTensor> views(std::span<const Tensor> tensors);

} // namespace tir::runtime

#endif // TIR_RUNTIME_TENSOR_H_
