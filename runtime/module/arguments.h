// Checks the arguments of a call against the function's signature.

#ifndef TIR_RUNTIME_MODULE_ARGUMENTS_H_
#define TIR_RUNTIME_MODULE_ARGUMENTS_H_

#include <span>

#include "dlpack/dlpack.h"

#include "runtime/abi.h"
#include "runtime/addresses.h"
#include "runtime/module/symbols.h"
#include "runtime/status.h"
#include "runtime/tensor.h"

namespace tir::runtime {

/// On success, every symbol is bound.
Status checkInputs(const TirFunction &function, std::span<const DLTensor> inputs, Symbols &symbols);

/// `inputs` and `symbols` have passed checkInputs.
Status checkOutputs(const TirFunction &function, std::span<const DLTensor> inputs,
                    std::span<const DLTensor> outputs, Symbols &symbols, OverlapFinder &overlaps);

/// Adds a copy of a tensor of the host, which must be dense.
Status addParameter(NamedTensors &parameters, const std::string &name, const DLTensor &tensor);

} // namespace tir::runtime

#endif // TIR_RUNTIME_MODULE_ARGUMENTS_H_
