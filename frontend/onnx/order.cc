// Sorts nodes by a depth-first search with a stack of its own, since graphs may be very deep.

#include "frontend/onnx/order.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace tir::onnx {
namespace {

/// The node that defines each name, or null for inputs and initializers.
using Producers = llvm::StringMap<const Node *>;

llvm::Error findProducers(const Model &model, Producers &producers) {
  for (const StoredTensor &initializer : model.initializers)
    if (!producers.try_emplace(initializer.name).second)
      return makeError("two initializers are named {0}", quote(initializer.name));

  llvm::StringSet<> inputs;
  for (const ValueInfo &input : model.inputs) {
    if (input.name.empty())
      return makeError("an input of the graph has no name");
    if (!inputs.insert(input.name).second)
      return makeError("two inputs are named {0}", quote(input.name));
    producers.try_emplace(input.name);
  }

  for (const Node &node : model.nodes) {
    for (llvm::StringRef output : node.outputs) {
      if (output.empty())
        continue;
      if (auto [first, isNew] = producers.try_emplace(output, &node); !isNew)
        return makeError("{0}: defines {1}, which {2} already defines", describe(node),
                         quote(output),
                         first->second ? describe(*first->second) : "an input or initializer");
    }
  }
  return llvm::Error::success();
}

llvm::Error checkUses(const Model &model, const Producers &producers) {
  for (const Node &node : model.nodes)
    for (llvm::StringRef input : node.inputs)
      if (!input.empty() && !producers.contains(input))
        return makeError("{0}: reads {1}, which no node, input or initializer defines",
                         describe(node), quote(input));
  if (model.outputs.empty())
    return makeError("the graph has no outputs");
  for (const ValueInfo &output : model.outputs)
    if (output.name.empty() || !producers.contains(output.name))
      return makeError("no node, input or initializer defines the output {0}", quote(output.name));
  return llvm::Error::success();
}

} // namespace

llvm::Expected<std::vector<const Node *>> sortNodes(const Model &model) {
  Producers producers;
  if (llvm::Error error = findProducers(model, producers))
    return error;
  if (llvm::Error error = checkUses(model, producers))
    return error;

  enum class State { New, OnStack, Done };
  struct Visit {
    const Node *node;
    size_t nextInput = 0;
  };
  llvm::DenseMap<const Node *, State> states;
  std::vector<Visit> stack;
  std::vector<const Node *> sorted;
  auto visitIfNew = [&](const Node *node) {
    if (node && states.try_emplace(node, State::OnStack).second)
      stack.push_back({node});
  };
  for (const Node &root : model.nodes) {
    visitIfNew(&root);
    while (!stack.empty()) {
      auto &[node, nextInput] = stack.back();
      if (nextInput == node->inputs.size()) {
        states[node] = State::Done;
        sorted.push_back(node);
        stack.pop_back();
        continue;
      }
      llvm::StringRef input = node->inputs[nextInput++];
      const Node *producer = producers.lookup(input);
      if (states.lookup(producer) == State::OnStack)
        return makeError("{0}: the graph has a cycle: the input {1} depends on this node's output",
                         describe(*node), quote(input));
      visitIfNew(producer);
    }
  }
  return sorted;
}

} // namespace tir::onnx
