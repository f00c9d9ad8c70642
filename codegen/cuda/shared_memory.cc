// Lays out each kernel's shared buffers in the one array whose size a launch gives.

#include "codegen/cuda/shared_memory.h"

#include "llvm/IR/IRBuilder.h"

#include "lowering/upstream/manifest.h"

using namespace llvm;

namespace tir::cuda {
namespace {

struct Buffer {
  GlobalVariable *global;
  uint64_t bytes;
  Align alignment;
  uint64_t offset = 0;
};

/// Null if no code uses the value.
Function *findUser(Value &value) {
  if (auto *instruction = dyn_cast<Instruction>(&value))
    return instruction->getFunction();
  for (User *user : value.users())
    if (Function *function = findUser(*user))
      return function;
  return nullptr;
}

/// The strictest go first, and each takes the first gap that holds it. Returns the size of all.
uint64_t assignOffsets(MutableArrayRef<Buffer> buffers) {
  sort(buffers, [](const Buffer &a, const Buffer &b) {
    return std::tuple(b.alignment, offsetToAlignment(a.bytes, a.alignment), a.global->getName()) <
           std::tuple(a.alignment, offsetToAlignment(b.bytes, b.alignment), b.global->getName());
  });
  SmallVector<std::pair<uint64_t, uint64_t>> taken;
  for (Buffer &buffer : buffers) {
    auto *next = taken.begin();
    for (; next != taken.end() && buffer.offset + buffer.bytes > next->first; ++next)
      buffer.offset = alignTo(next->second, buffer.alignment);
    taken.insert(next, {buffer.offset, buffer.offset + buffer.bytes});
  }
  return taken.empty() ? 0 : alignTo(taken.back().second, kDeviceAlignment);
}

} // namespace

void placeSharedMemory(Module &module, DeviceCode &device) {
  DenseMap<Function *, SmallVector<Buffer>> buffers;
  for (GlobalVariable &global : module.globals()) {
    if (global.getAddressSpace() != kSharedMemorySpace)
      continue;
    uint64_t bytes = module.getDataLayout().getTypeAllocSize(global.getValueType());
    Align least(bytes >= kTileAlignment ? kTileAlignment : kDeviceAlignment);
    buffers[findUser(global)].push_back(
        {&global, bytes, std::max(least, global.getAlign().valueOrOne())});
  }
  if (buffers.empty())
    return;

  IRBuilder<> builder(module.getContext());
  auto *all =
      new GlobalVariable(module, ArrayType::get(builder.getInt8Ty(), 0),
                         /*isConstant=*/false, GlobalValue::ExternalLinkage, nullptr, "tir_shared",
                         nullptr, GlobalValue::NotThreadLocal, kSharedMemorySpace);
  all->setAlignment(Align(kTileAlignment));
  for (DeviceCode::Kernel &kernel : device.kernels) {
    SmallVector<Buffer> &own = buffers[module.getFunction(kernel.name)];
    kernel.sharedBytes = int64_t(assignOffsets(own));
    for (const Buffer &buffer : own) {
      buffer.global->replaceAllUsesWith(
          builder.CreateConstGEP1_64(builder.getInt8Ty(), all, buffer.offset));
      buffer.global->eraseFromParent();
    }
  }
}

} // namespace tir::cuda
