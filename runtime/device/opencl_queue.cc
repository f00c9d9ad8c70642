// Gives work to an OpenCL queue, which is the runtime's own or a caller's.

#include <algorithm>
#include <utility>
#include <vector>

#include "runtime/device/opencl_device.h"
#include "runtime/library_call.h"
#include "runtime/tensor.h"

namespace tir::runtime::opencl {
namespace {

/// Has kernel objects of its own, since setting their arguments is not safe from two threads.
class OpenClQueue : public Queue {
public:
  explicit OpenClQueue(OpenClDevice &device) : device(device) {}

  ~OpenClQueue() override {
    LibraryCall call(LibraryCall::kOpenCl);
    if (!call.isAllowed())
      return;
    for (cl_kernel kernel : kernels)
      device.clReleaseKernel(kernel);
    if (leftWork)
      device.clReleaseEvent(leftWork);
    if (own)
      device.clReleaseCommandQueue(own);
  }

  Status start() {
    TIR_RETURN_IF_ERROR(beginWork());
    cl_int result = CL_SUCCESS;
    queue = own = device.clCreateCommandQueue(device.context, device.device, 0, &result);
    TIR_RETURN_IF_ERROR(check("create a queue", result));
    for (const TirKernel &kernel : std::span(device.code.kernels, device.code.num_kernels)) {
      cl_kernel created = device.clCreateKernel(device.program, kernel.name, &result);
      TIR_RETURN_IF_ERROR(check("find a kernel", result));
      kernels.push_back(created);
      TIR_RETURN_IF_ERROR(checkLimits(kernel, created));
    }
    work.reset();
    return {};
  }

  Status launch(int64_t index, int64_t groups, std::span<const uint64_t> words) override {
    TIR_RETURN_IF_ERROR(beginWork());
    const TirKernel &kernel = device.code.kernels[index];
    cl_uint position = 0;
    auto pass = [&](const auto &value) {
      // NOLINTNEXTLINE(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)
      cl_int result = device.clSetKernelArg(kernels[index], position++, sizeof value, &value);
      return check("pass an argument", result);
    };
    for (const char *kind = kernel.arguments; uint64_t word : words) {
      if (*kind++ == 'w') {
        TIR_RETURN_IF_ERROR(pass(word));
        continue;
      }
      TIR_ASSIGN_OR_RETURN(Place place, find(word));
      TIR_RETURN_IF_ERROR(pass(place.buffer));
      TIR_RETURN_IF_ERROR(pass(place.offset));
    }
    size_t local = kernel.threads, global = local * groups;
    cl_int result = device.clEnqueueNDRangeKernel(queue, kernels[index], 1, nullptr, &global,
                                                  &local, 0, nullptr, nullptr);
    // Drivers differ in how they report a group whose threads need more registers than there are.
    if (result == CL_INVALID_WORK_GROUP_SIZE || result == CL_OUT_OF_RESOURCES)
      TIR_RETURN_IF_ERROR(checkThreads(kernel, kernels[index]));
    return check("launch a kernel", result);
  }

  Status write(DeviceAddress to, const void *from, int64_t bytes) override {
    return write(to, from, bytes, /*waits=*/CL_TRUE);
  }

  Status startWrite(DeviceAddress to, const void *from, int64_t bytes) override {
    return write(to, from, bytes, /*waits=*/CL_FALSE);
  }

  Status read(void *to, DeviceAddress from, int64_t bytes) override {
    TIR_RETURN_IF_ERROR(beginWork());
    TIR_ASSIGN_OR_RETURN(Place place, find(from));
    return check("copy from the device",
                 device.clEnqueueReadBuffer(queue, place.buffer, CL_TRUE, place.offset, bytes, to,
                                            0, nullptr, nullptr));
  }

  Status copy(DeviceAddress to, DeviceAddress from, int64_t bytes) override {
    TIR_RETURN_IF_ERROR(beginWork());
    TIR_ASSIGN_OR_RETURN(Place target, find(to));
    TIR_ASSIGN_OR_RETURN(Place source, find(from));
    return check("copy on the device",
                 device.clEnqueueCopyBuffer(queue, source.buffer, target.buffer, source.offset,
                                            target.offset, bytes, 0, nullptr, nullptr));
  }

