// Bounds MLIR's greedy driver, which on its own loops forever on two patterns that undo each other.

#include "support/rewrite.h"

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/Diagnostics.h"

#include "support/statistics.h"

using namespace mlir;

namespace tir {
namespace {

// A sweep that reaches its limit is followed by the next, so rewrites that end have room for
// hundreds of steps an op, and those that do not are stopped in time linear in the input.
constexpr int64_t kMaxSweeps = 32;
constexpr int64_t kRewritesPerSweep = 10'000;
constexpr int64_t kRewritesPerSweepAndOp = 10;

/// Remembers the patterns that were applied last.
class History : public RewriterBase::ForwardingListener {
public:
  using ForwardingListener::ForwardingListener;

  void notifyPatternBegin(const Pattern &pattern, Operation *op) override {
    triedAt = op->getLoc();
    ForwardingListener::notifyPatternBegin(pattern, op);
  }

  void notifyPatternEnd(const Pattern &pattern, LogicalResult status) override {
    if (succeeded(status)) {
      recent[applied++ % recent.size()] = &pattern;
      appliedAt = triedAt;
    }
    ForwardingListener::notifyPatternEnd(pattern, status);
  }

  int64_t getApplied() const { return applied; }

  LogicalResult reportDivergence(Location fallback) const {
    std::set<std::string> names;
    for (const Pattern *pattern : recent)
      if (pattern)
        names.insert(getPatternName(*pattern));
    InFlightDiagnostic error = emitError(appliedAt.value_or(fallback));
    error << "rewrites do not converge; still applying: "
          << (names.empty() ? "the folders of ops" : llvm::join(names, ", "));
    error.attachNote() << "patterns undo each other, or one succeeds without a change; "
                          "--trace-rewrites shows each step";
    return error;
  }

private:
  /// Fewer than the sweeps, so that only patterns that apply in every sweep remain.
  std::array<const Pattern *, kMaxSweeps / 2> recent = {};
  int64_t applied = 0;
  std::optional<Location> triedAt, appliedAt;
};

} // namespace

std::string getPatternName(const Pattern &pattern) {
  std::string spelled =
      llvm::join(llvm::split(pattern.getDebugName(), "(anonymous namespace)::"), "");
  StringRef name = spelled;
  if (name.consume_front("tir::detail::FunctionPattern<&"))
    name = name.drop_back().split(", ").first;
  if (!name.empty() && !name.ends_with("FnPattern"))
    return name.str();
  std::optional<OperationName> root = pattern.getRootKind();
  return "a pattern of " + (root ? root->getStringRef().str() : "any op");
}

LogicalResult detail::driveToFixedPoint(Region &region, GreedyRewriteConfig config,
                                        function_ref<LogicalResult(GreedyRewriteConfig)> drive) {
  // A caller that sets limits expects to be stopped by them. So does this function's own call, when
  // it comes back here through interpose.cc.
  if (config.getMaxIterations() != GreedyRewriteConfig().getMaxIterations() ||
      config.getMaxNumRewrites() != GreedyRewriteConfig::kNoLimit)
    return drive(config);

  int64_t limit = kRewritesPerSweep;
  region.walk([&](Operation *) { limit += kRewritesPerSweepAndOp; });
  History history(config.getListener());
  config.setMaxIterations(kMaxSweeps).setMaxNumRewrites(limit).setListener(&history);
  LogicalResult converged = drive(config);
  countStatistic("patterns applied", history.getApplied());
  return succeeded(converged) ? success() : history.reportDivergence(region.getLoc());
}

LogicalResult applyPatterns(Operation *op, const FrozenRewritePatternSet &patterns,
                            GreedyRewriteConfig config) {
  return success(llvm::all_of(op->getRegions(), [&](Region &region) {
    return succeeded(detail::driveToFixedPoint(region, config, [&](GreedyRewriteConfig bounded) {
      return applyPatternsGreedily(region, patterns, bounded);
    }));
  }));
}

} // namespace tir
