// The extension tir._runtime. Its types are declared in tir/_runtime.pyi.

#include "nanobind/stl/filesystem.h"
#include "nanobind/stl/map.h"
#include "nanobind/stl/optional.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/vector.h"
#include "python/function.h"
#include "runtime/arguments.h"
#include "runtime/safetensors.h"
#include "runtime/signature.h"

namespace tir::python {
namespace {

using namespace nb::literals;
using namespace runtime;
using Path = std::filesystem::path;

struct ModuleHandle {
  std::shared_ptr<Loaded> loaded;
};

struct FunctionHandle {
  std::shared_ptr<Loaded> loaded;
  const TirFunction *function;
};

struct ParamHandle {
  std::shared_ptr<Loaded> loaded;
  TirParam param;
};

std::vector<ParamHandle> describe(const std::shared_ptr<Loaded> &loaded,
                                  std::span<const TirParam> params) {
  std::vector<ParamHandle> handles;
  for (const TirParam &param : params)
    handles.push_back({loaded, param});
  return handles;
}

nb::tuple getShape(const ParamHandle &self) {
  nb::list sizes;
  for (const TirSize &size : shapeOf(self.param)) {
    bool isConstant = size.num_steps == 1 && size.steps->op == TIR_SIZE_CONSTANT;
    sizes.append(isConstant ? nb::cast(size.steps->value) : nb::cast(size.text));
  }
  return nb::tuple(sizes);
}

nb::dict toDict(nb::handle mapping) { return nb::cast<nb::dict>(nb::dict().type()(mapping)); }

/// The runtime may copy and drop the result on a thread without the GIL.
External wrapExternal(const nb::callable &function) {
  std::shared_ptr<PyObject> shared(function.inc_ref().ptr(), [](PyObject *object) {
    nb::gil_scoped_acquire acquire;
    Py_DECREF(object);
  });
  return [shared](std::span<const DLTensor> inputs, std::span<const DLTensor> outputs) {
    nb::gil_scoped_acquire acquire;
    try {
      nb::list arguments;
      for (const DLTensor &tensor : inputs)
        arguments.append(lend(tensor, /*isWritable=*/false));
      for (const DLTensor &tensor : outputs)
        arguments.append(lend(tensor, /*isWritable=*/true));
      return nb::handle(shared.get())(*arguments).is_none()
                 ? Status()
                 : error("it returned a value; fill its last arguments in place, and return None");
    } catch (const std::exception &problem) {
      return error(problem.what());
    }
  };
}

ModuleHandle load(const Path &path, int threads, nb::handle given,
                  const std::vector<Path> &libraries, const std::string &device,
                  const std::string &driver, const std::string &cache, const std::string &blas) {
  Externals externals;
  for (auto [name, function] : toDict(given))
    externals[nb::str(name).c_str()] = wrapExternal(nb::borrow<nb::callable>(function));
  nb::gil_scoped_release release;
  Result<Module> module = Module::load(
      path, externals, {device, driver, cache, blas, {libraries.begin(), libraries.end()}});
  if (!module.ok())
    throw Error(concat(path.string(), ": ", module.status().message()));
  return {std::make_shared<Loaded>(*module, threads)};
}

NamedTensors readParameters(nb::handle source) {
  if (nb::bytes bytes; nb::try_cast(source, bytes))
    return unwrap(readSafetensors({static_cast<const std::byte *>(bytes.data()), bytes.size()}));
  if (Path path; nb::try_cast(source, path)) {
    Result<NamedTensors> tensors = readSafetensorsFile(path);
    if (!tensors.ok())
      throw Error(concat(path.string(), ": ", tensors.status().message()));
    return std::move(*tensors);
  }
  NamedTensors tensors;
  for (auto [key, value] : toDict(source)) {
    nb::str name(key);
    check(addParameter(tensors, name.c_str(), Borrowed().borrow(value, name.c_str())));
  }
  return tensors;
}

ModuleHandle withParameters(const ModuleHandle &self, nb::handle source) {
  NamedTensors tensors = readParameters(source);
  nb::gil_scoped_release release;
  Context context(self.loaded->threads);
  return {std::make_shared<Loaded>(
      unwrap(self.loaded->module.withParameters(std::move(tensors), context)),
      self.loaded->threads)};
}

nb::tuple run(const FunctionHandle &self, nb::handle inputs, nb::handle outputs,
              std::optional<uintptr_t> stream) {
  nb::tuple in(inputs), out = outputs.is_none() ? nb::tuple() : nb::tuple(outputs);
  if (!outputs.is_none() && int64_t(out.size()) != self.function->num_outputs)
    throw Error(concat("'", self.function->name, "' returns ",
                       paramsText(outputsOf(*self.function)), ", but was given ",
                       counted(int64_t(out.size()), "output")));
  std::optional<void *> handle;
  if (stream)
    handle = reinterpret_cast<void *>(*stream); // NOLINT(performance-no-int-to-ptr)
  return self.loaded->run(*self.function, {PySequence_Fast_ITEMS(in.ptr()), in.size()},
                          outputs.is_none() ? nullptr : PySequence_Fast_ITEMS(out.ptr()), handle);
}

void defineError(nb::module_ &module) {
  nb::handle type = PyErr_NewExceptionWithDoc(
      "tir.Error", "Has the message that the tools or the C API give.", nullptr, nullptr);
  module.attr("Error") = type;
  nb::register_exception_translator(
      [](const std::exception_ptr &thrown, void *type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error &problem) {
          // It replaces the bytes of names that are not UTF-8.
          PyErr_Format(static_cast<PyObject *>(type), "%s", problem.what());
        }
      },
      type.ptr());
}

void defineFunction(nb::module_ &module) {
  nb::class_<ParamHandle>(module, "Param", "An input, an output or a parameter.")
      .def_prop_ro("name", [](const ParamHandle &self) { return self.param.name; })
      .def_prop_ro("dtype",
                   [](const ParamHandle &self) { return longTypeName(typeOf(self.param)); })
      .def_prop_ro("shape", getShape,
                   "Each size is a number, a formula, or '?' if data decides it.")
      .def("__repr__", [](const ParamHandle &self) {
        return concat(self.param.name, ": ", typeText(self.param));
      });

  using Self = const FunctionHandle &;
  nb::class_<FunctionHandle>(module, "Function", "Any number of threads may call it at once.")
      .def_prop_ro("name", [](Self self) { return self.function->name; })
      .def_prop_ro("inputs",
                   [](Self self) { return describe(self.loaded, inputsOf(*self.function)); })
      .def_prop_ro("outputs",
                   [](Self self) { return describe(self.loaded, outputsOf(*self.function)); })
      .def(
          "__call__",
          [](Self self, const nb::args &inputs, const nb::kwargs &named) {
            return self.loaded->call(*self.function, inputs, named);
          },
          "Returns its result, or a tuple of several, as PyTorch's tensors if an input is one.")
      .def("run", run, "inputs"_a, "outputs"_a.none() = nb::none(), "stream"_a = nb::none(),
           "Returns a tuple. It fills those outputs that are not None, and on CUDA takes a stream.")
      .def("__repr__", [](Self self) { return signatureText(*self.function); });
}

void defineModule(nb::module_ &module) {
  using Self = const ModuleHandle &;
  nb::class_<ModuleHandle>(module, "Module", "A loaded artifact. It never changes.")
      .def_prop_ro("target", [](Self self) { return self.loaded->module.descriptor().target; })
      .def_prop_ro("functions",
                   [](Self self) {
                     std::vector<FunctionHandle> handles;
                     for (const TirFunction &function : self.loaded->module.functions())
                       handles.push_back({self.loaded, &function});
                     return handles;
                   })
      .def_prop_ro(
          "parameters",
          [](Self self) { return describe(self.loaded, self.loaded->module.parameters()); })
      .def("__getitem__",
           [](Self self, const std::string &name) {
             return FunctionHandle{self.loaded, unwrap(self.loaded->module.function(name))};
           })
      .def(
          "__call__",
          [](Self self, const nb::args &inputs, const nb::kwargs &named) {
            const TirFunction *only = unwrap(self.loaded->module.onlyFunction("as module[name]"));
            return self.loaded->call(*only, inputs, named);
          },
          "Calls its only function.")
      .def(
          "with_parameters", withParameters, "parameters"_a,
          "A module with the weights of a safetensors file, of its bytes, or of a dict of arrays.");

  module.def("load", load, "path"_a, nb::kw_only(), "threads"_a = 0, "externals"_a = nb::dict(),
             "libraries"_a = nb::tuple(), "device"_a = "", "driver"_a = "", "kernel_cache"_a = "",
             "blas"_a = "", "Loads an artifact. The keywords are as the flags of tir-run.");
}

} // namespace
} // namespace tir::python

NB_MODULE(_runtime, module) {
  // A module that an external function refers to is in a cycle, which is no fault of the user's.
  nanobind::set_leak_warnings(false);
  module.attr("__version__") = TIR_VERSION;
  tir::python::defineError(module);
  tir::python::defineFunction(module);
  tir::python::defineModule(module);
}
