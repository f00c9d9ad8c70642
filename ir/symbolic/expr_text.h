// Reads and writes expressions and conditions in the assembly formats of ops and types.

#ifndef TIR_IR_SYMBOLIC_EXPR_TEXT_H_
#define TIR_IR_SYMBOLIC_EXPR_TEXT_H_

#include "mlir/IR/OpImplementation.h"

#include "ir/symbolic/expr.h"

namespace tir {

/// A name, which needs quotes unless it is a plain identifier.
mlir::ParseResult parseSymbol(mlir::AsmParser &parser, Expr &symbol);
mlir::ParseResult parseExpr(mlir::AsmParser &parser, Expr &expr);
/// In square brackets.
mlir::ParseResult parseExprs(mlir::AsmParser &parser, llvm::SmallVectorImpl<Expr> &exprs);

inline void printExpr(mlir::AsmPrinter &printer, Expr expr) { printer << expr.str(); }
inline void printExpr(mlir::AsmPrinter &printer, mlir::Operation *, Expr expr) {
  printExpr(printer, expr);
}
inline void printExprs(mlir::AsmPrinter &printer, llvm::ArrayRef<Expr> exprs) {
  printer << str(exprs);
}

} // namespace tir

#endif // TIR_IR_SYMBOLIC_EXPR_TEXT_H_
