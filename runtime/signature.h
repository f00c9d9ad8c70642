// Reads and prints the signature of a compiled function.

#ifndef TIR_RUNTIME_SIGNATURE_H_
#define TIR_RUNTIME_SIGNATURE_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "dlpack/dlpack.h"

#include "runtime/abi.h"
#include "runtime/status.h"

namespace tir::runtime {

inline std::span<const TirParam> inputsOf(const TirFunction &function) {
  return {function.inputs, function.inputs + function.num_inputs};
}

inline std::span<const TirParam> outputsOf(const TirFunction &function) {
  return {function.outputs, function.outputs + function.num_outputs};
}

inline std::span<const TirParam> parametersOf(const TirFunction &function) {
  return {function.parameters, function.parameters + function.num_parameters};
}

inline std::span<const char *const> symbolsOf(const TirFunction &function) {
  return {function.symbols, function.symbols + function.num_symbols};
}

/// One for each kernel call.
inline std::span<const TirKernelWork> kernelWorkOf(const TirFunction &function) {
  return {
      reinterpret_cast<const TirKernelWork *>(function.kernel_calls + function.num_kernel_calls),
      size_t(function.num_kernel_calls)};
}

inline std::span<const TirKernelCall> kernelCallsOf(const TirFunction &function) {
  return {function.kernel_calls, function.kernel_calls + function.num_kernel_calls};
}

inline std::span<const TirRequirement> requirementsOf(const TirDescriptor &descriptor) {
  return {descriptor.requirements, descriptor.requirements + descriptor.num_requirements};
}

inline bool isExternalFunction(const TirRequirement &need) {
  return std::string_view(need.kind) == TIR_REQUIRES_FUNCTION;
}

/// The descriptor of the functions that the host hands to a device, or null.
inline const TirDescriptor *offloadedOf(const TirDescriptor &descriptor) {
  for (const TirRequirement &need : requirementsOf(descriptor))
    if (isExternalFunction(need) && need.data)
      return static_cast<const TirDescriptor *>(need.data);
  return nullptr;
}

inline bool isDevice(const TirRequirement &need) {
  return std::string_view(need.kind) == TIR_REQUIRES_DEVICE;
}

/// With zeros for the members that the artifact's version lacks.
inline TirDeviceCode deviceCodeOf(const TirRequirement &need) {
  TirDeviceCode code{};
  std::memcpy(&code, need.data, std::min(sizeof code, size_t(need.size)));
  return code;
}

inline std::span<const TirSize> shapeOf(const TirParam &param) {
  return {param.shape, param.shape + param.rank};
}

inline DLDataType typeOf(const TirParam &param) {
  return {uint8_t(param.type_code), uint8_t(param.type_bits), 1};
}

/// Whether this is a size of an output that only the call tells, because it depends on data.
inline bool isDataDependent(const TirSize &size) { return size.num_steps == 0; }

inline bool hasDataDependentShape(const TirParam &param) {
  return std::ranges::any_of(shapeOf(param), isDataDependent);
}

/// The number of the symbol with this name.
std::optional<int64_t> findSymbol(const TirFunction &function, std::string_view name);

/// Such as "f32[n, 784]".
std::string typeText(const TirParam &param);

/// The most parameters or sizes that an error lists.
constexpr size_t kMaxListed = 16;

/// Such as "(x: f32[n, 784], bias: f32)". Of many, it shows those around the one at `culprit`.
std::string paramsText(std::span<const TirParam> params, size_t culprit = 0);

/// Such as "main(x: f32[n, 784]) -> (y: f32[n, 10])".
std::string signatureText(const TirFunction &function);

} // namespace tir::runtime

#endif // TIR_RUNTIME_SIGNATURE_H_
