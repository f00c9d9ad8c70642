// Checks the arguments of a call against the function's signature. Text is built only for an
// error, so arguments that pass allocate nothing.

#include "runtime/module/arguments.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "runtime/module/links.h"
#include "runtime/signature.h"
#include "runtime/tensor.h"
#include "runtime/text.h"

namespace tir::runtime {
namespace {

/// The inputs or the outputs of a call, beside what the function declares.
struct Side {
  const TirFunction &function;
  const char *verb;
  const char *noun;
  std::span<const TirParam> params;
  std::span<const DLTensor> arguments;

  template <typename... Parts>
  Status mismatch(const Parts &...parts) const {
    return error("'", function.name, "' ", verb, " ", paramsText(params), ", but ", parts...);
  }

  template <typename... Parts>
  Status refuse(size_t index, const Parts &...parts) const {
    return error("'", function.name, "' ", verb, " ", paramsText(params, index), ", but '",
                 params[index].name, "' is ", typeText(arguments[index]), parts...);
  }
};

/// The stride of an axis with one element is never used, and frameworks fill it in differently.
bool isRowMajor(const DLTensor &tensor) {
  int64_t expected = 1;
  for (int axis = tensor.ndim - 1; tensor.strides && axis >= 0; --axis) {
    if (tensor.shape[axis] != 1 && tensor.strides[axis] != expected)
      return false;
    expected *= tensor.shape[axis];
  }
  return true;
}

Status checkCount(const Side &side) {
  for (const DLTensor &argument : side.arguments)
    if (argument.ndim < 0 || (argument.ndim > 0 && !argument.shape))
      return side.mismatch(side.noun, " ", &argument - side.arguments.data(),
                           " has no shape; fill in the DLTensor's ndim and shape");
  if (side.arguments.size() == side.params.size())
    return {};
  auto show = [](const DLTensor &argument) { return typeText(argument); };
  return side.mismatch("was given ", counted(side.arguments.size(), side.noun), " (",
                       join(side.arguments, show), "); pass ", side.params.size());
}

Status checkType(const Side &side, size_t index) {
  const TirParam &param = side.params[index];
  const DLTensor &argument = side.arguments[index];
  if (argument.ndim != param.rank)
    return side.refuse(index, "; it must have ", counted(param.rank, "dimension"), ", not ",
                       argument.ndim);
  if (argument.dtype != typeOf(param))
    return side.refuse(index, "; convert it to ", longTypeName(typeOf(param)));
  return {};
}

/// The host reads scalars and sizes itself.
Status checkDevice(const Side &side, size_t index) {
  DLDevice given = side.arguments[index].device;
  if (isOnHost(side.arguments[index]))
    return {};
  const DeviceProgram *program = deviceOf(side.function);
  if (!program || side.params[index].kind != TIR_PARAM_TENSOR)
    return side.refuse(index, " on a device of DLPack type ", int(given.device_type),
                       "; copy it to the CPU");
  DLDevice own = program->device()->id();
  // Managed memory moves to whichever device uses it.
  if (placeOf(side.arguments[index]) == own.device_type &&
      (given.device_id == own.device_id || given.device_type == kDLCUDAManaged))
    return {};
  return side.refuse(index, " on device ", given.device_id, " of DLPack type ",
                     int(given.device_type), "; copy it to the CPU, or to the module's device ",
                     own.device_id, " of type ", int(own.device_type));
}

Status checkMemory(const Side &side, size_t index) {
  const DLTensor &argument = side.arguments[index];
  TIR_RETURN_IF_ERROR(checkDevice(side, index));
  std::optional<int64_t> bytes = byteSize(argument.dtype, shapeOf(argument));
  if (!bytes)
    return side.refuse(index, "; its sizes must not be negative, nor their product overflow");
  if (*bytes == 0)
    return {};
  if (!argument.data)
    return side.refuse(index, " with a null data pointer; give it memory");
  if (!isRowMajor(argument))
    return side.refuse(index, " with strides [", join(std::span(argument.strides, argument.ndim)),
                       "]; make it contiguous, in row-major order");
  int alignment = argument.dtype.bits / 8;
  if (reinterpret_cast<uintptr_t>(dataOf(argument)) % alignment != 0)
    return side.refuse(index, " at an address that is no multiple of ", alignment,
                       "; copy it to aligned memory");
  return {};
}

/// Everything that does not depend on symbols.
Status checkForm(const Side &side) {
  TIR_RETURN_IF_ERROR(checkCount(side));
  for (size_t index = 0; index < side.params.size(); ++index) {
    if (hasDataDependentShape(side.params[index]))
      continue;
    TIR_RETURN_IF_ERROR(checkType(side, index));
    TIR_RETURN_IF_ERROR(checkMemory(side, index));
  }
  return {};
}

Status checkShape(const Side &side, size_t index, Symbols &symbols) {
  const TirParam &param = side.params[index];
  for (int64_t axis = 0; axis < param.rank; ++axis) {
    const TirSize &size = param.shape[axis];
    std::optional<int64_t> expected = symbols.evaluate(size);
    if (expected == side.arguments[index].shape[axis])
      continue;
    if (!expected || *expected < 0)
      return symbols.evaluateShape(param).status();
    std::string value = std::to_string(*expected);
    return side.refuse(index, "; its dimension ", axis, " must be ", value,
                       size.text == value ? ""
                                          : concat(", which is ", size.text, symbols.whereText()));
  }
  return {};
}

} // namespace

Status checkInputs(const TirFunction &function, std::span<const DLTensor> inputs,
                   Symbols &symbols) {
  Side side{function, "takes", "input", inputsOf(function), inputs};
  TIR_RETURN_IF_ERROR(checkForm(side));

  // Sizes that are passed as such bind first, so a tensor that disagrees is the one to blame.
  symbols.reset(function);
  for (size_t index = 0; index < inputs.size(); ++index) {
    const TirParam &param = side.params[index];
    if (param.kind != TIR_PARAM_SIZE)
      continue;
    if (int64_t value = *reinterpret_cast<const int64_t *>(dataOf(inputs[index])); value < 0)
      return side.mismatch("'", param.name, "' is ", value, "; a size must not be negative");
    symbols.bind(param, inputs[index]);
  }
  for (size_t index = 0; index < inputs.size(); ++index)
    symbols.bind(side.params[index], inputs[index]);
  for (size_t index = 0; index < inputs.size(); ++index)
    TIR_RETURN_IF_ERROR(checkShape(side, index, symbols));
  return {};
}

Status checkOutputs(const TirFunction &function, std::span<const DLTensor> inputs,
                    std::span<const DLTensor> outputs, Symbols &symbols, OverlapFinder &overlaps) {
  Side side{function, "returns", "output", outputsOf(function), outputs};
  TIR_RETURN_IF_ERROR(checkForm(side));
  for (size_t index = 0; index < outputs.size(); ++index)
    if (!hasDataDependentShape(side.params[index]))
      TIR_RETURN_IF_ERROR(checkShape(side, index, symbols));
  std::optional<OverlapFinder::Pair> pair = overlaps.find(function, inputs, outputs);
  if (!pair)
    return {};
  bool isInput = pair->earlier < inputs.size();
  const TirParam &other =
      isInput ? function.inputs[pair->earlier] : function.outputs[pair->earlier - inputs.size()];
  return side.mismatch("'", function.outputs[pair->later - inputs.size()].name, "' overlaps the ",
                       isInput ? "input" : "output", " '", other.name,
                       "'; give each output memory of its own");
}

Status addParameter(NamedTensors &parameters, const std::string &name, const DLTensor &tensor) {
  if (tensor.ndim < 0 || (tensor.ndim > 0 && !tensor.shape))
    return error("the parameter '", name, "' has no shape; fill in the DLTensor's ndim and shape");
  Result<Tensor> copy = Tensor::allocate(tensor.dtype, {tensor.shape, tensor.shape + tensor.ndim});
  if (!copy.ok())
    return error("cannot copy the parameter '", name, "': ", copy.status().message());
  if (!isOnHost(tensor) || (copy->bytes() > 0 && (!tensor.data || !isRowMajor(tensor))))
    return error("the parameter '", name, "' must be contiguous, and in the host's memory");
  std::copy_n(dataOf(tensor), copy->bytes(), copy->data());
  copy->normaliseBools();
  if (!parameters.emplace(name, std::move(*copy)).second)
    return error("the parameter '", name, "' is given twice");
  return {};
}

} // namespace tir::runtime
