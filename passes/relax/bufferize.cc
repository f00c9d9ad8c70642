// Turns each graph of kernel calls into a function on buffers.

#include "llvm/ADT/SmallVectorExtras.h"
#include "mlir/IR/IRMapping.h"

#include "ir/annotations/keys.h"
#include "ir/annotations/survival.h"
#include "ir/tir/scope.h"
#include "ir/tir/syntax.h"
#include "passes/relax/assertions.h"
#include "passes/relax/graph.h"
#include "passes/relax/kernel_traits.h"
#include "passes/relax/kernels.h"
#include "passes/relax/passes.h"
#include "support/statistics.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_RELAXBUFFERIZE
#include "passes/relax/passes.h.inc"

namespace {

BufferType getBufferType(Value tensor) { return relax::getTensorType(tensor).getBufferType(); }

void inlineDataflowRegions(relax::FuncOp graph) {
  for (auto dataflow : llvm::make_early_inc_range(graph.getOps<relax::DataflowOp>())) {
    warnUnusedAnnotations(dataflow.getOutput());
    dataflow.replaceAllUsesWith(dataflow.getOutput().getValues());
    dataflow.getOutput().erase();
    graph.getBody()->getOperations().splice(dataflow->getIterator(),
                                            dataflow.getBody()->getOperations());
    warnUnusedAnnotations(dataflow);
    dataflow.erase();
  }
}

LogicalResult checkLegalized(relax::FuncOp graph) {
  for (Operation &op : graph.getOps())
    if (!isa<relax::ConstantOp, relax::CallTirOp, relax::ReturnOp>(op))
      return op.emitOpError("is not a call of a kernel; run 'relax-legalize' before "
                            "'relax-bufferize'");
  return success();
}

FuncOp buildCopyKernel(Location loc, BufferType type) {
  OpBuilder builder(loc.getContext());
  auto kernel = FuncOp::create(builder, loc, "copy", type, type);
  setArgumentName(kernel, 0, "input");
  setArgumentName(kernel, 1, "output");
  kernel.inferSizes();

  NameScope names;
  names.reserveSymbolsOf(kernel);
  SmallVector<Expr> indices;
  SmallVector<AxisAttr> axes;
  for (auto [dim, size] : llvm::enumerate(type.getShape())) {
    indices.push_back(Expr::symbol(loc.getContext(), names.claim("i" + Twine(dim))));
    axes.push_back(AxisAttr::get(indices.back(), Range::upTo(size)));
  }
  builder.setInsertionPointToEnd(kernel.getBody());
  auto block = BlockOp::create(builder, loc, "copy", axes, kernel.getArgument(1), indices);
  builder.setInsertionPointToEnd(block.getBody());
  Value element =
      LoadOp::create(builder, loc, type.getElementType(), kernel.getArgument(0), indices);
  YieldOp::create(builder, loc, element);
  return kernel;
}

/// A function with the graph's signature, its results as named outputs, and an empty body.
FailureOr<FuncOp> declareFunction(relax::FuncOp graph) {
  OpBuilder builder(graph);
  auto function = FuncOp::create(
      builder, graph.getLoc(), graph.getName(),
      llvm::map_to_vector(graph.getArgumentTypes(), relax::getKernelType),
      llvm::map_to_vector(graph.getResultTypes(), relax::getKernelType), graph.getSizes());
  function.setVisibility(graph.getVisibility());
  for (auto [from, to] : llvm::zip_equal(Site::allOf(graph), Site::allOf(function)))
    if (failed(carryAnnotations(from, to)))
      return failure();
  for (auto [from, to] : llvm::zip(graph.getArguments(), function.getInputs()))
    BlockArgument(to).setLoc(from.getLoc());

  NameScope names;
  for (unsigned position = 0; position < function.getNumArguments(); ++position)
    names.reserve(getArgumentName(function, position));
  for (auto [arguments, stem] :
       {std::pair(function.getInputs(), "input"), std::pair(function.getOutputs(), "output")})
    for (auto [number, argument] : llvm::enumerate(arguments))
      if (getArgumentName(function, argument.getArgNumber()).empty())
        setArgumentName(function, argument.getArgNumber(),
                        arguments.size() == 1 ? names.claim(stem)
                                              : names.claim(stem + ("_" + Twine(number))));
  return function;
}

/// Fills the body of one function.
class Bufferizer {
public:
  Bufferizer(relax::FuncOp graph, FuncOp function, KernelTable &kernels)
      : graph(graph), function(function), kernels(kernels), assertions(function),
        builder(OpBuilder::atBlockEnd(function.getBody())) {}

