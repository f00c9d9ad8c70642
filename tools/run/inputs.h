// Turns --input and --dim into the arguments of a function.

#ifndef TIR_TOOLS_RUN_INPUTS_H_
#define TIR_TOOLS_RUN_INPUTS_H_

#include <vector>

#include "runtime/abi.h"
#include "runtime/status.h"
#include "runtime/tensor.h"
#include "tools/run/options.h"

namespace tir::run {

/// One tensor for each input, in order. Their types and shapes are the runtime's to check.
runtime::Result<std::vector<runtime::Tensor>> gatherInputs(const TirFunction &function,
                                                           const Options &options);

} // namespace tir::run

#endif // TIR_TOOLS_RUN_INPUTS_H_
