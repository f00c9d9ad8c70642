// Spends a budget on the kernels of a module.

#ifndef TIR_TUNING_TUNE_H_
#define TIR_TUNING_TUNE_H_

#include <atomic>

#include "absl/time/time.h"

#include "tuning/search.h"
#include "tuning/tasks.h"

namespace tir::tuning {

struct Options {
  std::string databasePath;
  /// It ends with the first of the two.
  absl::Duration time = absl::InfiniteDuration();
  int64_t trials = INT64_MAX;
  /// The command that starts each.
  std::vector<std::string> workers;
  Search::Kind search = Search::Kind::Evolution;
  uint64_t seed = 0;
  /// How many candidates compile at once.
  int jobs = 1;
  /// Of a kernel, or 0 for all that the worker has.
  int threads = 0;
  /// After which a candidate counts as hanging.
  absl::Duration patience = absl::Seconds(10);
};

struct KernelReport {
  std::string name;
  int64_t calls = 0, trials = 0, failures = 0;
  /// Of all its calls. They are 0 if it was not measured.
  double secondsBefore = 0, secondsAfter = 0;
};

struct Report {
  std::vector<KernelReport> kernels;
  KernelReport total;
  absl::Duration elapsed;
  /// At most what the budget leaves.
  absl::Duration left;
  /// After each batch: the trials so far, and the seconds saved by then.
  std::vector<std::pair<int64_t, double>> history;
  /// Why it ended early, or empty. The records so far are in the file.
  std::string fault;
};

/// The process must have no other thread. Failure is an error before the first trial.
mlir::FailureOr<Report> tune(std::vector<Task> tasks, const Options &options,
                             const std::atomic<bool> &isInterrupted,
                             llvm::function_ref<void(const Report &)> showProgress);

} // namespace tir::tuning

#endif // TIR_TUNING_TUNE_H_
