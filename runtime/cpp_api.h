// The runtime's interface for C++17: c_api.h with owners, and with its errors as exceptions.

#ifndef TIR_RUNTIME_CPP_API_H_
#define TIR_RUNTIME_CPP_API_H_

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "c_api.h"

namespace tir::api {

struct Error : std::runtime_error {
  using runtime_error::runtime_error;
};

namespace detail {
inline void check(const char *error) {
  if (std::unique_ptr<const char, void (*)(const char *)> owner{error, tirFreeError})
    throw Error(error);
}
} // namespace detail

/// Dense elements of the host that someone else owns. With no shape it is a scalar.
class View {
public:
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  explicit View(const T *data, std::vector<int64_t> shape = {})
      : data(data), type{codeOf<T>(), 8 * sizeof(T), 1}, shape(std::move(shape)) {}

  /// It points into this view.
  operator DLTensor() const {
    return {const_cast<void *>(data),
            {kDLCPU, 0},
            int(shape.size()),
            type,
            const_cast<int64_t *>(shape.data()),
            nullptr,
            0};
  }

private:
  template <typename T>
  static constexpr uint8_t codeOf() {
    constexpr uint8_t kBool = 6; // Older headers of DLPack lack it.
    if (std::is_same_v<T, bool>)
      return kBool;
    return std::is_floating_point_v<T> ? kDLFloat : std::is_signed_v<T> ? kDLInt : kDLUInt;
  }

  const void *data;
  DLDataType type;
  std::vector<int64_t> shape;
};

class Module {
public:
  explicit Module(const std::string &path, const TirOptions &options = TIR_DEFAULT_OPTIONS) {
    TirModule *module = nullptr;
    detail::check(tirLoad(path.c_str(), &options, &module));
    handle.reset(module);
  }

  explicit Module(const TirModel &model, const TirOptions &options = TIR_DEFAULT_OPTIONS) {
    TirModule *module = nullptr;
    detail::check(tirOpen(&model, &options, &module));
    handle.reset(module);
  }

  const TirDescriptor &describe() const { return *tirDescribe(get()); }

  void loadParameters(const std::string &path) {
    detail::check(tirLoadParameters(get(), path.c_str()));
  }
  void loadParameters(const void *bytes, size_t size) {
    detail::check(tirLoadParameterBytes(get(), bytes, size));
  }
  void setParameters(const std::vector<std::pair<std::string, DLTensor>> &parameters) {
    std::vector<const char *> names;
    std::vector<DLTensor> tensors;
    for (const auto &[name, tensor] : parameters) {
      names.push_back(name.c_str());
      tensors.push_back(tensor);
    }
    detail::check(tirSetParameters(get(), names.data(), tensors.data(), int64_t(names.size())));
  }

  TirModule *get() const { return handle.get(); }

private:
  std::unique_ptr<TirModule, void (*)(TirModule *)> handle{nullptr, tirFreeModule};
};

class Runner {
public:
  explicit Runner(const Module &module, const char *function = nullptr, int threads = 0) {
    TirRunner *runner = nullptr;
    detail::check(tirCreateRunner(module.get(), function, threads, &runner));
    handle.reset(runner);
  }

  const TirFunction &function() const { return *tirGetFunction(get()); }
  std::string signature() const { return tirGetSignature(get()); }

  void setInput(int64_t index, const DLTensor &tensor) {
    detail::check(tirSetInput(get(), index, &tensor));
  }
  void setInput(const std::string &name, const DLTensor &tensor) {
    detail::check(tirSetNamedInput(get(), name.c_str(), &tensor));
  }
  void setOutput(int64_t index, const DLTensor &tensor) {
    detail::check(tirSetOutput(get(), index, &tensor));
  }
  void setOutput(const std::string &name, const DLTensor &tensor) {
    detail::check(tirSetNamedOutput(get(), name.c_str(), &tensor));
  }
  void setStream(void *stream) { tirSetStream(get(), stream); }

  void run() { detail::check(tirRun(get())); }
  /// The median, in seconds.
  double time(int64_t runs) {
    double seconds = 0;
    detail::check(tirTime(get(), runs, &seconds));
    return seconds;
  }

  DLTensor output(int64_t index) const {
    DLTensor tensor;
    detail::check(tirGetOutput(get(), index, &tensor));
    return tensor;
  }
  DLTensor output(const std::string &name) const {
    DLTensor tensor;
    detail::check(tirGetNamedOutput(get(), name.c_str(), &tensor));
    return tensor;
  }

  TirRunner *get() const { return handle.get(); }

private:
  std::unique_ptr<TirRunner, void (*)(TirRunner *)> handle{nullptr, tirFreeRunner};
};

} // namespace tir::api

#endif // TIR_RUNTIME_CPP_API_H_
