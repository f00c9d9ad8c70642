// Changes many arguments and results of a function at once.

#ifndef TIR_IR_ANNOTATIONS_SIGNATURE_EDITOR_H_
#define TIR_IR_ANNOTATIONS_SIGNATURE_EDITOR_H_

#include <vector>

#include "mlir/Interfaces/FunctionInterfaces.h"

#include "ir/annotations/site.h"

namespace tir {

/// To change one argument, MLIR copies the function's type or its list of attributes, and the
/// context keeps each copy. A loop of such changes takes quadratic time and memory.
///
/// The function gets its new type and attributes when the editor ends. Until then they read as they
/// were, and nothing else may change them or ask about a new argument.
class SignatureEditor {
public:
  explicit SignatureEditor(mlir::FunctionOpInterface function);
  SignatureEditor(const SignatureEditor &) = delete;
  ~SignatureEditor();

  /// Of an argument or result of the function.
  mlir::NamedAttrList &getAttrs(Site site);
  void nameArgument(unsigned position, llvm::StringRef name);
  void nameResult(unsigned position, llvm::StringRef name);

  /// Appends an argument that has `tir.parameter`. Nothing may call the function.
  mlir::Value addParameter(llvm::StringRef name, mlir::Type type, mlir::Location loc);
  void addResult(llvm::StringRef name, mlir::Type type);

private:
  mlir::FunctionOpInterface function;
  llvm::SmallVector<mlir::Type> argumentTypes, resultTypes;
  std::vector<mlir::NamedAttrList> arguments, results;
};

} // namespace tir

#endif // TIR_IR_ANNOTATIONS_SIGNATURE_EDITOR_H_
