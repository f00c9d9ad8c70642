// The runtime with a device: PoCL for OpenCL, and the simulator for CUDA.

#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <latch>
#include <sys/wait.h>
#include <thread>

#include "gtest/gtest.h"

#include "runtime/cpp_api.h"
#include "runtime/device/cuda_api.h"
#include "runtime/device/opencl_api.h"
#include "runtime/file.h"
#include "runtime/module/links.h"
#include "runtime/module/module.h"
#include "tests/runtime/expect.h"

namespace tir::runtime {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr DLDataType kF32{kDLFloat, 32, 1}, kI64{kDLInt, 64, 1};

std::string compile(const std::string &target) {
  std::string path = testing::TempDir() + target.substr(0, 4) + ".so";
  std::string command =
      concat("tools/compile/tir-compile tests/gpu/runtime.mlir '--target=", target, "' -o ", path);
  if (!std::ifstream(path))
    EXPECT_EQ(std::system(command.c_str()), 0); // NOLINT(bugprone-command-processor)
  setenv("XDG_CACHE_HOME", testing::TempDir().c_str(), 1);
  return path;
}

class Setting {
public:
  Setting(const char *name, const std::string &value) : name(name) {
    setenv(name, value.c_str(), 1);
  }
  ~Setting() { unsetenv(name); }

private:
  const char *name;
};

Result<std::vector<float>> raise(Context &context, const Module &module, std::vector<float> x) {
  Shape shape{std::ssize(x)};
  std::vector<float> y(x.size());
  TIR_RETURN_IF_ERROR(context.call(**module.function("fourth_power"),
                                   std::array{denseView(x.data(), kF32, shape)},
                                   std::array{denseView(y.data(), kF32, shape)}));
  return y;
}

class DeviceTest : public testing::TestWithParam<const char *> {
protected:
  void SetUp() override { ASSERT_THAT(module, IsOk()); }

