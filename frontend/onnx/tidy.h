// Gives an imported function its final form.

#ifndef TIR_FRONTEND_ONNX_TIDY_H_
#define TIR_FRONTEND_ONNX_TIDY_H_

#include "mlir/IR/Block.h"

namespace tir::onnx {

/// Erases what is unused, which is mostly shape arithmetic whose results are in types by now. Puts
/// the rest in dataflow regions, between which stand only branches, loops and assertions.
void tidy(mlir::Block &block);

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_TIDY_H_
