// Checks and times two schedules of one kernel on the same generated inputs.

#include "tools/run/contest.h"

#include <algorithm>
#include <chrono>

#include "runtime/signature.h"
#include "tools/run/elements.h"

namespace tir::run {

using runtime::Result;
using runtime::Tensor;
using Clock = std::chrono::steady_clock;

static double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

static runtime::Status copyAll(const std::vector<Tensor> &from, std::vector<Tensor> &to) {
  for (const Tensor &tensor : from) {
    Result<Tensor> copy = Tensor::allocate(tensor.type(), tensor.shape());
    TIR_RETURN_IF_ERROR(copy.status());
    std::copy_n(tensor.data(), tensor.bytes(), copy->data());
    to.push_back(std::move(*copy));
  }
  return {};
}

Result<std::unique_ptr<Contestant>> Contestant::enter(const runtime::Module &module,
                                                      const Options &options,
                                                      runtime::Context &context,
                                                      const Contestant *model) {
  Result<Call> call = model && module.parameters().empty() ? Call{module, module.functions().data()}
                                                           : prepareCall(module, options, context);
  TIR_RETURN_IF_ERROR(call.status());
  std::unique_ptr<Contestant> entered(new Contestant(std::move(*call)));
  const TirFunction &function = *entered->call.function;
  entered->inputViews = runtime::views((model ? model : entered.get())->call.inputs);

  // A kernel may update an output, or leave the padding of its layout as it is.
  if (!model) {
    Result<std::vector<Tensor>> fresh = context.allocateOutputs(function, entered->inputViews);
    TIR_RETURN_IF_ERROR(fresh.status());
    entered->initial = std::move(*fresh);
    for (unsigned seed = function.num_inputs; Tensor &output : entered->initial)
      fillForTiming(output, seed++);
  }
  TIR_RETURN_IF_ERROR(copyAll((model ? model : entered.get())->initial, entered->outputs));
  entered->outputViews = runtime::views(entered->outputs);
  TIR_RETURN_IF_ERROR(
      entered->residence.moveIn(function, entered->inputViews, entered->outputViews));
  TIR_RETURN_IF_ERROR(entered->time(context, 1).status());
  TIR_RETURN_IF_ERROR(entered->residence.fetchOutputs());
  TIR_RETURN_IF_ERROR(copyAll(entered->outputs, entered->results));
  return entered;
}

Result<double> Contestant::time(runtime::Context &context, int64_t calls) {
  Clock::time_point start = Clock::now();
  for (int64_t done = 0; done < calls; ++done)
    TIR_RETURN_IF_ERROR(context.call(*call.function, inputViews, outputViews));
  return secondsSince(start) / double(calls);
}

static double getMedian(std::vector<double> values) {
  auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The ratio comes from neighbouring turns, so a machine whose speed drifts does not spoil it.
Result<std::array<double, 2>> race(Contestant &baseline, Contestant &candidate,
                                   runtime::Context &context, double seconds) {
  static constexpr double kSecondsPerTurn = 1e-3, kHopeless = 2;
  static constexpr size_t kMinTurns = 3;
  Clock::time_point start = Clock::now();
  std::vector<double> times, ratios;
  for (int64_t calls = 1; ratios.size() < kMinTurns || secondsSince(start) < seconds;) {
    std::array<double, 2> turn{};
    for (size_t side : {ratios.size() % 2, 1 - ratios.size() % 2}) {
      Contestant &contestant = side ? candidate : baseline;
      // The other has just had the caches.
      if (calls > 1)
        TIR_RETURN_IF_ERROR(contestant.time(context, 1).status());
      Result<double> taken = contestant.time(context, calls);
      TIR_RETURN_IF_ERROR(taken.status());
      turn[side] = *taken;
    }
    if (times.empty() && turn[0] * double(calls) < kSecondsPerTurn / 2) {
      calls *= 2;
      continue;
    }
    times.push_back(turn[0]);
    ratios.push_back(turn[1] / turn[0]);
    if (ratios.size() > 1 && std::ranges::min(ratios) > kHopeless)
      break;
  }
  return std::array{getMedian(times), getMedian(times) * getMedian(ratios)};
}

} // namespace tir::run
