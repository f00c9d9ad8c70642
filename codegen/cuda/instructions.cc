// Replaces the calls of GPU services by `cp.async`, `ldmatrix`, `mma.sync` and `wgmma`.

#include "llvm/Support/FormatVariadic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"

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
    } else if (is(kPublishFunction, 0, 0)) {
      emitAssembly(Type(), {}, "fence.proxy.async.shared::cta;", "");
    } else if (is(kDescribeTileFunction, 4, 1) && last && getConstantIntValue(in[2]) &&
               getElementTypeOrSelf(in[0]).isIntOrFloat()) {
      call.getResult(0).replaceAllUsesWith(
          describeTile(in[0], in[1], *getConstantIntValue(in[2]), *last));
    } else if (is(kWgmmaFunction, in.size(), call.getNumResults()) &&
               in.size() > call.getNumResults() + kWgmmaFlags) {
      multiplyInWarpGroup(call);
    } else if (is(kLoadMatrixFunction, 3, 1) && last && isa<VectorType>(call.getType(0))) {
      auto type = cast<VectorType>(call.getType(0));
      call->replaceAllUsesWith(nvgpu::LdMatrixOp::create(*this, type, in[0], in[1], *last != 0,
                                                         type.getNumElements() / 2));
    } else if (is(kMultiplyMatricesFunction, 10, 4)) {
      multiply(call);
    } else {
      return mlir::emitError(getLoc())
             << "this call of '" << call.getCallee() << "' does not have the form of a GPU service";
    }
    call.erase();
    return success();
  }

private:
  static constexpr size_t kWgmmaFlags = 3;

  Value emitAssembly(Type result, ValueRange operands, StringRef text, StringRef constraints) {
    auto assembly = LLVM::InlineAsmOp::create(
        *this, result ? TypeRange(result) : TypeRange(), operands, text,
        (constraints + "~{memory}").str(), /*has_side_effects=*/true, /*is_align_stack=*/false,
        LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr());
    return assembly.getRes();
  }

  /// A descriptor holds the address and two strides, all over 16: that between panels, and that
  /// between sets of eight lines. Its top bits tell the swizzle.
  Value describeTile(Value memory, Value offset, int64_t lineBytes, int64_t panelBytes) {
    auto number = [&](int64_t value) { return arith::ConstantIndexOp::create(*this, value); };
    Value bytes = arith::MulIOp::create(
        *this, offset, number(getElementTypeOrSelf(memory).getIntOrFloatBitWidth() / 8));
    Value address = arith::AddIOp::create(
        *this, memref::ExtractAlignedPointerAsIndexOp::create(*this, memory), bytes);
    Value field = arith::ShRUIOp::create(
        *this, arith::AndIOp::create(*this, address, number(0x3FFFF)), number(4));
    uint64_t mode = lineBytes == 128 ? 1 : lineBytes == 64 ? 2 : 3;
    uint64_t rest =
        mode << 62 | uint64_t(8 * lineBytes / 16) << 32 | uint64_t(panelBytes / 16) << 16;
    return arith::OrIOp::create(*this, arith::IndexCastUIOp::create(*this, getI64Type(), field),
                                arith::ConstantIntOp::create(*this, int64_t(rest), 64));
  }

  /// One piece of assembly holds all steps and their wait, so nothing touches the sums in between.
  void multiplyInWarpGroup(func::CallOp call) {
    ValueRange in = call.getOperands();
    size_t numSums = call.getNumResults();
    auto flag = [&](size_t position) { return int(getConstantIntValue(in[position]) != 0); };
    auto list = [](size_t first, size_t count) {
      auto name = [](size_t number) { return "$" + std::to_string(number); };
      return "{" + llvm::join(llvm::map_range(llvm::seq(first, first + count), name), ", ") + "}";
    };
    std::string constraints, text = "wgmma.fence.sync.aligned;\n\t";
    SmallVector<Value> operands(in.take_back(numSums));
    for (size_t sum = 0; sum < numSums; ++sum)
      constraints += "=f,";
    for (size_t sum = 0; sum < numSums; ++sum)
      constraints += std::to_string(sum) + ",";
    for (ValueRange rest = in.drop_front(kWgmmaFlags).drop_back(numSums); !rest.empty();) {
      bool isInRegisters = !rest.front().getType().isInteger(64);
      size_t first = numSums + operands.size(), count = isInRegisters ? 5 : 2;
      for (Value operand : rest.take_front(count)) {
        bool isTile = operand.getType().isInteger(64);
        operands.push_back(isTile ? operand : toWord(operand));
        constraints += isTile ? "l," : "r,";
      }
      rest = rest.drop_front(std::min(count, rest.size()));
      text += llvm::formatv("wgmma.mma_async.sync.aligned.m64n{0}k16.f32.{1}.{1} {2}, {3}, ${4}, "
                            "1, 1, 1, {5}{6};\n\t",
                            2 * numSums, flag(0) ? "bf16" : "f16", list(0, numSums),
                            isInRegisters ? list(first, 4) : "$" + std::to_string(first),
                            first + count - 1, isInRegisters ? "" : std::to_string(flag(1)) + ", ",
                            flag(2));
    }
    text += "wgmma.commit_group.sync.aligned;\n\twgmma.wait_group.sync.aligned 0;";
    replaceResults(call, emitAssembly(getResultStruct(call), operands, text, constraints));
  }

  Type getResultStruct(func::CallOp call) {
    return LLVM::LLVMStructType::getLiteral(getContext(), call.getCalleeType().getResults());
  }

  void replaceResults(func::CallOp call, Value all) {
    for (OpResult result : call.getResults())
      result.replaceAllUsesWith(LLVM::ExtractValueOp::create(*this, all, result.getResultNumber()));
  }

  Value toWord(Value pair) {
    Value word = vector::BitCastOp::create(*this, VectorType::get(1, getI32Type()), pair);
    return vector::ExtractOp::create(*this, word, int64_t{0});
  }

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
    return bits = toWord(factor);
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
    replaceResults(call, sums);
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
