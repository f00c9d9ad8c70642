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

static std::string listParams(std::span<const TirParam> params) {
  return join(params,
              [](const TirParam &param) { return concat(param.name, ": ", typeText(param)); });
}

std::string paramsText(std::span<const TirParam> params, size_t culprit) {
  size_t first = culprit / kMaxListed * kMaxListed;
  std::span<const TirParam> shown =
      params.subspan(first, std::min(kMaxListed, params.size() - first));
  size_t after = params.size() - first - shown.size();
  return concat("(", first ? concat(first, " others, ") : "", listParams(shown),
                after ? concat(", and ", after, " more") : "", ")");
}

std::string signatureText(const TirFunction &function) {
  return concat(function.name, "(", listParams(inputsOf(function)), ") -> (",
                listParams(outputsOf(function)), ")");
}

} // namespace tir::runtime
