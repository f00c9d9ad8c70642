// What the ops of a graph tell of a value at compile time, without running anything.

#ifndef TIR_IR_RELAX_KNOWN_H_
#define TIR_IR_RELAX_KNOWN_H_

#include <optional>

#include "ir/relax/ops.h"

namespace tir::relax {

/// The elements of a constant of at most kMaxRank signed integers, or of bools as 0 and 1.
std::optional<llvm::SmallVector<int64_t>> getKnownIntegers(mlir::Value value);
/// Likewise the only element of a tensor, or the scalar that is taken from one.
std::optional<int64_t> getKnownInteger(mlir::Value value);

} // namespace tir::relax

#endif // TIR_IR_RELAX_KNOWN_H_
