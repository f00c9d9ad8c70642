// The values of constant tensors and buffers: small ones in the text, large ones in a side file.

#ifndef TIR_IR_TIR_CONSTANTS_H_
#define TIR_IR_TIR_CONSTANTS_H_

#include <memory>
#include <vector>

#include "ir/tir/types.h"

namespace tir {

/// The value of a constant with these row-major bytes, which it copies: `dense<...>` if it is
/// small, else `#tir.weights<...>`. Here and below a bool is one byte.
mlir::Attribute makeConstant(llvm::ArrayRef<int64_t> shape, mlir::Type elementType,
                             llvm::ArrayRef<char> bytes);

/// The same without a copy: of bytes that it takes over, or that stay valid while `owner` lives.
mlir::Attribute adoptConstant(llvm::ArrayRef<int64_t> shape, mlir::Type elementType,
                              std::vector<char> bytes);
mlir::Attribute adoptConstant(llvm::ArrayRef<int64_t> shape, mlir::Type elementType,
                              llvm::ArrayRef<char> bytes, std::shared_ptr<const void> owner);

/// All the bytes of a verified constant, a splat's too. They stay valid until the next pass.
llvm::ArrayRef<char> getConstantBytes(mlir::Attribute value);

/// Checks that the shape is static and the value fits it, and loads it from its side file.
mlir::LogicalResult verifyConstant(mlir::Operation *op, mlir::Attribute value,
                                   llvm::ArrayRef<Expr> shape, mlir::Type elementType);

/// `dense<[1.0, 2.0]>` with no type after it, or `#tir.weights<...>`.
mlir::ParseResult parseConstant(mlir::AsmParser &parser, llvm::ArrayRef<Expr> shape,
                                mlir::Type elementType, mlir::Attribute &value);
void printConstant(mlir::AsmPrinter &printer, mlir::Attribute value);

/// Gives the dialect the place where it keeps the bytes of large constants.
void addWeightStore(TirDialect &dialect);

} // namespace tir

#endif // TIR_IR_TIR_CONSTANTS_H_
