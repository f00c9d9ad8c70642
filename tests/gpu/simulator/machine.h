// Runs PTX on the CPU, by the manual's definitions, and faults where hardware would, or would give
// undefined results. Each fault names a line of the PTX.
//
// With SIMULATED_COUNTS, that file gets a line of JSON for each launch: see counters.h.
//
// SIMULATED_STRICT=1 refuses three things that Triton's or CUTLASS's code does, but that the manual
// does not promise: wgmma or TMA reading what cp.async wrote with no fence.proxy.async, TMA using
// an mbarrier with no fence after its initialization, and one warp's wgmma.wait_group standing for
// the reads of its whole warpgroup.

#ifndef TIR_TESTS_GPU_SIMULATOR_MACHINE_H_
#define TIR_TESTS_GPU_SIMULATOR_MACHINE_H_

#include <array>
#include <optional>

#include "tests/gpu/simulator/global_memory.h"
#include "tests/gpu/simulator/ptx.h"

namespace simulator {

struct Counts;

struct Launch {
  std::array<uint32_t, 3> groups, threads;
  uint64_t dynamicSharedBytes;
  /// What cuFuncSetAttribute has allowed. Without it, all shared memory must fit in 48 KB.
  std::optional<uint64_t> maxDynamicSharedBytes;
  /// From Function::packParameters.
  std::vector<uint8_t> parameters;
  /// Of the groups, only so many at each end run.
  uint64_t atEachEnd;
  Counts *counts = nullptr;
};

/// Also faults if the launch's sizes are not allowed.
void run(const Module &module, const Function &kernel, GlobalMemory &global, const Launch &launch);

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_MACHINE_H_
