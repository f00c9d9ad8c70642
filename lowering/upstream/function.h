// Emits the statements of a `tir.func` as the body of a `func.func`.

#ifndef TIR_LOWERING_UPSTREAM_FUNCTION_H_
#define TIR_LOWERING_UPSTREAM_FUNCTION_H_

#include "llvm/ADT/MapVector.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/SymbolTable.h"

#include "ir/target/description.h"
#include "ir/tir/ops.h"
#include "lowering/upstream/manifest.h"

namespace tir::upstream {

/// What the functions of a module share while they are lowered.
struct Program {
  Program(mlir::ModuleOp module, TargetDescription target, bool reference)
      : sources(module), lowered(mlir::ModuleOp::create(module.getLoc())),
        target(std::move(target)), reference(reference) {}

  /// The global that holds this text.
  mlir::memref::GlobalOp getLabel(mlir::StringAttr text);

  mlir::SymbolTable sources;
  mlir::OwningOpRef<mlir::ModuleOp> lowered;
  TargetDescription target;
  bool reference;
  /// What each function that is called becomes.
  llvm::DenseMap<mlir::Operation *, mlir::func::FuncOp> callees;
  /// Manifest::KernelCall::work, in each kernel's own symbols.
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<Expr>> work;
  llvm::DenseMap<mlir::Attribute, int64_t> constantOffsets;
  int64_t weightsBytes = 0;
  /// The number of each external function, by its name.
  llvm::MapVector<mlir::StringAttr, int64_t> externals;
  llvm::DenseMap<mlir::StringAttr, mlir::memref::GlobalOp> labels;
};

/// `memref<0xT>`.
mlir::MemRefType getPointerType(mlir::Type elementType);
/// A memref of any size as such a pointer.
mlir::Value emitPointer(mlir::ImplicitLocOpBuilder &builder, mlir::Value memory);
/// A pointer to the elements at an offset in bytes.
mlir::Value emitView(mlir::ImplicitLocOpBuilder &builder, mlir::Value bytes, mlir::Value offset,
                     mlir::Type elementType);

/// An empty function, in no module, with the arguments that manifest.h describes.
mlir::func::FuncOp declareFunction(FuncOp source, llvm::StringRef name);

/// An entry point announces its kernel calls, and lists them in `kernelCalls`.
mlir::LogicalResult defineFunction(Program &program, FuncOp source, mlir::func::FuncOp function,
                                   std::vector<Manifest::KernelCall> *kernelCalls = nullptr);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_FUNCTION_H_
