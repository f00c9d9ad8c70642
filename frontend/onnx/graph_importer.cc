// Binds the names of a graph to values: inputs first, then each node's outputs, and initializers
// where they are first used. Calls of functions are expanded, since shapes depend on their values.

#include "frontend/onnx/graph_importer.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SaveAndRestore.h"

#include "frontend/onnx/node_reader.h"
#include "frontend/onnx/operators/subgraphs.h"
#include "frontend/onnx/order.h"
#include "frontend/onnx/rounding.h"
#include "frontend/onnx/signature.h"
#include "ir/annotations/signature_editor.h"
#include "ir/relax/dataflow.h"
#include "ir/relax/edit.h"
#include "ir/relax/symbols.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// Bounds what nested calls and unrolled loops can multiply up to.
constexpr int64_t kMaxExpandedNodes = 250'000;

/// The model, or one call of a function.
struct Frame {
  const Opsets &opsets;
  llvm::StringMap<const Attribute *> attributes;
};

/// One import of a graph.
struct Scope {
  const Frame &frame;
  /// Null unless the graph is a branch or a body, or this is one case of the graph's last nodes.
  Scope *outer;
  /// Where its ops go, and the location within which they are named.
  Block *block;
  Location location;
  /// Null for an input that a call omits.
  llvm::StringMap<Value> values;
  llvm::StringMap<const StoredTensor *> initializers;
  /// The outputs that converters did not make, with the descriptions of their nodes.
  llvm::StringMap<std::string> unsupported;
  /// See NodeReader::undecided.
  Value undecided;
};

/// With the values of the attributes that it takes from the call, and without those that are unset.
Node resolveReferences(Node node, const Frame &frame) {
  std::vector<Attribute> attributes;
  for (const Attribute &attribute : node.attributes) {
    const Attribute *given =
        attribute.reference.empty() ? &attribute : frame.attributes.lookup(attribute.reference);
    if (given)
      attributes.push_back({attribute.name, given->kind, given->value});
  }
  node.attributes = std::move(attributes);
  return node;
}

/// Before opset 7, the second operand of a binary operator could be aligned to any axis.
void alignOldOperands(NodeReader &node, Values &inputs, GraphBuilder &builder) {
  node.ignore("broadcast");
  std::optional<int64_t> axis = node.attribute<int64_t>("axis");
  if (!axis)
    return;
  Exprs shape(node.shape(1));
  shape.resize(std::max(node.rank(1), node.rank(0) - node.normalizeAxis(*axis, node.rank(0))),
               builder.size(1));
  inputs[1] = builder.reshape(inputs[1], shape);
}

/// Exporters also keep shapes and the numbers of formulas in initializers.
bool isWeight(Value initializer) {
  relax::TensorType type = relax::getTensorType(initializer);
  return type.getElementType().isFloat()
             ? type.getRank() > 0
             : type.getNumElements().getConstant() > GraphBuilder::kMaxKnownElements;
}

class GraphImporter {
public:
  GraphImporter(Definitions &definitions, std::shared_ptr<TensorReader> tensors,
                GraphBuilder &builder)
      : definitions(definitions), tensors(std::move(tensors)), builder(builder) {}

  /// Gives the graph's outputs, or after a failure nothing.
  Values import(const Graph &graph, ArrayRef<Value> inputs, const Frame &frame, Scope *outer);

private:
  Location locate(StringRef name, const Scope &scope) {
    return NameLoc::get(builder.builder.getStringAttr(name), scope.location);
  }
  Value lookup(StringRef name, Scope &innermost);
  Value importInitializer(const StoredTensor &initializer, const Scope &scope);
  ArrayRef<const Node *> sort(const Graph &graph, bool isSubgraph);
  Values importFrom(ArrayRef<const Node *> nodes, const Graph &graph, Scope &scope);
  Values importBothCases(ArrayRef<const Node *> nodes, const Graph &graph, Scope &scope);
  bool dependsOnInputSizesAlone(Expr formula) const;
  void countExpandedNodes(size_t count);
  void turnTo(StringRef name, const std::string &description, const Scope &scope) {
    builder.subject = {locate(name, scope), description + (depth > 1 ? outermost : "")};
  }
  void turnTo(const Node &node, const Scope &scope);
  void importNode(const Node &written, Scope &scope);
  void checkInputs(const Node &node, const Definition &definition, ArrayRef<Value> inputs);
  Values convert(const Node &node, const Definition &definition, Values inputs, Scope &scope,
                 bool &roundsAsWritten);
  Values call(const Node &node, const Function &function, Values inputs);

