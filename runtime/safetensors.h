// Reads parameter files, which are in the safetensors format.

#ifndef TIR_RUNTIME_SAFETENSORS_H_
#define TIR_RUNTIME_SAFETENSORS_H_

#include <cstddef>
#include <span>
#include <string>

#include "runtime/status.h"
#include "runtime/tensor.h"

namespace tir::runtime {

/// The tensors are copies, so the bytes need not outlive the call.
Result<NamedTensors> readSafetensors(std::span<const std::byte> bytes);

/// Errors do not repeat the path.
Result<NamedTensors> readSafetensorsFile(const std::string &path);

} // namespace tir::runtime

#endif // TIR_RUNTIME_SAFETENSORS_H_
