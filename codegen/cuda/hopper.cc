// Replaces the calls of GPU services by `wgmma`, TMA and `mbarrier`, as inline assembly.

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"

#include "codegen/cuda/service_call.h"
#include "lowering/upstream/manifest.h"

namespace tir::cuda {
using namespace mlir;

namespace {

class HopperSelector : ImplicitLocOpBuilder {
public:
  explicit HopperSelector(func::CallOp call) : ImplicitLocOpBuilder(call.getLoc(), call) {}

  LogicalResult replace(func::CallOp call) {
    ValueRange in = call.getOperands();
    // A letter for each operand: 'm' is a memref, 'i' an index and 'c' a constant one.
    auto is = [&](StringRef name, const Twine &letters, size_t results = 0) {
      return call.getCallee().split('.').first == name && call.getNumResults() == results &&
             llvm::equal(letters.str(), in, [](char letter, Value operand) {
               if (letter == 'm')
                 return isa<MemRefType>(operand.getType()) &&
                        getElementTypeOrSelf(operand).isIntOrFloat();
               return operand.getType().isIndex() &&
                      (letter == 'i' || getConstantIntValue(operand));
             });
    };
    if (is(kPublishFunction, ""))
      emitAssembly("fence.proxy.async.shared::cta;", {});
    else if (is(kPartialBarrierFunction, "c"))
      emitAssembly("bar.sync 1, " + std::to_string(*getConstantIntValue(in[0])) + ";", {});
    else if (is(kInitBarrierFunction, "mii"))
      emitAssembly(
          "mbarrier.init.shared::cta.b64 [$0], $1;\n\tfence.mbarrier_init.release.cluster;",
          {getAddress(in[0], in[1]), in[2]});
    else if (is(kAwaitBarrierFunction, "mii"))
      emitAssembly("{\n\t.reg .pred done;\nagain:\n\tmbarrier.try_wait.parity.shared::cta.b64 "
                   "done, [$0], $1;\n\t@!done bra again;\n\t}",
                   {getAddress(in[0], in[1]), in[2]});
    else if (is(kArriveFunction, "mii"))
      emitAssembly("mbarrier.arrive.expect_tx.shared::cta.b64 _, [$0], $1;",
                   {getAddress(in[0], in[1]), in[2]});
    else if (is(kArriveFunction, "mi"))
      emitAssembly("{\n\t.reg .pred first;\n\tbar.warp.sync 0xffffffff;\n\telect.sync _|first, "
                   "0xffffffff;\n\t@first mbarrier.arrive.shared::cta.b64 _, [$0];\n\t}",
                   getAddress(in[0], in[1]));
    else if (in.size() > 5 && is(kCopyTensorFunction, "mimim" + std::string(in.size() - 5, 'i')))
      copyTensor(in);
    else if (is(kDescribeTileFunction, "micc", 1))
      call.getResult(0).replaceAllUsesWith(
          describeTile(in[0], in[1], *getConstantIntValue(in[2]), *getConstantIntValue(in[3])));
    else if (call.getCallee().starts_with(kWgmmaFunction) &&
             in.size() > call.getNumResults() + kWgmmaFlags)
      multiplyInWarpGroup(call);
    else
      return failure();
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
    Value field = arith::ShRUIOp::create(
        *this, arith::AndIOp::create(*this, getAddress(memory, offset), number(0x3FFFF)),
        number(4));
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
        operands.push_back(isTile ? operand : toWord(*this, operand));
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
    replaceResults(*this, call, emitAssembly(getResultStruct(call), operands, text, constraints));
  }

  Value getAddress(Value memory, Value offset) {
    Value size = arith::ConstantIndexOp::create(
        *this, getElementTypeOrSelf(memory).getIntOrFloatBitWidth() / 8);
    return arith::AddIOp::create(*this,
                                 memref::ExtractAlignedPointerAsIndexOp::create(*this, memory),
                                 arith::MulIOp::create(*this, offset, size));
  }

  /// Without results. An index goes in 32 bits, as does an address in shared memory.
  void emitAssembly(StringRef text, ArrayRef<Value> operands) {
    std::string constraints;
    auto words = llvm::map_to_vector(operands, [&](Value operand) -> Value {
      constraints += operand.getType().isIndex() ? "r," : "l,";
      return operand.getType().isIndex() ? arith::IndexCastOp::create(*this, getI32Type(), operand)
                                         : operand;
    });
    emitAssembly(Type(), words, text, constraints);
  }

  void copyTensor(ValueRange in) {
    Value map = arith::IndexCastOp::create(
        *this, getI64Type(), memref::ExtractAlignedPointerAsIndexOp::create(*this, in[4]));
    SmallVector<Value> operands = {getAddress(in[2], in[3]), getAddress(in[0], in[1]), map};
    llvm::append_range(operands, in.drop_front(5));
    emitAssembly(llvm::formatv("cp.async.bulk.tensor.{0}d.shared::cluster.global.mbarrier::"
                               "complete_tx::bytes [$0], [$2, {1}], [$1];",
                               in.size() - 5, list(3, in.size() - 5))
                     .str(),
                 operands);
  }

  /// Such as `{$3, $4}`.
  static std::string list(size_t first, size_t count) {
    auto name = [](size_t number) { return "$" + std::to_string(number); };
    return "{" + llvm::join(llvm::map_range(llvm::seq(first, first + count), name), ", ") + "}";
  }
};

} // namespace

LogicalResult selectHopperInstruction(func::CallOp call) {
  return HopperSelector(call).replace(call);
}

} // namespace tir::cuda
