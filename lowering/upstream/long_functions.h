// Divides a function of very many statements into functions of a few.

#ifndef TIR_LOWERING_UPSTREAM_LONG_FUNCTIONS_H_
#define TIR_LOWERING_UPSTREAM_LONG_FUNCTIONS_H_

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tir::upstream {

/// LLVM's time grows with a function's length times the values that live across it. So each long
/// run of calls and checks moves to private functions, just before `function` in its module. Each
/// of those computes again the sizes and views that it needs:
///
///   func @main(%x, %n, %workspace)            func private @main_part0(%x, %n, %workspace)
///     %a = memref.view %workspace[...]          %a = memref.view %workspace[...]
///     call @first(%x, %a, %n)           =>      call @first(%x, %a, %n)
///     ...                                       ...
///                                             func @main(%x, %n, %workspace)
///                                               call @main_part0(%x, %n, %workspace)
///                                               call @main_part1(%n, %workspace)
///
/// So do the outermost loops of a kernel that does all its work itself.
void splitLongFunction(mlir::func::FuncOp function);

} // namespace tir::upstream

#endif // TIR_LOWERING_UPSTREAM_LONG_FUNCTIONS_H_
