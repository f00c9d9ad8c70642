// What an operator demands of its operands: an error if it cannot hold, and a check at run time if
// that cannot be decided.

#ifndef TIR_IR_RELAX_SHAPE_RULE_H_
#define TIR_IR_RELAX_SHAPE_RULE_H_

#include <optional>
#include <string>

#include "llvm/Support/FormatVariadic.h"
#include "mlir/IR/ValueRange.h"

#include "ir/relax/types.h"

template <>
struct llvm::format_provider<tir::Expr> {
  static void format(const tir::Expr &expr, raw_ostream &stream, StringRef) {
    stream << expr.str();
  }
};

namespace tir::relax {

struct RuntimeCheck {
  ConditionAttr condition;
  std::string message;
};

/// One run of an operator's `inferType`. Only the first broken demand is reported, and then
/// `getResult` fails, so a rule returns early only where going on would be meaningless.
class ShapeRule {
public:
  /// The operands are tensors. Without a location, errors are silent.
  ShapeRule(llvm::StringRef opName, std::optional<mlir::Location> location,
            mlir::ValueRange operands);

  /// What every later message starts with, such as "cannot multiply [2, 3] by [4, 5]".
  void setSubject(const llvm::Twine &text) { subject = text.str() + ": "; }
  llvm::LogicalResult fail(const llvm::Twine &reason);

  void requireNonNegative(llvm::ArrayRef<Expr> exprs, const llvm::Twine &otherwise);
  /// Demands nothing if `count` is 0.
  void requireNonNegativeUnlessEmpty(Expr count, Expr expr, const llvm::Twine &otherwise);
  /// Returns the simpler of the two.
  Expr requireEqual(Expr a, Expr b, const llvm::Twine &otherwise);
  void requireBroadcastsTo(Expr size, Expr result, const llvm::Twine &otherwise);
  /// The shape that both broadcast to.
  llvm::SmallVector<Expr> broadcast(llvm::ArrayRef<Expr> a, llvm::ArrayRef<Expr> b);

  void requireFloat(mlir::Value tensor);
  void requireSameElementType(mlir::ValueRange tensors);
  /// Each axis lies in the rank and stands once.
  llvm::LogicalResult requireAxes(llvm::ArrayRef<int64_t> axes, mlir::Value tensor);

  mlir::FailureOr<TensorType> getResult(llvm::ArrayRef<Expr> shape, mlir::Type elementType);
  llvm::ArrayRef<RuntimeCheck> getRuntimeChecks() const { return checks; }

private:
  Expr getBroadcastSize(Expr a, Expr b) const;
  std::string getMessage(const llvm::Twine &reason) const;

  llvm::StringRef opName;
  std::optional<mlir::Location> location;
  std::string subject;
  Analyzer analyzer;
  llvm::SmallVector<RuntimeCheck> checks;
  bool hasFailed = false;
};

/// A negative axis counts from the last.
inline int64_t getDimension(int64_t axis, int64_t rank) { return axis < 0 ? axis + rank : axis; }
llvm::SmallVector<int64_t> getDimensions(llvm::ArrayRef<int64_t> axes, int64_t rank);

/// Such as `[1, 2]`, and `f32`.
std::string spell(llvm::ArrayRef<int64_t> values);
std::string spell(mlir::Type type);

/// The rules of whole families of operators.
mlir::FailureOr<TensorType> inferUnary(ShapeRule &rule, mlir::Value input);
mlir::FailureOr<TensorType> inferFloatUnary(ShapeRule &rule, mlir::Value input);
mlir::FailureOr<TensorType> inferBinary(ShapeRule &rule, mlir::Value lhs, mlir::Value rhs);
mlir::FailureOr<TensorType> inferReduction(ShapeRule &rule, mlir::Value input,
                                           llvm::ArrayRef<int64_t> axes, bool keepDims);

/// Implements `inferReturnTypes` by the operator's `inferType`.
template <typename Op>
llvm::LogicalResult inferResultType(std::optional<mlir::Location> location, typename Op::Adaptor op,
                                    llvm::SmallVectorImpl<mlir::Type> &types) {
  mlir::ValueRange operands = op.getOperands();
  if (!llvm::all_of(operands.getTypes(), llvm::IsaPred<TensorType>))
    return ShapeRule(Op::getOperationName(), location, {}).fail("takes only tensors");
  ShapeRule rule(Op::getOperationName(), location, operands);
  mlir::FailureOr<TensorType> type = Op::inferType(rule, op);
  if (failed(type))
    return llvm::failure();
  types.push_back(*type);
  return llvm::success();
}

} // namespace tir::relax

#endif // TIR_IR_RELAX_SHAPE_RULE_H_
