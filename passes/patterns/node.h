// What a pattern is made of.

#ifndef TIR_PASSES_PATTERNS_NODE_H_
#define TIR_PASSES_PATTERNS_NODE_H_

#include "passes/patterns/pattern.h"

namespace tir::pattern::detail {

struct Node {
  enum class Kind {
    Any,
    /// `text` is the op's name, and the children are its operands.
    Op,
    Either,
    // Each of the rest refines its one child.
    /// `text` is the requirement that `holds` tests.
    Condition,
    Shape,
    /// `text` is the name.
    Capture,
  };

  Kind kind = Kind::Any;
  std::vector<GraphPattern> children = {};
  std::string text = {};
  std::function<bool(mlir::Value)> holds = {};
  std::vector<Size> shape = {};
};

} // namespace tir::pattern::detail

#endif // TIR_PASSES_PATTERNS_NODE_H_