  Result<Module> module = Module::load(compile(GetParam()));
  Context context;
};

TEST_P(DeviceTest, ACheckThatFailsLeavesTheContextUsable) {
  std::array<float, 3> x{1, 2, 4};
  std::array<float, 2> y{};
  Shape three{3}, two{2};
  auto pick = [&](std::array<int64_t, 2> ids) {
    return context.call(
        **module->function("pick"),
        std::array{denseView(x.data(), kF32, three), denseView(ids.data(), kI64, two)},
        std::array{denseView(y.data(), kF32, two)});
  };
  EXPECT_THAT(pick({0, (int64_t{1} << 32) + 1}),
              FailsWith("runtime.mlir:4: 'relax.take' is given an index outside dimension 0"));
  EXPECT_THAT(pick({-1, 1}), IsOk());
  EXPECT_THAT(y, ElementsAre(7, 3));
}

TEST_P(DeviceTest, ThreadsShareAModule) {
  std::vector<std::jthread> threads;
  for (float base : {1, 2, 3, 4})
    threads.emplace_back([&, base] {
      Context own;
      for (size_t size : {5, 0, 700, 33, 700, 700}) {
        Result<std::vector<float>> y = raise(own, *module, std::vector<float>(size, base));
        ASSERT_THAT(y, IsOk());
        EXPECT_THAT(*y, Each(base * base * base * base));
      }
    });
}

TEST_P(DeviceTest, AContextOutlivesItsModules) {
  EXPECT_THAT(*raise(context, *module, {2}), ElementsAre(16));
  module = error("gone");
  module = Module::load(compile(GetParam()));
  EXPECT_THAT(*raise(context, *module, {3}), ElementsAre(81));
}

TEST_P(DeviceTest, TakesTensorsOnTheDeviceAtAnyElement) {
  const TirFunction &function = **module->function("fourth_power");
  const DeviceProgram &program = *deviceOf(function);
  for (int64_t skipped : {0, 1}) {
    std::vector<float> x(9, 2), y(9, 5);
    Result<DeviceMemory> input = program.upload(x.data(), 36),
                         output = program.upload(y.data(), 36);
    Shape shape{8};
    auto view = [&](const DeviceMemory &memory) {
      DLTensor tensor = denseView(memory.pointer(), kF32, shape);
      tensor.device = program.device()->id();
      tensor.byte_offset = skipped * 4;
      return std::array{tensor};
    };
    ASSERT_THAT(context.call(function, view(*input), view(*output)), IsOk());
    ASSERT_THAT(program.download(y.data(), *output), IsOk());
    EXPECT_THAT(std::span(y).subspan(skipped, 8), Each(16));
    EXPECT_EQ(y[skipped ? 0 : 8], 5);

    std::array elsewhere = view(*input);
    elsewhere[0].device.device_id = 7;
    EXPECT_THAT(context.call(function, elsewhere, view(*output)),
                FailsWith("on device 7 of DLPack type"));
  }
}

/// Whether `work`, in a forked child, returns with no failure.
template <typename Work>
bool passesInChild(Work work) {
  pid_t child = fork();
  if (child == 0) {
    work();
    (void)std::fflush(stdout);
    _exit(testing::Test::HasFailure());
  }
  int status = 1;
  return waitpid(child, &status, 0) == child && status == 0;
}

TEST_P(DeviceTest, AChildIsToldThatTheDeviceIsItsParents) {
  EXPECT_THAT(*raise(context, *module, {2}), ElementsAre(16));
  std::string path = compile(GetParam());
  EXPECT_TRUE(passesInChild([&] {
    EXPECT_THAT(raise(context, *module, {2}), FailsWith("does not survive fork"));
    EXPECT_THAT(Module::load(path), FailsWith("does not survive fork"));
    context = Context();
    module = error("gone");
  }));
  EXPECT_THAT(*raise(context, *module, {3}), ElementsAre(81));
}

/// A driver whose first launch waits to be released, and which computes nothing.
struct SlowDriver {
  static inline std::latch hasLaunched{1}, mayGoOn{1};
  static inline std::atomic<int> numLaunches = 0, numReleases = 0, numCloses = 0;
  static constexpr auto kSucceed = [](auto...) -> const char * { return nullptr; };
  static inline const TirDriver driver{
      TIR_DRIVER_VERSION,
      "cuda",
      kSucceed,
      [](void *) { ++numCloses; },
      [](void *, int64_t, uint64_t *address) { return *address = uint64_t{1} << 62, kSucceed(); },
      [](void *, uint64_t) { ++numReleases; },
      kSucceed,
      kSucceed,
      kSucceed,
      [](void *, int64_t, int64_t, const uint64_t *) {
        if (numLaunches++ == 0) {
          hasLaunched.count_down();
          mayGoOn.wait();
        }
        return kSucceed();
      }};
};

TEST(PluginTest, AChildGetsTheDriversLockAndFreesNothingOfItsParents) {
  Result<Module> module = Module::load(compile("cuda"), {}, {.drivers = {&SlowDriver::driver}});
  Context busy;
  std::jthread holder([&] { EXPECT_THAT(raise(busy, *module, {2}), IsOk()); });
  SlowDriver::hasLaunched.wait();
  EXPECT_TRUE(passesInChild([&] {
    Context own;
    EXPECT_THAT(raise(own, *module, {2}), IsOk());
    own = Context();
    int released = SlowDriver::numReleases;
    busy = Context();
    module = error("gone");
    EXPECT_EQ(SlowDriver::numReleases, released);
    EXPECT_EQ(SlowDriver::numCloses, 0);
  }));
  SlowDriver::mayGoOn.count_down();
}

INSTANTIATE_TEST_SUITE_P(Drivers, DeviceTest, testing::Values("opencl", "cuda"));

int countCalls(const std::string &log, const char *name) {
  std::string calls = File::open(log)->readToEnd();
  int found = 0;
  for (size_t at = 0; (at = calls.find(name, at + 1)) != std::string::npos;)
    ++found;
  return found;
}

class CudaTest : public testing::Test {
protected:
  template <typename Function>
  static Function find(const char *name) {
    return reinterpret_cast<Function>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
  }

