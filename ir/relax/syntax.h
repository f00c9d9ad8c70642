// How ops spell the types of a graph, for `custom<...>`.

#ifndef TIR_IR_RELAX_SYNTAX_H_
#define TIR_IR_RELAX_SYNTAX_H_

#include "mlir/IR/OpImplementation.h"

namespace tir::relax {

/// `tensor<[n, 784], f32>`
mlir::ParseResult parseTensor(mlir::AsmParser &parser, mlir::Type &type);
void printTensor(mlir::AsmPrinter &printer, mlir::Operation *, mlir::Type type);

/// A tensor as above, or any other type.
mlir::ParseResult parseGraphType(mlir::AsmParser &parser, mlir::Type &type);
void printGraphType(mlir::AsmPrinter &printer, mlir::Type type);

/// Types between commas, or `()`.
mlir::ParseResult parseGraphTypes(mlir::AsmParser &parser,
                                  llvm::SmallVectorImpl<mlir::Type> &types);
void printGraphTypes(mlir::AsmPrinter &printer, mlir::Operation *, mlir::TypeRange types);

/// The same text, for diagnostics.
std::string spellGraphTypes(mlir::TypeRange types);

} // namespace tir::relax

#endif // TIR_IR_RELAX_SYNTAX_H_
