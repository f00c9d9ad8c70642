// Gives each operator a kernel, which its lowering fills, and replaces it with a call.

#include "lowering/operators/legalize.h"

#include <string>
#include <utility>

#include "llvm/ADT/STLExtras.h"

#include "ir/annotations/signature_editor.h"
#include "ir/annotations/survival.h"
#include "ir/relax/edit.h"
#include "ir/relax/kernel_sizes.h"
#include "ir/relax/lattice.h"
#include "ir/relax/symbols.h"
#include "lowering/operators/lowerings.h"
#include "lowering/operators/passes.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_RELAXLEGALIZE
#include "lowering/operators/passes.h.inc"

Lowerings &getLowerings() {
  static Lowerings lowerings = [] {
    Lowerings builtIn;
    detail::addCreationLowerings(builtIn);
    detail::addElementwiseLowerings(builtIn);
    detail::addIndexingLowerings(builtIn);
    detail::addMatmulLowerings(builtIn);
    detail::addMovementLowerings(builtIn);
    detail::addNormalizationLowerings(builtIn);
    detail::addOrderingLowerings(builtIn);
    detail::addReductionLowerings(builtIn);
    detail::addSoftmaxLowerings(builtIn);
    detail::addWindowLowerings(builtIn);
    return builtIn;
  }();
  return lowerings;
}

/// The next of `conv`, `conv_1`, `conv_2` and so on. Bisection finds it without trying each.
static std::string getFreeName(StringRef stem, SymbolTable &symbols) {
  auto nameOf = [&](int64_t suffix) { return (suffix ? stem + "_" + Twine(suffix) : stem).str(); };
  int64_t taken = -1, free = 0;
  while (symbols.lookup(nameOf(free)))
    taken = std::exchange(free, 2 * free + 1);
  while (free - taken > 1) {
    int64_t middle = (taken + free) / 2;
    (symbols.lookup(nameOf(middle)) ? taken : free) = middle;
  }
  return nameOf(free);
}

static FuncOp createKernel(Operation *op, StringRef name) {
  OpBuilder builder(op->getContext());
  auto kernel = FuncOp::create(builder, op->getLoc(), name,
                               llvm::map_to_vector(op->getOperandTypes(), relax::getKernelType),
                               llvm::map_to_vector(op->getResultTypes(), relax::getKernelType));
  kernel.setPrivate();
  SignatureEditor editor(kernel);
  auto nameAll = [&](ArrayRef<BlockArgument> arguments, StringRef stem) {
    for (auto [position, argument] : llvm::enumerate(arguments))
      editor.nameArgument(argument.getArgNumber(),
                          stem.str() + (arguments.size() > 1 ? std::to_string(position) : ""));
  };
  nameAll(kernel.getInputs(), "x");
  nameAll(kernel.getOutputs(), "y");
  return kernel;
}

/// A bound that the code knows takes a fraction of the instructions of one that may be NaN or -0.
/// Other constants stay arguments, so that layers which differ only in them share a kernel.
static void inlineBounds(Operation *op, FuncOp kernel) {
  if (!isa<relax::MaximumOp, relax::MinimumOp>(op))
    return;
  for (auto [operand, argument] : llvm::zip(op->getOperands(), kernel.getInputs())) {
    auto constant = operand.getDefiningOp<relax::ConstantOp>();
    auto dense = constant ? dyn_cast<DenseFPElementsAttr>(constant.getValue()) : nullptr;
    if (!dense || dense.size() != 1)
      continue;
    for (Operation *load : llvm::make_early_inc_range(argument.getUsers())) {
      OpBuilder builder(load);
      load->replaceAllUsesWith(
          arith::ConstantOp::create(builder, load->getLoc(), dense.getSplatValue<FloatAttr>()));
      load->erase();
    }
  }
}

static FailureOr<relax::CallTirOp> legalize(Operation *op, SymbolTable &symbols,
                                            ArrayRef<Expr> graphSymbols) {
  Lowerings::Lowering lower = getLowerings().find(op);
  if (!lower)
    return op->emitOpError("has no lowering to blocks; its plugin must add one to getLowerings()");

  // The binder operands move to the call, so a lowering sees tensors alone.
  SmallVector<Value> binders(op->getOperands().drop_front(relax::getDataOperands(op).size()));
  relax::setBinders(op, {});
  auto graph = op->getParentOfType<relax::FuncOp>();
  llvm::SetVector<Expr> sizes(llvm::from_range, graphSymbols);
  relax::collectMentionedSymbols(op, sizes);
  for (Type type : op->getOperandTypes())
    relax::collectSymbols(type, sizes);

  StringRef name = op->getName().stripDialect();
  FuncOp kernel = createKernel(op, getFreeName(name, symbols));
  symbols.insert(kernel, graph->getIterator());
  KernelBuilder kernelBuilder(kernel, name, sizes.getArrayRef());
  lower(kernelBuilder, op);
  inlineBounds(op, kernel);

  OpBuilder builder(op);
  auto call =
      relax::CallTirOp::create(builder, op->getLoc(), op->getResultTypes(), kernel.getSymName(),
                               op->getOperands(), nameSizes(kernel), binders);
  for (BlockOp block : kernel.getRegion().getOps<BlockOp>())
    if (block.getName() == name && failed(carryAnnotations(op, block)))
      return failure();
  if (failed(carryAnnotations(op, call)))
    return failure();
  warnUnusedAnnotations(op);
  op->replaceAllUsesWith(call);
  op->erase();
  return call;
}

FailureOr<relax::CallTirOp> legalizeOperator(Operation *op, SymbolTable &symbols) {
  return legalize(op, symbols, op->getParentOfType<relax::FuncOp>().getSymbols());
}

LogicalResult legalizeOperators(ModuleOp module) {
  SymbolTable symbols(module);
  for (relax::FuncOp graph : module.getOps<relax::FuncOp>()) {
    SmallVector<Expr> graphSymbols = graph.getSymbols();
    WalkResult walk = graph.walk([&](Operation *op) -> WalkResult {
      return success(!relax::isOperator(op) || succeeded(legalize(op, symbols, graphSymbols)));
    });
    if (walk.wasInterrupted())
      return failure();
  }
  return success();
}

namespace {

struct RelaxLegalize : impl::RelaxLegalizeBase<RelaxLegalize> {
  using Base::Base;

  void runOnOperation() override {
    if (dropUnused)
      llvm::for_each(getOperation().getOps<relax::FuncOp>(), relax::eraseDeadOps);
    if (failed(legalizeOperators(getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace tir
