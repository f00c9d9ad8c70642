// A `tir-run --worker` at the end of a command's standard input and output.

#ifndef TIR_TUNING_WORKER_H_
#define TIR_TUNING_WORKER_H_

#include <atomic>
#include <optional>
#include <string>
#include <sys/types.h>
#include <vector>

#include "absl/time/time.h"
#include "llvm/ADT/StringRef.h"

namespace tir::tuning {

/// The three are artifacts of one kernel, and may be the same.
struct Request {
  llvm::StringRef expected, baseline, candidate;
  std::vector<int64_t> sizes;
  int threads = 0;
  /// How long to time them, and after how long to give up.
  absl::Duration duration, patience;
  /// The first word of their spec, by which a launcher may choose the machine.
  llvm::StringRef targetKind;
};

struct Measurement {
  struct Side {
    double seconds = 0;
    /// The distance from the expected results. Rounding explains up to 1.
    double error = 0;
  };

  /// Empty after success.
  std::string failure;
  /// Whether the worker cannot be reached, so that nothing is known of the candidate.
  bool isLost = false;
  Side baseline, candidate;
};

class Worker {
public:
  /// The command is for `sh`. Once `isInterrupted`, it waits for nothing.
  Worker(std::string command, const std::atomic<bool> &isInterrupted)
      : command(std::move(command)), isInterrupted(isInterrupted) {}
  Worker(const Worker &) = delete;
  ~Worker() { stop(); }

  /// Starts the command whenever it is not running. A candidate that ends it twice has failed.
  Measurement measure(const Request &request);
  /// The next measurement gets a new process.
  void stop();

  const std::string command;

private:
  bool start(llvm::StringRef targetKind);
  std::optional<std::string> exchange(const std::string &request, absl::Duration patience);
  std::optional<std::string> converse(const Request &request);
  bool waitFor(short event, absl::Time deadline) const;

  const std::atomic<bool> &isInterrupted;
  pid_t process = -1;
  int socket = -1;
  std::string received;
};

} // namespace tir::tuning

#endif // TIR_TUNING_WORKER_H_
