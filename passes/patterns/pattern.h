// Patterns over the dataflow of a graph, and their matches:
//
//   GraphPattern x = any(), weight = constant();
//   GraphPattern dense = op<ReluOp>(optional<AddOp>(op<MatmulOp>(x, weight).withOneUse(), any()));
//   if (Match match = dense.match(root))
//     use(match[x], match[weight]);

#ifndef TIR_PASSES_PATTERNS_PATTERN_H_
#define TIR_PASSES_PATTERNS_PATTERN_H_

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "llvm/ADT/MapVector.h"
#include "mlir/IR/PatternMatch.h"

#include "ir/relax/ops.h"

namespace tir::pattern {

namespace detail {
struct Node;
class Matcher;
} // namespace detail

class Match;

/// Returns the reason to refuse a match, or nothing. After a refusal the search goes on.
using Veto = std::function<std::string(const Match &)>;

/// A number, `"_"` for any size, or a name that stands for one size throughout a match.
using Size = std::variant<int64_t, std::string>;

/// Describes a value. It is immutable and cheap to copy. Wherever one pattern or a refinement of it
/// is used twice it must be one value; two patterns may be one value too.
class GraphPattern {
public:
  explicit GraphPattern(std::shared_ptr<const detail::Node> node) : node(std::move(node)) {}

  /// `requirement` completes "must" in the reason for a failure, as in "be square".
  GraphPattern where(std::string requirement, std::function<bool(mlir::Value)> holds) const;
  /// A condition on the op that defines the value, such as on its attributes.
  template <typename Op>
  GraphPattern where(std::string requirement, std::function<bool(Op)> holds) const {
    return where(std::move(requirement), [holds = std::move(holds)](mlir::Value value) {
      auto op = value.getDefiningOp<Op>();
      return op && holds(op);
    });
  }
  /// An attribute that is a number or a list of numbers. A flag is 1 or 0.
  GraphPattern withAttr(std::string name, std::vector<double> numbers) const;
  /// One operand in the graph is this value, not counting the output of a dataflow region.
  GraphPattern withOneUse() const;
  GraphPattern withElementType(mlir::Type type) const;
  GraphPattern withRank(size_t rank) const;
  GraphPattern withShape(std::vector<Size> shape) const;
  /// Lets a match give the value by this name.
  GraphPattern named(std::string name) const;

  /// The first way in which the result of `root` fits, and that `veto` lets pass.
  Match match(mlir::Operation *root, const Veto &veto = {}) const;
  /// The name of the op that every match has as its root, or nothing.
  llvm::StringRef getRootName() const;

  const detail::Node &getNode() const { return *node; }

private:
  std::shared_ptr<const detail::Node> node;
};

GraphPattern any();
GraphPattern constant();
/// A constant whose every element is within `tolerance` of `value` as its element type holds it.
GraphPattern splat(double value, double tolerance = 0);
/// Tries `first`, and then `second`.
GraphPattern operator|(GraphPattern first, GraphPattern second);

/// An op such as "relax.add", with any operands if none are given. Those of a commutative op are
/// tried both ways.
GraphPattern op(llvm::StringRef name, std::vector<GraphPattern> operands = {});
template <typename Op>
GraphPattern op(const std::same_as<GraphPattern> auto &...operands) {
  return op(Op::getOperationName(), {operands...});
}
/// The op, or else its first operand alone.
template <typename Op>
GraphPattern optional(const GraphPattern &first, const std::same_as<GraphPattern> auto &...others) {
  return op<Op>(first, others...) | first;
}

/// The values that a pattern found, or why it found none.
class Match {
public:
  explicit operator bool() const { return reason.empty(); }
  llvm::StringRef getReason() const { return reason; }

  mlir::Operation *getRoot() const { return root; }
  /// Those that op patterns matched, each after its operands. Constants are not among them.
  llvm::ArrayRef<mlir::Operation *> getOps() const { return ops.getArrayRef(); }

  /// The value, for use at the root. It is null in an alternative that was not taken, and for an
  /// op whose result does not leave an earlier dataflow region.
  mlir::Value operator[](const GraphPattern &pattern) const;
  mlir::Value operator[](llvm::StringRef name) const;
  /// The op that computes the value, or null.
  template <typename Op>
  Op get(const GraphPattern &pattern) const {
    mlir::Value value = values.lookup(&pattern.getNode());
    return value ? value.getDefiningOp<Op>() : Op();
  }
  /// The size that a name in a shape stands for, or null.
  Expr getSize(llvm::StringRef name) const { return sizes.lookup(name); }

private:
  friend class detail::Matcher;

  /// `value`, or the result by which it leaves its dataflow region, or null.
  mlir::Value getAtRoot(mlir::Value value) const;

  mlir::Operation *root = nullptr;
  /// Keeps the keys below alive.
  std::optional<GraphPattern> pattern;
  llvm::MapVector<const detail::Node *, mlir::Value> values;
  llvm::MapVector<llvm::StringRef, Expr> sizes;
  llvm::SetVector<mlir::Operation *> ops;
  std::string reason;
};

using Rewrite = std::function<mlir::LogicalResult(const Match &, mlir::PatternRewriter &)>;

/// Adds a rewrite of each match. `--trace-rewrites` shows `name`, and the reason for each failure.
void addRewrite(mlir::RewritePatternSet &patterns, llvm::StringRef name, GraphPattern pattern,
                Rewrite rewrite, Veto veto = {});

} // namespace tir::pattern

#endif // TIR_PASSES_PATTERNS_PATTERN_H_
