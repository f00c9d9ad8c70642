// Keeps the accesses of a register tile on one base register.

#include "codegen/cpu/loop_bases.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace tir::cpu {

static void hideBases(Loop &loop, const DataLayout &layout) {
  IRBuilder<> builder(loop.getLoopPredecessor()->getTerminator());
  DenseMap<Value *, Value *> hidden;
  for (BasicBlock *block : loop.blocks()) {
    for (Instruction &instruction : *block) {
      auto *address = dyn_cast<GetElementPtrInst>(&instruction);
      if (!address || address->getType()->isVectorTy() ||
          !loop.isLoopInvariant(address->getPointerOperand()))
        continue;
      APInt displacement(layout.getIndexTypeSizeInBits(address->getType()), 0);
      Value *base = address->getPointerOperand()->stripAndAccumulateConstantOffsets(
          layout, displacement, /*AllowNonInbounds=*/true);
      if (!isa<GetElementPtrInst>(base))
        continue;
      Value *&frozen = hidden[base];
      if (!frozen)
        frozen = builder.CreateFreeze(base);
      address->setOperand(GetElementPtrInst::getPointerOperandIndex(),
                          builder.CreatePtrAdd(frozen, builder.getInt(displacement)));
    }
  }
}

void hideLoopBases(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder())
    if (loop->isInnermost() && !loop->isOutermost() && loop->getLoopPredecessor())
      hideBases(*loop, function.getDataLayout());
}

} // namespace tir::cpu
