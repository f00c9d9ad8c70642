// Shares measurements among the workers that still answer.

#ifndef TIR_TUNING_POOL_H_
#define TIR_TUNING_POOL_H_

#include <list>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include "tuning/worker.h"

namespace tir::tuning {

class Pool {
public:
  Pool(llvm::ArrayRef<std::string> commands, const std::atomic<bool> &isInterrupted);

  /// Calls `done` for one request at a time, as each is measured. It returns whether the worker's
  /// process may go on. Requests are left out if the run is interrupted, or no worker is left. No
  /// thread outlives the call.
  void measure(llvm::ArrayRef<Request> requests,
               llvm::function_ref<bool(size_t, const Measurement &)> done);

  bool isEmpty() const { return workers.empty(); }
  /// The commands of the workers that were given up since the last call.
  std::vector<std::string> takeLost() { return std::exchange(lost, {}); }

private:
  const std::atomic<bool> &isInterrupted;
  std::list<Worker> workers;
  std::vector<std::string> lost;
};

} // namespace tir::tuning

#endif // TIR_TUNING_POOL_H_
