// Takes passes out of a pipeline by name.

#ifndef TIR_DRIVER_DISABLE_PASSES_H_
#define TIR_DRIVER_DISABLE_PASSES_H_

#include <string>

#include "mlir/Pass/PassManager.h"

namespace tir {

/// Removes every run of the named passes, nested ones too. It is an error if a name is unknown, or
/// if a pass that stays needs one of them, or the code generation that follows if `generatesCode`.
mlir::LogicalResult disablePasses(mlir::PassManager &manager, llvm::ArrayRef<std::string> names,
                                  bool generatesCode);

} // namespace tir

#endif // TIR_DRIVER_DISABLE_PASSES_H_
