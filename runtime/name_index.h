// Finds the inputs and outputs of a function by their names.

#ifndef TIR_RUNTIME_NAME_INDEX_H_
#define TIR_RUNTIME_NAME_INDEX_H_

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/abi.h"
#include "runtime/status.h"

namespace tir::runtime {

/// The function must outlive it.
class NameIndex {
public:
  explicit NameIndex(const TirFunction &function);

  /// The position of the input, or of the first output, with this name.
  Result<int64_t> findInput(std::string_view name) const { return find(inputs, "input", name); }
  Result<int64_t> findOutput(std::string_view name) const { return find(outputs, "output", name); }

private:
  /// Names with their positions, sorted.
  using Names = std::vector<std::pair<std::string_view, int64_t>>;

  Result<int64_t> find(const Names &names, const char *noun, std::string_view name) const;

  const TirFunction &function;
  Names inputs, outputs;
};

} // namespace tir::runtime

#endif // TIR_RUNTIME_NAME_INDEX_H_