  LogicalResult run() {
    findViews();
    // A kernel writes straight into the first output that is its result, or a view of its result.
    SmallVector<std::pair<Value, Value>> copies;
    for (auto [result, output] : llvm::zip(graph.getReturn().getValues(), function.getOutputs())) {
      Value source = getSource(result);
      if (!source.getDefiningOp<relax::CallTirOp>() || !outputs.try_emplace(source, output).second)
        copies.emplace_back(result, output);
    }

    buffers.map(graph.getArguments(), function.getInputs());
    for (Operation &op : graph.getOps()) {
      if (auto constant = dyn_cast<relax::ConstantOp>(op))
        buffers.map(
            constant.getResult(),
            ConstantOp::create(builder, op.getLoc(), getBufferType(constant), constant.getValue()));
      else if (auto call = dyn_cast<relax::CallTirOp>(op); call && failed(lower(call)))
        return failure();
    }
    for (auto [result, output] : copies)
      copy(getBuffer(result), output);
    return success();
  }

private:
  void findViews() {
    DenseMap<Operation *, bool> isCopy;
    for (auto call : graph.getOps<relax::CallTirOp>()) {
      FuncOp kernel = kernels.getCallee(call);
      auto [known, isNew] = isCopy.try_emplace(kernel);
      if (isNew)
        known->second = isContiguousCopy(kernel);
      if (known->second) {
        Value source = getSource(call.getArgs().front());
        viewSources[call.getResult(0)] = source;
      }
    }
  }

  /// The tensor that owns the memory of `tensor`.
  Value getSource(Value tensor) const { return viewSources.lookup_or(tensor, tensor); }

  Value view(Value buffer, Value tensor) {
    BufferType type = getBufferType(tensor);
    if (buffer.getType() == type)
      return buffer;
    return ViewOp::create(builder, tensor.getLoc(), type, buffer);
  }

  /// A view is made when it is first needed, so there is none of a result that is only returned.
  Value getBuffer(Value tensor) {
    if (!buffers.contains(tensor))
      buffers.map(tensor, view(buffers.lookup(getSource(tensor)), tensor));
    return buffers.lookup(tensor);
  }

  LogicalResult lower(relax::CallTirOp call) {
    // Both have had their say by now: no more is fused, and everything runs on the host.
    if (failed(kNoFuse.take(call)) || failed(kPlacement.take(call)))
      return failure();
    if (call.getNumResults() == 1 && viewSources.contains(call.getResult(0)))
      return lowerView(call);

    assertions.addSizesOf(call);
    auto inputs = llvm::map_to_vector(call.getArgs(), [&](Value x) { return getBuffer(x); });
    SmallVector<Value> results;
    for (Value result : call.getResults()) {
      Value output = outputs.lookup(result);
      results.push_back(output ? view(output, result)
                               : AllocOp::create(builder, call.getLoc(), getBufferType(result)));
    }
    buffers.map(call.getResults(), results);
    return carryAnnotations(call, CallOp::create(builder, call.getLoc(), call.getCallee(), inputs,
                                                 results, call.getSizes(), Expr()));
  }

  LogicalResult lowerView(relax::CallTirOp call) {
    FailureOr<Substitution> values = kernels.bindSymbols(call);
    if (failed(values))
      return failure();
    FuncOp kernel = kernels.getCallee(call);
    assertions.addFrom(kernel, *values);
    assertions.addSizesOf(call);
    if (kernel.isPrivate())
      warnUnusedAnnotations(kernel);
    countStatistic("copies made views");
    return success();
  }

  void copy(Value from, Value to) {
    Location loc = graph.getReturn().getLoc();
    FuncOp &kernel = copyKernels[to.getType()];
    if (!kernel) {
      kernel = buildCopyKernel(loc, cast<BufferType>(to.getType()));
      kernels.insert(kernel, function);
    }
    CallOp::create(builder, loc, kernel.getName(), from, to, kernel.getSizes(), Expr());
  }

  relax::FuncOp graph;
  FuncOp function;
  KernelTable &kernels;
  Assertions assertions;
  OpBuilder builder;
  IRMapping buffers;
  DenseMap<Value, Value> viewSources;
  /// The output into which a call's result is written.
  DenseMap<Value, Value> outputs;
  DenseMap<Type, FuncOp> copyKernels;
};

struct Bufferize : impl::RelaxBufferizeBase<Bufferize> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto graphs = llvm::to_vector(module.getOps<relax::FuncOp>());
    if (graphs.empty())
      return markAllAnalysesPreserved();

    KernelTable kernels(module);
    SmallVector<FuncOp> functions;
    for (relax::FuncOp graph : graphs) {
      inlineDataflowRegions(graph);
      eraseDeadOps(graph);
      if (failed(checkLegalized(graph)))
        return signalPassFailure();
      FailureOr<FuncOp> function = declareFunction(graph);
      if (failed(function) || failed(Bufferizer(graph, *function, kernels).run()))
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
