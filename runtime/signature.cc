// Reads and prints the signature of a compiled function.

#include "runtime/signature.h"

#include "runtime/tensor.h"
#include "runtime/text.h"

namespace tir::runtime {

std::optional<int64_t> findSymbol(const TirFunction &function, std::string_view name) {
  for (int64_t symbol = 0; symbol < function.num_symbols; ++symbol)
    if (function.symbols[symbol] == name)
      return symbol;
  return std::nullopt;
}

static Result<int64_t> findParam(const TirFunction &function, std::span<const TirParam> params,
                                 const char *noun, std::string_view name) {
  for (const TirParam &param : params)
    if (param.name == name)
      return &param - params.data();
  return error("there is no ", noun, " '", name, "' in ", signatureText(function));
}

Result<int64_t> findInput(const TirFunction &function, std::string_view name) {
  return findParam(function, inputsOf(function), "input", name);
}

Result<int64_t> findOutput(const TirFunction &function, std::string_view name) {
  return findParam(function, outputsOf(function), "output", name);
}

std::string typeText(const TirParam &param) {
  std::string element = typeName(typeOf(param));
  return param.rank ? concat(element, "[", join(shapeOf(param), &TirSize::text), "]") : element;
}

std::string paramsText(std::span<const TirParam> params) {
  auto show = [](const TirParam &param) { return concat(param.name, ": ", typeText(param)); };
  return concat("(", join(params, show), ")");
}

std::string signatureText(const TirFunction &function) {
  return concat(function.name, paramsText(inputsOf(function)), " -> ",
                paramsText(outputsOf(function)));
}

} // namespace tir::runtime
