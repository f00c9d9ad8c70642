// The functions of c_api.h that bind arguments and call.

#include <algorithm>
#include <chrono>

#include "runtime/addresses.h"
#include "runtime/api/handles.h"
#include "runtime/name_index.h"
#include "runtime/signature.h"

using namespace tir::runtime;

namespace {

/// The inputs or the outputs of a call, with copies of their shapes and strides.
class Arguments {
public:
  explicit Arguments(int64_t count) : tensors(count), sizes(count), isBound(count) {}

  void bind(int64_t index, const DLTensor &given) {
    DLTensor copy = given; // It may point into `own`.
    size_t rank = copy.ndim;
    Shape &own = sizes[index];
    spare.assign(copy.shape, copy.shape + rank);
    if (copy.strides)
      spare.insert(spare.end(), copy.strides, copy.strides + rank);
    own.swap(spare);
    copy.shape = own.data();
    copy.strides = copy.strides ? own.data() + rank : nullptr;
    tensors[index] = copy;
    isBound[index] = true;
  }

  std::vector<DLTensor> tensors;
  std::vector<Shape> sizes;
  std::vector<char> isBound;

private:
  Shape spare;
};

} // namespace

struct TirRunner {
  TirRunner(Module module, const TirFunction &function, int threads)
      : module(std::move(module)), function(function), context(threads),
        signature(signatureText(function)), names(function), inputs(function.num_inputs),
        outputs(function.num_outputs), owned(function.num_outputs) {}

  Status checkIndex(const char *noun, int64_t index, int64_t count) const {
    if (index >= 0 && index < count)
      return {};
    return error("there is no ", noun, " ", index, " in ", signature);
  }

  static Status checkShape(const TirParam &param, const DLTensor &tensor) {
    if (tensor.ndim == 0 || (tensor.ndim > 0 && tensor.shape))
      return {};
    return error("'", param.name, "' has no shape; fill in the DLTensor's ndim and shape");
  }

  Status setInput(const Result<int64_t> &index, const DLTensor &tensor) {
    TIR_RETURN_IF_ERROR(index.status());
    TIR_RETURN_IF_ERROR(checkIndex("input", *index, function.num_inputs));
    TIR_RETURN_IF_ERROR(checkShape(function.inputs[*index], tensor));
    outputsFit &= std::ranges::equal(shapeOf(tensor), shapeOf(inputs.tensors[*index]));
    inputs.bind(*index, tensor);
    return {};
  }

  Status setOutput(const Result<int64_t> &index, const DLTensor *tensor) {
    TIR_RETURN_IF_ERROR(index.status());
    TIR_RETURN_IF_ERROR(checkIndex("output", *index, function.num_outputs));
    const TirParam &param = function.outputs[*index];
    hasResults = false;
    if (!tensor) {
      outputs.isBound[*index] = outputsFit = false;
      return {};
    }
    if (hasDataDependentShape(param))
      return error(
          "the shape of '", param.name,
          "' depends on data, so it cannot go to the caller's memory; get it after the run");
    TIR_RETURN_IF_ERROR(checkShape(param, *tensor));
    outputs.bind(*index, *tensor);
    return {};
  }

  /// A result that is fed back as an input cannot also be overwritten.
  bool isInput(const Tensor &tensor) const {
    return inputAddresses.isAnyWithin(tensor.data(), tensor.bytes());
  }

  Status placeOutputs() {
    auto isSize = [](const TirParam &param) { return param.kind == TIR_PARAM_SIZE; };
    if (!outputsFit || std::ranges::any_of(inputsOf(function), isSize)) {
      TIR_ASSIGN_OR_RETURN(shapes, context.outputShapes(function, inputs.tensors));
      outputsFit = true;
    }
    inputAddresses.assign(inputs.tensors);
    for (int64_t index = 0; index < function.num_outputs; ++index) {
      if (outputs.isBound[index])
        continue;
      auto &[current, spare] = owned[index];
      if (current && isInput(*current))
        std::swap(current, spare);
      if (current && isInput(*current))
        return error("both of the last two results '", function.outputs[index].name,
                     "' are inputs, so there is no room for the next; copy one of them");
      if (!current || current->shape() != shapes[index]) {
        TIR_ASSIGN_OR_RETURN(current,
                             Tensor::allocate(typeOf(function.outputs[index]), shapes[index]));
      }
      outputs.tensors[index] = current->view();
    }
    return {};
  }

