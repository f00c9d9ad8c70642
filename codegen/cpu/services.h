// Connects generated code to what the runtime lends it: threads, scratch memory, the profiling hook
// and a place to report a failure. One half works on MLIR and the other on LLVM IR.

#ifndef TIR_CODEGEN_CPU_SERVICES_H_
#define TIR_CODEGEN_CPU_SERVICES_H_

#include <string>
#include <vector>

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tir::cpu {

/// `(i1 holds, i64 message)` stands for a `cf.assert` between the two halves.
constexpr llvm::StringLiteral kCheckFunction = "tir_check";
/// Marks a function, perhaps only declared, after whose call the TirCall may hold a failure.
constexpr llvm::StringLiteral kMayFailAttribute = "tir.may_fail";

struct Services {
  /// The functions that were marked with kMayFailAttribute.
  std::vector<std::string> fallible;
  std::vector<std::string> tasks;
  std::vector<std::string> failureMessages;
};

/// Turns parallel loops and assertions into calls, and gives every function and call two last
/// arguments: the TirCall, and the running thread's scratch memory.
Services callServices(mlir::ModuleOp module);

/// Makes those calls go through the TirCall, and makes code return once a check has failed.
void bindServices(llvm::Module &module, const Services &services);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_SERVICES_H_
