// Filters diagnostics and gives those without a place the tool's name.

#include "tools/common/diagnostics.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/WithColor.h"

#include "tools/common/tool.h"

using namespace mlir;

namespace tir {

static raw_ostream &printPrefix(DiagnosticSeverity severity, StringRef place) {
  switch (severity) {
  case DiagnosticSeverity::Error:
    return llvm::WithColor::error(llvm::errs(), place);
  case DiagnosticSeverity::Warning:
    return llvm::WithColor::warning(llvm::errs(), place);
  case DiagnosticSeverity::Remark:
    return llvm::WithColor::remark(llvm::errs(), place);
  default:
    return llvm::WithColor::note(llvm::errs(), place);
  }
}

DiagnosticPrinter::DiagnosticPrinter(llvm::SourceMgr &sources, MLIRContext *context)
    : SourceMgrDiagnosticHandler(sources, context) {
  llvm::cl::Option *asked = llvm::cl::getRegisteredOptions().lookup("mlir-print-op-on-diagnostic");
  if (!asked || asked->getNumOccurrences() == 0)
    context->printOpOnDiagnostic(false);
  setHandler([this](Diagnostic &diagnostic) { print(diagnostic); });
}

void DiagnosticPrinter::print(Diagnostic &diagnostic) {
  DiagnosticSeverity severity = diagnostic.getSeverity();
  errorSeen |= severity == DiagnosticSeverity::Error;
  if ((severity == DiagnosticSeverity::Warning && !showWarnings) ||
      (severity == DiagnosticSeverity::Remark && !showRemarks))
    return;

  // Line 0 stands for a whole file, such as an imported model, whose ops carry their nodes' names.
  auto file = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
  bool isWholeFile = file && file.getLine() == 0;
  if (!isWholeFile && !isa<UnknownLoc>(diagnostic.getLocation())) {
    if (showNotes)
      return emitDiagnostic(diagnostic);
    return emitDiagnostic(diagnostic.getLocation(), diagnostic.str(), severity);
  }
  raw_ostream &stream =
      printPrefix(severity, isWholeFile ? file.getFilename().getValue() : getToolName());
  if (auto node = diagnostic.getLocation()->findInstanceOf<NameLoc>())
    stream << "at '" << node.getName().getValue() << "': ";
  stream << diagnostic << '\n';
  if (showNotes)
    for (Diagnostic &note : diagnostic.getNotes())
      print(note);
}

} // namespace tir
