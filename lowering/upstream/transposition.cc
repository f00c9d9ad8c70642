// Reads a square of elements along its contiguous direction, and transposes it in registers.

#include "lowering/upstream/transposition.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include "lowering/upstream/arithmetic.h"

using namespace mlir;

namespace tir::upstream {

/// Each round swaps the corners off the diagonal of all squares of one size.
static void transpose(Emitter &emitter, MutableArrayRef<Value> square) {
  int64_t width = std::ssize(square);
  for (int64_t half = 1; half < width; half *= 2) {
    SmallVector<int64_t> low, high;
    for (int64_t lane : llvm::seq(width)) {
      low.push_back(lane & half ? width + lane - half : lane);
      high.push_back(low.back() + half);
    }
    for (int64_t row : llvm::seq(width)) {
      if (row & half)
        continue;
      Value a = square[row], b = square[row + half];
      square[row] = vector::ShuffleOp::create(emitter, a, b, low);
      square[row + half] = vector::ShuffleOp::create(emitter, a, b, high);
    }
  }
}

void preloadTransposed(Scope &scope, MutableArrayRef<Elements> vectors) {
  Emitter &emitter = scope.getEmitter();
  Expr first = vectors.front().getOffset();
  Lanes lanes = vectors.front().getLanes();
  int64_t count = std::ssize(vectors);
  std::optional<Expr> stride = first.getCoefficient(emitter.lane);
  auto follows = [&](int64_t row) { return vectors[row].getOffset() == first + row; };
  if (emitter.kernel || lanes.mask || count > lanes.width || count * 2 <= lanes.width || !stride ||
      std::abs(stride->getConstant().value_or(INT64_MAX)) <= 2 ||
      !llvm::all_of(llvm::seq(count), follows))
    return;

  Values square;
  for (int64_t lane : llvm::seq(lanes.count))
    square.push_back(vectors.front().getRunFrom(lane, {lanes.width, count}).load());
  square.resize(lanes.width, emitZero(emitter, square.front().getType()));
  transpose(emitter, square);
  for (auto [elements, value] : llvm::zip(vectors, square))
    elements.remember(value);
}

} // namespace tir::upstream
