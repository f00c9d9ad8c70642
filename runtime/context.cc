// Calls the functions of a module.

#include "runtime/context.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include "runtime/arguments.h"
#include "runtime/cores.h"
#include "runtime/memory.h"
#include "runtime/signature.h"
#include "runtime/symbols.h"
#include "runtime/thread_pool.h"

namespace tir::runtime {
namespace {

/// Memory that grows to the largest request and keeps no contents.
class Arena {
public:
  bool reserve(int64_t bytes) {
    if (memory && bytes <= capacity)
      return true;
    memory.reset(); // First, so that the old and the new block are never held together.
    memory = allocateMemory(bytes);
    capacity = bytes;
    return memory != nullptr;
  }

  std::byte *data() const { return memory.get(); }

private:
  Memory memory;
  int64_t capacity = 0;
};

/// Charges the time between two marks to the kernel call that the first one named.
struct KernelTimer {
  static constexpr int64_t kNone = -1;

  void mark(int64_t next) {
    auto now = std::chrono::steady_clock::now();
    if (running != kNone)
      seconds[running] += std::chrono::duration<double>(now - since).count();
    running = next;
    since = now;
  }

  std::vector<double> seconds;
  int64_t running = kNone;
  std::chrono::steady_clock::time_point since;
};

/// A TirCall with what its callbacks need.
struct ActiveCall : TirCall {
  ThreadPool *pool;
  int64_t scratchStride;
  KernelTimer *timer;
};

void parallelFor(TirCall *call, TirTask task, void *closure, int64_t count) {
  auto *active = static_cast<ActiveCall *>(call);
  active->pool->run(
      {task, closure, count, static_cast<std::byte *>(call->scratch), active->scratchStride});
}

void markKernel(TirCall *call, int64_t index) {
  static_cast<ActiveCall *>(call)->timer->mark(index);
}

/// The bytes from one thread's scratch memory to the next, if that many threads can have them.
std::optional<int64_t> scratchStride(std::optional<int64_t> bytes, int threads) {
  if (!bytes || *bytes < 0 || *bytes > INT64_MAX / threads - kCacheLinePair)
    return std::nullopt;
  return (*bytes + kCacheLinePair - 1) / kCacheLinePair * kCacheLinePair;
}

} // namespace

struct Context::State {
  Status startThreads();
  Status reserveMemory(const TirFunction &function);
  Status call(const TirFunction &function, std::span<const DLTensor> inputs,
              std::span<const DLTensor> outputs, KernelTimer *timer);

  int threads = 0;
  std::unique_ptr<ThreadPool> pool;
  Symbols symbols;
  std::vector<void *> arguments;
  Arena workspace;
  Arena scratch;
  int64_t stride = 0;
};

Status Context::State::startThreads() {
  if (pool)
    return {};
  if (threads < 1 || threads > kMaxThreads)
    return error("cannot run on ", threads, " threads; use 1 to ", kMaxThreads);
  Result<std::unique_ptr<ThreadPool>> started = ThreadPool::start(threads);
  if (started.ok())
    pool = std::move(*started);
  return started.status();
}

Status Context::State::reserveMemory(const TirFunction &function) {
  std::optional<int64_t> bytes = symbols.evaluate(function.workspace_bytes);
  std::optional<int64_t> each = scratchStride(symbols.evaluate(function.scratch_bytes), threads);
  if (!bytes || *bytes < 0 || !each)
    return error("the size of the workspace of '", function.name, "' is out of range",
                 symbols.whereText(), "; check the sizes of the inputs");
  stride = *each;
  if (!workspace.reserve(*bytes))
    return error("out of memory: '", function.name, "' needs a workspace of ", *bytes, " bytes",
                 symbols.whereText(), "; use smaller inputs");
  if (!scratch.reserve(stride * threads))
    return error("out of memory: '", function.name, "' needs ", stride, " bytes a thread",
                 symbols.whereText(), "; use smaller inputs or fewer threads");
  return {};
}

Status Context::State::call(const TirFunction &function, std::span<const DLTensor> inputs,
                            std::span<const DLTensor> outputs, KernelTimer *timer) {
  TIR_RETURN_IF_ERROR(checkInputs(function, inputs, symbols));
  TIR_RETURN_IF_ERROR(checkOutputs(function, inputs, outputs, symbols));
  TIR_RETURN_IF_ERROR(startThreads());
  TIR_RETURN_IF_ERROR(reserveMemory(function));

  arguments.clear();
  for (std::span<const DLTensor> side : {inputs, outputs})
    for (const DLTensor &tensor : side)
      arguments.push_back(dataOf(tensor));

  ActiveCall active{{.workspace = workspace.data(),
                     .scratch = scratch.data(),
                     .parallel_for = parallelFor,
                     .on_kernel = timer ? markKernel : nullptr},
                    pool.get(),
                    stride,
                    timer};
  function.entry(&active, arguments.data(), symbols.data());
  if (active.failure)
    return error("'", function.name, "' failed", symbols.whereText(), ": ", active.failure);
  return {};
}

Context::Context(int threads) : state(std::make_unique<State>()) {
  state->threads = threads ? threads : std::min(usableCores(), kMaxThreads);
}

Context::Context(Context &&) noexcept = default;
Context &Context::operator=(Context &&) noexcept = default;
Context::~Context() = default;

int Context::threads() const { return state->threads; }

Result<std::vector<Shape>> Context::outputShapes(const TirFunction &function,
                                                 std::span<const DLTensor> inputs) {
  TIR_RETURN_IF_ERROR(checkInputs(function, inputs, state->symbols));
  std::vector<Shape> shapes;
  for (const TirParam &output : outputsOf(function)) {
    Result<Shape> shape = state->symbols.evaluateShape(output);
    TIR_RETURN_IF_ERROR(shape.status());
    shapes.push_back(std::move(*shape));
  }
  return shapes;
}

Result<std::vector<Tensor>> Context::allocateOutputs(const TirFunction &function,
                                                     std::span<const DLTensor> inputs) {
  Result<std::vector<Shape>> shapes = outputShapes(function, inputs);
  TIR_RETURN_IF_ERROR(shapes.status());
  std::vector<Tensor> outputs;
  for (const TirParam &output : outputsOf(function)) {
    Result<Tensor> tensor = Tensor::allocate(typeOf(output), (*shapes)[outputs.size()]);
    if (!tensor.ok())
      return error("cannot allocate the output '", output.name, "': ", tensor.status().message());
    outputs.push_back(std::move(*tensor));
  }
  return outputs;
}

Status Context::call(const TirFunction &function, std::span<const DLTensor> inputs,
                     std::span<const DLTensor> outputs) {
  return state->call(function, inputs, outputs, nullptr);
}

Result<std::vector<double>> Context::profile(const TirFunction &function,
                                             std::span<const DLTensor> inputs,
                                             std::span<const DLTensor> outputs) {
  KernelTimer timer{std::vector<double>(function.num_kernel_calls)};
  TIR_RETURN_IF_ERROR(state->call(function, inputs, outputs, &timer));
  timer.mark(KernelTimer::kNone);
  return std::move(timer.seconds);
}

} // namespace tir::runtime
