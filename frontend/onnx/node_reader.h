// One node's inputs and attributes, as the converter of its operator reads them.

#ifndef TIR_FRONTEND_ONNX_NODE_READER_H_
#define TIR_FRONTEND_ONNX_NODE_READER_H_

#include <optional>
#include <variant>

#include "llvm/ADT/SmallBitVector.h"

#include "frontend/onnx/graph_builder.h"
#include "frontend/onnx/model.h"

namespace tir::onnx {

using Ints = llvm::SmallVector<int64_t>;

/// What is wrong with the node is a failure of `graph`, and the method then returns something
/// harmless: an empty list, a default, or an axis of 0, which a tensor of rank 0 lacks.
class NodeReader {
public:
  NodeReader(const Node &node, int64_t opset, llvm::ArrayRef<mlir::Value> inputs,
             GraphBuilder &graph)
      : node(node), opset(opset), inputs(inputs), graph(graph), read(node.attributes.size()) {}

  /// Null if it is optional and omitted.
  mlir::Value input(size_t i) const { return i < inputs.size() ? inputs[i] : mlir::Value(); }
  llvm::ArrayRef<Expr> shape(size_t i) const { return relax::getShapeOf(inputs[i]); }
  int64_t rank(size_t i) const { return relax::getTensorType(inputs[i]).getRank(); }
  mlir::Type elementType(size_t i) const {
    return relax::getTensorType(inputs[i]).getElementType();
  }

  /// The elements of an input that must be a list of integers known at compile time. `role` is
  /// ONNX's name for the input.
  Exprs sizesInput(size_t i, llvm::StringRef role);
  /// Likewise, and free of symbols.
  Ints intsInput(size_t i, llvm::StringRef role);
  /// Fails since the input's elements are not known, and names the graph's input that is the cause.
  mlir::Value failUnknown(size_t i, llvm::StringRef role);

  /// `T` is one of the types of Attribute::value.
  template <typename T>
  std::optional<T> attribute(llvm::StringRef name) {
    const Attribute *found = take(name);
    if (!found)
      return std::nullopt;
    if (const T *value = std::get_if<T>(&found->value))
      return *value;
    failKind(*found, T());
    return std::nullopt;
  }
  template <typename T>
  T required(llvm::StringRef name) {
    std::optional<T> value = attribute<T>(name);
    if (!value)
      graph.fail("lacks the attribute '{0}'", name);
    return value.value_or(T());
  }
  bool flag(llvm::StringRef name, bool byDefault = false);
  /// For an attribute that cannot change the result.
  void ignore(llvm::StringRef name) { take(name); }
  void checkAllAttributesWereRead();

  /// The axes that are an attribute before the opset `inputSince`, and the input `i` from then on.
  std::optional<Ints> axes(size_t i, int64_t inputSince);
  /// Counted from the first. Lists may not repeat an axis.
  int64_t normalizeAxis(int64_t axis, int64_t rank);
  Ints normalizeAxes(llvm::ArrayRef<int64_t> axes, int64_t rank);

  const Node &node;
  const int64_t opset;
  const llvm::ArrayRef<mlir::Value> inputs;

private:
  const Attribute *take(llvm::StringRef name);
  void failKind(const Attribute &attribute, const decltype(Attribute::value) &expected);

  GraphBuilder &graph;
  llvm::SmallBitVector read;
};

} // namespace tir::onnx

#endif // TIR_FRONTEND_ONNX_NODE_READER_H_
