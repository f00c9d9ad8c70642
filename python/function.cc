// Calls a compiled function from Python, without the GIL.

#include "python/function.h"

#include "python/interpreter.h"
#include "runtime/signature.h"

namespace tir::python {

using namespace runtime;

nb::tuple Loaded::run(const TirFunction &function, std::span<PyObject *const> inputs,
                      PyObject *const *outputs, std::optional<void *> stream) {
  check(failure);
  if (std::ssize(inputs) != function.num_inputs)
    throw Error(concat("'", function.name, "' takes ", paramsText(inputsOf(function)),
                       ", but was given ", counted(std::ssize(inputs), "input"), "; pass ",
                       function.num_inputs));
  if (idle.empty())
    idle.push_back(std::make_unique<Caller>(Caller{Context(threads)}));
  auto putBack = [this](Caller *done) { idle.emplace_back(done); };
  std::unique_ptr<Caller, decltype(putBack)> caller(idle.back().release(), putBack);
  idle.pop_back();
  auto &[context, tensors] = *caller;

  size_t numOutputs = function.num_outputs;
  std::vector<Borrowed> borrowed(inputs.size() + numOutputs, Borrowed(stream));
  tensors.resize(borrowed.size());
  std::span<DLTensor> in = std::span(tensors).first(inputs.size());
  std::span<DLTensor> out = std::span(tensors).last(numOutputs);
  bool usesTorch = false;
  for (size_t index = 0; index < inputs.size(); ++index) {
    in[index] = borrowed[index].borrowInput(inputs[index], function.inputs[index]);
    usesTorch = usesTorch || (in[index].ndim > 0 && isTorchTensor(inputs[index]));
  }

  auto isGiven = [&](size_t index) { return outputs && outputs[index] != Py_None; };
  std::vector<Shape> shapes = unwrap(context.outputShapes(function, in));
  std::vector<Tensor> results;
  results.reserve(numOutputs);
  for (size_t index = 0; index < numOutputs; ++index) {
    const TirParam &param = function.outputs[index];
    if (isGiven(index) && hasDataDependentShape(param))
      throw Error(concat("the shape of '", param.name, "' depends on data; pass None for it"));
    results.push_back(unwrap(
        Tensor::allocate(typeOf(param), isGiven(index) ? Shape() : std::move(shapes[index]))));
    out[index] = isGiven(index)
                     ? borrowed[inputs.size() + index].borrowOutput(outputs[index], param.name)
                     : results.back().view();
  }
  context.setStream(stream);
  auto work = [&] {
    TIR_RETURN_IF_ERROR(context.call(function, in, out));
    return context.collectOutputs(function, results);
  };
  check(withoutGil(std::cref(work)));

  auto all = nb::steal<nb::tuple>(PyTuple_New(function.num_outputs));
  for (size_t index = 0; index < numOutputs; ++index) {
    nb::object result =
        isGiven(index) ? nb::borrow(outputs[index]) : give(std::move(results[index]), usesTorch);
    PyTuple_SET_ITEM(all.ptr(), index, result.release().ptr());
  }
  return all;
}

std::vector<PyObject *> Loaded::arrange(const TirFunction &function,
                                        std::span<PyObject *const> inputs, const nb::dict &named) {
  const NameIndex &index = names.try_emplace(&function, function).first->second;
  std::vector<PyObject *> all(inputs.begin(), inputs.end());
  all.resize(std::max<size_t>(all.size(), function.num_inputs));
  for (auto [key, value] : named) {
    Py_ssize_t size = 0;
    const char *letters = PyUnicode_AsUTF8AndSize(key.ptr(), &size);
    if (!letters)
      throw nb::python_error();
    std::string_view name(letters, size);
    if (std::exchange(all[unwrap(index.findInput(name))], value.ptr()))
      throw Error(concat("the input '", name, "' is given twice"));
  }
  if (auto unset = std::ranges::find(all, nullptr); unset != all.end())
    throw Error(concat("the input '", function.inputs[unset - all.begin()].name, "' of ",
                       function.name, paramsText(inputsOf(function), unset - all.begin()), " -> ",
                       paramsText(outputsOf(function)), " is not set"));
  return all;
}

nb::object Loaded::call(const TirFunction &function, const nb::tuple &inputs, nb::handle named) {
  std::span<PyObject *const> all(PySequence_Fast_ITEMS(inputs.ptr()), inputs.size());
  std::vector<PyObject *> arranged;
  if (!named.is_none() && nb::len(named) > 0)
    all = arranged = arrange(function, all, nb::borrow<nb::dict>(named));
  nb::tuple results = run(function, all, nullptr, std::nullopt);
  return results.size() == 1 ? nb::object(results[0]) : std::move(results);
}

} // namespace tir::python
