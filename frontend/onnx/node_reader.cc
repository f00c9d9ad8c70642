// Checks a node's attributes and its inputs that must be known at compile time.

#include "frontend/onnx/node_reader.h"

#include "llvm/ADT/DenseSet.h"

#include "ir/tir/syntax.h"

using namespace mlir;

namespace tir::onnx {

Value NodeReader::failUnknown(size_t i, StringRef role) {
  BlockArgument argument = graph.known.findArgumentBehind(inputs[i]);
  if (!argument)
    return graph.fail("its '{0}', {1}, must be known at compile time, but the importer cannot "
                      "evaluate it; fold the model's constants first",
                      role, quote(node.inputs[i]));
  auto function = cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return graph.fail("its '{0}' must be known at compile time, but depends on the values of the "
                    "graph's input {1}; make that an initializer",
                    role, quote(getArgumentName(function, argument.getArgNumber())));
}

Exprs NodeReader::sizesInput(size_t i, StringRef role) {
  if (!input(i))
    graph.fail("lacks the input '{0}'", role);
  else if (!elementType(i).isInteger() || rank(i) > 1)
    graph.fail("its '{0}' must be a list of integers, but is {1}", role,
               relax::getTensorType(inputs[i]).str());
  else if (std::optional<Exprs> elements = graph.known.lookup(inputs[i]))
    return *elements;
  else
    failUnknown(i, role);
  return {};
}

Ints NodeReader::intsInput(size_t i, StringRef role) {
  Exprs elements = sizesInput(i, role);
  Ints values;
  for (Expr element : elements) {
    std::optional<int64_t> value = getInteger(element);
    if (!value) {
      graph.fail("its '{0}' must be constant, but is {1}", role, str(elements));
      return {};
    }
    values.push_back(*value);
  }
  return values;
}

const Attribute *NodeReader::take(StringRef name) {
  const Attribute *found = nullptr;
  for (auto [i, attribute] : llvm::enumerate(node.attributes)) {
    if (attribute.name != name)
      continue;
    if (found)
      graph.fail("has the attribute '{0}' twice", name);
    found = &attribute;
    read.set(i);
  }
  return found;
}

void NodeReader::failKind(const Attribute &attribute, const decltype(Attribute::value) &expected) {
  // In the order of the variant.
  constexpr StringLiteral kKinds[] = {"", "int", "float", "string", "ints", "floats", "tensor"};
  graph.fail("the attribute '{0}' must be of type {1}, but is of type {2}", attribute.name,
             kKinds[expected.index()], attribute.kind);
}

bool NodeReader::flag(StringRef name, bool byDefault) {
  int64_t value = attribute<int64_t>(name).value_or(byDefault);
  if (value != 0 && value != 1)
    graph.fail("the attribute '{0}' must be 0 or 1, but is {1}", name, value);
  return value != 0;
}

void NodeReader::checkAllAttributesWereRead() {
  if (!read.all())
    graph.fail("the attribute {0} is unknown or unsupported for this operator at opset {1}",
               quote(node.attributes[read.find_first_unset()].name), opset);
}

std::optional<Ints> NodeReader::axes(size_t i, int64_t inputSince) {
  if (opset >= inputSince)
    return input(i) ? std::optional(intsInput(i, "axes")) : std::nullopt;
  std::optional<ArrayRef<int64_t>> values = attribute<ArrayRef<int64_t>>("axes");
  return values ? std::optional(Ints(*values)) : std::nullopt;
}

int64_t NodeReader::normalizeAxis(int64_t axis, int64_t rank) {
  if (-rank <= axis && axis < rank)
    return axis < 0 ? axis + rank : axis;
  graph.fail("the axis {0} is out of range for rank {1}", axis, rank);
  return 0;
}

Ints NodeReader::normalizeAxes(ArrayRef<int64_t> axes, int64_t rank) {
  Ints normalized;
  llvm::SmallDenseSet<int64_t> seen;
  for (int64_t axis : axes) {
    normalized.push_back(normalizeAxis(axis, rank));
    if (!seen.insert(normalized.back()).second)
      graph.fail("names the axis {0} twice", normalized.back());
  }
  return graph.hasFailed() ? Ints() : normalized;
}

} // namespace tir::onnx
