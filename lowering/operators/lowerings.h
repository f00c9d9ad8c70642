// The table that gives each operator its lowering to blocks. A plugin adds its own when it loads:
//
//   getLowerings().add<SwishOp>([](KernelBuilder &kernel, SwishOp::Adaptor op) {
//     Indices i = kernel.getVariables(kernel.getOutput());
//     kernel.compute("swish", kernel.getOutput(), i, [&] { ... kernel.load(op.getInput(), i) ...
//     });
//   });

#ifndef TIR_LOWERING_OPERATORS_LOWERINGS_H_
#define TIR_LOWERING_OPERATORS_LOWERINGS_H_

#include <functional>

#include "llvm/ADT/StringMap.h"

#include "ir/relax/ops.h"
#include "ir/relax/shape_rule.h"
#include "lowering/operators/kernel_builder.h"

namespace tir {

class Lowerings {
public:
  using Lowering = std::function<void(KernelBuilder &, mlir::Operation *)>;

  /// `lower(kernel, adaptor)` sees the op's attributes, and buffers in place of its operands. It
  /// may rely on all that the op's `inferType` demands, which the kernel asserts first.
  template <typename Op, typename Function>
  void add(Function lower) {
    byName[Op::getOperationName()] = [lower](KernelBuilder &kernel, mlir::Operation *operation) {
      auto op = llvm::cast<Op>(operation);
      if constexpr (requires { &Op::inferType; }) {
        relax::ShapeRule rule(Op::getOperationName(), op.getLoc(), op->getOperands());
        (void)Op::inferType(rule, op);
        for (const relax::RuntimeCheck &check : rule.getRuntimeChecks())
          kernel.assertThat(check.condition, check.message);
      }
      lower(kernel, typename Op::Adaptor(kernel.getInputs(), op));
    };
  }

  /// Empty if the op has none.
  Lowering find(mlir::Operation *op) const { return byName.lookup(op->getName().getStringRef()); }

private:
  llvm::StringMap<Lowering> byName;
};

/// Starts with the built-in operators. It must not change while passes run.
Lowerings &getLowerings();

namespace detail {
void addCreationLowerings(Lowerings &lowerings);
void addElementwiseLowerings(Lowerings &lowerings);
void addIndexingLowerings(Lowerings &lowerings);
void addMatmulLowerings(Lowerings &lowerings);
void addMovementLowerings(Lowerings &lowerings);
void addNormalizationLowerings(Lowerings &lowerings);
void addOrderingLowerings(Lowerings &lowerings);
void addReductionLowerings(Lowerings &lowerings);
void addSoftmaxLowerings(Lowerings &lowerings);
void addWindowLowerings(Lowerings &lowerings);
} // namespace detail

} // namespace tir

#endif // TIR_LOWERING_OPERATORS_LOWERINGS_H_
