// Functions that the embedding program gives to an artifact.

#ifndef TIR_RUNTIME_EXTERNAL_H_
#define TIR_RUNTIME_EXTERNAL_H_

#include <functional>
#include <map>
#include <span>
#include <string>

#include "dlpack/dlpack.h"

#include "runtime/status.h"

namespace tir::runtime {

/// Fills the outputs. All tensors are dense and valid until it returns, and a scalar has rank 0. It
/// runs on the thread that calls the artifact, and must neither throw nor write its inputs.
using External =
    std::function<Status(std::span<const DLTensor> inputs, std::span<const DLTensor> outputs)>;

using Externals = std::map<std::string, External>;

} // namespace tir::runtime

#endif // TIR_RUNTIME_EXTERNAL_H_
