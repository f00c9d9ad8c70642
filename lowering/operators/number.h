// Arithmetic in the body of a block, which picks each op by the element type and its sign.

#ifndef TIR_LOWERING_OPERATORS_NUMBER_H_
#define TIR_LOWERING_OPERATORS_NUMBER_H_

#include "lowering/operators/kernel_builder.h"

namespace tir {

/// A value with the element type that tells its sign. A comparison gives a bool, and other
/// operations take and give one type. None can trap, since kernels define every `arith` op on all
/// operands: see lowering/upstream/arithmetic.h.
class Number {
public:
  Number(KernelBuilder &kernel, mlir::Value value, mlir::Type elementType)
      : kernel(&kernel), value(value), type(elementType) {}

  /// An element, in the type that it is computed with.
  static Number load(KernelBuilder &kernel, mlir::Value buffer, llvm::ArrayRef<Expr> indices);
  /// The element that broadcasts to `variables` of `shape`.
  static Number load(KernelBuilder &kernel, mlir::Value buffer, llvm::ArrayRef<Expr> shape,
                     llvm::ArrayRef<Expr> variables);
  /// An i64.
  static Number of(KernelBuilder &kernel, Expr expr);

  operator mlir::Value() const { return value; }
  KernelBuilder &getKernel() const { return *kernel; }
  mlir::Type getType() const { return type; }
  unsigned getWidth() const { return type.getIntOrFloatBitWidth(); }
  bool isFloat() const { return llvm::isa<mlir::FloatType>(type); }
  bool isUnsigned() const { return isUnsignedElement(type); }

  /// Numbers of this one's type.
  Number like(double constant) const { return with(kernel->constant(type, constant)); }
  Number like(const llvm::APInt &bits) const;
  Number like(Expr expr) const { return with(kernel->evaluate(expr, type)); }
  Number with(mlir::Value other) const { return {*kernel, other, type}; }

  /// As `relax.cast` converts.
  Number to(mlir::Type elementType) const;
  /// As `relax.bitcast` does.
  Number reinterpretAs(mlir::Type elementType) const;

  template <typename Op, typename... Others>
  Number apply(Others... others) const {
    return with(Op::create(*kernel, value, mlir::Value(others)...));
  }

private:
  KernelBuilder *kernel;
  mlir::Value value;
  mlir::Type type;
};

Number operator-(Number x);
Number operator~(Number x);
Number operator+(Number a, Number b);
Number operator-(Number a, Number b);
Number operator*(Number a, Number b);
/// Integers round towards 0, and a remainder has the dividend's sign.
Number operator/(Number a, Number b);
Number operator%(Number a, Number b);
Number operator&(Number a, Number b);
Number operator|(Number a, Number b);
Number operator^(Number a, Number b);
Number operator<<(Number a, Number count);
Number operator>>(Number a, Number count);
/// NaN if either is.
Number maximum(Number a, Number b);
Number minimum(Number a, Number b);
Number exponential(Number x);
Number squareRoot(Number x);
/// Lets the float product or sum that gave `x` be part of a fused multiply-add, which rounds once.
Number allowFusing(Number x);

Number isEqual(Number a, Number b);
Number isNotEqual(Number a, Number b);
Number isLess(Number a, Number b);
Number isLessEqual(Number a, Number b);
Number isNan(Number x);
Number select(Number condition, Number ifTrue, Number ifFalse);

} // namespace tir

#endif // TIR_LOWERING_OPERATORS_NUMBER_H_
