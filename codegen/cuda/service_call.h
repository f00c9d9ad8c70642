// What the files that turn calls of GPU services into instructions share.

#ifndef TIR_CODEGEN_CUDA_SERVICE_CALL_H_
#define TIR_CODEGEN_CUDA_SERVICE_CALL_H_

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tir::cuda {

/// Puts before the call what `sm_90a` has for it. Fails if that is nothing.
mlir::LogicalResult selectHopperInstruction(mlir::func::CallOp call);

/// An instruction gives all results of a call as one struct.
inline mlir::Type getResultStruct(mlir::func::CallOp call) {
  return mlir::LLVM::LLVMStructType::getLiteral(call.getContext(),
                                                call.getCalleeType().getResults());
}

inline void replaceResults(mlir::ImplicitLocOpBuilder &builder, mlir::func::CallOp call,
                           mlir::Value all) {
  for (mlir::OpResult result : call.getResults())
    result.replaceAllUsesWith(
        mlir::LLVM::ExtractValueOp::create(builder, all, result.getResultNumber()));
}

/// The bits of two narrow floats.
inline mlir::Value toWord(mlir::ImplicitLocOpBuilder &builder, mlir::Value pair) {
  mlir::Value word = mlir::vector::BitCastOp::create(
      builder, mlir::VectorType::get(1, builder.getI32Type()), pair);
  return mlir::vector::ExtractOp::create(builder, word, int64_t{0});
}

} // namespace tir::cuda

#endif // TIR_CODEGEN_CUDA_SERVICE_CALL_H_
