// How ops spell the types of a graph, for `custom<...>`.

#ifndef TIR_IR_RELAX_SYNTAX_H_
#define TIR_IR_RELAX_SYNTAX_H_

#include "mlir/IR/OpImplementation.h"

#include "ir/tir/types.h"

namespace tir::relax {

/// `tensor<[n, 784], f32>`
mlir::ParseResult parseTensor(mlir::AsmParser &parser, mlir::Type &type);
void printTensor(mlir::AsmPrinter &printer, mlir::Operation *, mlir::Type type);

/// Any type, where those of a graph need no `!relax.`.
mlir::ParseResult parseGraphType(mlir::AsmParser &parser, mlir::Type &type);
void printGraphType(mlir::AsmPrinter &printer, mlir::Type type);
inline void printGraphType(mlir::AsmPrinter &printer, mlir::Operation *, mlir::Type type) {
  printGraphType(printer, type);
}

/// Types between commas, or `()`.
mlir::ParseResult parseGraphTypes(mlir::AsmParser &parser,
                                  llvm::SmallVectorImpl<mlir::Type> &types);
void printGraphTypes(mlir::AsmPrinter &printer, mlir::Operation *, mlir::TypeRange types);

/// The same text, for diagnostics.
std::string spellGraphTypes(mlir::TypeRange types);

/// ` KEYWORD(%a, %b : T, U)`, or nothing for no values.
mlir::ParseResult parseClause(mlir::OpAsmParser &parser, llvm::StringRef keyword,
                              llvm::SmallVectorImpl<mlir::OpAsmParser::UnresolvedOperand> &values,
                              llvm::SmallVectorImpl<mlir::Type> &types);
void printClause(mlir::OpAsmPrinter &printer, llvm::StringRef keyword, mlir::ValueRange values);

/// ` using(%s : shape<[k]>)`, or nothing.
inline mlir::ParseResult
parseBinders(mlir::OpAsmParser &parser,
             llvm::SmallVectorImpl<mlir::OpAsmParser::UnresolvedOperand> &values,
             llvm::SmallVectorImpl<mlir::Type> &types) {
  return parseClause(parser, "using", values, types);
}
inline void printBinders(mlir::OpAsmPrinter &printer, mlir::Operation *, mlir::ValueRange values,
                         mlir::TypeRange) {
  printClause(printer, "using", values);
}

/// ` binds [k, m]`, or nothing.
mlir::ParseResult parseBinds(mlir::AsmParser &parser, ExprListAttr &symbols);
void printBinds(mlir::AsmPrinter &printer, mlir::Operation *, ExprListAttr symbols);

/// `(T, U) -> V`
mlir::ParseResult parseSignature(mlir::AsmParser &parser, mlir::TypeAttr &signature);
void printSignature(mlir::AsmPrinter &printer, mlir::Operation *, mlir::TypeAttr signature);

} // namespace tir::relax

#endif // TIR_IR_RELAX_SYNTAX_H_
