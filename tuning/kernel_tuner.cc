// Builds, measures, checks and records the candidates of one kernel.

#include "tuning/kernel_tuner.h"

#include "llvm/Support/xxhash.h"

namespace tir::tuning {
namespace {

using Status = Record::Status;

constexpr absl::Duration kTrialTime = absl::Milliseconds(30),
                         kConfirmationTime = absl::Milliseconds(100);
/// A smaller gain may be noise.
constexpr double kMinGain = 1.03;
/// No order of summing takes results this far apart, in units of rounding.
constexpr double kGrossError = 100;

double getSpeedupOf(const Measurement &measurement) {
  return measurement.failure.empty() ? measurement.baseline.seconds / measurement.candidate.seconds
                                     : 0;
}

/// The reference has rounding of its own, which the default's distance from it shows.
bool agreesWithReference(const Measurement &measurement) {
  return measurement.candidate.error <=
         std::clamp(2 * measurement.baseline.error, 1.0, kGrossError);
}

} // namespace

KernelTuner::KernelTuner(Task task, Bench &bench) : task(std::move(task)), bench(bench) {
  for (const auto &[name, size] : this->task.sizes)
    setting += name + "=" + std::to_string(size) + " ";
  setting += "threads=" + (bench.options.threads ? std::to_string(bench.options.threads) : "all");
}

Request KernelTuner::makeRequest(const Built &candidate) const {
  auto sizes = llvm::make_second_range(task.sizes);
  // A kernel that is slow by default needs its time.
  return {usual.artifact,
          usual.artifact,
          candidate.artifact,
          {sizes.begin(), sizes.end()},
          bench.options.threads,
          kTrialTime,
          bench.options.patience + absl::Seconds(20 * seconds),
          llvm::StringRef(bench.target).split(' ').first};
}

bool KernelTuner::start() {
  static constexpr int kPatienceForDefault = 10;
  usual = bench.builder.build(task, {Choices()}, {}).front();
  obstacle = usual.error.empty() && usual.knobs.empty() ? "its rules have no knob" : usual.error;
  if (!usual.error.empty())
    return false;
  Request request = makeRequest(usual);
  request.patience *= kPatienceForDefault;
  bench.pool.measure(request, [&](size_t, const Measurement &measurement) {
    seconds = measurement.baseline.seconds;
    if (!measurement.failure.empty())
      obstacle = "its default schedule fails on generated inputs: " + measurement.failure;
    return measurement.failure.empty();
  });
  if (seconds == 0 || !obstacle.empty())
    return false;
  search.emplace(bench.options.search, bench.options.seed ^ llvm::xxh3_64bits(task.key),
                 usual.knobs);
  knownCode.insert(usual.code);
  settled.insert(getChoices(usual.knobs));
  resume();
  return true;
}

void KernelTuner::resume() {
  for (const Record &record : bench.database.getRecords()) {
    if (record.target != bench.target)
      continue;
    if (record.kernel != task.key || record.setting != setting) {
      search->learnFromSimilar({record.schedule, record.speedup});
      continue;
    }
    search->learn({record.schedule, record.speedup});
    if (record.status != Status::Kept)
      continue;
    // The rules may have changed since.
    Built built = record.speedup > speedup
                      ? bench.builder.build(task, record.schedule, knownCode).front()
                      : Built();
    if (built.error.empty() && getChoices(built.knobs) == record.schedule)
      speedup = record.speedup;
    settled.insert(record.schedule);
  }
}

void KernelTuner::record(const Choices &choices, Status status, const Measurement &measurement) {
  search->learn({choices, getSpeedupOf(measurement)});
  numFailures += status == Status::Failed;
  llvm::Error error = bench.database.add({task.key, bench.target, task.name, setting, choices,
                                          status, measurement.candidate.seconds,
                                          getSpeedupOf(measurement), measurement.failure});
  if (error)
    bench.fault = toString(std::move(error));
}

void KernelTuner::measure(std::vector<Choices> candidates) {
  std::vector<Built> built = bench.builder.build(task, candidates, knownCode);
  std::vector<Request> requests;
  std::vector<Choices> measured;
  int64_t before = numTrials;
  for (auto [candidate, choices] : llvm::zip(built, candidates)) {
    search->learnKnobs(candidate.knobs);
    if (!candidate.error.empty()) {
      ++numTrials;
      record(choices, Status::Failed, {candidate.error});
    } else if (knownCode.insert(candidate.code).second &&
               !search->hasTried(getChoices(candidate.knobs))) {
      requests.push_back(makeRequest(candidate));
      measured.push_back(getChoices(candidate.knobs));
    }
  }
  bench.pool.measure(requests, [&](size_t index, Measurement measurement) {
    if (measurement.failure.empty() && !(measurement.candidate.error <= kGrossError))
      measurement.failure = "its results differ from those of the default schedule";
    ++numTrials;
    record(measured[index], measurement.failure.empty() ? Status::Tried : Status::Failed,
           measurement);
    return measurement.failure.empty();
  });
  numIdleBatches = numTrials == before ? numIdleBatches + 1 : 0;
}

/// Where a process's memory and threads happen to lie is worth several percent, and the best of
/// many candidates is likely to have been lucky. So a winner must win again in new processes.
std::optional<Measurement> KernelTuner::retime(const Built &winner) {
  // The reference is scalar code that checks every access.
  static constexpr double kSecondsPerPoint = 1e-7;
  static constexpr int kRounds = 5;
  Request request = makeRequest(winner);
  request.duration = kConfirmationTime;
  request.patience += absl::Seconds(task.points * kSecondsPerPoint);
  std::optional<Measurement> worst;
  for (int round = 1; round <= kRounds; ++round) {
    bool isLast = round == kRounds;
    request.expected = isLast ? reference->artifact : usual.artifact;
    std::optional<Measurement> latest;
    bench.pool.measure(request, [&](size_t, const Measurement &measurement) {
      latest = measurement;
      return false;
    });
    if (!latest)
      return std::nullopt;
    if (isLast && latest->failure.empty() && !agreesWithReference(*latest))
      latest->failure = "its results differ from those of the reference";
    if (!worst || getSpeedupOf(*latest) < getSpeedupOf(*worst))
      worst = latest;
    if (getSpeedupOf(*worst) <= std::max(speedup, kMinGain))
      break;
  }
  return worst;
}

void KernelTuner::confirmBest() {
  const auto *unsettled = llvm::find_if(
      search->getTrials(), [&](const Trial &x) { return !settled.contains(x.choices); });
  if (unsettled == search->getTrials().end() || unsettled->speedup < speedup * kMinGain)
    return;
  Choices choices = unsettled->choices;
  if (!reference)
    reference = bench.builder.buildReference(task);
  if (!reference->error.empty()) {
    obstacle = "it has no reference: " + reference->error;
    return;
  }
  Built winner = bench.builder.build(task, choices, {}).front();
  settled.insert(choices);
  if (!winner.error.empty() || getChoices(winner.knobs) != choices)
    return;

  std::optional<Measurement> worst = retime(winner);
  if (!worst)
    return;
  bool isKept = getSpeedupOf(*worst) > std::max(speedup, kMinGain);
  record(choices,
         isKept                   ? Status::Kept
         : worst->failure.empty() ? Status::Tried
                                  : Status::Failed,
         *worst);
  if (isKept) {
    speedup = getSpeedupOf(*worst);
    trialsAtGain = numTrials;
  }
}

void KernelTuner::advance(size_t count) {
  if (!search && !start())
    return;
  measure(search->propose(count));
  if (bench.fault.empty())
    confirmBest();
}

} // namespace tir::tuning
