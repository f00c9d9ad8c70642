// Shares measurements among the workers that still answer.

#include "tuning/pool.h"

#include <deque>
#include <mutex>
#include <numeric>
#include <set>
#include <thread>

namespace tir::tuning {

Pool::Pool(llvm::ArrayRef<std::string> commands, const std::atomic<bool> &isInterrupted)
    : isInterrupted(isInterrupted) {
  for (const std::string &command : commands)
    workers.emplace_back(command, isInterrupted);
}

void Pool::measure(llvm::ArrayRef<Request> requests,
                   llvm::function_ref<bool(size_t, const Measurement &)> done) {
  std::deque<size_t> waiting(requests.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::mutex mutex;
  std::set<const Worker *> silent;
  auto serve = [&](Worker &worker) {
    for (std::unique_lock lock(mutex); !waiting.empty() && !isInterrupted;) {
      size_t index = waiting.front();
      waiting.pop_front();
      lock.unlock();
      Measurement measurement = worker.measure(requests[index]);
      lock.lock();
      if (measurement.isLost) {
        waiting.push_front(index);
        silent.insert(&worker);
        return;
      }
      if (!done(index, measurement))
        worker.stop();
    }
  };
  while (!waiting.empty() && !workers.empty() && !isInterrupted) {
    {
      std::vector<std::jthread> threads;
      for (Worker &worker : workers)
        threads.emplace_back(serve, std::ref(worker));
    }
    workers.remove_if([&](const Worker &worker) {
      bool isLost = silent.contains(&worker) && !isInterrupted;
      if (isLost)
        lost.push_back(worker.command);
      return isLost;
    });
  }
}

} // namespace tir::tuning
