// What a context keeps on a device for the calls of one module.

#include "runtime/device/session.h"

#include <algorithm>
#include <string_view>
#include <tuple>
#include <utility>

#include "runtime/signature.h"
#include "runtime/tensor.h"

namespace tir::runtime {
namespace {

DeviceAddress addressOf(const DLTensor &tensor) {
  return reinterpret_cast<DeviceAddress>(dataOf(tensor));
}

int64_t roomFor(const DLTensor &tensor) {
  return (bytesOf(tensor) + TIR_ALIGNMENT - 1) / TIR_ALIGNMENT * TIR_ALIGNMENT;
}

} // namespace

Result<std::unique_ptr<DeviceSession>>
DeviceSession::start(const std::shared_ptr<const DeviceProgram> &program) {
  TIR_RETURN_IF_ERROR(program->device()->checkProcess());
  std::unique_ptr<DeviceSession> session(new DeviceSession(program));
  TIR_ASSIGN_OR_RETURN(session->queue, session->device->createQueue());
  TIR_ASSIGN_OR_RETURN(session->failure, DeviceMemory::allocate(session->device, sizeof(int32_t)));
  TIR_RETURN_IF_ERROR(session->queue->clear(session->failure.address()));
  return session;
}

DeviceSession::~DeviceSession() {
  if (!process.isCurrent())
    std::ignore = queue.release();
  if (queue)
    (void)guarded([&] { return queue->finish(); });
}

Status DeviceSession::wait() {
  TIR_RETURN_IF_ERROR(queue->finish());
  outgrown.clear();
  return {};
}

Status DeviceSession::grow(DeviceMemory &memory, int64_t bytes, bool keepsContents) {
  if (memory.address() && bytes <= memory.bytes())
    return {};
  // Doubling keeps a tensor that grows by rows linear, and likewise all that cannot be freed yet.
  int64_t ample = keepsContents || usesCallersStream ? std::max(bytes, 2 * memory.bytes()) : bytes;
  if (!keepsContents && memory.address())
    outgrown.push_back(std::exchange(memory, {}));
  // Freeing first lowers the peak, but a caller's stream is worth waiting for only if memory is
  // short.
  if (!usesCallersStream && !outgrown.empty())
    TIR_RETURN_IF_ERROR(wait());
  Result<DeviceMemory> larger = DeviceMemory::allocate(device, ample);
  if (!larger.ok() && (ample > bytes || !outgrown.empty())) {
    if (!queue->isCaptured())
      TIR_RETURN_IF_ERROR(wait());
    larger = DeviceMemory::allocate(device, bytes);
  }
  TIR_RETURN_IF_ERROR(larger.status());
  if (memory.address())
    outgrown.push_back(memory);
  if (memory.bytes() > 0)
    TIR_RETURN_IF_ERROR(queue->copy(larger->address(), memory.address(), memory.bytes()));
  memory = *larger;
  return {};
}

/// Arguments that kernels cannot use where they are get room in `staging`, in as few pieces as the
/// device allows.
Status DeviceSession::placeArguments(const TirFunction &function, std::span<const DLTensor> inputs,
                                     std::span<const DLTensor> outputs) {
  places.assign(inputs.size() + outputs.size(), {});
  size_t numPieces = 0, first = 0;
  int64_t used = 0;
  auto closePiece = [&](size_t end) -> Status {
    staging.resize(std::max(staging.size(), ++numPieces));
    DeviceMemory &piece = staging[numPieces - 1];
    TIR_RETURN_IF_ERROR(grow(piece, std::exchange(used, 0), /*keepsContents=*/false));
    for (; first < end; ++first)
      places[first].used += places[first].isStaged ? piece.address() : 0;
    return {};
  };
  for (size_t index = 0; index < places.size(); ++index) {
    bool isInput = index < inputs.size();
    const TirParam &param =
        isInput ? function.inputs[index] : function.outputs[index - inputs.size()];
    const DLTensor &tensor = isInput ? inputs[index] : outputs[index - inputs.size()];
    if (param.kind != TIR_PARAM_TENSOR || hasDataDependentShape(param))
      continue;
    Place &place = places[index];
    bool isEmpty = bytesOf(tensor) == 0;
    if (!isEmpty && tensor.device.device_type == kDLCPU && queue->isCaptured())
      return error("'", param.name,
                   "' is in the host's pageable memory, which a graph cannot "
                   "hold on to; pass it on the device, or in pinned memory");
    if (!isEmpty && !isOnHost(tensor)) {
      TIR_ASSIGN_OR_RETURN(place.given, queue->locate(tensor));
    }
    place.isStaged = !place.given || place.given % kVectorBytes != 0;
    if (place.isStaged && used > 0 && roomFor(tensor) > device->getMaxAllocation() - used)
      TIR_RETURN_IF_ERROR(closePiece(index));
    place.used = place.isStaged ? used : place.given;
    used += place.isStaged ? roomFor(tensor) : 0;
  }
  return closePiece(places.size());
}

Status DeviceSession::beginCall(const TirFunction &function, std::span<const DLTensor> inputs,
                                std::span<const DLTensor> outputs, std::span<void *> arguments,
                                int64_t workspaceBytes, std::optional<void *> stream) {
  failedCheck = nullptr;
  TIR_RETURN_IF_ERROR(queue->useStream(stream));
  usesCallersStream = stream.has_value();
  if (int64_t most = device->getMaxAllocation(); workspaceBytes > most)
    return error("the workspace has ", workspaceBytes, " bytes, but the device allows ", most,
                 " in one buffer; compile with --target='opencl -split-workspace=true'");
  TIR_RETURN_IF_ERROR(grow(workspace, workspaceBytes, /*keepsContents=*/false));
  TIR_RETURN_IF_ERROR(placeArguments(function, inputs, outputs));
  for (size_t index = 0; index < places.size(); ++index) {
    auto [given, used, isStaged] = places[index];
    if (used)
      arguments[index] = reinterpret_cast<void *>(used); // NOLINT(performance-no-int-to-ptr)
    if (int64_t bytes = isStaged && index < inputs.size() ? bytesOf(inputs[index]) : 0)
      TIR_RETURN_IF_ERROR(given ? queue->copy(used, given, bytes)
                                : queue->startWrite(used, dataOf(inputs[index]), bytes));
  }
  return {};
}

Status DeviceSession::endCall(const TirFunction &function, std::span<const DLTensor> outputs,
                              const Heap &heap) {
  TIR_RETURN_IF_ERROR(checkFailures());
  bool waits = !usesCallersStream;
  for (size_t index = 0; index < outputs.size(); ++index) {
    bool isOnHeap = hasDataDependentShape(function.outputs[index]);
    DLTensor output = isOnHeap ? heap.output(int64_t(index)) : outputs[index];
    auto [given, used, isStaged] = places[places.size() - outputs.size() + index];
    if (bytesOf(output) == 0 || (!isOnHeap && !isStaged))
      continue;
    used = isOnHeap ? dataDependentOutputs[index].address() : used;
    waits |= !given && (isOnHeap || !queue->isCaptured());
    TIR_RETURN_IF_ERROR(given ? queue->copy(given, used, bytesOf(output))
                              : queue->startRead(dataOf(output), used, bytesOf(output)));
  }
  if (waits)
    TIR_RETURN_IF_ERROR(wait());
  if (queue->isCaptured())
    keepForGraph();
  return usesCallersStream ? queue->leaveStream() : Status();
}

void DeviceSession::keepForGraph() {
  keptForGraphs.emplace(workspace.address(), workspace);
  for (const auto *all : {&staging, &slots, &outgrown})
    for (const DeviceMemory &memory : *all)
      keptForGraphs.emplace(memory.address(), memory);
}

/// The call has an error to report already.
void DeviceSession::abandonCall() {
  (void)guarded([&] { return queue->leaveStream(); });
  (void)guarded([&] { return wait(); });
}

Status DeviceSession::finish() {
  TIR_RETURN_IF_ERROR(checkFailures());
  return queue->isCaptured() ? Status() : wait();
}

/// A check in a captured call fails only when the graph runs, so the next call reports it.
Status DeviceSession::checkFailures() {
  if (mayHaveFailed && !queue->isCaptured()) {
    int32_t number = 0, none = 0;
    TIR_RETURN_IF_ERROR(queue->read(&number, failure.address(), sizeof number));
    if (number != 0) {
      failedCheck = program->code()
                        .failures[std::clamp<int64_t>(number, 1, program->code().num_failures) - 1];
      TIR_RETURN_IF_ERROR(queue->write(failure.address(), &none, sizeof none));
    }
    mayHaveFailed = false;
  }
  return failedCheck ? error(failedCheck) : Status();
}

Status DeviceSession::launch(int64_t kernel, int64_t groups, const uint64_t *words) {
  if (groups > INT32_MAX)
    return error("a kernel would need ", groups, " groups of threads, but at most ", INT32_MAX,
                 " can run; use smaller inputs");
  launchWords.clear();
  for (char kind : std::string_view(program->code().kernels[kernel].arguments)) {
    mayHaveFailed |= kind == 'f';
    launchWords.push_back(kind == 'f'   ? failure.address()
                          : kind == 'p' ? program->translate(*words++)
                                        : *words++);
  }
  return groups > 0 ? queue->launch(kernel, groups, launchWords) : Status();
}

/// After a failed check, the host must not act on what kernels have left.
Status DeviceSession::read(void *to, uint64_t from, int64_t bytes) {
  TIR_RETURN_IF_ERROR(checkFailures());
  return bytes > 0 ? queue->read(to, program->translate(from), bytes) : Status();
}

Status DeviceSession::write(uint64_t to, const void *from, int64_t bytes) {
  return bytes > 0 ? queue->write(to, from, bytes) : Status();
}

Result<std::byte *> DeviceSession::growSlot(std::vector<DeviceMemory> &all, int64_t slot,
                                            int64_t bytes) {
  if (slot >= Heap::kMaxSlots)
    return error("the heap has only ", Heap::kMaxSlots, " slots");
  all.resize(std::max<size_t>(all.size(), slot + 1));
  TIR_RETURN_IF_ERROR(grow(all[slot], bytes, /*keepsContents=*/true));
  return static_cast<std::byte *>(all[slot].pointer());
}

Result<std::byte *> DeviceSession::reserve(int64_t slot, int64_t bytes) {
  return growSlot(slots, slot, bytes);
}

Result<std::byte *> DeviceSession::resizeOutput(int64_t output, int64_t bytes) {
  return growSlot(dataDependentOutputs, output, bytes);
}

Status DeviceSession::callOnDevice(const DeviceExternal &function, std::span<const DLTensor> inputs,
                                   std::span<const DLTensor> outputs) {
  translated.assign(inputs.begin(), inputs.end());
  for (DLTensor &input : translated)
    if (!isOnHost(input)) // NOLINTNEXTLINE(performance-no-int-to-ptr)
      input.data = reinterpret_cast<void *>(program->translate(addressOf(input)));
  return function(*queue, translated, outputs);
}

Status DeviceSession::callOnHost(const External &function, std::span<const DLTensor> inputs,
                                 std::span<const DLTensor> outputs) {
  TIR_RETURN_IF_ERROR(checkFailures());
  std::vector<Tensor> copies;
  for (std::span<const DLTensor> side : {inputs, outputs}) {
    for (const DLTensor &tensor : side) {
      TIR_ASSIGN_OR_RETURN(
          Tensor copy, Tensor::allocate(tensor.dtype, {tensor.shape, tensor.shape + tensor.ndim}));
      if (isOnHost(tensor))
        std::copy_n(dataOf(tensor), copy.bytes(), copy.data());
      else if (copies.size() < inputs.size())
        TIR_RETURN_IF_ERROR(read(copy.data(), addressOf(tensor), copy.bytes()));
      copies.push_back(std::move(copy));
    }
  }
  // `exit` waits for a busy queue, and the function may never return.
  TIR_RETURN_IF_ERROR(queue->finish());
  std::vector<DLTensor> all = views(copies);
  TIR_RETURN_IF_ERROR(
      function(std::span(all).first(inputs.size()), std::span(all).last(outputs.size())));
  for (size_t index = 0; index < outputs.size(); ++index) {
    const Tensor &result = copies[inputs.size() + index];
    TIR_RETURN_IF_ERROR(write(addressOf(outputs[index]), result.data(), result.bytes()));
  }
  return {};
}

} // namespace tir::runtime
