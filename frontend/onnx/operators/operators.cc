// Looks operators up in the families' tables.

#include "frontend/onnx/operators/operators.h"

#include "llvm/ADT/StringMap.h"

namespace tir::onnx {

const Operator *findOperator(const Node &node) {
  static const llvm::StringMap<const Operator *> byName = [] {
    llvm::StringMap<const Operator *> table;
    for (llvm::ArrayRef<Operator> family :
         {getConstantOperators(), getElementwiseOperators(), getIndexingOperators(),
          getMatmulOperators(), getNormalizationOperators(), getReductionOperators(),
          getReshapingOperators(), getWindowOperators()})
      for (const Operator &op : family)
        table[op.name] = &op;
    return table;
  }();
  return node.domain.empty() ? byName.lookup(node.opType) : nullptr;
}

} // namespace tir::onnx
