// Tells ptxas how many groups of a kernel should share a core, which limits each thread's
// registers.
//
// A core has 65,536 registers. So two groups of 256 threads fit only if a thread takes at most 128,
// and left to itself ptxas may take a few more. With no bound at all, it aims at many groups, and
// spills from a tile of sums to get them.

#ifndef TIR_CODEGEN_CUDA_LAUNCH_BOUNDS_H_
#define TIR_CODEGEN_CUDA_LAUNCH_BOUNDS_H_

#include "llvm/IR/Function.h"

#include "codegen/device_code.h"
#include "runtime/device/cuda_architectures.h"

namespace tir::cuda {

/// The registers that a kernel's own buffers take. The optimiser dissolves those, so it must not
/// have run.
int64_t countBufferRegisters(const llvm::Function &function);

/// Asks for as many groups as the threads and the shared memory allow, and as leave a thread room
/// for its buffers and for the values that its loops hold.
void setLaunchBounds(llvm::Function &function, const DeviceCode::Kernel &kernel,
                     int64_t bufferRegisters, const runtime::cuda::Architecture &arch);

} // namespace tir::cuda

#endif // TIR_CODEGEN_CUDA_LAUNCH_BOUNDS_H_
