// Spells types, constants and element-wise ops in OpenCL C.

#ifndef TIR_CODEGEN_OPENCL_EXPRESSIONS_H_
#define TIR_CODEGEN_OPENCL_EXPRESSIONS_H_

#include <optional>
#include <set>
#include <string>

#include "mlir/IR/Operation.h"

namespace tir::opencl {

/// An expression, with how loosely it binds.
struct Text {
  enum Level { Atom, Product, Sum, Loose };

  /// In parentheses if it binds more loosely than `most`.
  std::string at(Level most) const { return level > most ? "(" + code + ")" : code; }

  std::string code;
  Level level = Atom;
  /// A scalar type. An index is an `i32` or an `i64`.
  mlir::Type type;
};

/// Integers are signed, a bool is a `char` of 0 or 1, and a vector of one element is a scalar.
std::string spell(mlir::Type scalar, int64_t lanes = 1);
Text spell(mlir::TypedAttr constant, mlir::Type type);
Text convert(const Text &value, mlir::Type type);

/// The definitions of the functions that expressions call.
using Helpers = std::set<std::string>;

/// Nothing if OpenCL C has no code for the op.
std::optional<Text> spellOp(mlir::Operation *op, llvm::ArrayRef<Text> operands, mlir::Type result,
                            Helpers &helpers);
/// Whether the op's spelling also takes whole vectors.
bool takesVectors(mlir::Operation *op);

} // namespace tir::opencl

#endif // TIR_CODEGEN_OPENCL_EXPRESSIONS_H_
