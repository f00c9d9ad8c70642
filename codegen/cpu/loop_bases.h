// Keeps the accesses of a register tile on one base register.

#ifndef TIR_CODEGEN_CPU_LOOP_BASES_H_
#define TIR_CODEGEN_CPU_LOOP_BASES_H_

#include "llvm/IR/Function.h"

namespace tir::cpu {

/// Hides from loop strength reduction how the addresses that enter an innermost loop were computed.
/// It would fold each access's displacement into the recurrences of the outer loops, fail to find
/// it there again, and give every row of a tile a register of its own, or a stack slot.
///
/// Runs after the optimiser, which would undo it.
void hideLoopBases(llvm::Function &function);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_LOOP_BASES_H_
