// Streams and events. Work runs as late as CUDA's rules allow: only when something waits for it. So
// a missing wait reads what has not been written yet.

#ifndef TIR_TESTS_GPU_SIMULATOR_STREAMS_H_
#define TIR_TESTS_GPU_SIMULATOR_STREAMS_H_

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>

#include "tests/gpu/simulator/ptx.h"

namespace simulator {

using Step = std::function<void()>;

struct Stream : std::enable_shared_from_this<Stream> {
  /// A step that waits for all that the stream holds now, also after it is destroyed.
  Step mark() {
    return [self = shared_from_this(), end = numDone + work.size()] {
      while (self->numDone < end) {
        Step step = std::move(self->work.front());
        self->work.pop_front();
        ++self->numDone;
        step();
      }
    };
  }

  std::deque<Step> work;
  size_t numDone = 0;
  /// Whether it and the default stream wait for each other.
  bool isBlocking = true;
  bool isRecording = false;
  std::vector<Step> recorded;
};

class Streams {
public:
  void *create(bool isBlocking) {
    void *handle = reinterpret_cast<void *>(++lastHandle);
    (live[handle] = std::make_shared<Stream>())->isBlocking = isBlocking;
    return handle;
  }

  void destroy(void *handle) {
    if (!live.erase(handle))
      throw Fault("the stream does not exist");
  }

  /// 0 and 1 are the default stream.
  Stream &find(void *handle) {
    if (reinterpret_cast<uintptr_t>(handle) <= 1)
      return *legacy;
    if (!live.contains(handle))
      throw Fault("a stream is used after it was destroyed");
    return *live.at(handle);
  }

  bool isAnyRecording() const {
    return std::ranges::any_of(live, [](const auto &entry) { return entry.second->isRecording; });
  }

  void enqueue(void *handle, Step step) {
    Stream &stream = find(handle);
    if (stream.isRecording)
      return stream.recorded.push_back(std::move(step));
    if (&stream == legacy.get()) {
      for (const auto &[name, other] : live)
        if (other->isBlocking && !other->work.empty())
          stream.work.push_back(other->mark());
    } else if (stream.isBlocking && !legacy->work.empty()) {
      stream.work.push_back(legacy->mark());
    }
    stream.work.push_back(std::move(step));
  }

private:
  std::shared_ptr<Stream> legacy = std::make_shared<Stream>();
  std::map<void *, std::shared_ptr<Stream>> live;
  uintptr_t lastHandle = 100;
};

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_STREAMS_H_
