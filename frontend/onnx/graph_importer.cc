// Binds the graph's names to values: inputs first, then each node's output, and initializers where
// they are first used.

#include "frontend/onnx/graph_importer.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include "frontend/onnx/node_reader.h"
#include "frontend/onnx/operators/operators.h"
#include "ir/tir/scope.h"
#include "ir/tir/syntax.h"

using namespace mlir;

namespace tir::onnx {
namespace {

class GraphImporter {
public:
  GraphImporter(const Model &model, GraphBuilder &graph, Location file);

  void run(ArrayRef<const Node *> nodes);

private:
  Location locate(StringRef name) { return NameLoc::get(graph.builder.getStringAttr(name), file); }
  Value lookup(StringRef name, bool mayBeBoolean = false);

  Type getInputType(const ValueInfo &input);
  relax::FuncOp createFunction();
  void checkArity(const Node &node, const Operator &op);
  void importNode(const Node &node);
  Value importOutput(const ValueInfo &output);

  const Model &model;
  GraphBuilder &graph;
  Location file;
  llvm::StringMap<Value> values;
  llvm::StringMap<const StoredTensor *> initializers;
  llvm::StringSet<> usedNames;
  NameScope symbols;
};

GraphImporter::GraphImporter(const Model &model, GraphBuilder &graph, Location file)
    : model(model), graph(graph), file(file) {
  for (const StoredTensor &initializer : model.initializers)
    initializers[initializer.name] = &initializer;
  for (const Node &node : model.nodes)
    usedNames.insert_range(node.inputs);
  for (const ValueInfo &output : model.outputs)
    usedNames.insert(output.name);
  for (const ValueInfo &input : model.inputs)
    if (input.shape)
      for (const Dimension &dimension : *input.shape)
        symbols.reserve(dimension.name);
}

Value GraphImporter::lookup(StringRef name, bool mayBeBoolean) {
  Value &value = values[name];
  if (const StoredTensor *initializer = initializers.lookup(name); initializer && !value) {
    value = graph.constant(*initializer, "the initializer " + quote(name));
    if (value)
      value.getDefiningOp()->setLoc(locate(name));
  }
  if (graph.isBoolean(value) && !mayBeBoolean)
    graph.getElementType(DataType::Bool, quote(name));
  return value;
}

Type GraphImporter::getInputType(const ValueInfo &input) {
  graph.setSubject(locate(input.name), "input " + quote(input.name));
  if (!input.isTensor)
    graph.fail("is a sequence, map, optional or sparse tensor, but only tensors are supported");
  Type elementType = graph.getElementType(input.type, "it");
  if (!input.shape) {
    graph.fail("its rank is unknown; declare a shape, with names for the sizes that vary");
    return {};
  }
  Exprs shape;
  for (auto [axis, dimension] : llvm::enumerate(*input.shape)) {
    if (dimension.size)
      shape.push_back(graph.size(*dimension.size));
    else if (!dimension.name.empty())
      shape.push_back(Expr::symbol(file.getContext(), dimension.name));
    else
      shape.push_back(
          Expr::symbol(file.getContext(), symbols.claim(input.name + "_" + Twine(axis))));
  }
  return graph.getTensorType(shape, elementType);
}

relax::FuncOp GraphImporter::createFunction() {
  SmallVector<StringRef> names;
  SmallVector<Type> types;
  for (const ValueInfo &input : model.inputs) {
    if (initializers.contains(input.name))
      continue;
    names.push_back(input.name);
    types.push_back(getInputType(input));
  }
  if (graph.hasFailed())
    return {};
  auto function = relax::FuncOp::create(graph.builder, file, "main", types, TypeRange());
  for (auto [name, argument] : llvm::zip(names, function.getArguments())) {
    setArgumentName(function, argument.getArgNumber(), name);
    argument.setLoc(locate(name));
    values[name] = argument;
  }
  return function;
}

void GraphImporter::checkArity(const Node &node, const Operator &op) {
  if (model.opset < op.since)
    graph.fail("the operator exists from opset {0} on, but the model has opset {1}", op.since,
               model.opset);
  size_t count = node.inputs.size();
  size_t most = model.opset < op.inputsSince ? 1 : op.maxInputs;
  if (count < op.minInputs)
    graph.fail("has too few inputs: {0}, where it needs {1}", count, op.minInputs);
  if (count > most)
    graph.fail("has too many inputs: {0}, where opset {1} allows {2}", count, model.opset, most);
  for (auto [i, input] : llvm::enumerate(node.inputs))
    if (input.empty() && (i < op.minInputs || most == Operator::kVariadic))
      graph.fail("its input {0} is omitted, but is not optional", i);

  if (node.outputs.empty() || node.outputs.front().empty())
    graph.fail("has no output");
  for (auto [i, output] : llvm::enumerate(node.outputs))
    if (i > 0 && !output.empty() && usedNames.contains(output))
      graph.fail("its output {0} is used, but only the first output is supported", quote(output));
}

void GraphImporter::importNode(const Node &node) {
  graph.setSubject(locate(node.name), describe(node));
  const Operator &op = *findOperator(node);
  checkArity(node, op);
  SmallVector<Value> inputs;
  for (auto [i, name] : llvm::enumerate(node.inputs))
    inputs.push_back(name.empty() ? Value() : lookup(name, i == op.booleanInput));
  if (graph.hasFailed())
    return;
  NodeReader reader(node, model.opset, inputs, graph);
  values[node.outputs.front()] = op.convert(graph, reader);
  reader.checkAllAttributesWereRead();
}

bool mayBe(Expr size, const Dimension &declared) {
  return !declared.size || size.getConstant().value_or(*declared.size) == *declared.size;
}

Value GraphImporter::importOutput(const ValueInfo &output) {
  graph.setSubject(locate(output.name), "output " + quote(output.name));
  if (!output.isTensor)
    graph.fail("is a sequence, map, optional or sparse tensor, but only tensors are supported");
  Value value = lookup(output.name);
  if (graph.hasFailed())
    return {};
  relax::TensorType type = relax::getTensorType(value);
  if (output.type != DataType::Undefined &&
      graph.getElementType(output.type, "it") != type.getElementType())
    return graph.fail("is declared as {0}, but the graph computes {1}", getName(output.type),
                      type.str());
  if (output.shape && !llvm::equal(type.getShape(), *output.shape, mayBe)) {
    auto sizes = llvm::map_to_vector(*output.shape, [](const Dimension &dimension) {
      return dimension.size ? std::to_string(*dimension.size) : "?";
    });
    return graph.fail("is declared with the shape [{0}], but the graph computes {1}",
                      llvm::join(sizes, ", "), str(type.getShape()));
  }
  return value;
}

/// Mostly shape arithmetic, whose results are in types by now.
void eraseUnused(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::drop_begin(llvm::reverse(block))))
    if (op.use_empty())
      op.erase();
}

