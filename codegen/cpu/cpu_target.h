// The target `cpu`.

#ifndef TIR_CODEGEN_CPU_CPU_TARGET_H_
#define TIR_CODEGEN_CPU_CPU_TARGET_H_

namespace tir {

void registerCpuTarget();

} // namespace tir

#endif // TIR_CODEGEN_CPU_CPU_TARGET_H_