  Definitions &definitions;
  std::shared_ptr<TensorReader> tensors;
  GraphBuilder &builder;
  std::map<const Graph *, std::vector<const Node *>> orders;
  std::string outermost;
  int64_t depth = 0;
  int64_t expandedNodes = 0;
  /// A condition on the model's sizes, 0 or 1, on which the ranks of a subgraph's outputs depend.
  /// The node that holds the subgraph fails, and is then imported once for each case.
  Expr handedUp;
};

/// It goes before the branches and loops that are being built, so that all of its graph sees it.
Value GraphImporter::importInitializer(const StoredTensor &initializer, const Scope &scope) {
  OpBuilder::InsertionGuard guard(builder.builder);
  if (Block *block = builder.builder.getBlock(); block != scope.block)
    builder.builder.setInsertionPoint(scope.block->findAncestorOpInBlock(*block->getParentOp()));
  llvm::SaveAndRestore location(builder.subject.location, locate(initializer.name, scope));
  Value constant =
      importTensor(builder, tensors, initializer, "the initializer " + quote(initializer.name));
  if (constant && isa<relax::FuncOp>(scope.block->getParentOp()) && isWeight(constant))
    constant.getDefiningOp<relax::ConstantOp>().setName(initializer.name);
  return constant;
}

Value GraphImporter::lookup(StringRef name, Scope &innermost) {
  for (Scope *scope = &innermost; scope && !name.empty(); scope = scope->outer) {
    if (auto found = scope->values.find(name); found != scope->values.end())
      return found->second;
    if (const StoredTensor *initializer = scope->initializers.lookup(name))
      return scope->values[name] = importInitializer(*initializer, *scope);
    if (scope->unsupported.contains(name))
      return builder.fail("needs {0}, but that output of {1} is not supported", quote(name),
                          scope->unsupported.lookup(name));
  }
  return name.empty() ? Value() : builder.fail("reads {0}, which nothing defines", quote(name));
}

ArrayRef<const Node *> GraphImporter::sort(const Graph &graph, bool isSubgraph) {
  auto [order, isNew] = orders.try_emplace(&graph);
  if (isNew)
    if (llvm::Error error = sortNodes(graph, isSubgraph).moveInto(order->second))
      builder.fail("{0}", llvm::toString(std::move(error)));
  return order->second;
}

void GraphImporter::checkInputs(const Node &node, const Definition &definition,
                                ArrayRef<Value> inputs) {
  if (!definition.schema)
    return;
  std::string_view options = definition.schema->inputs;
  bool takesAnyValue = definition.converter && definition.converter->takesAnyValue;
  for (auto [i, input] : llvm::enumerate(inputs)) {
    if (!input && options[std::min(i, options.size() - 1)] != 'o')
      builder.fail("its input {0} is omitted, but is not optional", i);
    if (input && !takesAnyValue && !isa<relax::TensorType>(input.getType()))
      builder.fail("its input {0} must be a tensor, but is a sequence or an empty optional",
                   quote(node.inputs[i]));
  }
}

Values GraphImporter::convert(const Node &node, const Definition &definition, Values inputs,
                              Scope &scope, bool &roundsAsWritten) {
  auto importSubgraph = [&](const Graph &graph, ArrayRef<Value> arguments) {
    roundsAsWritten = true;
    return import(graph, arguments, scope.frame, &scope);
  };
  const Function &function = *definition.function;
  NodeReader reader(node, definition.opset, inputs, function.defaults, importSubgraph, tensors,
                    builder);
  if (inputs.size() == 2 && llvm::is_contained(function.attributes, "axis") &&
      llvm::any_of(function.defaults, [](const Attribute &a) { return a.name == "broadcast"; }))
    alignOldOperands(reader, inputs, builder);
  if (!builder.hasFailed())
    reader.setOutput(0, definition.converter->convert(builder, reader));
  reader.checkAllAttributesWereRead();
  roundsAsWritten |= reader.roundsAsWritten;
  scope.undecided = reader.undecided;
  return reader.undecided ? Values() : reader.outputs;
}

