// The values of `cuda -arch`. The compiler takes exactly these, and the runtime suggests no other.

#ifndef TIR_RUNTIME_DEVICE_CUDA_ARCHITECTURES_H_
#define TIR_RUNTIME_DEVICE_CUDA_ARCHITECTURES_H_

#include <cstdint>
#include <string_view>

namespace tir::runtime::cuda {

struct Architecture {
  /// A driver runs PTX on later devices too, unless its name ends with `a`.
  constexpr bool runsOn(int64_t device) const {
    return name.ends_with('a') ? device == capability : device >= capability;
  }

  std::string_view name;
  int64_t capability;
  /// Of the largest device.
  int64_t cores;
  /// The most shared memory that a kernel may ask for.
  int64_t sharedBytes;
};

/// By rising capability.
constexpr Architecture kArchitectures[] = {
    {"sm_70", 70, 80, 96 << 10},   {"sm_75", 75, 72, 64 << 10},    {"sm_80", 80, 108, 163 << 10},
    {"sm_86", 86, 84, 99 << 10},   {"sm_87", 87, 16, 163 << 10},   {"sm_89", 89, 142, 99 << 10},
    {"sm_90", 90, 132, 227 << 10}, {"sm_90a", 90, 132, 227 << 10}, {"sm_100", 100, 148, 227 << 10},
    {"sm_120", 120, 170, 99 << 10}};

/// The one that makes the most of a device, or null if the device is too old.
constexpr const Architecture *findBestArchitecture(int64_t capability) {
  const Architecture *best = nullptr;
  for (const Architecture &architecture : kArchitectures)
    if (architecture.runsOn(capability))
      best = &architecture;
  return best;
}

} // namespace tir::runtime::cuda

#endif // TIR_RUNTIME_DEVICE_CUDA_ARCHITECTURES_H_
