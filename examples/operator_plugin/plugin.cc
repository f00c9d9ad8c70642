// A plugin that adds the operator of ops.td, with its shape rule and its lowering.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include "driver/plugins.h"
#include "ir/relax/syntax.h"
#include "lowering/operators/lowerings.h"

using namespace mlir;
using namespace tir;

// The generated code uses these names.
namespace gate {
using relax::inferResultType, relax::parseTensor, relax::printTensor, relax::ShapeRule,
    relax::TensorType;
} // namespace gate

#include "dialect.h.inc"
#define GET_OP_CLASSES
#include "dialect.cc.inc"
#include "ops.h.inc"
#define GET_OP_CLASSES
#include "ops.cc.inc"

namespace gate {

void GateDialect::initialize() { addOperations<GluOp>(); }

/// A demand that the types cannot decide becomes a check at run time.
FailureOr<TensorType> GluOp::inferType(ShapeRule &rule, Adaptor op) {
  TensorType input = relax::getTensorType(op.getInput());
  if (input.getRank() == 0)
    return rule.fail("needs at least one dimension");
  rule.requireFloat(op.getInput());

  SmallVector<Expr> shape(input.getShape());
  Expr half = floorDiv(shape.back(), 2);
  rule.requireEqual(shape.back(), half * 2, "needs an even size in the last dimension");
  shape.back() = half;
  return rule.getResult(shape, input.getElementType());
}

/// Fusion and scheduling look only at the blocks, so the operator needs nothing else.
static void lowerGlu(KernelBuilder &kernel, GluOp::Adaptor op) {
  Indices first = kernel.getVariables(kernel.getOutput()), second = first;
  second.back() = first.back() + KernelBuilder::getShape(kernel.getOutput()).back();
  kernel.compute("glu", kernel.getOutput(), first, [&] {
    Value a = kernel.load(op.getInput(), first), b = kernel.load(op.getInput(), second);
    Value decay = math::ExpOp::create(kernel, arith::NegFOp::create(kernel, b));
    Value one = kernel.constant(a.getType(), 1);
    return arith::DivFOp::create(kernel, a, arith::AddFOp::create(kernel, one, decay));
  });
}

} // namespace gate

TIR_PLUGIN(plugin) {
  plugin.getDialects().insert<gate::GateDialect>();
  getLowerings().add<gate::GluOp>(gate::lowerGlu);
}