  Status finish() override {
    if (leftWork)
      TIR_RETURN_IF_ERROR(beginWork());
    cl_int result = work ? device.clFinish(queue) : CL_SUCCESS;
    if (leftWork) {
      result = result == CL_SUCCESS ? device.clWaitForEvents(1, &leftWork) : result;
      device.clReleaseEvent(std::exchange(leftWork, nullptr));
    }
    work.reset();
    return check("finish its work", result);
  }

  Result<DeviceAddress> locate(const DLTensor &tensor) override {
    auto handle = reinterpret_cast<DeviceAddress>(tensor.data);
    if (isWithin(handle, kFirstAddress))
      return handle + tensor.byte_offset;
    TIR_RETURN_IF_ERROR(beginWork());
    auto buffer = static_cast<cl_mem>(tensor.data);
    cl_context context = nullptr;
    size_t size = 0;
    uintptr_t onHost = 0;
    auto describe = [&](cl_mem_info what, auto &value) {
      // NOLINTNEXTLINE(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)
      cl_int result = device.clGetMemObjectInfo(buffer, what, sizeof value, &value, nullptr);
      return check("use a tensor as a cl_mem", result);
    };
    TIR_RETURN_IF_ERROR(describe(CL_MEM_CONTEXT, context));
    TIR_RETURN_IF_ERROR(describe(CL_MEM_SIZE, size));
    TIR_RETURN_IF_ERROR(describe(CL_MEM_HOST_PTR, onHost));
    if (context != device.context)
      return error("a tensor's buffer ", kOtherContext);
    if (tensor.byte_offset > size || size_t(bytesOf(tensor)) > size - tensor.byte_offset)
      return error("a tensor has ", bytesOf(tensor), " bytes from offset ", tensor.byte_offset,
                   ", but its buffer has only ", size);
    // A device may use the host's memory where it is, so the address must show how that is aligned.
    auto misalignment = cl_long(onHost % kVectorBytes);
    borrowed.push_back({buffer, -misalignment});
    return kFirstBorrowed + ((borrowed.size() - 1) << kOffsetBits) + misalignment +
           tensor.byte_offset;
  }

  /// The workspace passes from one queue to the next.
  Status useStream(std::optional<void *> next) override {
    borrowed.clear();
    auto chosen = next && *next ? static_cast<cl_command_queue>(*next) : own;
    if (chosen == own && !leftWork)
      return {};
    TIR_RETURN_IF_ERROR(beginWork());
    TIR_RETURN_IF_ERROR(checkQueue(chosen));
    if (leftWork)
      TIR_RETURN_IF_ERROR(check(
          "use the queue", device.clEnqueueBarrierWithWaitList(chosen, 1, &leftWork, nullptr)));
    queue = chosen;
    return {};
  }

  Status leaveStream() override {
    if (queue == own)
      return finish();
    cl_event marker = nullptr;
    Status status = beginWork();
    if (status.ok())
      status =
          check("mark its work", device.clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker));
    if (status.ok()) {
      if (cl_event earlier = std::exchange(leftWork, marker))
        device.clReleaseEvent(earlier);
      // Another queue may wait for an event only once its own queue is flushed.
      status = check("start its work", device.clFlush(queue));
    }
    // With no event, this is the last chance to wait.
    if (!status.ok())
      (void)finish();
    queue = own;
    work.reset();
    return status;
  }

private:
  static constexpr char kOtherContext[] =
      "belongs to another OpenCL context; load the module with that one as opencl_context";

  Result<Place> find(DeviceAddress address) {
    if (!isWithin(address, kFirstBorrowed))
      return device.find(address);
    Place start = borrowed.at((address - kFirstBorrowed) >> kOffsetBits);
    return Place{start.buffer, start.offset + cl_long(address % (DeviceAddress{1} << kOffsetBits))};
  }