  std::string path = compile("cuda");
  Context context;
};

#define CUDA(name) find<decltype(cuda::Api::name)>(#name)

TEST_F(CudaTest, ACallOnTheCallersStreamDoesNotWait) {
  Module module = *Module::load(path);
  const TirFunction &function = **module.function("fourth_power");
  const DeviceProgram &program = *deviceOf(function);
  float x = 3, y = 0;
  DeviceMemory input = *program.upload(&x, 4), output = *program.upload(&y, 4);
  Shape shape{1};
  std::array tensors{denseView(input.pointer(), kF32, shape),
                     denseView(output.pointer(), kF32, shape)};
  tensors[0].device = tensors[1].device = {kDLCUDA, 0};

  cuda::Handle primary = nullptr, stream = nullptr;
  ASSERT_EQ(CUDA(cuDevicePrimaryCtxRetain)(&primary, 0) + CUDA(cuCtxPushCurrent_v2)(primary), 0);
  ASSERT_EQ(CUDA(cuStreamCreate)(&stream, 0), 0);
  context.setStream(stream);
  ASSERT_THAT(context.call(function, std::span(tensors).first(1), std::span(tensors).last(1)),
              IsOk());
  ASSERT_THAT(program.download(&y, output), IsOk());
  EXPECT_EQ(y, 0);
  ASSERT_EQ(CUDA(cuStreamSynchronize)(stream) + CUDA(cuCtxPopCurrent_v2)(&primary), 0);
  ASSERT_THAT(program.download(&y, output), IsOk());
  EXPECT_EQ(y, 81);
}

/// `fourth_power` of one element on the device, in streams that do not wait for the default one.
class StreamTest : public CudaTest {
protected:
  StreamTest() {
    EXPECT_EQ(CUDA(cuDevicePrimaryCtxRetain)(&primary, 0) + CUDA(cuCtxPushCurrent_v2)(primary), 0);
    for (cuda::Address &address : addresses)
      EXPECT_EQ(CUDA(cuMemAlloc_v2)(&address, 16), 0);
    float x = 2;
    EXPECT_EQ(CUDA(cuMemcpyHtoDAsync_v2)(addresses[0], &x, 4, nullptr), 0);
    EXPECT_EQ(read(0), 2);
  }

  ~StreamTest() override {
    runner.reset();
    EXPECT_EQ(find<int (*)()>("countBrokenRules")(), brokenBefore);
    CUDA(cuCtxPopCurrent_v2)(&primary);
  }

  cuda::Handle startStream() {
    cuda::Handle stream = nullptr;
    EXPECT_EQ(CUDA(cuStreamCreate)(&stream, cuda::kStreamNonBlocking), 0);
    runner->setStream(stream);
    return stream;
  }

  void bind(size_t input, size_t output) {
    auto view = [&](size_t index) {
      DLTensor tensor = denseView(reinterpret_cast<void *>(addresses[index]), kF32, shape);
      tensor.device = {kDLCUDA, 0};
      return tensor;
    };
    runner->setInput(0, view(input));
    runner->setOutput(0, view(output));
  }

  /// It waits for none of those streams.
  float read(size_t index) {
    float value = 0;
    EXPECT_EQ(CUDA(cuMemcpyDtoHAsync_v2)(&value, addresses[index], 4, nullptr), 0);
    EXPECT_EQ(CUDA(cuStreamSynchronize)(nullptr), 0);
    return value;
  }

  template <typename Calls>
  cuda::Handle capture(cuda::Handle stream, Calls calls) {
    cuda::Handle graph = nullptr, executable = nullptr;
    EXPECT_EQ(CUDA(cuStreamBeginCapture_v2)(stream, 0), 0);
    calls();
    EXPECT_EQ(CUDA(cuStreamEndCapture)(stream, &graph), 0);
    EXPECT_EQ(CUDA(cuGraphInstantiateWithFlags)(&executable, graph, 0), 0);
    return executable;
  }

  template <typename T>
  static T *allocatePinned() {
    void *memory = nullptr;
    EXPECT_EQ(find<int (*)(void **, size_t, unsigned)>("cuMemHostAlloc")(&memory, 16, 0), 0);
    return static_cast<T *>(memory);
  }

  /// The error, if there is one.
  std::string tryToRun() {
    const char *problem = tirRun(runner->get());
    std::string text = problem ? problem : "";
    tirFreeError(problem);
    return text;
  }

