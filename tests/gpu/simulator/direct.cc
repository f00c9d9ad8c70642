// The exported functions that need no context or stream: cuTensorMapEncodeTiled, and those by which
// benchmarks/gpu/ptx.py runs a text of PTX at once, in a memory of its own. Those that can fail
// return a CUresult, and getLastFault then gives the reason.

#include <cstring>
#include <iostream>

#include "tests/gpu/simulator/counters.h"
#include "tests/gpu/simulator/machine.h"
#include "tests/gpu/simulator/tensor_map.h"

using namespace simulator;

namespace {

thread_local GlobalMemory memory;
thread_local std::string lastFault, lastCounts;

template <typename Body>
int attempt(Body body) {
  constexpr int kInvalidValue = 1;
  try {
    body();
    return 0;
  } catch (const std::exception &error) {
    lastFault = error.what();
    return kInvalidValue;
  }
}

} // namespace

extern "C" {

int cuTensorMapEncodeTiled(void *result, int type, unsigned rank, void *address,
                           const uint64_t *sizes, const uint64_t *strides, const uint32_t *box,
                           const uint32_t *steps, int interleave, int swizzle, int promotion,
                           int fill) {
  int code = attempt([&] {
    expect(uint64_t(result) % TensorMap::kAlignment == 0,
           "a tensor map must be aligned to 64 bytes");
    TensorMap map = TensorMap::encode(type, rank, uint64_t(address), sizes, strides, box, steps,
                                      interleave, swizzle, promotion, fill);
    std::memcpy(result, &map, sizeof(map));
  });
  if (code)
    std::cerr << "simulator: cuTensorMapEncodeTiled: " << lastFault << "\n";
  return code;
}

const char *getLastFault() { return lastFault.c_str(); }
/// Of the last runKernel, as JSON.
const char *getLastCounts() { return lastCounts.c_str(); }

uint64_t allocateMemory(const uint8_t *values, uint64_t bytes) {
  uint64_t address = memory.allocate(std::max<uint64_t>(bytes, 1));
  std::copy_n(values, bytes, memory.find(address, bytes));
  return address;
}

void releaseMemory(uint64_t address, uint8_t *values, uint64_t bytes) {
  if (const uint8_t *found = memory.find(address, bytes); !std::equal(found, found + bytes, values))
    std::copy_n(found, bytes, values);
  memory.release(address);
}

int runKernel(const char *ptx, const char *name, const uint32_t *groups, uint32_t threads,
              uint32_t sharedBytes, uint32_t numArguments, void **arguments,
              const uint64_t *sizes) {
  return attempt([&] {
    Module module(ptx);
    expect(module.functions.contains(name), "there is no such kernel");
    const Function &kernel = module.functions.at(name);
    expect(
        std::ranges::equal(kernel.parameters, std::span(sizes, numArguments), {}, &Variable::bytes),
        "the arguments' number or sizes are not those of the kernel's parameters");
    Counts counts;
    run(module, kernel, memory,
        {.groups = {groups[0], groups[1], groups[2]},
         .threads = {threads, 1, 1},
         .dynamicSharedBytes = sharedBytes,
         .maxDynamicSharedBytes = module.getMaxSharedBytes() - kernel.sharedBytes,
         .parameters = kernel.packParameters(arguments),
         .atEachEnd = UINT64_MAX,
         .counts = &counts});
    lastCounts = counts.toJson(name);
  });
}

} // extern "C"
