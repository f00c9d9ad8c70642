// Calls a compiled function from Python, without the GIL.

#ifndef TIR_PYTHON_FUNCTION_H_
#define TIR_PYTHON_FUNCTION_H_

#include <map>

#include "python/tensors.h"
#include "runtime/module/module.h"
#include "runtime/name_index.h"

namespace tir::python {

struct Origin;

/// A module, and a context for each thread that has called it at one time.
class Loaded {
public:
  Loaded(runtime::Module module, int threads, std::shared_ptr<const Origin> origin)
      : origin(std::move(origin)), module(std::move(module)), threads(threads) {}

  /// `outputs` is null, or has an array or None for each result.
  nb::tuple run(const TirFunction &function, std::span<PyObject *const> inputs,
                PyObject *const *outputs, std::optional<void *> stream);
  /// `named` is a dict, or None. Gives a lone result as it is.
  nb::object call(const TirFunction &function, const nb::tuple &inputs, nb::handle named);

  const std::shared_ptr<const Origin> origin;
  const runtime::Module module;
  const int threads;
  /// Why an unpickled module can only be described. Any other use raises it.
  runtime::Status failure;

private:
  struct Caller {
    runtime::Context context;
    std::vector<DLTensor> tensors;
  };

  /// Puts the named inputs in their places, behind the others.
  std::vector<PyObject *> arrange(const TirFunction &function, std::span<PyObject *const> inputs,
                                  const nb::dict &named);

  /// The GIL guards these.
  std::vector<std::unique_ptr<Caller>> idle;
  std::map<const TirFunction *, runtime::NameIndex> names;
};

} // namespace tir::python

#endif // TIR_PYTHON_FUNCTION_H_
