// Tells ptxas how many groups of a kernel should share a core.

#include "codegen/cuda/launch_bounds.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#include "lowering/upstream/manifest.h"

using namespace llvm;

namespace tir::cuda {

static constexpr int64_t kRegistersOfCore = 64 << 10;
/// The least that any architecture has.
static constexpr int64_t kGroupsOfCore = 16;
/// What the driver takes from a core for each group.
static constexpr int64_t kReservedSharedBytes = 1 << 10;
/// What a thread needs beyond its buffers, and beyond what a loop holds. With these, ptxas spills
/// in none of the programs of tests/gpu/toolkit_test.py.
static constexpr int64_t kBeyondBuffers = 48, kBeyondLoop = 40;
static constexpr int64_t kLeastRegisters = 64;

static bool waitsForGroup(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getCalledFunction()->getName().starts_with("llvm.nvvm.barrier");
}

/// The registers that are taken for all of a loop: by what it carries, and by what was computed
/// before it, such as the addresses of a tile whose strides are known only at run time.
static int64_t countLoopRegisters(Function &function) {
  const DataLayout &layout = function.getDataLayout();
  auto count = [&](const Value &value) -> int64_t {
    // Predicates have registers of their own.
    if (value.getType()->isIntOrIntVectorTy(1))
      return 0;
    // ptxas needs only 32 bits for an address in shared memory.
    if (value.getType()->isPointerTy() &&
        value.getType()->getPointerAddressSpace() == kSharedMemorySpace)
      return 1;
    return int64_t(divideCeil(layout.getTypeSizeInBits(value.getType()).getFixedValue(), 32));
  };
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  int64_t most = 0;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    SmallPtrSet<const Value *, 32> held(from_range, make_pointer_range(loop->getHeader()->phis()));
    for (BasicBlock *block : loop->blocks()) {
      for (Instruction &instruction : *block) {
        if (isa<PHINode>(instruction))
          continue;
        // An access adds a constant to its address for free.
        for (Value *operand : instruction.operands()) {
          for (GetElementPtrInst *step = nullptr;
               (step = dyn_cast<GetElementPtrInst>(operand)) && step->hasAllConstantIndices();)
            operand = step->getPointerOperand();
          if (isa<Instruction>(operand) && loop->isLoopInvariant(operand))
            held.insert(operand);
        }
      }
    }
    int64_t total = 0;
    for (const Value *value : held)
      total += count(*value);
    most = std::max(most, total);
  }
  return most;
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
  auto registers = int64_t(alignTo(std::max({kLeastRegisters, bufferRegisters + kBeyondBuffers,
                                             countLoopRegisters(function) + kBeyondLoop}),
                                   8));
  int64_t groups = std::min(
      {kGroupsOfCore, arch.threads / threads,
       (arch.sharedBytes + kReservedSharedBytes) / (kernel.sharedBytes + kReservedSharedBytes),
       kRegistersOfCore / (threads * registers)});
  function.addFnAttr("nvvm.minctasm", itostr(std::max<int64_t>(groups, 1)));
}

} // namespace tir::cuda
