// Divides a lowered module into one module for each function, so that they can be compiled at the
// same time, and found again in a cache.
//
// A piece says nothing of the model around it. Its symbols are numbered in the order of their use:
//
//   func.func @tir_entry0_main(...)            func.func @tir_0(...)
//     call @tir_kernel7_conv(...)         =>     call @tir_1(...)
//     call @tir_kernel3_relu(...)                call @tir_2(...)
//
// The object file gets the real names back just before it is linked.

#ifndef TIR_CODEGEN_CPU_PIECES_H_
#define TIR_CODEGEN_CPU_PIECES_H_

#include <string>
#include <vector>

#include "llvm/ADT/StringMap.h"
#include "mlir/IR/BuiltinOps.h"

namespace tir::cpu {

struct Piece {
  /// One function, with declarations of all that it uses.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// What each of its symbols stands for.
  llvm::StringMap<std::string> realNames;
  /// Equal for pieces that differ only in locations and `realNames`, in any process.
  std::string digest;
  /// A measure of the time that compiling takes.
  int64_t numOps = 0;

  /// The real name of a symbol of its code. What is derived from a name, as `tir_0.task`, keeps its
  /// ending.
  std::string getRealName(llvm::StringRef symbol) const;
};

/// Leaves only declarations in `module`. Real names are those in it, followed by `suffix`.
std::vector<Piece> splitIntoPieces(mlir::ModuleOp module, llvm::StringRef suffix);

} // namespace tir::cpu

#endif // TIR_CODEGEN_CPU_PIECES_H_
