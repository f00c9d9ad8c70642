// Finds the inputs and outputs of a function by their names.

#include "runtime/name_index.h"

#include <algorithm>

#include "runtime/signature.h"

namespace tir::runtime {

NameIndex::NameIndex(const TirFunction &function) : function(function) {
  auto fill = [](Names &names, std::span<const TirParam> params) {
    for (const TirParam &param : params)
      names.emplace_back(param.name, names.size());
    std::ranges::sort(names);
  };
  fill(inputs, inputsOf(function));
  fill(outputs, outputsOf(function));
}

Result<int64_t> NameIndex::find(const Names &names, const char *noun, std::string_view name) const {
  auto found = std::ranges::lower_bound(names, name, {}, &Names::value_type::first);
  if (found != names.end() && found->first == name)
    return found->second;
  return error("there is no ", noun, " '", name, "' in ", function.name,
               paramsText(inputsOf(function)), " -> ", paramsText(outputsOf(function)));
}

} // namespace tir::runtime
