// Follows the elements of small integer tensors through a graph, as expressions in its symbols.
// Exporters compute shapes in such tensors, and relax wants shapes in types.

#ifndef TIR_FRONTEND_ONNX_KNOWN_VALUES_H_
#define TIR_FRONTEND_ONNX_KNOWN_VALUES_H_

#include <optional>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/Value.h"

#include "ir/symbolic/expr.h"

namespace tir::onnx {

using Exprs = llvm::SmallVector<Expr>;

class KnownValues {
public:
  /// Far more than any list of sizes or pads has.
  static constexpr int64_t kMaxElements = 256;

  /// Works out the elements of a new tensor from its op, if those of the operands are known.
  void evaluate(mlir::Value tensor);
  void set(mlir::Value tensor, llvm::ArrayRef<Expr> elements) { known[tensor] = Exprs(elements); }
  /// In row-major order.
  std::optional<Exprs> lookup(mlir::Value tensor) const;
  /// An argument of the function whose elements a tensor depends on, or null.
  mlir::BlockArgument findArgumentBehind(mlir::Value tensor) const;

private:
  llvm::DenseMap<mlir::Value, Exprs> known;
};

/// The number that a known element is, if it is one. Use this and not Expr::getConstant: no
/// expression holds the lowest i64, which ends reversed slices, so the too large one stands for it.
std::optional<int64_t> getInteger(Expr element);

/// The one element of a constant, or null.
mlir::TypedAttr getConstantScalar(mlir::Value tensor);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_KNOWN_VALUES_H_
