// Changes the order of dimensions in a graph's signature, or in its operators.

#include <algorithm>

#include "llvm/ADT/StringSet.h"

#include "ir/relax/lattice.h"
#include "ir/tir/syntax.h"
#include "passes/rewrite/emitter.h"
#include "passes/rewrite/orders.h"
#include "passes/rewrite/passes.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_RELAXCONVERTLAYOUT
#include "passes/rewrite/passes.h.inc"

namespace {

using relax::Order;

Type reorderType(Type type, const Order &order) {
  return relax::getRankedType(relax::reorder(*relax::getKnownSizes(type), order),
                              relax::getTensorElementType(type));
}

void convertInput(BlockArgument argument, const Order &order) {
  argument.setType(reorderType(argument.getType(), order));
  auto builder = OpBuilder::atBlockBegin(argument.getOwner());
  auto restored =
      relax::TransposeOp::create(builder, argument.getLoc(), argument, relax::invert(order));
  argument.replaceAllUsesExcept(restored, restored);
}

void convertOutput(OpOperand &result, const Order &order) {
  OpBuilder builder(result.getOwner());
  result.set(relax::Emitter(builder, result.getOwner()->getLoc()).transpose(result.get(), order));
}

struct RelaxConvertLayout : impl::RelaxConvertLayoutBase<RelaxConvertLayout> {
  using Base::Base;

  FailureOr<Order> parseOptions() {
    Location loc = getOperation().getLoc();
    for (StringRef part : parts)
      if (part != "inputs" && part != "outputs" && part != "operators")
        return emitError(loc) << "cannot convert '" << part
                              << "'; 'convert' takes inputs, outputs and operators";
    Order order;
    for (char letter : to.getValue())
      order.push_back(static_cast<int64_t>(from.getValue().find(letter)));
    if (order.empty() ||
        !std::ranges::is_permutation(order, relax::getIdentityOrder(std::ssize(from.getValue()))))
      return emitError(loc) << "cannot convert '" << from.getValue() << "' to '" << to.getValue()
                            << "': both must have the same letters, each once, as NCHW and NHWC do";
    return order;
  }

  bool converts(const std::string &part) {
    return parts.empty() ? part != "operators" : llvm::is_contained(parts, part);
  }

  /// Whether to convert an input or an output. One that the user names has to fit.
  FailureOr<bool> isChosen(relax::FuncOp graph, StringRef name, Value value) {
    auto type = dyn_cast<relax::TensorType>(value.getType());
    bool fits = type && type.getShape().size() == from.getValue().size();
    if (names.empty() || !llvm::is_contained(names, name.str()))
      return fits && names.empty();
    if (!fits)
      return emitError(graph.getLoc())
             << "cannot convert '" << name << "' from " << from.getValue()
             << ": it is not a tensor of " << from.getValue().size() << " known sizes";
    found.insert(name);
    return true;
  }

  LogicalResult convertSignature(relax::FuncOp graph, const Order &order) {
    SmallVector<Type> results(graph.getResultTypes());
    if (converts("outputs"))
      for (auto [i, result] : llvm::enumerate(graph.getReturn()->getOpOperands())) {
        FailureOr<bool> chosen = isChosen(graph, graph.getResultName(i), result.get());
        if (failed(chosen))
          return failure();
        if (*chosen)
          convertOutput(result, order);
        if (*chosen && relax::getKnownSizes(results[i]))
          results[i] = reorderType(results[i], order);
      }
    if (converts("inputs"))
      for (auto [i, argument] : llvm::enumerate(graph.getArguments())) {
        FailureOr<bool> chosen = isChosen(graph, tir::getArgumentName(graph, i), argument);
        if (failed(chosen))
          return failure();
        if (*chosen)
          convertInput(argument, order);
      }
    auto type = FunctionType::get(&getContext(), graph.getBody()->getArgumentTypes(), results);
    if (type != graph.getFunctionType() && !SymbolTable::symbolKnownUseEmpty(graph, getOperation()))
      return emitError(graph.getLoc()) << "cannot change the signature of @" << graph.getSymName()
                                       << ", which another graph calls; run relax-inline first";
    graph.setFunctionType(type);
    return success();
  }

  LogicalResult convert() {
    ModuleOp module = getOperation();
    FailureOr<Order> order = parseOptions();
    if (failed(order))
      return failure();
    found.clear();
    for (relax::FuncOp graph : module.getOps<relax::FuncOp>())
      if (graph.isPublic() && failed(convertSignature(graph, *order)))
        return failure();
    for (StringRef name : names)
      if (!found.contains(name))
        return emitError(module.getLoc())
               << "there is no input or output named '" << name << "' to convert";

    // Folding first cancels the new transposes against those that the graph has.
    if (failed(relax::rewriteGraphs(module, RewritePatternSet(&getContext()))))
      return failure();
    for (relax::FuncOp graph : module.getOps<relax::FuncOp>()) {
      if (converts("operators"))
        relax::imposeOrder(graph, *order);
      else
        relax::chooseOrders(graph);
    }
    return relax::rewriteGraphs(module, RewritePatternSet(&getContext()));
  }

  void runOnOperation() override {
    if (failed(convert()))
      signalPassFailure();
  }

  llvm::StringSet<> found;
};

} // namespace
} // namespace tir
