// What the operators that shape arithmetic uses make of known elements.

#ifndef TIR_FRONTEND_ONNX_ELEMENT_RULES_H_
#define TIR_FRONTEND_ONNX_ELEMENT_RULES_H_

#include "llvm/ADT/ArrayRef.h"
#include "mlir/IR/Operation.h"

#include "frontend/onnx/known_values.h"
#include "ir/symbolic/analyzer.h"

namespace tir::onnx {

/// One element of the result of an element-wise operator, from those of its operands.
KnownElement computeElement(mlir::Operation *op, llvm::ArrayRef<KnownElement> operands,
                            const Analyzer &analyzer);
/// The result of a reduction of integers or bools over all its elements.
KnownElement reduceElements(mlir::Operation *op, llvm::ArrayRef<KnownElement> elements);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_ELEMENT_RULES_H_
