// Follows the elements of small tensors through a graph, as numbers or as expressions in its
// symbols. Exporters compute shapes in such tensors, and relax wants shapes in types.

#ifndef TIR_FRONTEND_ONNX_KNOWN_VALUES_H_
#define TIR_FRONTEND_ONNX_KNOWN_VALUES_H_

#include <optional>
#include <utility>
#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/Value.h"

#include "ir/symbolic/analyzer.h"
#include "ir/symbolic/expr.h"

namespace tir::onnx {

using Exprs = llvm::SmallVector<Expr>;

/// The value `scale * expr`, or unknown if `expr` is null. An integer or a bool has the scale 1,
/// and a float that is a plain number has the expression 1.
struct KnownElement {
  Expr expr;
  double scale = 1;
};
using KnownElements = llvm::SmallVector<KnownElement>;

class KnownValues {
public:
  /// Far more than any list of sizes or pads has.
  static constexpr int64_t kMaxElements = 256;

  /// Forgets at its end what was learnt while it lived, as the end of a branch or loop demands.
  class Scope {
  public:
    explicit Scope(KnownValues &values)
        : values(values), analyzer(values.analyzer), changes(values.changes.size()) {}
    Scope(const Scope &) = delete;
    ~Scope();

  private:
    KnownValues &values;
    Analyzer analyzer;
    size_t changes;
  };

  /// Works out what it can of the elements of a new tensor from its op.
  void evaluate(mlir::Value tensor);
  void set(mlir::Value tensor, llvm::ArrayRef<Expr> elements);

  /// The elements of a tensor of integers or bools in row-major order, if all are known.
  std::optional<Exprs> lookup(mlir::Value tensor) const;
  /// Likewise with null for each that is not. Empty for a large tensor or a symbolic shape.
  Exprs lookupSome(mlir::Value tensor) const;
  /// The elements of a tensor of any type, if all are plain numbers.
  std::optional<llvm::SmallVector<double>> lookupNumbers(mlir::Value tensor) const;
  /// The arguments of the function that the unknown elements of a tensor depend on.
  llvm::SmallVector<mlir::BlockArgument> findArgumentsBehind(mlir::Value tensor) const;

  /// Knows that the sizes which the graph has looked at are not negative.
  Analyzer analyzer;

private:
  KnownElements get(mlir::Value tensor) const;
  void record(mlir::Value tensor, KnownElements elements);

  llvm::DenseMap<mlir::Value, KnownElements> known;
  /// What each entry held before it was set.
  std::vector<std::pair<mlir::Value, KnownElements>> changes;
};

/// The number that a known element is, if it is one. Use this and not Expr::getConstant: no
/// expression holds the lowest i64, which ends reversed slices, so the too large one stands for it.
std::optional<int64_t> getInteger(Expr element);

/// The one element of a constant, or null.
mlir::TypedAttr getConstantScalar(mlir::Value tensor);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_KNOWN_VALUES_H_
