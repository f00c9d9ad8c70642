// A relax.loop must know the shape of what it stacks before it starts. So where the sizes of a row
// depend on the body, a copy of the loop runs first, and stacks only those sizes. It stops after
// one iteration, unless the rows may differ. Then they are padded to the largest.

#include "frontend/onnx/operators/stacks.h"

#include <functional>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

#include "frontend/onnx/operators/sequence.h"
#include "frontend/onnx/operators/size_checks.h"
#include "ir/relax/lattice.h"
#include "ir/relax/symbols.h"

using namespace mlir;

namespace tir::onnx {
namespace {

struct Row {
  bool isMeasured() const { return llvm::is_contained(outerSizes, Expr()); }

  bool mayDiffer = false;
  /// Null for each that is known only inside the loop.
  Exprs outerSizes;
  /// All of them, once they are measured.
  Exprs sizes;
  /// If the rows are padded, the shape that each had.
  Value shapes;
};

Value limitToOne(GraphBuilder &graph, Value count) {
  Expr one = graph.size(1);
  auto shape = count ? dyn_cast<relax::ShapeType>(count.getType()) : nullptr;
  if (count && !shape)
    return minimum(Tensor(graph, count), one);
  return relax::createShape(graph.builder, graph.subject.location,
                            shape ? min(shape.getSizes().front(), one) : one);
}

/// If the loop never runs, the measured sizes are 0.
void bindSizes(GraphBuilder &graph, Row &row, Tensor shapes) {
  row.sizes = row.outerSizes;
  if (!row.isMeasured())
    return;
  if (row.mayDiffer)
    row.shapes = shapes;
  Exprs largest = graph.bindSizes(shapes.fit(0, shapes.size(0) + 1).max(0), "row");
  for (auto [size, measured] : llvm::zip(row.sizes, largest))
    size = size ? size : measured;
}

Value fitRow(GraphBuilder &graph, const Row &row, Tensor tensor) {
  if (row.shapes) {
    Exprs after;
    for (auto [size, own] : llvm::zip(row.sizes, tensor.shape()))
      after.push_back(size - own);
    tensor = tensor.pad(Exprs(after.size(), graph.size(0)), after);
  }
  Type type = graph.makeTensorType(row.sizes, tensor.type());
  if (graph.hasFailed() || type == tensor.getType())
    return tensor;
  requireEqual(graph, row.sizes, tensor.shape(),
               say("cannot stack {0} on {1}: each iteration must give the same shape",
                   tensor.shape(), row.sizes));
  return relax::MatchCastOp::create(graph.builder, graph.subject.location, type, tensor,
                                    ArrayRef<Expr>());
}

} // namespace

Values loopAndStack(GraphBuilder &graph, Value count, Value condition, ArrayRef<Value> starts,
                    size_t numStacks, size_t numRuns, GraphBuilder::LoopBody body) {
  SmallVector<Row> rows(numStacks);
  rows.append(numRuns, {.mayDiffer = true});
  auto withRows = [&](Values &values) {
    return llvm::zip(rows, MutableArrayRef(values).take_back(rows.size()));
  };
  auto loop = [&](Value iterations, function_ref<Value(Row &, Tensor)> stack) {
    return graph.loop(iterations, condition, starts, [&](Expr i, ArrayRef<Value> carried) {
      Values outputs = body(i, carried);
      for (auto [row, output] : withRows(outputs))
        output = graph.hasFailed() ? Value() : stack(row, {graph, output});
      return outputs;
    });
  };
  auto measure = [&](Row &row, Tensor tensor) -> Value {
    return row.isMeasured() ? graph.sizeVector(tensor.shape()) : tensor;
  };

  Values results = loop(count, [&](Row &row, Tensor tensor) {
    Operation *op = graph.builder.getBlock()->getParentOp();
    Type outside = relax::forget(tensor.getType(), relax::getLocalSymbols(op));
    row.outerSizes = Exprs(*relax::getKnownSizes(outside));
    return measure(row, tensor);
  });
  if (!graph.hasFailed() && llvm::any_of(rows, std::mem_fn(&Row::isMeasured))) {
    if (llvm::none_of(rows, [](const Row &row) { return row.isMeasured() && row.mayDiffer; }))
      results = loop(limitToOne(graph, count), measure);
    for (auto [row, shapes] : withRows(results))
      bindSizes(graph, row, {graph, shapes});
    results = loop(count, [&](Row &row, Tensor tensor) { return fitRow(graph, row, tensor); });
  }
  for (auto [row, stack] : withRows(results))
    if (row.mayDiffer)
      stack = makeRun(graph, stack, row.shapes);
  return results;
}

} // namespace tir::onnx