Values GraphImporter::call(const Node &node, const Function &function, Values inputs) {
  Frame frame{function.opsets};
  for (const Attribute &attribute :
       llvm::concat<const Attribute>(function.defaults, node.attributes))
    frame.attributes[attribute.name] = &attribute;
  inputs.resize(function.body.inputs.size());
  return import(function.body, inputs, frame, nullptr);
}

/// Where a node's name does not tell its operator, its location does, as in
/// `loc("n17"(fused<"Conv">["model.onnx":0:0]))`.
void GraphImporter::turnTo(const Node &node, const Scope &scope) {
  turnTo(node.name, describe(node), scope);
  OpBuilder &ops = builder.builder;
  if (!StringRef(node.name).contains(node.opType))
    builder.subject.location =
        NameLoc::get(ops.getStringAttr(node.name),
                     ops.getFusedLoc(scope.location, ops.getStringAttr(node.opType)));
}

void GraphImporter::importNode(const Node &written, Scope &scope) {
  Node node = resolveReferences(written, scope.frame);
  llvm::Expected<Definition> definition = definitions.find(node, scope.frame.opsets);
  if (!definition) {
    builder.fail("{0}", llvm::toString(definition.takeError()));
    return;
  }
  Values inputs;
  for (StringRef name : node.inputs) {
    Value input = lookup(name, scope);
    inputs.push_back(builder.simplifySizes(input));
    if (inputs.back() != input)
      scope.values[name] = inputs.back();
  }
  checkInputs(node, *definition, inputs);
  if (builder.hasFailed())
    return;

  Block *block = builder.builder.getBlock();
  Operation *before = block->empty() ? nullptr : &block->back();
  bool roundsAsWritten = !definition->schema;
  Values outputs = definition->converter
                       ? convert(node, *definition, inputs, scope, roundsAsWritten)
                       : call(node, *definition->function, inputs);
  if (!roundsAsWritten && !builder.hasFailed()) {
    auto first = before ? std::next(before->getIterator()) : block->begin();
    roundOnce(llvm::to_vector(llvm::make_pointer_range(llvm::make_range(first, block->end()))),
              outputs);
  }
  for (auto [name, value] : llvm::zip(node.outputs, outputs)) {
    if (value)
      scope.values[name] = value;
    else
      scope.unsupported[name] = describe(node);
  }
}

void GraphImporter::countExpandedNodes(size_t count) {
  expandedNodes += static_cast<int64_t>(count);
  if (expandedNodes > kMaxExpandedNodes)
    builder.fail("the model's functions, branches and loops expand to more than {0} nodes",
                 kMaxExpandedNodes);
}

/// `nodes` are the last ones of the graph. Gives its outputs.
Values GraphImporter::importFrom(ArrayRef<const Node *> nodes, const Graph &graph, Scope &scope) {
  for (auto [position, node] : llvm::enumerate(nodes)) {
    if (builder.hasFailed())
      return {};
    turnTo(*node, scope);
    importNode(*node, scope);
    if (handedUp) {
      builder.takeFailure();
      scope.undecided = builder.cast(builder.sizeScalar(handedUp), builder.builder.getI1Type());
    }
    if (scope.undecided)
      return importBothCases(nodes.drop_front(position), graph, scope);
  }
  Values outputs;
  for (const ValueInfo &output : graph.outputs) {
    turnTo(output.name, "output " + quote(output.name), scope);
    outputs.push_back(lookup(output.name, scope));
    if (!outputs.back())
      builder.fail("is an input that was omitted");
  }
  return builder.hasFailed() ? Values() : outputs;
}

bool GraphImporter::dependsOnInputSizesAlone(Expr formula) const {
  llvm::SetVector<Expr> symbols;
  formula.collectSymbols(symbols);
  symbols.set_subtract(
      builder.builder.getBlock()->getParent()->getParentOfType<relax::FuncOp>().getSymbols());
  return symbols.empty();
}

