// Vector clocks, which say what a thread knows to be finished.
//
// An *agent* is a thread, or a source of asynchronous work: an mbarrier for the copies that
// complete on it, a warp for its wgmma, and a thread for its bulk stores. A group has one
// counter of time. Say thread 3 stores at time 7, and then meets thread 5 at a barrier. The barrier
// sets entry 3 of thread 5's clock to 7, so thread 5 may load what was stored, and others may not.

#ifndef TIR_TESTS_GPU_SIMULATOR_CLOCKS_H_
#define TIR_TESTS_GPU_SIMULATOR_CLOCKS_H_

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

namespace simulator {

constexpr int kWarpSize = 32;
/// A bit for each lane of a warp.
using Mask = uint32_t;
constexpr Mask kAllLanes = UINT32_MAX;

template <typename Body>
void forEachLane(Mask lanes, Body body) {
  for (; lanes; lanes &= lanes - 1)
    body(std::countr_zero(lanes));
}

/// A time for each agent, which starts at 0.
class Times {
public:
  uint32_t operator[](size_t agent) const { return agent < times.size() ? times[agent] : 0; }

  void raise(size_t agent, uint32_t time) {
    times.resize(std::max(times.size(), agent + 1));
    times[agent] = std::max(times[agent], time);
  }
  void raiseLanes(size_t firstThread, Mask lanes, uint32_t now) {
    times.resize(std::max(times.size(), firstThread + kWarpSize));
    forEachLane(lanes, [&](int lane) { times[firstThread + lane] = now; });
  }
  void raise(const Times &other) {
    times.resize(std::max(times.size(), other.times.size()));
    std::ranges::transform(times, other.times, times.begin(), std::ranges::max);
  }
  void lower(const Times &other) {
    times.resize(std::min(times.size(), other.times.size()));
    std::ranges::transform(times, other.times, times.begin(), std::ranges::min);
  }

private:
  std::vector<uint32_t> times;
};

struct Clock {
  void raise(const Clock &other) {
    finished.raise(other.finished);
    fenced.raise(other.fenced);
  }
  void lower(const Clock &other) {
    finished.lower(other.finished);
    fenced.lower(other.fenced);
  }

  Times finished;
  /// Up to when each thread's writes have also passed a fence.proxy.async.
  Times fenced;
};

/// The clocks of a warp's lanes. Lanes that know the same share one, as all usually do.
class LaneClocks {
public:
  const Clock &of(int lane) const {
    auto share = shares.begin();
    while (!(share->lanes >> lane & 1))
      ++share;
    return *share->clock;
  }

  void assign(Mask lanes, std::shared_ptr<const Clock> clock) {
    for (Share &share : shares)
      share.lanes &= ~lanes;
    std::erase_if(shares, [](const Share &share) { return !share.lanes; });
    shares.push_back({lanes, std::move(clock)});
  }

  template <typename Change>
  void update(Mask lanes, Change change) {
    for (const Share &share : std::vector(shares)) {
      if (!(share.lanes & lanes))
        continue;
      auto changed = std::make_shared<Clock>(*share.clock);
      change(*changed);
      assign(share.lanes & lanes, std::move(changed));
    }
  }

  /// Adds what any of the lanes knows.
  void addTo(Clock &clock, Mask lanes) const {
    for (const Share &share : shares)
      if (share.lanes & lanes)
        clock.raise(*share.clock);
  }

  /// What all lanes know.
  Clock getCommon() const {
    Clock common = *shares[0].clock;
    for (size_t i = 1; i < shares.size(); ++i)
      common.lower(*shares[i].clock);
    return common;
  }

private:
  struct Share {
    Mask lanes;
    std::shared_ptr<const Clock> clock;
  };

  std::vector<Share> shares;
};

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_CLOCKS_H_
