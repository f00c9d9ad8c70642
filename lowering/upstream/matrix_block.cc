// Emits a distributed product as `mma.sync` or `wgmma`; see ir/gpu/matrix_product.h.
//
// In a step along K, a lane holds a pair of neighbours along K from each square of 8 x 8 elements
// of a factor. A TF32 register has room for one element, and the instruction wants the elements
// `k` and `k + 4`. Any order of K will do if both factors share it, so these get a pair too.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include "ir/gpu/matrix_product.h"
#include "ir/gpu/tile_buffers.h"
#include "ir/tir/body_values.h"
#include "lowering/upstream/access.h"
#include "lowering/upstream/arithmetic.h"
#include "lowering/upstream/distributed.h"
#include "lowering/upstream/manifest.h"
#include "lowering/upstream/point.h"

using namespace mlir;

namespace tir::upstream {
namespace {

constexpr int64_t kSide = 8;

/// A square of a factor: the number of its 8 rows or columns among the warp's, and its first K.
struct Square {
  int64_t outer;
  int64_t k;
};

class ProductEmitter {
public:
  ProductEmitter(Scope &scope, const MatrixProduct &product)
      : scope(scope), emitter(scope.getEmitter()), product(product), block(product.block),
        share(scope, block), row(share.axes[product.row]), column(share.axes[product.column]),
        k(share.axes[product.k]), rows(countOwn(product.row)), columns(countOwn(product.column)),
        step(MatrixProduct::kBytesOfK / getElementBytes(product.type)) {
    for (Share::Axis &axis : share.axes)
      share.moveTo(axis, number(0));
    member = bindDigit(scope, 1, 4);
    line = bindDigit(scope, 4, kSide);
  }

  void emit() {
    sums.resize(rows * columns);
    // Rows beyond a short tile's registers start from nothing, and go nowhere.
    forEachSum([&](Value &sum, bool isHeld) {
      sum = isHeld ? loadDestinations(scope, block, {}).front()
                   : emitZero(emitter, emitter.getF32Type());
    });
    product.instruction == Instruction::Wgmma ? multiplyInWarpGroups() : multiplyInWarps();
    forEachSum([&](Value &sum, bool isHeld) {
      if (isHeld)
        storeDestinations(scope, block, {}, sum);
    });
  }

private:
  Expr number(int64_t value) const { return emitter.lane.withValue(value); }
  int64_t countOwn(int64_t axis) const {
    return product.getCoveredExtent(axis) / product.threads.countThreadsAlong(axis);
  }
  bool isLeft(const Share::Axis &outer) const { return &outer == &row; }

  /// In the order of the instructions' registers: for each 16 rows and 8 columns, 2 x 2 sums.
  void forEachSum(function_ref<void(Value &, bool isHeld)> visit) {
    for (auto [index, sum] : llvm::enumerate(sums)) {
      int64_t tile = index / 4, i = tile / (columns / 2) * 2 + index % 4 / 2,
              j = tile % (columns / 2) * 2 + index % 2;
      share.moveTo(row, number(i));
      share.moveTo(column, number(j));
      visit(sum, i < *row.count.getConstant() && j < *column.count.getConstant());
    }
  }

  /// Where a square lies along its axis, for the warp or warp group of `size` threads.
  Expr locate(const Share::Axis &outer, int64_t square, int64_t size) {
    Expr &first = firstThreads[size];
    if (!first)
      first =
          bindDigit(scope, size, llvm::divideCeilSigned(share.threads.countThreads(), size)) * size;
    return scope.resolve(share.threads.getFirst(outer.position, first)) +
           share.threads.getDistance(outer.position, number(isLeft(outer) ? square : 2 * square));
  }

