// Packs the words that describe a buffer to TMA into the argument that a kernel takes.

#ifndef TIR_RUNTIME_DEVICE_TENSOR_MAP_H_
#define TIR_RUNTIME_DEVICE_TENSOR_MAP_H_

#include <array>
#include <bit>
#include <span>

#include "runtime/device/cuda_device.h"

namespace tir::runtime::cuda {

struct alignas(64) TensorMap {
  static constexpr size_t kWords = 16;

  /// `given` is an address and the words after it; see TirKernel.
  Status encode(const CudaDevice &device, std::span<const uint64_t> given) {
    constexpr int kPromotionTo128Bytes = 2;
    if (given.size() != 1 + TIR_TENSOR_MAP_WORDS)
      return error("the artifact is damaged: a tensor map has ", given.size(), " words");
    uint64_t elementBytes = given[1], stride = elementBytes;
    std::array<uint64_t, 5> sizes{}, strides{};
    std::array<uint32_t, 5> box{}, steps{1, 1, 1, 1, 1};
    unsigned rank = 0;
    for (; rank < box.size() && given[4 + 2 * rank] > 0; ++rank) {
      sizes[rank] = given[3 + 2 * rank];
      box[rank] = uint32_t(given[4 + 2 * rank]);
      strides[rank] = stride *= sizes[rank];
      // No kernel copies from an empty buffer.
      if (int64_t(sizes[rank]) <= 0)
        return {};
      if (sizes[rank] > INT32_MAX)
        return error("a product has a size of ", sizes[rank], ", but TMA takes at most ", INT32_MAX,
                     "; compile with -arch=sm_90");
    }
    if (!device.cuTensorMapEncodeTiled)
      return error("the artifact uses TMA, which needs a driver for CUDA 12 or later");
    // The types 0 to 2 are unsigned ones of 1, 2 and 4 bytes. The swizzles 1 to 3 have 32 to 128.
    return device.inContext("describe a buffer to TMA", [&] {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      return device.cuTensorMapEncodeTiled(
          words.data(), std::countr_zero(elementBytes), rank, reinterpret_cast<void *>(given[0]),
          sizes.data(), strides.data(), box.data(), steps.data(), /*interleave=*/0,
          std::countr_zero(given[2]) - 4, kPromotionTo128Bytes, /*fill=*/0);
    });
  }

  std::array<uint64_t, kWords> words{};
};

} // namespace tir::runtime::cuda

#endif // TIR_RUNTIME_DEVICE_TENSOR_MAP_H_
