// A hash of IR that is the same in every process.

#ifndef TIR_CODEGEN_CPU_DIGEST_H_
#define TIR_CODEGEN_CPU_DIGEST_H_

#include <string>

#include "mlir/IR/Operation.h"

namespace tir::cpu {

/// Of all but locations, as hexadecimal digits. The op must be isolated from above.
std::string getDigest(mlir::Operation *root);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_DIGEST_H_
