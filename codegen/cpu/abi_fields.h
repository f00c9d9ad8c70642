// Reaches the fields of the runtime's structures from LLVM IR, at the offsets that abi.h gives
// them.

#ifndef TIR_CODEGEN_CPU_ABI_FIELDS_H_
#define TIR_CODEGEN_CPU_ABI_FIELDS_H_

#include <cstddef>

#include "llvm/IR/IRBuilder.h"

namespace tir::cpu {

inline llvm::Value *fieldAddress(llvm::IRBuilder<> &builder, llvm::Value *base, size_t offset) {
  return builder.CreateInBoundsPtrAdd(base, builder.getInt64(offset));
}

inline llvm::LoadInst *loadPointer(llvm::IRBuilder<> &builder, llvm::Value *base, size_t offset) {
  return builder.CreateLoad(builder.getPtrTy(), fieldAddress(builder, base, offset));
}

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_ABI_FIELDS_H_