  /// One element of the lane's pair, from wherever the factor has it. Beyond the box it is 0.
  Value evaluateElement(Value factor, Share::Axis &outer, Square square, int64_t half) {
    Expr at = locate(outer, square.outer, MatrixProduct::kLanes) + line,
         atK = member * 2 + (square.k + half);
    emitter.define(outer.variable, outer.begin + at);
    emitter.define(k.variable, k.begin + atK);
    emitter.ownIndices[outer.variable] = number(square.outer);
    emitter.ownIndices[k.variable] = number(square.k / kSide * 2 + half);
    SmallVector<Expr> mask;
    auto load = factor.getDefiningOp<LoadOp>();
    bool isHeld = llvm::any_of(getLoadsOf(factor), [&](LoadOp x) {
      return emitter.buffers.lookup(x.getBuffer()).isDistributed;
    });
    for (auto [axis, position] : {std::pair(&outer, at), std::pair(&k, atK)})
      if (!load || !mayReadBeyond(load, axis->position, product.getCoveredExtent(axis->position),
                                  /*needsZeros=*/axis == &k))
        mask.push_back(axis->extent - position - 1);
    Value zero = emitZero(emitter, product.type);
    if (isHeld && square.outer >= *outer.count.getConstant())
      return zero;
    auto evaluate = [&](Scope &inner) -> Values {
      Value element = evaluateValue(inner, factor);
      if (element.getType() != product.type)
        element = arith::TruncFOp::create(emitter, product.type, element);
      return {element};
    };
    return scope.branch(mask, evaluate, [&](Scope &) { return Values{zero}; }).front();
  }

  /// By `ldmatrix`, in which each eight lanes give the addresses of one square's lines. The squares
  /// are two or four, and form a parallelogram.
  Values loadSquares(LoadOp tile, Share::Axis &outer, ArrayRef<Square> squares) {
    if (bits.empty())
      bits = {bindDigit(scope, 1, kSide), bindDigit(scope, kSide, 2),
              bindDigit(scope, 2 * kSide, 2)};
    auto spread = [&](function_ref<Expr(Square)> place) {
      Expr first = place(squares[0]), all = first + (place(squares[1]) - first) * bits[1];
      return squares.size() == 4 ? all + (place(squares[2]) - first) * bits[2] : all;
    };
    bool isKMajor = tile.getIndices().back() == k.variable;
    emitter.define(outer.variable, outer.begin + spread([&](Square x) {
                                     return locate(outer, x.outer, MatrixProduct::kLanes);
                                   }) + (isKMajor ? bits[0] : emitter.lane));
    emitter.define(k.variable, k.begin + spread([&](Square x) { return number(x.k); }) +
                                   (isKMajor ? emitter.lane : bits[0]));
    Elements lines(scope, tile.getBuffer(), tile.getIndices(), {kSide, kSide});
    int64_t count = std::ssize(squares);
    Value all = func::CallOp::create(emitter, kLoadMatrixFunction,
                                     VectorType::get({count, 2}, product.type),
                                     {lines.getMemory(), lines.emitOffset(0),
                                      arith::ConstantIntOp::create(emitter, !isKMajor, 1)})
                    .getResult(0);
    return llvm::map_to_vector(llvm::seq(count), [&](int64_t x) -> Value {
      return vector::ExtractOp::create(emitter, all, x);
    });
  }

  /// The registers of one step, for `count` rows or columns of squares from `first` on.
  Values loadFragments(Value factor, Share::Axis &outer, int64_t first, int64_t count,
                       int64_t firstK) {
    Values registers;
    int64_t together = isLeft(outer) ? 2 : 1;
    SmallVector<std::pair<Square, int64_t>> order;
    for (int64_t start = first; start < first + count; start += together)
      for (int64_t half : {0, 1})
        for (int64_t square : llvm::seq(start, start + together))
          order.push_back({{square, product.type.isF32() ? firstK : firstK + half * kSide}, half});
    LoadOp tile = product.type.isF32() ? LoadOp() : product.getSharedTile(factor, outer.position);
    while (registers.size() < order.size()) {
      auto next = ArrayRef(order).drop_front(registers.size()).take_front(4);
      auto [square, half] = next.front();
      if (tile) {
        registers.append(loadSquares(tile, outer, llvm::to_vector(llvm::make_first_range(next))));
      } else if (product.type.isF32()) {
        registers.push_back(evaluateElement(factor, outer, square, half));
      } else {
        Values pair = {evaluateElement(factor, outer, square, 0),
                       evaluateElement(factor, outer, square, 1)};
        registers.push_back(
            vector::FromElementsOp::create(emitter, VectorType::get(2, product.type), pair));
      }
    }
    return registers;
  }

  void update(StringRef service, Values operands, MutableArrayRef<Value> own) {
    llvm::append_range(operands, own);
    auto call = func::CallOp::create(emitter, service, ValueRange(own).getTypes(), operands);
    llvm::copy(call.getResults(), own.begin());
  }

