// Remarks: why a pass did not do something. They go through MLIR's remark engine, so they are shown
// only under `--remarks` or one of the `--remarks-filter` flags.

#ifndef TIR_SUPPORT_REMARKS_H_
#define TIR_SUPPORT_REMARKS_H_

#include <string>

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/LogicalResult.h"
#include "mlir/IR/Operation.h"

namespace tir {

namespace detail {
void remarkMissed(mlir::Operation *op, llvm::StringLiteral topic,
                  llvm::function_ref<std::string()> makeMessage);
} // namespace detail

/// `remarkMissed(op, "fusion", "not fused: {0} other ops read it", count)`. Users filter by
/// `topic`. The message is formatted only if it is shown.
template <typename... Args>
void remarkMissed(mlir::Operation *op, llvm::StringLiteral topic, const char *format,
                  const Args &...args) {
  detail::remarkMissed(op, topic, [&] { return llvm::formatv(format, args...).str(); });
}

/// Shows as diagnostics the remarks whose topic matches the regular expression `topics`.
llvm::LogicalResult enableRemarks(mlir::MLIRContext &context, llvm::StringRef topics);

} // namespace tir

#endif // TIR_SUPPORT_REMARKS_H_