  Status run() {
    hasResults = false;
    if (auto unset = std::ranges::find(inputs.isBound, false); unset != inputs.isBound.end())
      return error("the input '", function.inputs[unset - inputs.isBound.begin()].name, "' of ",
                   signature, " is not set");
    if (std::ranges::find(outputs.isBound, false) != outputs.isBound.end())
      TIR_RETURN_IF_ERROR(placeOutputs());
    TIR_RETURN_IF_ERROR(context.call(function, inputs.tensors, outputs.tensors));
    hasResults = true;
    return {};
  }

  Status runToEnd() {
    TIR_RETURN_IF_ERROR(run());
    return context.finish();
  }

  Status getOutput(const Result<int64_t> &index, DLTensor &tensor) const {
    TIR_RETURN_IF_ERROR(index.status());
    TIR_RETURN_IF_ERROR(checkIndex("output", *index, function.num_outputs));
    if (!hasResults)
      return error("'", function.name, "' has no results; run it first");
    tensor = hasDataDependentShape(function.outputs[*index]) ? context.dataDependentOutput(*index)
                                                             : outputs.tensors[*index];
    return {};
  }

  Module module;
  const TirFunction &function;
  Context context;
  std::string signature;
  NameIndex names;
  Arguments inputs, outputs;
  StartAddresses inputAddresses;
  std::vector<std::pair<std::optional<Tensor>, std::optional<Tensor>>> owned;
  /// Of the outputs. They are those for the inputs if `outputsFit`.
  std::vector<Shape> shapes;
  bool outputsFit = false;
  bool hasResults = false;
};

const char *tirCreateRunner(const TirModule *module, const char *function, int threads,
                            TirRunner **runner) {
  return enter(__func__, {module, static_cast<void *>(runner)}, [&]() -> Status {
    *runner = nullptr;
    const Module &own = module->module;
    TIR_ASSIGN_OR_RETURN(const TirFunction *chosen,
                         function ? own.function(function) : own.onlyFunction("by name"));
    if (chosen->num_parameters > 0 && !chosen->parameter_data)
      return error("'", chosen->name, "' has no weights yet; first give the module its parameters");
    *runner = new TirRunner(own, *chosen, threads);
    return {};
  });
}

void tirFreeRunner(TirRunner *runner) { delete runner; }

const TirFunction *tirGetFunction(const TirRunner *runner) {
  return runner ? &runner->function : nullptr;
}

const char *tirGetSignature(const TirRunner *runner) {
  return runner ? runner->signature.c_str() : "";
}

const char *tirSetInput(TirRunner *runner, int64_t index, const DLTensor *tensor) {
  return enter(__func__, {runner, tensor}, [&] { return runner->setInput(index, *tensor); });
}

const char *tirSetNamedInput(TirRunner *runner, const char *name, const DLTensor *tensor) {
  return enter(__func__, {runner, name, tensor},
               [&] { return runner->setInput(runner->names.findInput(name), *tensor); });
}

const char *tirSetOutput(TirRunner *runner, int64_t index, const DLTensor *tensor) {
  return enter(__func__, {runner}, [&] { return runner->setOutput(index, tensor); });
}

const char *tirSetNamedOutput(TirRunner *runner, const char *name, const DLTensor *tensor) {
  return enter(__func__, {runner, name},
               [&] { return runner->setOutput(runner->names.findOutput(name), tensor); });
}

void tirSetStream(TirRunner *runner, void *stream) {
  if (runner)
    runner->context.setStream(stream);
}

const char *tirRun(TirRunner *runner) {
  return enter(__func__, {runner}, [&] { return runner->run(); });
}

const char *tirTime(TirRunner *runner, int64_t runs, double *median_seconds) {
  static constexpr int64_t kMaxRuns = 100'000'000;
  return enter(__func__, {runner, median_seconds}, [&]() -> Status {
    if (runs < 1 || runs > kMaxRuns)
      return error("cannot time ", runs, " runs; use 1 to ", kMaxRuns);
    TIR_RETURN_IF_ERROR(runner->runToEnd());
    std::vector<double> seconds(runs);
    for (double &taken : seconds) {
      auto start = std::chrono::steady_clock::now();
      TIR_RETURN_IF_ERROR(runner->runToEnd());
      taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::nth_element(seconds, seconds.begin() + runs / 2);
    *median_seconds = seconds[runs / 2];
    return {};
  });
}

const char *tirGetOutput(const TirRunner *runner, int64_t index, DLTensor *tensor) {
  return enter(__func__, {runner, tensor}, [&] { return runner->getOutput(index, *tensor); });
}

const char *tirGetNamedOutput(const TirRunner *runner, const char *name, DLTensor *tensor) {
  return enter(__func__, {runner, name, tensor},
               [&] { return runner->getOutput(runner->names.findOutput(name), *tensor); });
}
