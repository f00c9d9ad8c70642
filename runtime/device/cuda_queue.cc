// Gives work to a CUDA stream, which is the queue's own or a caller's.

#include <cstring>
#include <map>
#include <vector>

#include "runtime/device/cuda_device.h"
#include "runtime/device/tensor_map.h"

namespace tir::runtime::cuda {
namespace {

/// If the code allows it, launches wait until something else is asked for. A series of them that
/// comes a second time, word for word, is recorded as a graph, and from then on is one launch.
class CudaQueue : public Queue {
public:
  explicit CudaQueue(const CudaDevice &device) : device(device) {}

  ~CudaQueue() override {
    (void)device.inContext("end a stream", [&] {
      borrowersState.reset();
      dropGraphs();
      for (Handle created : {own, aside})
        if (created)
          device.cuStreamDestroy_v2(created);
      if (leftWork)
        device.cuEventDestroy_v2(leftWork);
      return 0;
    });
  }

  /// The stream waits for the default one, on which other libraries may have written the inputs.
  Status start() {
    Status status =
        device.inContext("create a stream", [&] { return device.cuStreamCreate(&own, 0); });
    stream = own;
    return status;
  }

  Status launch(int64_t kernel, int64_t groups, std::span<const uint64_t> words) override {
    arguments.clear();
    for (const char *letter = device.code.kernels[kernel].arguments; !words.empty();) {
      size_t count = 1 + std::strspn(letter + 1, "m");
      if (count == 1) {
        arguments.push_back(words.front());
      } else {
        TensorMap map;
        TIR_RETURN_IF_ERROR(map.encode(device, words.first(count)));
        arguments.insert(arguments.end(), map.words.begin(), map.words.end());
      }
      letter += count;
      words = words.subspan(count);
    }
    // So that running out of memory leaves no half of a launch.
    if (size_t needed = pending.size() + 2 + arguments.size(); needed > pending.capacity())
      pending.reserve(2 * needed);
    pending.insert(pending.end(), {uint64_t(kernel), uint64_t(groups)});
    pending.insert(pending.end(), arguments.begin(), arguments.end());
    ++numPending;
    return device.code.flags & TIR_DEVICE_REPLAYS ? Status() : submit();
  }

  /// A scalar goes into the commands themselves, so nothing waits, and a graph can hold it.
  Status write(DeviceAddress to, const void *from, int64_t bytes) override {
    if (bytes > int64_t(sizeof(uint64_t))) {
      TIR_RETURN_IF_ERROR(checkMayWait());
      TIR_RETURN_IF_ERROR(startWrite(to, from, bytes));
      return finish();
    }
    int64_t step = (to | bytes) % 4 == 0 ? 4 : 1;
    for (int64_t done = 0; done < bytes; done += step) {
      uint32_t part = 0;
      std::memcpy(&part, static_cast<const char *>(from) + done, step);
      TIR_RETURN_IF_ERROR(
          step == 4 ? queue("copy to the device", device.cuMemsetD32Async, to + done, part, 1)
                    : queue("copy to the device", device.cuMemsetD8Async, to + done, part, 1));
    }
    return {};
  }

  Status read(void *to, DeviceAddress from, int64_t bytes) override {
    TIR_RETURN_IF_ERROR(checkMayWait());
    TIR_RETURN_IF_ERROR(startRead(to, from, bytes));
    return finish();
  }

  Status startWrite(DeviceAddress to, const void *from, int64_t bytes) override {
    return queue("copy to the device", device.cuMemcpyHtoDAsync_v2, to, from, bytes);
  }

  Status startRead(void *to, DeviceAddress from, int64_t bytes) override {
    return queue("copy from the device", device.cuMemcpyDtoHAsync_v2, to, from, bytes);
  }

  Status clear(DeviceAddress word) override {
    return device.inContext("clear memory", [&] {
      Code result = startAside();
      result = result ? result : device.cuMemsetD32Async(word, 0, 1, aside);
      return result ? result : device.cuStreamSynchronize(aside);
    });
  }

  Status copy(DeviceAddress to, DeviceAddress from, int64_t bytes) override {
    return queue("copy on the device", device.cuMemcpyDtoDAsync_v2, to, from, bytes);
  }

  Status submit() {
    if (pending.empty())
      return {};
    Status status = device.inContext("launch a kernel", [&] {
      return numPending == 1 || callerRecords ? launchPending(stream) : replayPending();
    });
    pending.clear();
    numPending = 0;
    return status;
  }

  Status finish() override {
    TIR_RETURN_IF_ERROR(checkMayWait());
    TIR_RETURN_IF_ERROR(queue("finish its work", device.cuStreamSynchronize));
    if (!hasLeftWork)
      return {};
    TIR_RETURN_IF_ERROR(
        device.inContext("finish its work", [&] { return device.cuEventSynchronize(leftWork); }));
    hasLeftWork = false;
    return {};
  }

