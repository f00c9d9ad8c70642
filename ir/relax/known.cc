// Reads small integer constants.

#include "ir/relax/known.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;

namespace tir::relax {

std::optional<SmallVector<int64_t>> getKnownIntegers(Value value) {
  while (auto dataflow = value.getDefiningOp<DataflowOp>())
    value = dataflow.getOutput().getValues()[cast<OpResult>(value).getResultNumber()];
  auto constant = value.getDefiningOp<ConstantOp>();
  auto elements = constant ? dyn_cast<DenseIntElementsAttr>(constant.getValue()) : nullptr;
  if (!elements || elements.size() > kMaxRank || !elements.getElementType().isSignlessInteger())
    return std::nullopt;
  return llvm::map_to_vector(elements.getValues<APInt>(), [](const APInt &element) {
    return element.getBitWidth() == 1 ? int64_t{element.isOne()} : element.getSExtValue();
  });
}

std::optional<int64_t> getKnownInteger(Value value) {
  auto scalar = value.getDefiningOp<ToScalarOp>();
  std::optional<SmallVector<int64_t>> all = getKnownIntegers(scalar ? scalar.getInput() : value);
  return all && all->size() == 1 ? std::optional(all->front()) : std::nullopt;
}

} // namespace tir::relax
