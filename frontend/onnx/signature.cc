// Turns the declared sizes of inputs into expressions, and checks those of outputs.

#include "frontend/onnx/signature.h"

#include <string>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include "ir/annotations/signature_editor.h"

using namespace mlir;

namespace tir::onnx {
namespace {

constexpr char kOnlyTensors[] =
    "is a sequence, map, optional or sparse tensor, but only tensors are supported";

/// A sum of products of numbers and of the `names`, or else null.
Expr parseFormula(StringRef text, const llvm::StringSet<> &names, GraphBuilder &builder) {
  Expr sum = builder.size(0);
  for (StringRef term : llvm::split(text, '+')) {
    Expr product = builder.size(1);
    for (StringRef factor : llvm::split(term, '*')) {
      factor = factor.trim();
      if (uint32_t number = 0; !factor.getAsInteger(10, number))
        product = product * number;
      else if (names.contains(factor))
        product = product * Expr::symbol(sum.getContext(), factor);
      else
        return {};
    }
    sum = sum + product;
  }
  return sum;
}

/// A name such as `past + seq` is a formula in the other sizes. But exporters write `past + 1`
/// where they mean that too, so a formula with an offset is not trusted. A symbol is always right.
Expr getNamedSize(StringRef name, const llvm::StringSet<> &names, GraphBuilder &builder) {
  Expr formula =
      name.find_first_of("+*") == StringRef::npos ? Expr() : parseFormula(name, names, builder);
  if (formula && !formula.isTooLarge() && formula.getOffset() == 0 && !formula.getConstant())
    return formula;
  return Expr::symbol(builder.builder.getContext(), name);
}

/// Such a name says only that a size varies, so just the first dimension that has it keeps it.
bool meansAnySize(StringRef name) {
  return llvm::is_contained({"any", "dyn", "dynamic", "none", "null", "unk", "unknown", "variable"},
                            name.lower());
}

Type getInputType(const ValueInfo &input, const llvm::StringSet<> &names, llvm::StringSet<> &used,
                  GraphBuilder &builder) {
  if (!input.isTensor)
    builder.fail(kOnlyTensors);
  Type elementType = getElementType(builder, input.type, "it");
  if (!input.shape) {
    builder.fail("its rank is unknown; declare a shape, with names for the sizes that vary");
    return {};
  }
  Exprs shape;
  for (auto [axis, dimension] : llvm::enumerate(*input.shape)) {
    if (dimension.size)
      shape.push_back(builder.size(*dimension.size));
    else if (!dimension.name.empty() &&
             (used.insert(dimension.name).second || !meansAnySize(dimension.name)))
      shape.push_back(getNamedSize(dimension.name, names, builder));
    else
      shape.push_back(builder.makeSymbol(input.name + "_" + Twine(axis)));
  }
  return builder.makeTensorType(shape, elementType);
}

bool mayBe(Expr size, const Dimension &declared) {
  return !declared.size || size.getConstant().value_or(*declared.size) == *declared.size;
}

} // namespace

SmallVector<const ValueInfo *> getTrueInputs(const Graph &graph) {
  llvm::StringSet<> initializers;
  for (const StoredTensor &initializer : graph.initializers)
    initializers.insert(initializer.name);
  SmallVector<const ValueInfo *> inputs;
  for (const ValueInfo &input : graph.inputs)
    if (!initializers.contains(input.name))
      inputs.push_back(&input);
  return inputs;
}

void createMain(const Graph &graph, GraphBuilder &builder, ModuleOp module) {
  SmallVector<const ValueInfo *> inputs = getTrueInputs(graph);
  llvm::StringSet<> names;
  for (const ValueInfo *input : inputs)
    for (const Dimension &dimension : input->shape.value_or(std::vector<Dimension>()))
      if (!dimension.name.empty() && names.insert(dimension.name).second)
        builder.symbols.reserve(dimension.name);

  auto locate = [&](const ValueInfo *input) {
    return NameLoc::get(builder.builder.getStringAttr(input->name), module.getLoc());
  };
  SmallVector<Type> types;
  llvm::StringSet<> used;
  for (const ValueInfo *input : inputs) {
    builder.subject = {locate(input), "input " + quote(input->name)};
    types.push_back(getInputType(*input, names, used, builder));
  }
  if (builder.hasFailed())
    return;

  auto ops = OpBuilder::atBlockEnd(module.getBody());
  auto function = relax::FuncOp::create(ops, module.getLoc(), "main", types, types);
  SignatureEditor editor(function);
  for (auto [input, argument] : llvm::zip(inputs, function.getArguments())) {
    editor.nameArgument(argument.getArgNumber(), input->name);
    argument.setLoc(locate(input));
  }
  ops.setInsertionPointToEnd(function.getBody());
  relax::ReturnOp::create(ops, module.getLoc(), function.getArguments());
}

void checkOutput(const ValueInfo &output, Value value, GraphBuilder &builder) {
  if (!output.isTensor || !isa<relax::TensorType>(value.getType())) {
    builder.fail(kOnlyTensors);
    return;
  }
  relax::TensorType type = relax::getTensorType(value);
  if (output.type != DataType::Undefined &&
      getElementType(builder, output.type, "it") != type.getElementType())
    builder.fail("is declared as {0}, but the graph computes {1}", getName(output.type),
                 type.str());
  if (output.shape && !llvm::equal(type.getShape(), *output.shape, mayBe)) {
    auto sizes = llvm::map_to_vector(*output.shape, [](const Dimension &dimension) {
      return dimension.size ? std::to_string(*dimension.size) : "?";
    });
    builder.warn(llvm::formatv("is declared with the shape [{0}], but has the shape {1} that the "
                               "graph computes",
                               llvm::join(sizes, ", "), str(type.getShape())));
  }
}

} // namespace tir::onnx
