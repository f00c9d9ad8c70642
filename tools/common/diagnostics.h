// Prints diagnostics for people.

#ifndef TIR_TOOLS_COMMON_DIAGNOSTICS_H_
#define TIR_TOOLS_COMMON_DIAGNOSTICS_H_

#include "llvm/Support/SourceMgr.h"
#include "mlir/IR/Diagnostics.h"

namespace tir {

/// While it lives, prints the context's diagnostics to standard error with their source lines, and
/// without a dump of the op unless `--mlir-print-op-on-diagnostic` asks for one.
class DiagnosticPrinter : public mlir::SourceMgrDiagnosticHandler {
public:
  /// `sources` may be empty: files are then read as diagnostics name them.
  DiagnosticPrinter(llvm::SourceMgr &sources, mlir::MLIRContext *context);

  /// A pass can report an error and still claim success, so tools ask before they write output.
  bool sawError() const { return errorSeen; }

  bool showWarnings = true;
  bool showRemarks = true;
  bool showNotes = true;

private:
  void print(mlir::Diagnostic &diagnostic);

  bool errorSeen = false;
};

} // namespace tir

#endif // TIR_TOOLS_COMMON_DIAGNOSTICS_H_
