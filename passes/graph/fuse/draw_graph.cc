// Draws the graphs of a module for Graphviz, with shapes on edges and fusion groups as clusters.

#include <string>
#include <utility>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"

#include "ir/relax/dataflow.h"
#include "ir/relax/edit.h"
#include "ir/target/description.h"
#include "ir/tir/effects.h"
#include "ir/tir/syntax.h"
#include "lowering/operators/legalize.h"
#include "passes/graph/fuse/fusion_groups.h"
#include "passes/graph/fuse/passes.h"
#include "support/output.h"

using namespace mlir;

namespace tir {

#define GEN_PASS_DEF_RELAXDRAWGRAPH
#include "passes/graph/fuse/passes.h.inc"

namespace {

/// Graphviz reads escapes and HTML entities even between quotes.
std::string quote(StringRef text) {
  std::string quoted = "\"";
  for (char c : text) {
    if (c == '\n')
      quoted += "\\n";
    else if (c == '&')
      quoted += "&amp;";
    else if (c == '"' || c == '\\')
      quoted += {'\\', c};
    else
      quoted += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return quoted + '"';
}

std::string describeType(Value value) {
  if (auto tensor = dyn_cast<relax::TensorType>(value.getType()))
    return llvm::formatv("{0}{1}", tensor.getElementType(), str(tensor.getShape()));
  std::string text = llvm::formatv("{0}", value.getType());
  return llvm::join(llvm::split(text, "!relax."), "");
}

/// The op or its callee, and the model's names for what it computes.
std::string describeOp(Operation *op) {
  auto callee = op->getAttrOfType<FlatSymbolRefAttr>("callee");
  std::string text = op->getName().stripDialect().str();
  if (callee)
    text = (isa<relax::CallTirOp>(op) ? "" : text + " @") + callee.getValue().str();
  op->getLoc()->walk([&](Location loc) {
    if (auto name = dyn_cast<NameLoc>(loc))
      text += "\n" + name.getName().str();
    return WalkResult::advance();
  });
  return text;
}

class Drawing {
public:
  explicit Drawing(raw_ostream &stream) : stream(stream) {}

  void draw(relax::FuncOp graph, ArrayRef<FusionGroup> groups) {
    openCluster("@" + graph.getName().str(), "dotted");
    for (BlockArgument input : graph.getArguments())
      nodes[input] = addNode(getArgumentName(graph, input.getArgNumber()), "ellipse");
    for (const FusionGroup &group : groups) {
      groupEndingIn[group.back()] = group;
      grouped.insert(group.begin(), group.end());
    }
    addOps(graph.front());
    for (auto [position, result] : llvm::enumerate(graph.getReturn().getValues())) {
      StringRef name = graph.getResultName(position);
      edges.emplace_back(result, addNode(name.empty() ? "output" : name, "ellipse"));
    }
    for (auto [value, reader] : std::exchange(edges, {}))
      stream << "  n" << nodes.lookup(relax::lookThroughDataflow(value)) << " -> n" << reader
             << " [label=" << quote(describeType(value)) << "];\n";
    stream << "}\n";
  }

private:
  void openCluster(StringRef label, StringRef style) {
    stream << "subgraph cluster_" << count++ << " { label=" << quote(label) << "; style=" << style
           << ";\n";
  }

  int addNode(StringRef label, StringRef shape) {
    stream << "  n" << count << " [label=" << quote(label) << ", shape=" << shape << "];\n";
    return count++;
  }

  int addOp(Operation *op) {
    bool isKernel = isa<relax::CallTirOp>(op), isConstant = isa<relax::ConstantOp>(op);
    int node = isConstant ? addNode("constant", "plaintext")
                          : addNode(describeOp(op), isKernel ? "box" : "hexagon");
    for (Value result : op->getResults())
      nodes[result] = node;
    for (Value operand : op->getOperands())
      edges.emplace_back(operand, node);
    return node;
  }

  void addGroup(ArrayRef<relax::CallTirOp> group, StringRef label, StringRef style) {
    openCluster(label, style);
    for (relax::CallTirOp call : group)
      addOp(call);
    stream << "}\n";
  }

  /// Each region of a branch or loop is a cluster, which takes from the op's node and yields to it.
  void addControl(Operation *op) {
    int node = addOp(op);
    for (Region &region : op->getRegions()) {
      bool isFirst = region.getRegionNumber() == 0;
      openCluster(op->getNumRegions() == 1 ? "body" : isFirst ? "then" : "else", "rounded");
      for (Value argument : region.getArguments())
        nodes[argument] = node;
      addOps(region.front());
      for (Value value : region.front().back().getOperands())
        edges.emplace_back(value, node);
      stream << "}\n";
    }
  }

  /// Recurses as deep as branches and loops nest, which is bounded.
  void addOps(Block &block) {
    for (Operation &op : block.without_terminator()) {
      auto call = dyn_cast<relax::CallTirOp>(op);
      if (auto dataflow = dyn_cast<relax::DataflowOp>(op))
        addOps(*dataflow.getBody());
      else if (op.getNumRegions() > 0)
        addControl(&op);
      else if (groupEndingIn.contains(&op))
        addGroup(groupEndingIn[&op], "will fuse", "dashed");
      else if (grouped.contains(&op))
        continue;
      else if (call && isa<FusedLoc>(call.getLoc()))
        addGroup(call, "fused", "solid");
      else
        addOp(&op);
    }
  }

  raw_ostream &stream;
  DenseMap<Value, int> nodes;
  DenseMap<Operation *, ArrayRef<relax::CallTirOp>> groupEndingIn;
  DenseSet<Operation *> grouped;
  SmallVector<std::pair<Value, int>> edges;
  int count = 0;
};

struct DrawGraph : impl::RelaxDrawGraphBase<DrawGraph> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (failed(draw(*OwningOpRef<ModuleOp>(getOperation().clone()))))
      signalPassFailure();
  }

  LogicalResult draw(ModuleOp copy) {
    if (file.empty())
      return emitError(copy.getLoc(), "name the drawing's file: --relax-draw-graph=file=g.dot");
    auto graphs = llvm::to_vector(copy.getOps<relax::FuncOp>());
    if (graphs.empty())
      return emitError(copy.getLoc(), "there is no relax.func to draw; run 'relax-draw-graph' "
                                      "before 'relax-bufferize'");
    // Warnings about the copy would come again when the module itself is legalised.
    ScopedDiagnosticHandler onlyErrors(&getContext(), [](Diagnostic &diagnostic) {
      return success(diagnostic.getSeverity() != DiagnosticSeverity::Error);
    });
    llvm::for_each(graphs, relax::eraseDeadOps);
    FailureOr<TargetDescription> target = TargetDescription::ofOrDefault(copy);
    if (failed(target) || failed(legalizeOperators(copy)))
      return failure();

    deriveEffects(copy);
    KernelTable kernels(copy);
    auto write = [&](raw_ostream &stream) {
      stream << "digraph {\n";
      Drawing drawing(stream);
      for (relax::FuncOp graph : graphs)
        drawing.draw(graph, findFusionGroups(graph, kernels, maxBlocks, target->gpu.has_value()));
      stream << "}\n";
    };
    return diagnose(&getContext(),
                    getResults().write({.path = file, .lastWriteWins = true}, streamed(write)));
  }
};

} // namespace
} // namespace tir