/// The first node is or holds a branch whose sides differ in rank. Each side takes in the rest of
/// the graph.
Values GraphImporter::importBothCases(ArrayRef<const Node *> nodes, const Graph &graph,
                                      Scope &scope) {
  auto ranks = llvm::map_to_vector(graph.outputs, [](const ValueInfo &output) {
    return output.shape ? std::optional<int64_t>(output.shape->size()) : std::nullopt;
  });
  StringRef name = handedUp ? "" : nodes.front()->inputs.front();
  Value condition = lookup(name, scope);
  Expr formula = condition ? builder.known.lookupOne(condition) : std::exchange(handedUp, Expr());
  bool canHandUp = depth > 1 && formula && !builder.known.equalSizes.contains(formula) &&
                   dependsOnInputSizesAlone(formula);
  Values first;
  countExpandedNodes(nodes.size());
  Values outputs = builder.branchIfPossible(scope.undecided, ranks, [&](bool isThen) {
    if (handedUp) {
      builder.fail("is not needed");
      return Values();
    }
    llvm::SaveAndRestore branch(builder.subject);
    // A later branch on the same sizes is decided too.
    if (formula)
      builder.known.equalSizes[formula] = builder.size(isThen);
    Scope side{scope.frame, &scope, builder.builder.getBlock(), scope.location};
    if (condition)
      side.values[name] =
          builder.reshape(builder.scalar(isThen, builder.builder.getI1Type()),
                          Exprs(relax::getShapeOf(condition).size(), builder.size(1)));
    Values results = importFrom(nodes, graph, side);
    if (isThen)
      first = results;
    else if (canHandUp && !first.empty() && !results.empty() &&
             !llvm::equal(first, results, haveOneRank))
      handedUp = formula;
    return results;
  });
  if (handedUp)
    builder.fail("the ranks of its outputs differ");
  // The limit must not pass for a side that is impossible.
  countExpandedNodes(0);
  return builder.hasFailed() ? Values() : outputs;
}

Values GraphImporter::import(const Graph &graph, ArrayRef<Value> inputs, const Frame &frame,
                             Scope *outer) {
  llvm::SaveAndRestore nesting(depth, depth + 1);
  llvm::SaveAndRestore caller(builder.subject);
  SmallVector<const ValueInfo *> declared = getTrueInputs(graph);
  if (depth > relax::kMaxNesting)
    builder.fail("functions and subgraphs nest more than {0} deep, or a function calls itself",
                 relax::kMaxNesting);
  if (depth > 1)
    countExpandedNodes(graph.nodes.size() + 1);
  if (declared.size() != inputs.size())
    builder.fail("its subgraph has {0} inputs, but is given {1}", declared.size(), inputs.size());

  Scope scope{frame, outer, builder.builder.getBlock(), builder.subject.location};
  for (auto [input, value] : llvm::zip(declared, inputs))
    scope.values[input->name] = value;
  for (const StoredTensor &initializer : graph.initializers)
    scope.initializers[initializer.name] = &initializer;
  // Messages name the node of the main graph, and the innermost one.
  if (depth == 2)
    outermost = ", in " + builder.subject.description;
  Values outputs = importFrom(sort(graph, outer != nullptr), graph, scope);
  if (depth > 1)
    return outputs;
  for (auto [output, value] : llvm::zip(graph.outputs, outputs)) {
    builder.subject = {scope.location, "output " + quote(output.name)};
    checkOutput(output, value, builder);
  }
  return builder.hasFailed() ? Values() : outputs;
}

} // namespace

void importGraph(const Model &model, Definitions &definitions,
                 std::shared_ptr<TensorReader> tensors, GraphBuilder &builder,
                 relax::FuncOp function) {
  Values inputs(function.getReturn().getValues());
  function.getReturn().erase();

  builder.builder.setInsertionPointToEnd(function.getBody());
  builder.subject = {function.getLoc(), ""};
  Values results = GraphImporter(definitions, std::move(tensors), builder)
                       .import(model.graph, inputs, {model.opsets}, nullptr);
  if (builder.hasFailed())
    return;
  relax::ReturnOp::create(builder.builder, function.getLoc(), results);
  roundNormsOnce(function);
  // ONNX has no effects, so a cast may go too unless its symbols are used.
  llvm::SetVector<Expr> mentioned;
  relax::eraseOpsIf(function, [&](Operation *op) {
    auto isMentioned = [&](Expr symbol) { return mentioned.contains(symbol); };
    bool isDead =
        op->getNumResults() > 0 && op->use_empty() &&
        (op->getNumRegions() > 0 || llvm::none_of(relax::getBoundSymbols(op), isMentioned));
    if (!isDead)
      relax::collectMentionedSymbols(op, mentioned);
    return isDead;
  });
  relax::formDataflow(function, [](Operation &) { return true; });
  function.updateType();
  SignatureEditor editor(function);
  for (auto [i, output] : llvm::enumerate(model.graph.outputs))
    editor.nameResult(i, output.name);
}

} // namespace tir::onnx
