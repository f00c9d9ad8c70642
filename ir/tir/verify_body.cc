// Checks which ops stand where in a function, and that each symbol is bound exactly once.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include "ir/tir/ops.h"
#include "ir/tir/scope.h"

namespace tir {
using namespace mlir;

namespace {

class BodyVerifier {
public:
  explicit BodyVerifier(FuncOp function) { bound.insert_range(function.getSymbols()); }

  LogicalResult verify(Operation *op, bool inBlock) {
    size_t outerSize = bound.size();
    if (failed(verifyUses(op)))
      return failure();
    inBlock |= isa<BlockOp>(op);
    // What a function finds stands only in its signature.
    size_t innerSize = isa<FuncOp>(op) ? outerSize : bound.size();
    for (Region &region : op->getRegions()) {
      unbindFrom(innerSize);
      for (Operation &inner : region.getOps())
        if (failed(verifyPlace(&inner, inBlock)) || failed(verify(&inner, inBlock)))
          return failure();
    }
    if (!isa<ReadSizesOp>(op))
      unbindFrom(outerSize);
    return success();
  }

private:
  void unbindFrom(size_t size) {
    while (bound.size() > size)
      bound.pop_back();
  }

  /// Ranges and a let's read see the symbols outside their op, and all else sees the op's own
  /// variables too.
  LogicalResult verifyUses(Operation *op) {
    SmallVector<std::pair<Expr, Range>> variables = getBoundVariables(op);
    for (auto [variable, range] : variables)
      if (failed(verifyBound(op, range.begin)) || failed(verifyBound(op, range.end)))
        return failure();
    if (auto let = dyn_cast<LetElementOp>(op))
      for (Expr index : let.getIndices())
        if (failed(verifyBound(op, index)))
          return failure();
    SmallVector<Expr> names = getBoundSizes(op);
    llvm::append_range(names, llvm::make_first_range(variables));
    if (auto function = dyn_cast<FuncOp>(op))
      llvm::append_range(names, function.getFoundSymbols());
    for (Expr variable : names)
      if (!bound.insert(variable))
        return op->emitOpError("binds '")
               << variable.str() << "', which already names a size, loop or axis here; rename it";

    LogicalResult result = success();
    forEachExpr(op, [&](Expr expr) {
      if (succeeded(result))
        result = verifyBound(op, expr);
    });
    return result;
  }

  LogicalResult verifyBound(Operation *op, Expr expr) {
    if (expr.isTooLarge())
      return op->emitOpError("has a size or index that overflows 64 bits or has too many terms");
    if (!expr.isSymbol() || bound.contains(expr))
      return success(llvm::all_of(expr.getOperands(),
                                  [&](Expr part) { return succeeded(verifyBound(op, part)); }));
    InFlightDiagnostic error = op->emitOpError("uses '")
                               << expr.str() << "', which nothing binds here";
    error.attachNote() << "the names here are " << str(bound.getArrayRef())
                       << "; a size that stands alone in no input's shape needs 'sizes("
                       << expr.str() << ")' after the function's arguments";
    return error;
  }

  static bool isScalar(Type type) { return isElementType(type) && !type.isUnsignedInteger(); }

  static LogicalResult verifyPlace(Operation *op, bool inBlock) {
    if (isa_and_present<arith::ArithDialect, math::MathDialect>(op->getDialect()) ||
        isa<IfOp, LetOp, SignlessOp>(op)) {
      for (Type type : op->getResultTypes())
        if (!isScalar(type))
          return op->emitOpError("computes ")
                 << type << ", but kernels compute in f64, f32, f16, bf16, i1 and i8 to i64";
      if (auto narrowing = dyn_cast<arith::TruncFOp>(op); narrowing && narrowing.getRoundingmode())
        return op->emitOpError("has a rounding mode, but kernels always round to nearest even; "
                               "remove it");
      if (!isa<IfOp, LetOp>(op))
        return success();
    }
    if (!isa_and_present<TirDialect>(op->getDialect()) || isa<FuncOp>(op))
      return op->emitOpError("cannot stand in a tir.func, which holds tir, arith and math ops");

    bool yields =
        isa<LoadOp, IndexOp, YieldOp>(op) || (isa<IfOp, LetOp>(op) && op->getNumResults() > 0);
    if (yields && !inBlock)
      return op->emitOpError("must stand inside a tir.block");
    if (!yields && inBlock)
      return op->emitOpError("is a statement, which cannot stand inside a tir.block");
    return success();
  }

  llvm::SetVector<Expr> bound;
};

} // namespace

LogicalResult verifyFunctionBody(FuncOp function) {
  return BodyVerifier(function).verify(function, /*inBlock=*/false);
}

} // namespace tir