  void multiplyInWarps() {
    for (int64_t firstK = 0; firstK < product.getCoveredExtent(product.k); firstK += step) {
      Values a = loadFragments(product.left, row, 0, rows, firstK);
      Values b = loadFragments(product.right, column, 0, columns / 2, firstK);
      for (int64_t tile : llvm::seq(rows * columns / 4)) {
        Values operands(ArrayRef(a).slice(tile / (columns / 2) * 4, 4));
        llvm::append_range(operands, ArrayRef(b).slice(tile % (columns / 2) * 2, 2));
        update(kMultiplyMatricesFunction, operands, MutableArrayRef(sums).slice(tile * 4, 4));
      }
    }
  }

  /// The low bits of a descriptor are an address over 16, so one serves all of a tile.
  Value describe(LoadOp tile, Share::Axis &outer, int64_t square, int64_t firstK) {
    auto getCorner = [&](int64_t number, int64_t atK) {
      emitter.define(outer.variable,
                     outer.begin + locate(outer, number, MatrixProduct::kWarpGroup));
      emitter.define(k.variable, k.begin + atK);
      return Elements(scope, tile.getBuffer(), tile.getIndices(), {});
    };
    Elements first = getCorner(0, 0);
    Value &descriptor = descriptors[tile];
    if (!descriptor) {
      BufferType type = tile.getBuffer().getType();
      int64_t lineBytes = chooseSwizzle(type);
      Values operands = {first.getMemory(), first.emitUnswizzledOffset(), scope.emit(lineBytes),
                         scope.emit(type.getShape().end()[-2] * lineBytes)};
      descriptor =
          func::CallOp::create(emitter, kDescribeTileFunction, emitter.getI64Type(), operands)
              .getResult(0);
    }
    Expr distance = floorDiv((getCorner(square, firstK).getOffset() - first.getOffset()) *
                                 getElementBytes(product.type),
                             16);
    return arith::AddIOp::create(emitter, descriptor,
                                 emitPerLane(scope, scope.resolve(distance), 0));
  }

  void multiplyInWarpGroups() {
    LoadOp left = product.getSharedTile(product.left, product.row),
           right = product.getSharedTile(product.right, product.column);
    auto flag = [&](bool value) -> Value {
      return arith::ConstantIntOp::create(emitter, value, 1);
    };
    for (int64_t square = 0; square < rows; square += 2) {
      Values operands = {flag(product.type.isBF16()),
                         flag(left && left.getIndices().back() != k.variable),
                         flag(right.getIndices().back() != k.variable)};
      for (int64_t firstK = 0; firstK < product.getCoveredExtent(product.k); firstK += step) {
        operands.append(left ? Values{describe(left, row, square, firstK)}
                             : loadFragments(product.left, row, square, 2, firstK));
        operands.push_back(describe(right, column, 0, firstK));
      }
      update(kWgmmaFunction, operands, MutableArrayRef(sums).slice(square * columns, 2 * columns));
    }
  }

  Scope &scope;
  Emitter &emitter;
  const MatrixProduct &product;
  BlockOp block;
  Share share;
  Share::Axis &row, &column, &k;
  /// How many of each the thread has sums for, and how much of K one instruction takes.
  int64_t rows, columns, step;
  Values sums;
  /// The lane's pair within a square's line, and its line.
  Expr member, line;
  /// The digits of the lane's number that `ldmatrix` reads.
  SmallVector<Expr> bits;
  DenseMap<int64_t, Expr> firstThreads;
  DenseMap<LoadOp, Value> descriptors;
};

} // namespace

bool emitMatrixProduct(Scope &scope, BlockOp block) {
  FailureOr<MatrixProduct> product = MatrixProduct::match(block);
  if (failed(product))
    return false;
  Emitter &emitter = scope.getEmitter();
  if (product->findObstacle(*emitter.target.gpu) ||
      !emitter.buffers.lookup(block.getDestination()).isDistributed) {
    emitter.hasFailed = true;
    block.emitError(
        "tensor cores cannot run this block; run --tir-distribute and --tir-plan-memory first");
  } else if (product->getCoveredExtent(product->k) > 0) {
    ProductEmitter(scope, *product).emit();
  }
  return true;
}

} // namespace tir::upstream