  Status write(DeviceAddress to, const void *from, int64_t bytes, cl_bool waits) {
    TIR_RETURN_IF_ERROR(beginWork());
    TIR_ASSIGN_OR_RETURN(Place place, find(to));
    return check("copy to the device",
                 device.clEnqueueWriteBuffer(queue, place.buffer, waits, place.offset, bytes, from,
                                             0, nullptr, nullptr));
  }

  Status checkQueue(cl_command_queue given) const {
    cl_context context = nullptr;
    cl_device_id runsOn = nullptr;
    cl_command_queue_properties properties = 0;
    auto describe = [&](cl_command_queue_info what, auto &value) {
      // NOLINTNEXTLINE(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)
      cl_int result = device.clGetCommandQueueInfo(given, what, sizeof value, &value, nullptr);
      return check("use the queue", result);
    };
    TIR_RETURN_IF_ERROR(describe(CL_QUEUE_CONTEXT, context));
    TIR_RETURN_IF_ERROR(describe(CL_QUEUE_DEVICE, runsOn));
    TIR_RETURN_IF_ERROR(describe(CL_QUEUE_PROPERTIES, properties));
    if (context != device.context)
      return error("the queue ", kOtherContext);
    if (runsOn != device.device)
      return error("the queue is not on ", device.info.name,
                   "; load the module for the queue's device");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      return error("the queue runs its commands out of order; pass one that keeps their order");
    return {};
  }

  Status beginWork() {
    Status status = work ? Status() : work.emplace(LibraryCall::kOpenCl).check();
    if (!status.ok())
      work.reset();
    return status;
  }

  template <typename T>
  Status query(cl_kernel kernel, cl_kernel_work_group_info what, T &value) const {
    return check("describe a kernel",
                 device.clGetKernelWorkGroupInfo(kernel, device.device, what, sizeof value, &value,
                                                 nullptr));
  }

  Status checkThreads(const TirKernel &kernel, cl_kernel built) const {
    size_t most = 0;
    TIR_RETURN_IF_ERROR(query(built, CL_KERNEL_WORK_GROUP_SIZE, most));
    most = std::min(most, device.info.maxThreads);
    if (size_t(kernel.threads) <= most)
      return {};
    return error("the kernel ", kernel.name, " has ", kernel.threads, " threads in a group, but ",
                 device.info.name,
                 most < device.info.maxThreads ? " has registers for" : " runs it with",
                 " at most ", most, "; compile with --target='opencl -max-threads=", most, "'");
  }

  /// Some drivers run more threads than they promise for a kernel, so that is left to the launch.
  Status checkLimits(const TirKernel &kernel, cl_kernel built) const {
    if (size_t(kernel.threads) > device.info.maxThreads)
      return checkThreads(kernel, built);
    cl_ulong used = 0, most = device.info.localBytes;
    TIR_RETURN_IF_ERROR(query(built, CL_KERNEL_LOCAL_MEM_SIZE, used));
    if (used <= most)
      return {};
    return error("the kernel ", kernel.name, " needs ", used, " bytes of local memory, but ",
                 device.info.name, " has ", most,
                 "; compile with --target='opencl -shared-bytes=", most, "'");
  }

  OpenClDevice &device;
  cl_command_queue own = nullptr, queue = nullptr;
  /// An event after the work that the last call has left in a caller's queue.
  cl_event leftWork = nullptr;
  /// Where each of the caller's tensors in this call has its made-up offset 0.
  std::vector<Place> borrowed;
  std::vector<cl_kernel> kernels;
  /// The driver's threads are busy from a command until `finish`, or until the work is the
  /// caller's.
  std::optional<LibraryCall> work;
};

} // namespace

Result<std::unique_ptr<Queue>> OpenClDevice::createQueue() {
  auto queue = std::make_unique<OpenClQueue>(*this);
  TIR_RETURN_IF_ERROR(queue->start());
  return std::unique_ptr<Queue>(std::move(queue));
}

} // namespace tir::runtime::opencl
