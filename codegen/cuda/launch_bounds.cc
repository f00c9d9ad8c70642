// Tells ptxas how many groups of a kernel should share a core.

#include "codegen/cuda/launch_bounds.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace tir::cuda {

static constexpr int64_t kRegistersOfCore = 64 << 10;
/// The least that any architecture has.
static constexpr int64_t kGroupsOfCore = 16;
/// What the driver takes from a core for each group.
static constexpr int64_t kReservedSharedBytes = 1 << 10;
/// For addresses, counters and the values of one step.
static constexpr int64_t kOtherRegisters = 48;
static constexpr int64_t kLeastRegisters = 64;

static bool waitsForGroup(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getCalledFunction()->getName().starts_with("llvm.nvvm.barrier");
}

int64_t countBufferRegisters(const Function &function) {
  int64_t count = 0;
  for (const Instruction &instruction : instructions(function))
    if (const auto *buffer = dyn_cast<AllocaInst>(&instruction))
      if (std::optional<TypeSize> bytes = buffer->getAllocationSize(function.getDataLayout()))
        count += int64_t(divideCeil(bytes->getFixedValue(), 4));
  return count;
}

void setLaunchBounds(Function &function, const DeviceCode::Kernel &kernel, int64_t bufferRegisters,
                     const runtime::cuda::Architecture &arch) {
  // Threads that work alone hold no tile, and ptxas chooses well for them.
  if (kernel.sharedBytes == 0 && none_of(instructions(function), waitsForGroup))
    return;
  // A core hands out whole warps, and registers in eights.
  auto threads = int64_t(alignTo(kernel.threads, 32));
  auto registers =
      int64_t(alignTo(std::max(bufferRegisters + kOtherRegisters, kLeastRegisters), 8));
  int64_t groups = std::min(
      {kGroupsOfCore, arch.threads / threads,
       (arch.sharedBytes + kReservedSharedBytes) / (kernel.sharedBytes + kReservedSharedBytes),
       kRegistersOfCore / (threads * registers)});
  function.addFnAttr("nvvm.minctasm", itostr(std::max<int64_t>(groups, 1)));
}

} // namespace tir::cuda