  int brokenBefore = find<int (*)()>("countBrokenRules")();
  api::Module module{path};
  std::optional<api::Runner> runner{std::in_place, module, "fourth_power"};
  cuda::Handle primary = nullptr;
  std::array<cuda::Address, 3> addresses{};
  Shape shape{1};
};

TEST_F(StreamTest, AStreamMayGoWhenItsCallHasReturned) {
  for (size_t step : {0, 1}) {
    cuda::Handle stream = startStream();
    bind(step, step + 1);
    runner->run();
    ASSERT_EQ(CUDA(cuStreamDestroy_v2)(stream), 0);
  }
  EXPECT_NE(read(1), 16);
  runner.reset(); // It waits before it frees the workspace.
  EXPECT_EQ(read(2), 65536);
}

TEST_F(StreamTest, AStreamMayGoAfterACallThatFails) {
  bind(0, 1);
  bool hasFailed = true;
  for (int later = 1; hasFailed; ++later) {
    runner.emplace(module, "fourth_power");
    bind(0, 1);
    cuda::Handle stream = startStream();
    Setting failing("SIMULATED_FAILURE",
                    std::to_string(find<int64_t (*)()>("countCalls")() + later));
    const char *problem = tirRun(runner->get());
    hasFailed = problem;
    tirFreeError(problem);
    unsetenv("SIMULATED_FAILURE");
    ASSERT_EQ(CUDA(cuStreamDestroy_v2)(stream), 0);
    ASSERT_TRUE(hasFailed || later > 5);
  }
}

TEST_F(StreamTest, TimingWaitsForTheDevice) {
  startStream();
  bind(0, 1);
  runner->time(3);
  EXPECT_EQ(read(1), 16);
}

TEST_F(StreamTest, TheCallerMayRecordACallAsAGraph) {
  cuda::Handle stream = startStream();
  bind(0, 1);
  runner->run();
  bind(1, 2);
  cuda::Handle executable = capture(stream, [&] { runner->run(); });
  ASSERT_EQ(CUDA(cuGraphLaunch)(executable, stream), 0);
  ASSERT_EQ(CUDA(cuStreamSynchronize)(stream), 0);
  EXPECT_EQ(read(2), 65536);
}

TEST_F(StreamTest, NeitherTheFirstCallNorALargerOneWaitsForInputsOfTheHost) {
  cuda::Handle stream = startStream();
  std::array<float, 4> x{3, 3, 3, 3};
  for (int64_t size : {1, 4}) {
    shape = {size};
    bind(0, size == 1 ? 1 : 2);
    runner->setInput(0, denseView(x.data(), kF32, shape));
    runner->run();
  }
  EXPECT_NE(read(1), 81);
  ASSERT_EQ(CUDA(cuStreamSynchronize)(stream), 0);
  EXPECT_EQ(read(1), 81);
  EXPECT_EQ(read(2), 81);
}

TEST_F(StreamTest, CallsThatGrowAndNeverWaitKeepLittleMemory) {
  startStream();
  cuda::Address input = 0, output = 0;
  ASSERT_EQ(CUDA(cuMemAlloc_v2)(&input, 4096) + CUDA(cuMemAlloc_v2)(&output, 4096), 0);
  addresses = {input, output};
  std::string log = testing::TempDir() + "growing";
  Setting logging("SIMULATED_LOG", log);
  for (shape = {16}; shape[0] <= 1024; shape[0] += 16) {
    bind(0, 1);
    runner->run();
  }
  EXPECT_LE(countCalls(log, "cuMemAlloc"), 10);
}

TEST_F(StreamTest, AnyCallMayBeCapturedAndItsGraphOutlastsALargerWorkspace) {
  cuda::Handle stream = startStream();
  bind(0, 1);
  // Outside a capture, the second and the third would launch a graph of the runtime's.
  cuda::Handle executable = capture(stream, [&] {
    for (int time = 0; time < 3; ++time)
      runner->run();
  });
  std::vector<float> x(1000, 1);
  runner->setInput(0, denseView(x.data(), kF32, Shape{1000}));
  ASSERT_EQ(tirSetOutput(runner->get(), 0, nullptr), nullptr);
  runner->run();
  ASSERT_EQ(CUDA(cuGraphLaunch)(executable, stream) + CUDA(cuStreamSynchronize)(stream), 0);
  EXPECT_EQ(read(1), 16);
}

TEST_F(StreamTest, TakesPinnedAndManagedTensors) {
  cuda::Handle stream = startStream();
  float *pinned = allocatePinned<float>();
  DLTensor onHost = denseView(pinned, kF32, shape);
  DLTensor managed = denseView(reinterpret_cast<void *>(addresses[0]), kF32, shape);
  onHost.device = {kDLCUDAHost, 0};
  managed.device = {kDLCUDAManaged, 0};
  runner->setInput(0, managed);
  runner->setOutput(0, onHost);
  runner->run();
  EXPECT_EQ(*pinned, 16);

  runner->setInput(0, onHost);
  runner->setOutput(0, managed);
  cuda::Handle executable = capture(stream, [&] { runner->run(); });
  *pinned = 3;
  ASSERT_EQ(CUDA(cuGraphLaunch)(executable, stream) + CUDA(cuStreamSynchronize)(stream), 0);
  EXPECT_EQ(read(0), 81);
}

TEST_F(StreamTest, ACaptureRefusesPageableMemory) {
  cuda::Handle stream = startStream();
  float x = 1;
  bind(0, 1);
  runner->setInput(0, denseView(&x, kF32, shape));
  capture(stream,
          [&] { EXPECT_THAT(tryToRun(), HasSubstr("'x' is in the host's pageable memory")); });
}

TEST_F(StreamTest, ACaptureRefusesACallThatMustWaitAndStaysValid) {
  runner.emplace(module, "choose");
  cuda::Handle stream = startStream();
  DLTensor flag = denseView(allocatePinned<bool>(), {6, 8, 1});
  flag.device = {kDLCUDAHost, 0};
  bind(0, 1);
  runner->setInput(1, flag);
  capture(stream, [&] { EXPECT_THAT(tryToRun(), HasSubstr("cannot be captured in a graph")); });
  runner->run();
  ASSERT_EQ(CUDA(cuStreamSynchronize)(stream), 0);
  EXPECT_EQ(read(1), 2);
}

TEST_F(StreamTest, TheNextCallReportsACheckThatFailedInAGraph) {
  runner.emplace(module, "pick");
  cuda::Handle stream = startStream();
  int64_t *ids = allocatePinned<int64_t>();
  Shape two{2};
  DLTensor pinned = denseView(ids, kI64, two);
  DLTensor result = denseView(reinterpret_cast<void *>(addresses[1]), kF32, two);
  pinned.device = {kDLCUDAHost, 0};
  result.device = {kDLCUDA, 0};
  bind(0, 1);
  runner->setInput(1, pinned);
  runner->setOutput(0, result);
  cuda::Handle executable = capture(stream, [&] { runner->run(); });
  for (int64_t id : {0, 5}) {
    ids[1] = id;
    ASSERT_EQ(CUDA(cuGraphLaunch)(executable, stream) + CUDA(cuStreamSynchronize)(stream), 0);
    EXPECT_EQ(read(1), 2);
  }
  ids[1] = 0;
  EXPECT_THAT(tryToRun(), HasSubstr("an index outside"));
  EXPECT_EQ(tryToRun(), "");
}

/// A caller's own context, with a runner of `fourth_power` in it.
class OpenClTest : public testing::Test {
protected:
  OpenClTest() {
    cl_platform_id platform = nullptr;
    cl.clGetPlatformIDs(1, &platform, nullptr);
    cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    context = cl.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = cl.clCreateCommandQueue(context, device, 0, nullptr);
    module = Module::load(path, {}, {.openClContext = context});
  }

