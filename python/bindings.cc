// The extension tir._runtime. Its types are declared in tir/_runtime.pyi.

#include "nanobind/stl/optional.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/vector.h"
#include "python/interpreter.h"
#include "python/loading.h"
#include "runtime/device/device.h"
#include "runtime/library_call.h"
#include "runtime/signature.h"

namespace tir::python {
namespace {

using namespace nb::literals;
using namespace runtime;

struct ModuleHandle {
  std::shared_ptr<Loaded> loaded;
};

struct FunctionHandle {
  std::shared_ptr<Loaded> loaded;
  const TirFunction *function;
};

FunctionHandle findFunction(const std::shared_ptr<Loaded> &loaded, const std::string &name) {
  return {loaded, unwrap(loaded->module.function(name))};
}

nb::object toText(const std::string &bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

/// Its name, element type, shape and text.
struct ParamHandle {
  nb::tuple fields;
};

nb::tuple getShape(const TirParam &param) {
  nb::list sizes;
  for (const TirSize &size : shapeOf(param)) {
    bool isConstant = size.num_steps == 1 && size.steps->op == TIR_SIZE_CONSTANT;
    sizes.append(isConstant ? nb::cast(size.steps->value) : toText(size.text));
  }
  return nb::tuple(sizes);
}

std::vector<ParamHandle> describe(std::span<const TirParam> params) {
  std::vector<ParamHandle> handles;
  for (const TirParam &param : params)
    handles.push_back(
        {nb::make_tuple(toText(param.name), longTypeName(typeOf(param)), getShape(param),
                        toText(concat(param.name, ": ", typeText(param))))});
  return handles;
}

nb::tuple toTuple(nb::handle items) {
  if (PyTuple_CheckExact(items.ptr()) || PyList_CheckExact(items.ptr()))
    return nb::tuple(items);
  return nb::cast<nb::tuple>(callPython(nb::tuple().type(), nb::make_tuple(items)));
}

/// nanobind refuses more than 1024 keywords. So this stands for `__call__`, and hands the tuple and
/// the dict of the arguments to the method `_call`.
PyObject *forwardCall(PyObject *self, PyObject *inputs, PyObject *named) {
  static PyObject *name = PyUnicode_InternFromString("_call");
  PyObject *arguments[] = {self, inputs, named ? named : Py_None};
  return PyObject_VectorcallMethod(name, arguments, std::size(arguments), nullptr);
}

const PyType_Slot kCallable[] = {{Py_tp_call, reinterpret_cast<void *>(forwardCall)}, {}};

/// For a class whose objects never change, so that a copy is the object itself.
template <typename Handle, typename GetState, typename FromState, typename... Extra>
nb::class_<Handle> definePickled(nb::module_ &module, const char *name, const char *doc,
                                 GetState getState, FromState fromState, Extra... extra) {
  // Unlike `__getstate__`, this serves every protocol of pickle.
  auto reduce = [getState](nb::pointer_and_handle<Handle> self) {
    return nb::make_tuple(nb::module_::import_("copyreg").attr("__newobj__"),
                          nb::make_tuple(self.h.type()), getState(*self.p));
  };
  return nb::class_<Handle>(module, name, doc, extra...)
      .def("__reduce__", reduce)
      .def("__setstate__",
           [fromState](Handle &self, const nb::tuple &state) {
             new (&self) Handle{fromState(state)};
           })
      .def("__copy__", [](nb::handle self) { return nb::borrow(self); })
      .def("__deepcopy__", [](nb::handle self, nb::handle) { return nb::borrow(self); });
}

nb::tuple run(const FunctionHandle &self, nb::handle inputs, nb::handle outputs,
              std::optional<uintptr_t> stream) {
  if (nb::isinstance<nb::dict>(inputs))
    throw Error(
        "run takes the inputs in order, as a sequence; for a dict, call function(**inputs)");
  nb::tuple in = toTuple(inputs), out = outputs.is_none() ? nb::tuple() : toTuple(outputs);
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
  auto field = [](size_t index) {
    return [index](const ParamHandle &self) { return nb::object(self.fields[index]); };
  };
  definePickled<ParamHandle>(
      module, "Param", "An input, an output or a parameter.",
      [](const ParamHandle &self) { return self.fields; },
      [](const nb::tuple &state) { return state; })
      .def_prop_ro("name", field(0))
      .def_prop_ro("dtype", field(1))
      .def_prop_ro("shape", field(2),
                   "Each size is a number, a formula, or '?' if data decides it.")
      .def("__repr__", field(3));

  using Self = const FunctionHandle &;
  definePickled<FunctionHandle>(
      module, "Function",
      "A call returns its result, or a tuple of several, as PyTorch's tensors if an input is one. "
      "Any number of threads may call it at once.",
      [](Self self) {
        return nb::make_tuple(getState(*self.loaded), nb::bytes(self.function->name));
      },
      [](const nb::tuple &state) {
        return findFunction(fromState(nb::cast<nb::tuple>(state[0])),
                            nb::cast<nb::bytes>(state[1]).c_str());
      },
      nb::type_slots(kCallable))
      .def_prop_ro("name", [](Self self) { return toText(self.function->name); })
      .def_prop_ro("inputs", [](Self self) { return describe(inputsOf(*self.function)); })
      .def_prop_ro("outputs", [](Self self) { return describe(outputsOf(*self.function)); })
      .def(
          "_call",
          [](Self self, const nb::tuple &inputs, nb::handle named) {
            return self.loaded->call(*self.function, inputs, named);
          },
          "inputs"_a, "named"_a.none())
      .def("run", run, "inputs"_a, "outputs"_a.none() = nb::none(), "stream"_a = nb::none(),
           "Returns a tuple. It fills those outputs that are not None, and on CUDA takes a stream.")
      .def("__repr__", [](Self self) { return toText(signatureText(*self.function)); });
}

void defineModule(nb::module_ &module) {
  using Self = const ModuleHandle &;
  definePickled<ModuleHandle>(
      module, "Module", "A loaded artifact. It never changes. A call runs its only function.",
      [](Self self) { return getState(*self.loaded); }, fromState, nb::type_slots(kCallable))
      .def_prop_ro("target",
                   [](Self self) { return toText(self.loaded->module.descriptor().target); })
      .def_prop_ro("functions",
                   [](Self self) {
                     std::vector<FunctionHandle> handles;
                     for (const TirFunction &function : self.loaded->module.functions())
                       handles.push_back({self.loaded, &function});
                     return handles;
                   })
      .def_prop_ro("parameters",
                   [](Self self) { return describe(self.loaded->module.parameters()); })
      .def("__getitem__",
           [](Self self, const std::string &name) { return findFunction(self.loaded, name); })
      .def(
          "_call",
          [](Self self, const nb::tuple &inputs, nb::handle named) {
            const TirFunction *only = unwrap(self.loaded->module.onlyFunction("as module[name]"));
            return self.loaded->call(*only, inputs, named);
          },
          "inputs"_a, "named"_a.none())
      .def(
          "with_parameters",
          [](Self self, nb::handle source) {
            return ModuleHandle{withParameters(*self.loaded, source)};
          },
          "parameters"_a,
          "A module with the weights of safetensors files, of one's bytes, or of a dict of "
          "arrays.");

  module.def("_find_cuda_architecture", [](const std::string &device) {
    Result<std::string> name = Status();
    check(withoutGil([&] { return (name = findCudaArchitecture({.device = device})).status(); }));
    return *name;
  });
  module.def("_load",
             [](nb::handle path, int threads, const nb::dict &externals, const nb::list &settings) {
               return ModuleHandle{load(path, threads, externals, settings)};
             });
}

/// For tir/_artifacts.py.
void defineFiles(nb::module_ &module) {
  nb::class_<Image>(module, "_Image")
      .def(nb::new_([](nb::handle path) { return unwrap(Image::map(toPath(path))); }))
      .def("read",
           [](const Image &self) { return nb::bytes(self.bytes().data(), self.bytes().size()); });
  nb::class_<MemoryFile>(module, "_MemoryFile")
      .def(nb::new_([](const nb::bytes &bytes) {
        return unwrap(MemoryFile::create({bytes.c_str(), bytes.size()})).release();
      }))
      .def_prop_ro("path", &MemoryFile::path);
}

} // namespace
} // namespace tir::python

NB_MODULE(_runtime, module) {
  // A module that an external function refers to is in a cycle, which is no fault of the user's.
  nanobind::set_leak_warnings(false);
  // nanobind would import it in a call, where no Python code may run.
  nanobind::module_::import_("numpy");
  // It runs after all of Python's code, and before any handler of `exit`.
  (void)Py_AtExit(tir::runtime::LibraryCall::prepareForExit);
  module.attr("__version__") = TIR_VERSION;
  tir::python::defineError(module);
  tir::python::defineFunction(module);
  tir::python::defineModule(module);
  tir::python::defineFiles(module);
}
