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

/// The result of a function in C: null, or the text of an error.
inline Status statusOf(const char *problem) {
  return problem ? error(*problem ? problem : "it gave no reason") : Status();
}

class Queue;

/// Likewise for tensors on the module's device. It need not wait for the work that it queues.
using DeviceExternal = std::function<Status(Queue &queue, std::span<const DLTensor> inputs,
                                            std::span<const DLTensor> outputs)>;

} // namespace tir::runtime

#endif // TIR_RUNTIME_EXTERNAL_H_
