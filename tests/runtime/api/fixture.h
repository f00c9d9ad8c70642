// The arguments of sample.mlir's @main, and its results by hand.

#ifndef TIR_TESTS_RUNTIME_API_FIXTURE_H_
#define TIR_TESTS_RUNTIME_API_FIXTURE_H_

#include <algorithm>
#include <fstream>
#include <iterator>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "runtime/cpp_api.h"

namespace tir::testing {

using api::View;

constexpr char kLibrary[] = "tests/runtime/api/sample.so";
constexpr char kParameters[] = "tests/runtime/api/sample.safetensors";

inline std::string contentsOf(const char *path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

template <typename T>
std::span<T> elementsOf(const DLTensor &tensor) {
  return {static_cast<T *>(tensor.data),
          std::accumulate(tensor.shape, tensor.shape + tensor.ndim, size_t{1}, std::multiplies())};
}

inline const char *scale(void *, const DLTensor *inputs, int64_t, const DLTensor *outputs,
                         int64_t) {
  float by = elementsOf<float>(inputs[1])[0];
  std::span<float> x = elementsOf<float>(inputs[0]), y = elementsOf<float>(outputs[0]);
  for (size_t index = 0; index < x.size(); ++index)
    y[index] = x[index] * by;
  return nullptr;
}

inline TirOptions optionsWith(const TirExternal &external) {
  TirOptions options = TIR_DEFAULT_OPTIONS;
  options.externals = &external;
  options.num_externals = 1;
  return options;
}

constexpr TirExternal kScale{"scale", scale};

/// Small integers, so that every order of summing gives the same.
struct Sample {
  explicit Sample(int64_t rows, float weight = 0.5) : rows(rows), x(rows * 64), y(x.size()) {
    for (size_t index = 0; index < x.size(); ++index)
      x[index] = float(index * index % 7);
    for (size_t index = 0; index < x.size(); ++index) {
      const float *row = &x[index / 64 * 64];
      y[index] = std::accumulate(row, row + 64, 0.f) * weight * by + x[index];
    }
  }

  bool matches(const DLTensor &result, const DLTensor &first) const {
    return std::ranges::equal(elementsOf<float>(result), y) &&
           std::ranges::equal(elementsOf<int64_t>(first), std::initializer_list<int64_t>{0, 1, 2});
  }

  int64_t rows, count = 3;
  float by = 3;
  std::vector<float> x, y;
  View inputs[3] = {View(x.data(), {rows, 64}), View(&by), View(&count, {1})};
};

inline void bind(api::Runner &runner, const Sample &sample) {
  for (int64_t index = 0; index < 3; ++index)
    runner.setInput(index, sample.inputs[index]);
}

} // namespace tir::testing

#endif // TIR_TESTS_RUNTIME_API_FIXTURE_H_