  /// The workspace passes from one stream to the next. An equal handle may be a new stream's.
  Status useStream(std::optional<void *> next) override {
    if (!next && !hasLeftWork)
      return {};
    Handle chosen = next.value_or(own);
    int records = 0;
    TIR_RETURN_IF_ERROR(device.inContext("use the stream", [&] {
      Code result = device.cuStreamIsCapturing(chosen, &records);
      if (result == 0 && !leftWork)
        result = device.cuEventCreate(&leftWork, kEventWithoutTiming);
      return result || records || !hasLeftWork ? result
                                               : device.cuStreamWaitEvent(chosen, leftWork, 0);
    }));
    stream = chosen;
    callerRecords = records != 0;
    return {};
  }

  Status leaveStream() override {
    if (stream == own)
      return submit();
    Status status = guarded([&] {
      TIR_RETURN_IF_ERROR(submit());
      return callerRecords ? Status() : queue("mark its work", device.cuEventRecord, leftWork);
    });
    // With no event, this is the last chance to wait.
    if (!status.ok() && !callerRecords)
      (void)guarded([&] { return finish(); });
    hasLeftWork |= status.ok() && !callerRecords;
    stream = own;
    callerRecords = false;
    return status;
  }

  bool isCaptured() const override { return callerRecords; }

  Status lend(const Borrower &borrower) override {
    TIR_RETURN_IF_ERROR(submit());
    Status status;
    TIR_RETURN_IF_ERROR(device.inContext("call a library", [&] {
      status = borrower(stream, borrowersState);
      return 0;
    }));
    return status;
  }

private:
  static constexpr size_t kMaxGraphs = 32;

  Status checkMayWait() const {
    if (!callerRecords)
      return {};
    return error("the host needs a value from the device here, so the call cannot be captured in a "
                 "graph; call it outside the capture");
  }

  Code startAside() { return aside ? 0 : device.cuStreamCreate(&aside, kStreamNonBlocking); }

  template <typename Function, typename... Arguments>
  Status queue(const char *purpose, Function function, Arguments... arguments) {
    TIR_RETURN_IF_ERROR(submit());
    return device.inContext(purpose, [&] { return function(arguments..., stream); });
  }

  Code launchPending(Handle into) {
    for (uint64_t *next = pending.data(); next != pending.data() + pending.size();) {
      uint64_t index = *next++, groups = *next++;
      const TirKernel &kernel = device.code.kernels[index];
      parameters.clear();
      for (const char *letter = kernel.arguments; *letter; ++letter)
        if (*letter != 'm')
          parameters.push_back(
              std::exchange(next, next + (letter[1] == 'm' ? TensorMap::kWords : 1)));
      if (Code result =
              device.cuLaunchKernel(device.kernels[index], groups, 1, 1, kernel.threads, 1, 1,
                                    device.getSharedBytes(index), into, parameters.data(), nullptr))
        return result;
    }
    return 0;
  }

  Code replayPending() {
    auto known = graphs.find(pending);
    if (known == graphs.end()) {
      if (graphs.size() == kMaxGraphs)
        dropGraphs();
      graphs.emplace(pending, nullptr);
      return launchPending(stream);
    }
    Code result = known->second ? 0 : recordPending(known->second);
    return result ? result : device.cuGraphLaunch(known->second, stream);
  }

  /// On a stream of its own, since the default one cannot record.
  Code recordPending(Handle &executable) {
    if (Code result = startAside())
      return result;
    if (Code result = device.cuStreamBeginCapture_v2(aside, kCaptureThreadLocal))
      return result;
    Handle graph = nullptr;
    Code result = launchPending(aside), ended = device.cuStreamEndCapture(aside, &graph);
    if (result == 0)
      result = ended ? ended : device.cuGraphInstantiateWithFlags(&executable, graph, 0);
    if (graph)
      device.cuGraphDestroy(graph);
    if (result != 0)
      executable = nullptr;
    return result;
  }

  /// The driver frees one that is running when it ends.
  void dropGraphs() {
    for (const auto &[launches, executable] : graphs)
      if (executable)
        device.cuGraphExecDestroy(executable);
    graphs.clear();
  }

  const CudaDevice &device;
  Handle own = nullptr, stream = nullptr;
  /// It waits for no other stream.
  Handle aside = nullptr;
  /// An event after the work that the last call has left in a caller's stream.
  Handle leftWork = nullptr;
  bool hasLeftWork = false;
  /// Whether the caller records `stream` as a graph. Nothing in it runs then, no event may lead
  /// into it or out of it, and it takes no launch of another graph.
  bool callerRecords = false;
  std::shared_ptr<void> borrowersState;
  /// For each launch: the kernel, the groups and the words.
  std::vector<uint64_t> pending;
  int64_t numPending = 0;
  std::vector<uint64_t> arguments;
  std::vector<void *> parameters;
  /// Null for a series that has come once.
  std::map<std::vector<uint64_t>, Handle> graphs;
};

} // namespace

Result<std::unique_ptr<Queue>> CudaDevice::createQueue() {
  auto queue = std::make_unique<CudaQueue>(*this);
  TIR_RETURN_IF_ERROR(queue->start());
  return std::unique_ptr<Queue>(std::move(queue));
}

} // namespace tir::runtime::cuda
