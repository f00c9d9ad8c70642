// Compiles candidates, each in a process of its own, so that one that crashes or hangs ends only
// that.

#ifndef TIR_TUNING_BUILDER_H_
#define TIR_TUNING_BUILDER_H_

#include <set>

#include "passes/schedule/knobs.h"
#include "tuning/tasks.h"

namespace tir::tuning {

struct Built {
  /// Empty after success.
  std::string error;
  /// All that the rules declared, with the values that they took.
  std::vector<Knob> knobs;
  /// Equal for choices that lead to the same scheduled kernel.
  std::string code;
  /// A shared library. Empty if the code was known.
  std::string artifact;
};

/// These fork, so the process must have no other thread.
class Builder {
public:
  Builder(int jobs, int timeoutSeconds) : jobs(jobs), timeoutSeconds(timeoutSeconds) {}

  std::vector<Built> build(const Task &task, llvm::ArrayRef<Choices> candidates,
                           const std::set<std::string> &knownCode) const;
  Built buildReference(const Task &task) const;

private:
  std::vector<Built> runEach(size_t count, llvm::function_ref<Built(size_t)> work) const;

  int jobs, timeoutSeconds;
};

} // namespace tir::tuning

#endif // TIR_TUNING_BUILDER_H_
