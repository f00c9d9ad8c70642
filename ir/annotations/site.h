// The places where an annotation can stand: an op, or an argument or result of a function.

#ifndef TIR_IR_ANNOTATIONS_SITE_H_
#define TIR_IR_ANNOTATIONS_SITE_H_

#include <concepts>
#include <string>

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "mlir/IR/Attributes.h"
#include "mlir/IR/Location.h"
#include "mlir/IR/Operation.h"

namespace tir {

/// Beside op names, a key may name these as its carriers.
inline constexpr llvm::StringLiteral kFunctionArguments = "function arguments";
inline constexpr llvm::StringLiteral kFunctionResults = "function results";

/// Any op converts to its site, so `key.get(block)` needs no wrapper.
class Site {
public:
  template <std::convertible_to<mlir::Operation *> Op>
  Site(Op op) : op(op) {}

  /// `function` must implement FunctionOpInterface.
  static Site argument(mlir::Operation *function, unsigned index);
  static Site result(mlir::Operation *function, unsigned index);

  /// The op itself, then its arguments and results if it is a function.
  static llvm::SmallVector<Site, 1> allOf(mlir::Operation *op);

  /// Whether this is one of the places that `carrier` names: an op name, `kFunctionArguments`,
  /// `kFunctionResults`, or "dialect.*" for the dialect's operators, which are its ops that have
  /// results and no regions.
  bool matches(llvm::StringRef carrier) const;

  /// The site as a diagnostic names it: `block "C"`, `argument "x" of @main`.
  std::string describe() const;

  /// The user's name for a block, loop, function, argument or result. Empty if there is none.
  llvm::StringRef getName() const;

  /// The op, or the function of an argument or result.
  mlir::Operation *getOp() const { return op; }
  /// The position of an argument or result.
  unsigned getIndex() const { return index; }
  mlir::Location getLoc() const;
  mlir::MLIRContext *getContext() const { return op->getContext(); }

  /// Unchecked access to the discardable attributes. Passes go through an `Annotation`.
  llvm::SmallVector<mlir::NamedAttribute> getAttrs() const;
  mlir::Attribute getAttr(llvm::StringRef name) const;
  void setAttr(llvm::StringRef name, mlir::Attribute value) const;
  void removeAttr(llvm::StringRef name) const;

private:
  enum class Kind { Op, Argument, Result };
  Site(mlir::Operation *op, Kind kind, unsigned index) : op(op), kind(kind), index(index) {}

  mlir::Operation *op;
  Kind kind = Kind::Op;
  unsigned index = 0;
};

} // namespace tir

#endif // TIR_IR_ANNOTATIONS_SITE_H_
