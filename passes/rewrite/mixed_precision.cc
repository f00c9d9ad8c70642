// Gives products 16-bit operands and f32 sums. Each cast then moves up through the operators that
// compute nothing, to where it folds into a weight or fuses into the kernel that makes the value.

#include <cmath>
#include <cstring>

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/TypeSwitch.h"

#include "ir/tir/constants.h"
#include "passes/rewrite/emitter.h"
#include "passes/rewrite/inspect.h"
#include "passes/rewrite/passes.h"
#include "support/remarks.h"
#include "support/statistics.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_RELAXMIXEDPRECISION
#include "passes/rewrite/passes.h.inc"

namespace relax {
namespace {

class Narrower {
public:
  explicit Narrower(FloatType narrow) : narrow(narrow) {}

  /// Readers go first, so that an op knows whether all of them take it narrow.
  void run(FuncOp graph) {
    SmallVector<Operation *> ops;
    graph.walk([&](Operation *op) {
      if (isOperator(op) && getElementTypeOf(op->getResult(0)).isF32())
        ops.push_back(op);
    });
    for (Operation *op : llvm::reverse(ops))
      llvm::TypeSwitch<Operation *>(op)
          .Case<MatmulOp, ConvOp>([&](auto product) {
            if (narrowProduct(product))
              product.setWiderTypeAttr(TypeAttr::get(product.getType().getElementType()));
          })
          .Case([&](TakeOp take) { narrowTable(take); })
          .Case<ReshapeOp, TransposeOp, BroadcastToOp, ConcatOp, SliceOp, PadEdgeOp, PadReflectOp,
                PadWrapOp, MaxPoolOp>([&](auto) { hoistCast(op); });
    updateBinders(graph);
  }

private:
  /// False for a constant whose largest finite element would overflow, or lose its digits.
  bool fits(Value value) {
    ConstantOp constant = findConstant(value);
    if (!constant || !constant.getType().getElementType().isF32())
      return true;
    auto dense = dyn_cast<DenseElementsAttr>(constant.getValue());
    ArrayRef<char> bytes = dense ? dense.getRawData() : getConstantBytes(constant.getValue());
    float largest = 0;
    for (size_t offset = 0; offset < bytes.size(); offset += sizeof(float)) {
      float element = 0;
      std::memcpy(&element, bytes.data() + offset, sizeof(float));
      if (std::isfinite(element))
        largest = std::max(largest, std::abs(element));
    }
    return largest == 0 || FloatAttr::get(narrow, largest).getValue().isNormal();
  }

  /// One cast serves all readers. It stands right after the value, so outside their loops.
  void narrowOperand(OpOperand &operand) {
    Value value = operand.get();
    Value &cast = casts[value];
    if (!cast) {
      OpBuilder builder(value.getContext());
      builder.setInsertionPointAfterValue(value);
      cast = Emitter(builder, value.getLoc()).cast(value, narrow);
    }
    operand.set(cast);
  }

  bool narrowProduct(Operation *op) {
    if (!llvm::all_of(op->getOperands(), [](Value x) { return getElementTypeOf(x).isF32(); }))
      return false;
    if (!llvm::all_of(op->getOperands(), [&](Value x) { return fits(x); })) {
      remarkMissed(op, "precision", "stays in f32: its weights are outside the range of {0}",
                   spell(narrow));
      return false;
    }
    for (OpOperand &operand : op->getOpOperands())
      narrowOperand(operand);
    countStatistic("products narrowed");
    return true;
  }

  void narrowResult(Value result) { result.setType(TensorType::get(getShapeOf(result), narrow)); }

  /// A table has a row for each index, unlike a vector of coordinates or of scales.
  void narrowTable(TakeOp take) {
    Value table = take.getInput(), result = take.getResult();
    if (!findConstant(table) || getShapeOf(table).size() < 2 || findConstant(take.getIndices()) ||
        !fits(table))
      return;
    Type wide = getElementTypeOf(result);
    narrowOperand(take.getInputMutable());
    narrowResult(result);
    OpBuilder builder(take.getContext());
    builder.setInsertionPointAfter(take);
    Value widened = Emitter(builder, take.getLoc()).cast(result, wide);
    result.replaceAllUsesExcept(widened, widened.getDefiningOp());
  }

  /// Rounding commutes with these ops, so this changes no result.
  void hoistCast(Operation *op) {
    Value result = op->getResult(0), cast = casts.lookup(result);
    auto isPrivate = [](Value input) { return input.hasOneUse(); };
    if (!cast || !result.hasOneUse() || !llvm::all_of(getDataOperands(op), isPrivate))
      return;
    for (OpOperand &operand : op->getOpOperands().take_front(getDataOperands(op).size()))
      narrowOperand(operand);
    narrowResult(result);
    casts.erase(result);
    cast.replaceAllUsesWith(result);
    cast.getDefiningOp()->erase();
  }

  FloatType narrow;
  DenseMap<Value, Value> casts;
};

} // namespace
} // namespace relax

namespace {

struct RelaxMixedPrecision : impl::RelaxMixedPrecisionBase<RelaxMixedPrecision> {
  using Base::Base;

  void runOnOperation() override {
    StringRef name = typeName.getValue();
    if (name != "f16" && name != "bf16") {
      emitError(getOperation().getLoc())
          << "'" << name << "' is not a type for mixed precision; use f16 or bf16";
      return signalPassFailure();
    }
    Builder builder(&getContext());
    FloatType narrow = name == "f16" ? builder.getF16Type() : builder.getBF16Type();
    for (relax::FuncOp graph : getOperation().getOps<relax::FuncOp>())
      relax::Narrower(narrow).run(graph);
  }
};

} // namespace
} // namespace tir
