// Lowers the operators that make tensors of sizes.

#include "lowering/operators/lowerings.h"
#include "lowering/operators/number.h"

namespace tir {

static void lowerIota(KernelBuilder &kernel, relax::IotaOp::Adaptor) {
  Expr i = kernel.getVariable("i");
  kernel.compute("iota", kernel.getOutput(), i, [&] { return Number::of(kernel, i); });
}

static void lowerSize(KernelBuilder &kernel, relax::SizeOp::Adaptor op) {
  kernel.compute("size", kernel.getOutput(), {}, [&] { return Number::of(kernel, op.getValue()); });
}

void detail::addCreationLowerings(Lowerings &lowerings) {
  lowerings.add<relax::IotaOp>(lowerIota);
  lowerings.add<relax::SizeOp>(lowerSize);
}

} // namespace tir
