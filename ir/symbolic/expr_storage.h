// How an expression is stored, for the code that builds expressions and the dialect that owns them.

#ifndef TIR_IR_SYMBOLIC_EXPR_STORAGE_H_
#define TIR_IR_SYMBOLIC_EXPR_STORAGE_H_

#include <atomic>

#include "ir/symbolic/expr.h"

namespace tir::detail {

struct ExprNode {
  Expr::Kind kind;
  /// A constant's value, or a sum's offset.
  int64_t value = 0;
  mlir::StringAttr name;
  llvm::ArrayRef<Expr> operands;
  /// A sum's, one for each operand.
  llvm::ArrayRef<int64_t> coefficients;

  bool operator==(const ExprNode &) const = default;
};

struct ExprStorage : mlir::AttributeStorage {
  using KeyTy = ExprNode;

  explicit ExprStorage(ExprNode node) : node(node) {
    for (Expr operand : node.operands)
      complexity += operand.getComplexity();
  }

  /// Runs when the context ends.
  ~ExprStorage() { numDestroyed.fetch_add(1, std::memory_order_relaxed); }

  bool operator==(const ExprNode &other) const { return node == other; }

  /// llvm::hash_combine would take a quarter of the time that lowering a kernel takes.
  static llvm::hash_code hashKey(const ExprNode &node) {
    auto hash = static_cast<uint64_t>(node.kind);
    auto add = [&](uint64_t word) {
      hash = llvm::densemap::detail::mix(llvm::rotl(hash, 32) + word);
    };
    add(node.value);
    add(reinterpret_cast<uintptr_t>(node.name.getAsOpaquePointer()));
    for (Expr operand : node.operands)
      add(reinterpret_cast<uintptr_t>(operand.getAsOpaquePointer()));
    for (int64_t coefficient : node.coefficients)
      add(coefficient);
    return {hash};
  }

  static ExprStorage *construct(mlir::AttributeStorageAllocator &allocator, ExprNode node) {
    node.operands = allocator.copyInto(node.operands);
    node.coefficients = allocator.copyInto(node.coefficients);
    return new (allocator.allocate<ExprStorage>()) ExprStorage(node);
  }

  ExprNode node;
  int64_t complexity = 1;
  /// Unlike the address, no expression of a later context has it again.
  uint64_t serial = nextSerial++;
  /// While this stays the same, every expression that was alive still is.
  static inline std::atomic<uint64_t> numDestroyed = 0;

private:
  static inline std::atomic<uint64_t> nextSerial = 1;
};

inline ExprStorage *getStorage(mlir::Attribute expr) {
  return static_cast<ExprStorage *>(expr.getImpl());
}

/// `Expr::get`, but quicker for an expression that this thread has asked for lately.
Expr intern(mlir::MLIRContext *context, const ExprNode &node);

} // namespace tir::detail

#endif // TIR_IR_SYMBOLIC_EXPR_STORAGE_H_
