// Erases unused ops and forms dataflow regions. Both recurse only into branches and loops.

#include "frontend/onnx/tidy.h"

#include <algorithm>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/Builders.h"

#include "ir/relax/ops.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// ONNX has no effects. A cast may go too, since every user of its symbols depends on its result.
void eraseUnused(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (op.getNumResults() > 0 && op.use_empty())
      op.erase();
    else
      for (Region &region : op.getRegions())
        eraseUnused(region.front());
  }
}

bool endsDataflow(Operation &op) { return op.getNumRegions() > 0 || op.getNumResults() == 0; }

/// Wraps the ops from `first` up to, but without, `end`.
void wrap(Operation *first, Operation *end) {
  auto *body = new Block;
  body->getOperations().splice(body->end(), end->getBlock()->getOperations(), first->getIterator(),
                               end->getIterator());
  auto isOutside = [&](OpOperand &use) { return use.getOwner()->getBlock() != body; };
  SmallVector<Value> outputs;
  for (Operation &op : *body)
    for (Value result : op.getResults())
      if (llvm::any_of(result.getUses(), isOutside))
        outputs.push_back(result);

  OpBuilder builder(end);
  auto dataflow = relax::DataflowOp::create(builder, end->getLoc(), ValueRange(outputs).getTypes());
  dataflow.getBody()->erase();
  dataflow.getRegion().push_back(body);
  for (auto [output, result] : llvm::zip(outputs, dataflow.getResults()))
    output.replaceUsesWithIf(result, isOutside);
  builder.setInsertionPointToEnd(body);
  relax::OutputOp::create(builder, end->getLoc(), outputs);
}

void formDataflow(Block &block) {
  for (Operation *first = &block.front(); first;) {
    Operation *end = &*std::find_if(first->getIterator(), block.end(), endsDataflow);
    if (end != first)
      wrap(first, end);
    for (Region &region : end->getRegions())
      formDataflow(region.front());
    first = end->getNextNode();
  }
}

} // namespace

void tidy(Block &block) {
  eraseUnused(block);
  formDataflow(block);
}

} // namespace tir::onnx