  cl_mem createBuffer(cl_context owner, std::span<float> values, cl_mem_flags flags) const {
    return cl.clCreateBuffer(owner, flags, values.size_bytes(), values.data(), nullptr);
  }

  /// Of eight elements, which start after `skipped` others.
  Status call(cl_mem input, cl_mem output, int64_t skipped = 0) {
    Shape shape{8};
    std::array tensors{denseView(input, kF32, shape), denseView(output, kF32, shape)};
    for (DLTensor &tensor : tensors) {
      tensor.device = {kDLOpenCL, 0};
      tensor.byte_offset = 4 * skipped;
    }
    return caller.call(**module->function("fourth_power"), std::span(tensors).first(1),
                       std::span(tensors).last(1));
  }

  std::string path = compile("opencl");
  opencl::Api cl = *opencl::Api::load("");
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  Result<Module> module = error("not loaded");
  Context caller;
  std::vector<float> twos = std::vector<float>(12, 2);
};

TEST_F(OpenClTest, TakesTheCallersBuffersAndQueueAndDoesNotWait) {
  using CreateEvent = cl_event (*)(cl_context, cl_int *);
  void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
  auto createEvent = reinterpret_cast<CreateEvent>(dlsym(library, "clCreateUserEvent"));
  auto setStatus =
      reinterpret_cast<cl_int (*)(cl_event, cl_int)>(dlsym(library, "clSetUserEventStatus"));
  caller.setStream(queue);
  for (int64_t skipped : {0, 1, 4}) {
    cl_mem x = createBuffer(context, twos, CL_MEM_COPY_HOST_PTR),
           y = createBuffer(context, twos, CL_MEM_COPY_HOST_PTR);
    // A call that waited for the queue would never return.
    cl_event gate = createEvent(context, nullptr);
    ASSERT_EQ(cl.clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr), CL_SUCCESS);
    EXPECT_THAT(call(x, y, skipped), IsOk());
    EXPECT_THAT(call(y, x, skipped), IsOk());
    setStatus(gate, CL_COMPLETE);
    std::vector<float> result(12), expected = twos;
    std::fill_n(expected.begin() + skipped, 8, 65536);
    cl.clEnqueueReadBuffer(queue, x, CL_TRUE, 0, 48, result.data(), 0, nullptr, nullptr);
    EXPECT_EQ(result, expected);
  }
}

