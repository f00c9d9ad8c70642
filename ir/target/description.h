// What passes know of the machine that they compile for. It stands on the module, as `tir.target`.

#ifndef TIR_IR_TARGET_DESCRIPTION_H_
#define TIR_IR_TARGET_DESCRIPTION_H_

#include <string>
#include <vector>

#include "mlir/IR/BuiltinOps.h"

namespace tir {

struct TargetDescription {
  static constexpr llvm::StringLiteral kAttributeName = "tir.target";

  /// As `--target` takes it, with every default spelled out.
  std::string spec;
  /// The names of the rules that schedule a block, in the order in which they are tried.
  std::vector<std::string> rules;

  int64_t vectorBytes = 16;
  int64_t vectorRegisters = 16;
  bool hasFma = false;
  /// Of one core.
  int64_t l1Bytes = 32 << 10;
  int64_t l2Bytes = 512 << 10;

  /// That of the module that is or holds `op`. If it has none, the error names the pass to run.
  static mlir::FailureOr<TargetDescription> of(mlir::Operation *op);
  void attachTo(mlir::ModuleOp module) const;
};

} // namespace tir

#endif // TIR_IR_TARGET_DESCRIPTION_H_
