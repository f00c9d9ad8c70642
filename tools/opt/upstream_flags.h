// The flags of mlir-opt that MLIR declares, but acts on only inside `MlirOptMain`.

#ifndef TIR_TOOLS_OPT_UPSTREAM_FLAGS_H_
#define TIR_TOOLS_OPT_UPSTREAM_FLAGS_H_

#include "mlir/IR/Operation.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

namespace tir {

/// `--irdl-file` and the `--remarks-filter` family.
llvm::LogicalResult applyContextFlags(mlir::MLIRContext &context,
                                      const mlir::MlirOptMainConfig &config);

/// Emits the remarks that `--remark-policy=final` held back.
void finishRemarks(mlir::MLIRContext &context);

/// `--verify-roundtrip`: `op` must come back unchanged from text and from bytecode.
llvm::LogicalResult verifyRoundTrip(mlir::Operation *op, const mlir::MlirOptMainConfig &config);

} // namespace tir

#endif // TIR_TOOLS_OPT_UPSTREAM_FLAGS_H_
