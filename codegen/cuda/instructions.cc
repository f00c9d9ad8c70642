// Replaces the calls of GPU services by `cp.async`, `ldmatrix` and `mma.sync`.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"

#include "codegen/cuda/service_call.h"
#include "codegen/cuda/to_nvvm.h"
#include "ir/gpu/matrix_product.h"
#include "lowering/upstream/manifest.h"

namespace tir::cuda {
using namespace mlir;

namespace {

class InstructionSelector : ImplicitLocOpBuilder {
public:
  explicit InstructionSelector(ModuleOp kernels)
      : ImplicitLocOpBuilder(kernels.getLoc(), kernels) {}

  LogicalResult replace(func::CallOp call) {
    setLoc(call.getLoc());
    setInsertionPoint(call);
    ValueRange in = call.getOperands();
    auto is = [&](StringRef name, size_t operands, size_t results) {
      return call.getCallee().split('.').first == name && in.size() == operands &&
             call.getNumResults() == results;
    };
    auto last = in.empty() ? std::nullopt : getConstantIntValue(in.back());
    Type token = getType<nvgpu::DeviceAsyncTokenType>();
    if ((is(kCopyAsyncFunction, 5, 0) || is(kCopyAsyncFunction, 6, 0)) && last &&
        getElementTypeOrSelf(in[0]).isIntOrFloat()) {
      Value count;
      if (in.size() == 6)
        count =
            arith::SelectOp::create(*this, in[4], in[5], arith::ConstantIndexOp::create(*this, 0));
      bool bypassesL1 = *last * getElementTypeOrSelf(in[0]).getIntOrFloatBitWidth() == 128;
      nvgpu::DeviceAsyncCopyOp::create(*this, token, in[0], in[1], in[2], in[3],
                                       getIndexAttr(*last), count,
                                       bypassesL1 ? getUnitAttr() : UnitAttr());
    } else if (is(kCommitCopiesFunction, 0, 0)) {
      NVVM::CpAsyncCommitGroupOp::create(*this);
    } else if (is(kAwaitCopiesFunction, 0, 0) || (is(kAwaitCopiesFunction, 1, 0) && last)) {
      if (!last)
        NVVM::CpAsyncCommitGroupOp::create(*this);
      NVVM::CpAsyncWaitGroupOp::create(*this, last.value_or(0));
    } else if (is(kLoadMatrixFunction, 3, 1) && last && isa<VectorType>(call.getType(0))) {
      auto type = cast<VectorType>(call.getType(0));
      call->replaceAllUsesWith(nvgpu::LdMatrixOp::create(*this, type, in[0], in[1], *last != 0,
                                                         type.getNumElements() / 2));
    } else if (is(kMultiplyMatricesFunction, 10, 4)) {
      multiply(call);
    } else if (failed(selectHopperInstruction(call))) {
      return mlir::emitError(getLoc())
             << "this call of '" << call.getCallee() << "' does not have the form of a GPU service";
    }
    call.erase();
    return success();
  }

private:
  /// The instruction takes f16 in pairs, and any other type as bits.
  Value toRegister(Value factor) {
    Value &bits = registers[factor];
    if (bits || getElementTypeOrSelf(factor).isF16())
      return bits ? bits : factor;
    InsertionGuard guard(*this);
    setInsertionPointAfterValue(factor);
    if (factor.getType().isF32())
      return bits = NVVM::ConvertFloatToTF32Op::create(*this, getI32Type(), factor,
                                                       NVVM::FPRoundingMode::RNA);
    return bits = toWord(*this, factor);
  }

  void multiply(func::CallOp call) {
    using enum NVVM::MMATypes;
    ValueRange in = call.getOperands();
    Type type = getElementTypeOrSelf(in[0]);
    NVVM::MMATypes kind = type.isF16() ? f16 : type.isBF16() ? bf16 : tf32;
    auto factors = llvm::map_to_vector(in.take_front(6), [&](Value x) { return toRegister(x); });
    Value sums = NVVM::MmaOp::create(*this, getResultStruct(call), ArrayRef(factors).take_front(4),
                                     ArrayRef(factors).take_back(2), in.take_back(4),
                                     {MatrixProduct::kRows, MatrixProduct::kColumns,
                                      MatrixProduct::kBytesOfK / (kind == tf32 ? 4 : 2)},
                                     /*b1Op=*/std::nullopt, /*intOverflow=*/std::nullopt,
                                     std::array{kind, kind},
                                     std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
    replaceResults(*this, call, sums);
  }

  DenseMap<Value, Value> registers;
};

} // namespace

LogicalResult selectInstructions(ModuleOp kernels) {
  InstructionSelector selector(kernels);
  WalkResult result = kernels.walk([&](func::CallOp call) -> WalkResult {
    return call.getCallee().starts_with(kGpuServicePrefix) ? selector.replace(call) : success();
  });
  for (auto function : llvm::make_early_inc_range(kernels.getOps<func::FuncOp>()))
    if (function.getName().starts_with(kGpuServicePrefix))
      function.erase();
  return failure(result.wasInterrupted() || failed(verify(kernels)));
}

} // namespace tir::cuda
