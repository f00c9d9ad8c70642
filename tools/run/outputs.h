// Saves or prints the results of a call.

#ifndef TIR_TOOLS_RUN_OUTPUTS_H_
#define TIR_TOOLS_RUN_OUTPUTS_H_

#include <span>
#include <string>

#include "runtime/abi.h"
#include "runtime/status.h"
#include "runtime/tensor.h"

namespace tir::run {

/// That there is no path, or a distinct one for each output.
runtime::Status checkOutputPaths(const TirFunction &function, std::span<const std::string> paths);

/// No file appears or changes until all are complete.
runtime::Status saveOutputs(std::span<const runtime::Tensor> outputs,
                            std::span<const std::string> paths);

std::string summariseOutputs(const TirFunction &function, std::span<const runtime::Tensor> outputs);

} // namespace tir::run

#endif // TIR_TOOLS_RUN_OUTPUTS_H_