void GraphImporter::run(ArrayRef<const Node *> nodes) {
  relax::FuncOp function = createFunction();
  if (!function)
    return;
  // A dataflow op needs its types, which are known only at the end. Until then this one holds the
  // ops.
  OpBuilder &builder = graph.builder;
  builder.setInsertionPointToEnd(function.getBody());
  auto draft = relax::DataflowOp::create(builder, file, TypeRange());
  builder.setInsertionPointToEnd(draft.getBody());
  for (const Node *node : nodes)
    if (!graph.hasFailed())
      importNode(*node);
  auto results = llvm::map_to_vector(model.outputs,
                                     [&](const ValueInfo &output) { return importOutput(output); });
  if (graph.hasFailed())
    return;
  relax::OutputOp::create(builder, file, results);
  eraseUnused(*draft.getBody());

  builder.setInsertionPointToEnd(function.getBody());
  auto dataflow = relax::DataflowOp::create(builder, file, ValueRange(results).getTypes());
  dataflow.getRegion().takeBody(draft.getRegion());
  draft.erase();
  relax::ReturnOp::create(builder, file, dataflow.getResults());
  function.updateType();
  for (auto [i, output] : llvm::enumerate(model.outputs))
    function.setResultName(i, output.name);
}

} // namespace

void importGraph(const Model &model, ArrayRef<const Node *> nodes, GraphBuilder &graph,
                 ModuleOp module) {
  graph.builder.setInsertionPointToEnd(module.getBody());
  GraphImporter(model, graph, module.getLoc()).run(nodes);
}

} // namespace tir::onnx
