// Lays out each kernel's shared buffers in the one array whose size a launch gives. Only such
// dynamic shared memory may exceed 48 KB.

#ifndef TIR_CODEGEN_CUDA_SHARED_MEMORY_H_
#define TIR_CODEGEN_CUDA_SHARED_MEMORY_H_

#include "llvm/IR/Module.h"

#include "codegen/device_code.h"

namespace tir::cuda {

/// A buffer of at least so many bytes starts at a multiple of them. The swizzles of matrix
/// instructions and of bulk copies repeat with this period.
constexpr int64_t kTileAlignment = 1024;

/// Replaces the shared globals by offsets, and sets the `sharedBytes` of each kernel. It follows
/// the optimiser, which knows that two globals do not overlap but would not know it of two offsets.
void placeSharedMemory(llvm::Module &module, DeviceCode &device);

} // namespace tir::cuda

#endif // TIR_CODEGEN_CUDA_SHARED_MEMORY_H_
