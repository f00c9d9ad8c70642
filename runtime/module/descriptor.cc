// Checks an artifact's descriptor once, so that the rest of the runtime can trust it.

#include "runtime/module/descriptor.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/cpu_features.h"
#include "runtime/module/symbols.h"
#include "runtime/signature.h"
#include "runtime/tensor.h"
#include "runtime/text.h"

namespace tir::runtime {
namespace {

template <typename... Parts>
Status damaged(const Parts &...parts) {
  return error("the artifact is damaged: ", parts..., "; compile it again");
}

/// Whether these form an array whose items are all `valid`.
template <typename T, typename Predicate>
bool isArrayOf(const T *items, int64_t count, Predicate valid) {
  return count >= 0 && (items || count == 0) && std::all_of(items, items + count, valid);
}

bool isWellFormed(const TirSize &size, int64_t numSymbols) {
  int64_t depth = 0;
  auto follow = [&](const TirSizeStep &step) {
    if (step.op == TIR_SIZE_CONSTANT || step.op == TIR_SIZE_SYMBOL) {
      ++depth;
      return step.op == TIR_SIZE_CONSTANT || (step.value >= 0 && step.value < numSymbols);
    }
    return step.op >= TIR_SIZE_ADD && step.op <= TIR_SIZE_MAX && --depth >= 1;
  };
  return size.text && isArrayOf(size.steps, size.num_steps, follow) && depth == 1;
}

bool isWellFormed(const TirParam &param, int64_t numSymbols, bool isOutput) {
  DLDataType type = typeOf(param);
  bool kindFits =
      param.kind == TIR_PARAM_TENSOR || (param.kind == TIR_PARAM_SCALAR && param.rank == 0) ||
      (param.kind == TIR_PARAM_SIZE && param.rank == 0 && type == DLDataType{kDLInt, 64, 1});
  return param.name && kindFits && isSupported(type) &&
         isArrayOf(param.shape, param.rank, [&](const TirSize &size) {
           return (isOutput && size.text && isDataDependent(size)) ||
                  isWellFormed(size, numSymbols);
         });
}

bool isParameter(const TirParam &param) {
  return isWellFormed(param, /*numSymbols=*/0, /*isOutput=*/false) &&
         std::ranges::all_of(shapeOf(param),
                             [](const TirSize &size) { return size.num_steps == 1; });
}

bool bindsSymbol(const TirFunction &function, const TirParam &input, int64_t symbol) {
  if (input.kind == TIR_PARAM_SIZE)
    return findSymbol(function, input.name) == symbol;
  return std::ranges::any_of(shapeOf(input),
                             [&](const TirSize &size) { return loneSymbol(size) == symbol; });
}

bool hasDeviceCode(const TirRequirement &need, int64_t weightsBytes) {
  if (!need.data || need.size < int64_t(offsetof(TirDeviceCode, shared_bytes)))
    return false;
  TirDeviceCode device = deviceCodeOf(need);
  auto validKernel = [&](const TirKernel &kernel) {
    return kernel.name && kernel.threads > 0 && kernel.arguments &&
           std::string_view(kernel.arguments)
                   .find_first_not_of(device.num_failures > 0 ? "pwmf" : "pwm") ==
               std::string_view::npos;
  };
  int64_t last = 0;
  auto rises = [&](int64_t offset) {
    return std::exchange(last, offset) <= offset && offset <= weightsBytes;
  };
  return device.code && isArrayOf(device.kernels, device.num_kernels, validKernel) &&
         isArrayOf(device.failures, device.num_failures,
                   [](const char *text) { return text && *text; }) &&
         isArrayOf(device.shared_bytes, device.shared_bytes ? device.num_kernels : 0,
                   [](int64_t bytes) { return bytes >= 0; }) &&
         isArrayOf(device.constants, device.num_constants, rises);
}

Status checkFunction(const TirFunction &function) {
  int64_t numSymbols = function.num_symbols;
  auto validInput = [&](const TirParam &param) { return isWellFormed(param, numSymbols, false); };
  auto validOutput = [&](const TirParam &param) { return isWellFormed(param, numSymbols, true); };
  auto validKernel = [](const TirKernelCall &kernel) { return kernel.name && kernel.source; };
  if (!isArrayOf(function.symbols, numSymbols, [](const char *name) { return name != nullptr; }) ||
      !isArrayOf(function.inputs, function.num_inputs, validInput) ||
      !isArrayOf(function.outputs, function.num_outputs, validOutput) ||
      !isArrayOf(function.parameters, function.num_parameters, isParameter))
    return damaged("the signature of '", function.name, "' is malformed");
  if (!isWellFormed(function.workspace_bytes, numSymbols) ||
      !isWellFormed(function.scratch_bytes, numSymbols))
    return damaged("the workspace size of '", function.name, "' is malformed");
  auto validWork = [&](const TirKernelWork &work) {
    return isWellFormed(work.operations, numSymbols) && isWellFormed(work.bytes, numSymbols);
  };
  if (!isArrayOf(function.kernel_calls, function.num_kernel_calls, validKernel) ||
      !std::ranges::all_of(kernelWorkOf(function), validWork))
    return damaged("the kernel list of '", function.name, "' is malformed");
  for (int64_t symbol = 0; symbol < numSymbols; ++symbol)
    if (std::ranges::none_of(inputsOf(function), [&](const TirParam &input) {
          return bindsSymbol(function, input, symbol);
        }))
      return damaged("no input of '", function.name, "' determines the size '",
                     function.symbols[symbol], "'");
  return {};
}

/// Code knows an external function by its position, and only the last requirement may be a device.
Status checkRequirements(const TirDescriptor &descriptor, bool isOffloaded) {
  std::span<const TirRequirement> needs = requirementsOf(descriptor);
  const TirDescriptor *offloaded = offloadedOf(descriptor);
  for (const TirRequirement &need : needs)
    if ((isDevice(need) && &need != &needs.back()) ||
        (isExternalFunction(need) && need.data &&
         (isOffloaded || need.data != offloaded || need.size < int64_t(sizeof *offloaded))))
      return damaged("its requirement '", need.name, "' is out of place");
  return offloaded ? checkDescriptor(*offloaded, /*isOffloaded=*/true) : Status();
}

} // namespace

Status checkVersion(int64_t magic, int64_t abiVersion) {
  if (magic != TIR_ABI_MAGIC)
    return error("not a tir artifact: its descriptor has the wrong magic number; make an artifact "
                 "with tir-compile");
  if (abiVersion < TIR_OLDEST_ABI_VERSION || abiVersion > TIR_ABI_VERSION)
    return error("the artifact has ABI version ", abiVersion, ", but this runtime reads only ",
                 TIR_OLDEST_ABI_VERSION, " to ", TIR_ABI_VERSION,
                 "; compile it again with tir-compile " TIR_VERSION);
  return {};
}

Status checkDescriptor(const TirDescriptor &descriptor, bool isOffloaded) {
  TIR_RETURN_IF_ERROR(checkVersion(descriptor.magic, descriptor.abi_version));
  auto validFunction = [](const TirFunction &function) { return function.name && function.entry; };
  auto validRequirement = [&](const TirRequirement &need) {
    return need.kind && need.name &&
           (!isDevice(need) || hasDeviceCode(need, descriptor.weights_bytes));
  };
  if (!descriptor.compiler_version || !descriptor.target || !descriptor.triple ||
      !descriptor.features ||
      !isArrayOf(descriptor.functions, descriptor.num_functions, validFunction) ||
      !isArrayOf(descriptor.requirements, descriptor.num_requirements, validRequirement))
    return damaged("its descriptor is incomplete");
  TIR_RETURN_IF_ERROR(checkRequirements(descriptor, isOffloaded));
  for (const TirFunction &function : std::span(descriptor.functions, descriptor.num_functions))
    TIR_RETURN_IF_ERROR(checkFunction(function));
  const TirFunction *prepare = descriptor.prepare;
  if (!prepare)
    return {};
  if (!validFunction(*prepare) || prepare->num_inputs != 0 ||
      !isArrayOf(prepare->outputs, prepare->num_outputs, isParameter))
    return damaged("the function that prepares its parameters is malformed");
  return checkFunction(*prepare);
}

Status checkMachine(const TirDescriptor &descriptor) {
  std::vector<std::string> missing = findMissingFeatures(descriptor.features);
  if (!missing.empty())
    return error("the artifact was compiled for '", descriptor.target,
                 "' and needs CPU features that this machine lacks: ", join(missing),
                 "; compile it on this machine, or name this CPU in --target");
  for (const TirRequirement &need : requirementsOf(descriptor))
    if (!isExternalFunction(need) && !isDevice(need))
      missing.push_back(concat(need.kind, " '", need.name, "'"));
  if (missing.empty())
    return {};
  return error("the artifact needs ", join(missing),
               ", which this runtime cannot provide; run it with tir ", descriptor.compiler_version,
               ", which compiled it");
}

} // namespace tir::runtime
