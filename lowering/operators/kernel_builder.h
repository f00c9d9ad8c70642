// Writes the body of an operator's kernel as a list of blocks over whole buffers.

#ifndef TIR_LOWERING_OPERATORS_KERNEL_BUILDER_H_
#define TIR_LOWERING_OPERATORS_KERNEL_BUILDER_H_

#include <initializer_list>
#include <string>

#include "llvm/ADT/StringMap.h"
#include "mlir/IR/Builders.h"

#include "ir/tir/ops.h"
#include "ir/tir/scope.h"

namespace tir {

using Indices = llvm::SmallVector<Expr>;

/// The kernel holds its assertions, then its allocations, and then its blocks, whatever the order
/// of the calls. Inside a body this is an ordinary builder: `arith::AddFOp::create(kernel, a, b)`.
class KernelBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// Computes one element from the variables of the block.
  using Body = llvm::function_ref<mlir::Value()>;

  /// No variable will have the name of one of `sizes`.
  KernelBuilder(FuncOp function, llvm::StringRef name, llvm::ArrayRef<Expr> sizes);

  /// The operator's name without its dialect. The block of this name receives its annotations.
  llvm::StringRef getName() const { return name; }
  mlir::ValueRange getInputs() { return function.getInputs(); }
  mlir::Value getOutput(unsigned position = 0) { return function.getOutputs()[position]; }
  void nameInputs(llvm::ArrayRef<llvm::StringRef> names);

  static llvm::ArrayRef<Expr> getShape(mlir::Value buffer);
  static mlir::Type getElementType(mlir::Value buffer);

  /// The same hint gives the same variable.
  Expr getVariable(const llvm::Twine &hint);
  /// `i`, `j` and so on: one variable for each dimension of the buffer.
  Indices getVariables(mlir::Value buffer);
  Expr getExpr(int64_t value) { return Expr::constant(getContext(), value); }

  void assertThat(ConditionAttr condition, llvm::StringRef message);
  mlir::Value allocate(llvm::ArrayRef<Expr> shape, mlir::Type elementType);

  /// `into[variables] = body()`, for every element of `into`.
  void compute(const llvm::Twine &blockName, mlir::Value into, llvm::ArrayRef<Expr> variables,
               Body body);
  /// Fills `into`, and combines into `into[variables]` the values of `body()` while each of
  /// `reducing` runs up to its extent.
  void reduce(const llvm::Twine &blockName, mlir::Value into, llvm::ArrayRef<Expr> variables,
              llvm::ArrayRef<Expr> reducing, llvm::ArrayRef<Expr> extents, Combiner combiner,
              Body body);

  mlir::Value load(mlir::Value buffer, llvm::ArrayRef<Expr> indices);
  mlir::Value constant(mlir::TypedAttr value);
  /// A float or an integer of this type.
  mlir::Value constant(mlir::Type type, double value);
  mlir::Value multiply(mlir::Value a, mlir::Value b);
  /// An expression as a number of this type.
  mlir::Value evaluate(Expr expr, mlir::Type type);
  /// `ifSo()` where all of `nonNegative` are at least 0, and elsewhere `otherwise()`.
  mlir::Value choose(llvm::ArrayRef<Expr> nonNegative, mlir::Type type, Body ifSo, Body otherwise);
  /// By the ranges of the variables of the block that is being built.
  Expr simplify(Expr expr) const { return analyzer.simplify(expr); }

private:
  void addBlock(const llvm::Twine &blockName, llvm::ArrayRef<AxisAttr> axes, mlir::Value into,
                llvm::ArrayRef<Expr> variables, std::optional<Combiner> combiner, Body body);
  void yieldFrom(mlir::Block *block, Body body);

  FuncOp function;
  std::string name;
  NameScope names;
  llvm::StringMap<Expr> variablesByHint;
  Analyzer analyzer;
};

/// The lists, one after the other.
Indices join(std::initializer_list<llvm::ArrayRef<Expr>> lists);

/// The indices in `shape` of the element that broadcasts to `variables` of `resultShape`.
Indices getBroadcastIndices(llvm::ArrayRef<Expr> shape, llvm::ArrayRef<Expr> resultShape,
                            llvm::ArrayRef<Expr> variables);

/// `into[variables] = input[variables - before]`, or `value` where that lies outside the input.
void computePadded(KernelBuilder &kernel, mlir::Value input, mlir::Value into,
                   llvm::ArrayRef<Expr> variables, llvm::ArrayRef<Expr> before,
                   mlir::TypedAttr value);

} // namespace tir

#endif // TIR_LOWERING_OPERATORS_KERNEL_BUILDER_H_
