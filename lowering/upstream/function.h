// Emits the statements of a `tir.func` as the body of a `func.func`.

#ifndef TIR_LOWERING_UPSTREAM_FUNCTION_H_
#define TIR_LOWERING_UPSTREAM_FUNCTION_H_

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/SymbolTable.h"

#include "ir/target/description.h"
#include "ir/tir/ops.h"
#include "lowering/upstream/manifest.h"

namespace tir::upstream {

/// What the functions of a module share while they are lowered.
struct Program {
  Program(mlir::ModuleOp module, TargetDescription target, bool reference)
      : sources(module), target(std::move(target)), reference(reference) {}

  mlir::SymbolTable sources;
  TargetDescription target;
  bool reference;
  /// What each function that is called becomes.
  llvm::DenseMap<mlir::Operation *, mlir::func::FuncOp> callees;
  llvm::DenseMap<mlir::Attribute, int64_t> constantOffsets;
  int64_t weightsBytes = 0;
};

/// `memref<0xT>`.
mlir::MemRefType getPointerType(mlir::Type elementType);

/// An empty function, in no module, with the arguments that manifest.h describes.
mlir::func::FuncOp declareFunction(FuncOp source, llvm::StringRef name);

/// An entry point announces its kernel calls, and lists them in `kernelCalls`.
mlir::LogicalResult defineFunction(Program &program, FuncOp source, mlir::func::FuncOp function,
                                   std::vector<Manifest::KernelCall> *kernelCalls = nullptr);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_FUNCTION_H_
