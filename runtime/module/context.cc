// Calls the functions of a module.

#include "runtime/module/context.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>

#include "runtime/cores.h"
#include "runtime/fork.h"
#include "runtime/module/arguments.h"
#include "runtime/module/links.h"
#include "runtime/module/services.h"
#include "runtime/module/symbols.h"
#include "runtime/signature.h"
#include "runtime/thread_pool.h"

namespace tir::runtime {

struct Context::State : Resources {
  Status startThreads();
  Status reserveMemory(const TirFunction &function);
  Status enterDevice(const TirFunction &function, std::span<const DLTensor> inputs,
                     std::span<const DLTensor> outputs);
  Status getResult(const ActiveCall &active, std::span<const DLTensor> outputs);
  Status run(const TirFunction &function, std::span<const DLTensor> inputs,
             std::span<const DLTensor> outputs, KernelTimer *timer);
  Status call(const TirFunction &function, std::span<const DLTensor> inputs,
              std::span<const DLTensor> outputs, KernelTimer *timer);

  Symbols symbols;
  OverlapFinder overlaps;
  std::vector<void *> arguments;
  /// The thread that is in a call, or 0.
  ThreadNumber caller = 0;
  std::vector<std::unique_ptr<DeviceSession>> sessions;
  std::optional<void *> stream;
};

Status Context::State::startThreads() {
  if (pool && pool->hasItsThreads())
    return {};
  if (threads < 1 || threads > kMaxThreads)
    return error("cannot run on ", threads, " threads; use 1 to ", kMaxThreads);
  TIR_ASSIGN_OR_RETURN(pool, ThreadPool::start(threads));
  return {};
}

Status Context::State::reserveMemory(const TirFunction &function) {
  std::optional<int64_t> bytes = symbols.evaluate(function.workspace_bytes);
  std::optional<int64_t> each = symbols.evaluate(function.scratch_bytes);
  if (!bytes || *bytes < 0 || !each || *each < 0)
    return error("the size of the workspace of '", function.name, "' is out of range",
                 symbols.whereText(), "; check the sizes of the inputs");
  if (deviceOf(function))
    return {};
  if (!workspace.reserve(*bytes))
    return error("out of memory: '", function.name, "' needs a workspace of ", *bytes, " bytes",
                 symbols.whereText(), "; use smaller inputs");
  if (!reserveScratch(*each))
    return error("out of memory: '", function.name, "' needs ", *each, " bytes a thread",
                 symbols.whereText(), "; use smaller inputs or fewer threads");
  return {};
}

Status Context::State::enterDevice(const TirFunction &function, std::span<const DLTensor> inputs,
                                   std::span<const DLTensor> outputs) {
  std::erase_if(sessions, [](const auto &session) { return !session->getProgram(); });
  auto known = std::ranges::find(sessions, deviceOf(function), &DeviceSession::getProgram);
  if (known == sessions.end()) {
    TIR_ASSIGN_OR_RETURN(std::unique_ptr<DeviceSession> started,
                         DeviceSession::start(linksOf(function)->device));
    known = sessions.insert(sessions.end(), std::move(started));
  }
  device = known->get();
  return device->beginCall(function, inputs, outputs, arguments,
                           *symbols.evaluate(function.workspace_bytes), stream);
}

Status Context::State::getResult(const ActiveCall &active, std::span<const DLTensor> outputs) {
  if (!active.failure && active.lateFailure.ok())
    return device ? device->endCall(active.function, outputs, heap) : Status();
  // A kernel's check comes before anything that the host has found since it was queued.
  if (device)
    TIR_RETURN_IF_ERROR(device->finish());
  return active.failure ? error(active.failureText()) : active.lateFailure;
}

Status Context::State::run(const TirFunction &function, std::span<const DLTensor> inputs,
                           std::span<const DLTensor> outputs, KernelTimer *timer) {
  if (deviceOf(function))
    TIR_RETURN_IF_ERROR(enterDevice(function, inputs, outputs));
  ActiveCall active(function, *this, timer);
  function.entry(&active, arguments.data(), symbols.data());
  if (timer)
    active.on_kernel(&active, KernelTimer::kNone);
  return getResult(active, outputs);
}

Status Context::State::call(const TirFunction &function, std::span<const DLTensor> inputs,
                            std::span<const DLTensor> outputs, KernelTimer *timer) {
  if (caller)
    return error("cannot call '", function.name,
                 "' from inside another call on the same context; use a second context");
  caller = thisThread();
  auto leave = [](State *state) { state->caller = 0; };
  std::unique_ptr<State, decltype(leave)> inCall(this, leave);
  if (function.num_parameters > 0 && !function.parameter_data)
    return error("'", function.name, "' has no weights yet; give the module its parameter file");
  TIR_RETURN_IF_ERROR(checkInputs(function, inputs, symbols));
  TIR_RETURN_IF_ERROR(checkOutputs(function, inputs, outputs, symbols, overlaps));
  if (!deviceOf(function))
    TIR_RETURN_IF_ERROR(startThreads());
  TIR_RETURN_IF_ERROR(reserveMemory(function));

  arguments.clear();
  for (std::span<const DLTensor> side : {inputs, outputs})
    for (const DLTensor &tensor : side)
      arguments.push_back(dataOf(tensor));
  arguments.insert(arguments.end(), function.parameter_data,
                   function.parameter_data + function.num_parameters);

  heap.startCall(function, inputs);
  device = nullptr;
  Status status = guarded([&] { return run(function, inputs, outputs, timer); });
  if (!status.ok() && device)
    device->abandonCall();
  if (!status.ok())
    return error("'", function.name, "' failed",
                 function.num_symbols > int64_t(kMaxListed) ? "" : symbols.whereText(), ": ",
                 status.message());
  return {};
}

Context::Context(int threads) : state(std::make_unique<State>()) {
  state->threads = threads ? threads : std::min(usableCores(), kMaxThreads);
}

Context::Context(Context &&) noexcept = default;
Context &Context::operator=(Context &&) noexcept = default;

Context::~Context() {
  if (state && isLostToFork(state->caller))
    std::ignore = state.release();
}

/// A thread that a fork has cut off in a call may have left anything half done. So its state is
/// abandoned, where its results stay valid as inputs.
Context::State &Context::getState() {
  if (isLostToFork(state->caller)) {
    auto fresh = std::make_unique<State>();
    fresh->threads = state->threads;
    fresh->printer = state->printer;
    fresh->stream = state->stream;
    std::ignore = std::exchange(state, std::move(fresh)).release();
  }
  return *state;
}

int Context::threads() const { return state->threads; }

void Context::setPrinter(std::function<void(std::string_view)> printer) {
  state->printer = std::move(printer);
}

void Context::setStream(std::optional<void *> stream) { state->stream = stream; }

Status Context::finish() {
  for (const std::unique_ptr<DeviceSession> &session : getState().sessions)
    if (session->getProgram())
      TIR_RETURN_IF_ERROR(session->finish());
  return {};
}

Result<std::vector<Shape>> Context::outputShapes(const TirFunction &function,
                                                 std::span<const DLTensor> inputs) {
  TIR_RETURN_IF_ERROR(checkInputs(function, inputs, getState().symbols));
  std::vector<Shape> shapes;
  for (const TirParam &output : outputsOf(function)) {
    TIR_ASSIGN_OR_RETURN(Shape shape, state->symbols.evaluateShape(output));
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

Result<std::vector<Tensor>> Context::allocateOutputs(const TirFunction &function,
                                                     std::span<const DLTensor> inputs) {
  TIR_ASSIGN_OR_RETURN(std::vector<Shape> shapes, outputShapes(function, inputs));
  std::vector<Tensor> outputs;
  for (const TirParam &output : outputsOf(function)) {
    Result<Tensor> tensor = Tensor::allocate(typeOf(output), shapes[outputs.size()]);
    if (!tensor.ok())
      return error("cannot allocate the output '", output.name, "': ", tensor.status().message());
    outputs.push_back(std::move(*tensor));
  }
  return outputs;
}

Status Context::call(const TirFunction &function, std::span<const DLTensor> inputs,
                     std::span<const DLTensor> outputs) {
  return getState().call(function, inputs, outputs, nullptr);
}

DLTensor Context::dataDependentOutput(int64_t index) const { return state->heap.output(index); }

Status Context::collectOutputs(const TirFunction &function, std::span<Tensor> outputs) const {
  for (int64_t index = 0; index < function.num_outputs; ++index) {
    if (!hasDataDependentShape(function.outputs[index]))
      continue;
    DLTensor found = dataDependentOutput(index);
    TIR_ASSIGN_OR_RETURN(Tensor copy,
                         Tensor::allocate(found.dtype, {found.shape, found.shape + found.ndim}));
    std::copy_n(dataOf(found), copy.bytes(), copy.data());
    outputs[index] = std::move(copy);
  }
  return {};
}

Result<std::vector<double>> Context::profile(const TirFunction &function,
                                             std::span<const DLTensor> inputs,
                                             std::span<const DLTensor> outputs) {
  KernelTimer timer{std::vector<double>(function.num_kernel_calls)};
  TIR_RETURN_IF_ERROR(getState().call(function, inputs, outputs, &timer));
  return std::move(timer.seconds);
}

} // namespace tir::runtime
