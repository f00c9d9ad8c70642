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