TEST_F(OpenClTest, TakesABufferInUnalignedMemoryOfTheHost) {
  cl_mem x = createBuffer(context, std::span(twos).subspan(1), CL_MEM_USE_HOST_PTR);
  std::vector<float> result(8);
  cl_mem y = createBuffer(context, result, CL_MEM_COPY_HOST_PTR);
  ASSERT_THAT(call(x, y), IsOk());
  cl.clEnqueueReadBuffer(queue, y, CL_TRUE, 0, 32, result.data(), 0, nullptr, nullptr);
  EXPECT_THAT(result, Each(16));
}

TEST_F(OpenClTest, RefusesWhatKernelsCannotUse) {
  cl_context other = cl.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_mem x = createBuffer(context, twos, CL_MEM_COPY_HOST_PTR),
         y = createBuffer(context, twos, CL_MEM_COPY_HOST_PTR);
  EXPECT_THAT(call(x, x), FailsWith("overlaps"));
  EXPECT_THAT(call(x, y, 5), FailsWith("32 bytes from offset 20, but its buffer has only 48"));
  EXPECT_THAT(call(x, createBuffer(other, twos, CL_MEM_COPY_HOST_PTR)),
              FailsWith("buffer belongs to another OpenCL context"));
  caller.setStream(cl.clCreateCommandQueue(other, device, 0, nullptr));
  EXPECT_THAT(call(x, y), FailsWith("queue belongs to another OpenCL context"));
  caller.setStream(
      cl.clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr));
  EXPECT_THAT(call(x, y), FailsWith("out of order"));
  caller.setStream(queue);
  EXPECT_THAT(call(x, y), IsOk());
}

TEST(OpenClErrorTest, ALackOfResourcesIsNoLackOfMemory) {
  EXPECT_THAT(opencl::check("launch a kernel", CL_OUT_OF_RESOURCES),
              FailsWith("such as registers"));
}

TEST_F(CudaTest, LaunchesThatRepeatBecomeOneGraph) {
  Module module = *Module::load(path);
  std::string log = testing::TempDir() + "calls";
  Setting logging("SIMULATED_LOG", log);
  for (float x : {1, 2, 3, 4, 5})
    EXPECT_THAT(*raise(context, module, {x}), ElementsAre(x * x * x * x));
  EXPECT_EQ(countCalls(log, "cuLaunchKernel"), 4); // Once directly, and once to record.
  EXPECT_EQ(countCalls(log, "cuGraphLaunch"), 4);
  EXPECT_EQ(countCalls(log, "cuMemAlloc"), 3);
}

TEST_F(CudaTest, MemoryRunsOutAndTheNextCallIsRight) {
  Module module = *Module::load(path);
  Setting limit("SIMULATED_BYTES", "100000");
  EXPECT_THAT(raise(context, module, std::vector<float>(20000)),
              FailsWith("out of memory on Simulated GPU A: 160000 more bytes are needed"));
  EXPECT_THAT(*raise(context, module, {2}), ElementsAre(16));
}

TEST_F(CudaTest, LoadingFailsAndTheProcessGoesOn) {
  EXPECT_THAT(Module::load(path, {}, {.driver = "absent.so"}), FailsWith("install a driver"));
  for (auto [devices, message] :
       {std::pair("", "finds no device"), {"75", "is sm_75; compile with"}}) {
    Setting machine("SIMULATED_DEVICES", devices);
    EXPECT_THAT(Module::load(path), FailsWith(message));
  }
  EXPECT_THAT(*raise(context, *Module::load(path), {2}), ElementsAre(16));
}

} // namespace
} // namespace tir::runtime
