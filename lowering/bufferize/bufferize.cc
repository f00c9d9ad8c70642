// Turns each graph of kernel calls into a function on buffers.

#include "llvm/ADT/SmallVectorExtras.h"

#include "ir/annotations/keys.h"
#include "ir/annotations/signature_editor.h"
#include "ir/annotations/survival.h"
#include "ir/relax/dataflow.h"
#include "ir/relax/edit.h"
#include "ir/relax/kernel_table.h"
#include "ir/relax/lattice.h"
#include "ir/relax/syntax.h"
#include "ir/tir/effects.h"
#include "ir/tir/scope.h"
#include "ir/tir/syntax.h"
#include "lowering/bufferize/cell.h"
#include "lowering/bufferize/passes.h"
#include "lowering/bufferize/statements.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_RELAXBUFFERIZE
#include "lowering/bufferize/passes.h.inc"

namespace {

LogicalResult checkSignature(relax::FuncOp graph) {
  auto refuse = [&](Site site, Type type) {
    return emitError(site.getLoc()) << site.describe() << " is " << relax::spellGraphTypes(type)
                                    << "; run 'relax-lower-signatures' before 'relax-bufferize'";
  };
  for (auto [position, type] : llvm::enumerate(graph.getArgumentTypes()))
    if (!isa<relax::TensorType>(type) && !isElementType(type))
      return refuse(Site::argument(graph, position), type);
  for (auto [position, type] : llvm::enumerate(graph.getResultTypes()))
    if (!relax::getKnownSizes(type) || isa<relax::ShapeType>(type))
      return refuse(Site::result(graph, position), type);
  return success();
}

/// What carryAnnotations does for one site, for all the arguments and results at once.
void moveSignatureAnnotations(relax::FuncOp graph, FuncOp function) {
  SignatureEditor source(graph), target(function);
  for (auto [from, to] : llvm::zip_equal(Site::allOf(graph), Site::allOf(function))) {
    if (!to.matches(kFunctionArguments))
      continue;
    for (NamedAttribute attribute : from.getAttrs())
      if (auto *key = AnnotationKey::find(attribute.getName()); key && key->mayStandOn(to))
        target.getAttrs(to).set(key->getName(), source.getAttrs(from).erase(key->getName()));
  }
}

/// A function with the graph's signature, its results as named outputs, and an empty body. The
/// outputs get their types from defineOutputs.
FailureOr<FuncOp> declareFunction(relax::FuncOp graph) {
  OpBuilder builder(graph);
  SmallVector<Type> outputs(graph.getNumResults(), bufferize::getBufferType(builder.getI1Type()));
  auto function =
      FuncOp::create(builder, graph.getLoc(), graph.getName(),
                     llvm::map_to_vector(graph.getArgumentTypes(), relax::getKernelType), outputs,
                     graph.getSizes());
  function.setVisibility(graph.getVisibility());
  if (failed(carryAnnotations(graph, function)))
    return failure();
  moveSignatureAnnotations(graph, function);
  for (auto [from, to] : llvm::zip(graph.getArguments(), function.getInputs()))
    BlockArgument(to).setLoc(from.getLoc());

  NameScope names;
  SignatureEditor editor(function);
  for (unsigned position = 0; position < function.getNumArguments(); ++position)
    names.reserve(getArgumentName(function, position));
  for (auto [arguments, stem] :
       {std::pair(function.getInputs(), "input"), std::pair(function.getOutputs(), "output")})
    for (auto [number, argument] : llvm::enumerate(arguments))
      if (getArgumentName(function, argument.getArgNumber()).empty())
        editor.nameArgument(argument.getArgNumber(),
                            arguments.size() == 1 ? names.claim(stem)
                                                  : names.claim(stem + ("_" + Twine(number))));
  return function;
}

void removeRequests(ModuleOp module) {
  module.walk([](Operation *op) {
    for (Site site : Site::allOf(op))
      for (const AnnotationKey *key : AnnotationKey::getAll())
        if (key->getSurvival() != Survival::Stays && key->isOn(site))
          site.removeAttr(key->getName());
  });
}

/// A size that the function's own symbols tell is no `?`, even if the graph declares one.
void defineOutputs(bufferize::Values &values, relax::FuncOp graph, FuncOp function) {
  llvm::SetVector<Expr> local(llvm::from_range, values.getNewSymbols());
  ValueRange results = graph.getReturn().getValues();
  SmallVector<bufferize::Cell> cells;
  SmallVector<Expr> finds;
  for (auto [declared, result, argument] :
       llvm::zip_equal(graph.getResultTypes(), results, function.getOutputs())) {
    BlockArgument output = argument;
    Type type = relax::meet(declared, relax::forget(values.getType(result), local));
    SmallVector<Expr> shape(*relax::getKnownSizes(type));
    for (auto [dim, size] : llvm::enumerate(shape))
      if (!size)
        size = finds.emplace_back(
            values.newSymbol(getArgumentName(function, output.getArgNumber()) + "_" + Twine(dim)));
    output.setType(BufferType::get(shape, relax::getTensorElementType(type)));
    cells.push_back({type, output});
  }
  function.updateType();
  if (!finds.empty())
    function.setFindsAttr(ExprListAttr::get(graph.getContext(), finds));
  bufferize::moveAll(values, results, cells);
}

LogicalResult defineFunction(bufferize::Values &values, relax::FuncOp graph, FuncOp function) {
  for (auto [from, to] : llvm::zip_equal(graph.getArguments(), function.getInputs()))
    values.define(from, from.getType(), to);
  if (failed(bufferize::lowerBlock(values, graph.getBody(), function.getBody())))
    return failure();
  defineOutputs(values, graph, function);
  return success();
}

struct Bufferize : impl::RelaxBufferizeBase<Bufferize> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto graphs = llvm::to_vector(module.getOps<relax::FuncOp>());
    if (graphs.empty())
      return markAllAnalysesPreserved();

    if (reference)
      removeRequests(module);
    deriveEffects(module);
    KernelTable kernels(module);
    bufferize::CopyKernels copies(kernels);
    SmallVector<FuncOp> functions;
    for (relax::FuncOp graph : graphs) {
      relax::dissolveDataflow(graph);
      eraseDeadOps(graph);
      if (failed(checkSignature(graph)))
        return signalPassFailure();
      FailureOr<FuncOp> function = declareFunction(graph);
      if (failed(function))
        return signalPassFailure();
      if (bufferize::Values values(*function, kernels, copies);
          failed(defineFunction(values, graph, *function)))
        return signalPassFailure();
      functions.push_back(*function);
      warnUnusedAnnotations(graph);
    }
    for (relax::FuncOp graph : graphs)
      graph.erase();
    eraseDeadKernels(module, functions);
  }
};

} // namespace
} // namespace tir
