// The interface through which passes run IR, so that they need not depend on the code generator.

#ifndef TIR_PASSES_GRAPH_CONSTANTS_EVALUATOR_H_
#define TIR_PASSES_GRAPH_CONSTANTS_EVALUATOR_H_

#include <functional>
#include <memory>

#include "llvm/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectInterface.h"

namespace tir {

/// The driver attaches an implementation to the `relax` dialect.
class Evaluator : public mlir::DialectInterface::Base<Evaluator> {
public:
  explicit Evaluator(mlir::Dialect *dialect) : Base(dialect) {}

  struct Results {
    /// Row-major. What the function does not write is zero.
    llvm::SmallVector<llvm::ArrayRef<char>> bytes;
    std::shared_ptr<const void> owner;
  };
  /// Runs a public function with static shapes on the row-major bytes of its inputs. Threads may
  /// call it at once.
  using Program = std::function<llvm::Expected<Results>(
      llvm::StringRef function, llvm::ArrayRef<llvm::ArrayRef<char>> inputs)>;

  /// It may change `module`. Null after an error.
  virtual Program compile(mlir::ModuleOp module) const = 0;
};

} // namespace tir

#endif // TIR_PASSES_GRAPH_CONSTANTS_EVALUATOR_H_
